//! A test double for IBM MQ.
