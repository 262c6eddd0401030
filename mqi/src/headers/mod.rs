//! The headers that can precede the body of a message.
