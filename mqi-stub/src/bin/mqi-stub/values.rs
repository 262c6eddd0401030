//! Values on the command line.

use std::time::Duration;

use mqi_stub::Fault;

pub(crate) fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let duration =
        text.parse::<f64>().ok().and_then(|number| Duration::try_from_secs_f64(number / 1000.0).ok());
    duration.ok_or("expected a number of milliseconds")
}

pub(crate) fn fault(text: &str) -> Result<Fault, &'static str> {
    let word = text.trim().to_uppercase();
    let is_meant = |&code: &i32| {
        mqi_sys::reason_name(code)
            .is_some_and(|name| word.parse() == Ok(code) || name == word || name[5..] == word)
    };
    match word.as_str() {
        "CUT-BEFORE" => Ok(Fault::CutBefore),
        "CUT-AFTER" => Ok(Fault::CutAfter),
        _ => {
            (1..7000).find(is_meant).map(Fault::Fail).ok_or("expected a reason code, cut-before or cut-after")
        }
    }
}
