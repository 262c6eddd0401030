//! The model from which a temporary reply queue is made.

use crate::client::{Connection, Queue};
use crate::types::{OpenOptions, Reason, Result};

pub(super) const DEFAULT_MODEL: &str = "SYSTEM.DEFAULT.MODEL.QUEUE";

/// Few users may open the default model, so a refusal says how `setting` names another.
pub(super) fn open_model(
    connection: &Connection,
    model: &str,
    options: &OpenOptions,
    setting: &str,
) -> Result<Queue> {
    connection.open(model, options).map_err(|error| match error.reason() {
        Some(Reason::NOT_AUTHORIZED | Reason::UNKNOWN_OBJECT_NAME) => error.adding(format_args!(
            "{model} is the model for the reply queue, and needs GET and DSP authority; name one that you may use \
             with {setting}, such as DEV.APP.MODEL.QUEUE on IBM's developer container"
        )),
        _ => error,
    })
}
