//! What is counted through the `metrics` facade. Without that feature, all of it compiles to nothing.

#[cfg_attr(feature = "metrics", path = "on.rs")]
#[cfg_attr(not(feature = "metrics"), path = "off.rs")]
mod counts;

pub(crate) use counts::{Counts, Standing, backed_out};

/// There can be any number of topics, so they share one name.
pub(crate) const TOPIC: &str = "(topic)";
