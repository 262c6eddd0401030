//! A safe client for IBM MQ.
