//! Programmable command formats: the messages that administer a queue manager.
