//! MQSC, the language of `runmqsc`. A script changes a copy of a catalog, so a faulty one changes nothing.

mod run;
mod syntax;
mod vocabulary;

use std::fmt;

pub(crate) use self::run::{Run, Usage};
pub(crate) use self::syntax::parse;

/// A valid command, or a part of one, on which the stub did not act.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Skipped {
    /// The line on which the command starts, from 1.
    pub line: usize,
    /// What was left out, and why.
    pub what: String,
}

/// Why a script was refused. None of it was applied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MqscError {
    /// The line on which the command starts, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub problem: String,
}

impl From<(usize, String)> for MqscError {
    fn from((line, problem): (usize, String)) -> Self {
        Self { line, problem }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.what)
    }
}

impl fmt::Display for MqscError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.problem)
    }
}

impl std::error::Error for MqscError {}
