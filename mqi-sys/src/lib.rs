//! Bindings to IBM MQ's client library.
