//! The results, as a Markdown table.

use std::fmt;

use anyhow::Result;

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Row {
    label: String,
    ours: String,
    other: String,
    ratio: Option<f64>,
    /// What is held against the target: the ratio, if there is one.
    score: f64,
    target: Option<Target>,
}

impl Row {
    pub fn alone(label: impl Into<String>, value: f64, unit: &str) -> Self {
        let ours = format!("{} {unit}", figure(value));
        Self { label: label.into(), ours, other: String::new(), ratio: None, score: value, target: None }
    }

    pub fn ratio(label: impl Into<String>, ours: String, other: String, ratio: f64) -> Self {
        Self { label: label.into(), ours, other, ratio: Some(ratio), score: ratio, target: None }
    }

    pub fn versus(label: impl Into<String>, ours: f64, (name, other): (&str, f64), unit: &str) -> Self {
        Self::ratio(
            label,
            format!("{} {unit}", figure(ours)),
            format!("{name}: {}", figure(other)),
            ours / other,
        )
    }

    pub fn target(self, target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..self }
    }

    fn is_met(&self) -> Option<bool> {
        self.target.map(|target| match target {
            Target::AtLeast(bound) => self.score >= bound,
            Target::AtMost(bound) => self.score <= bound,
        })
    }

    fn cells(&self, case: &str) -> [String; 7] {
        let target = self.target.map(|target| match target {
            Target::AtLeast(bound) => format!(">= {bound}"),
            Target::AtMost(bound) => format!("<= {bound}"),
        });
        [
            case.to_owned(),
            self.label.clone(),
            self.ours.clone(),
            self.other.clone(),
            self.ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default(),
            target.unwrap_or_default(),
            self.is_met().map_or("", |met| if met { "yes" } else { "NO" }).to_owned(),
        ]
    }
}

/// At least three significant digits, for all but the smallest values.
pub fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        size if size >= 100.0 || value.fract() == 0.0 => 0,
        10.0.. => 1,
        1.0.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

#[derive(Default)]
pub struct Table {
    rows: Vec<(String, Row)>,
    failures: Vec<String>,
}

impl Table {
    pub fn add(&mut self, case: &str, outcome: Result<Vec<Row>>) {
        match outcome {
            Ok(rows) => self.rows.extend(rows.into_iter().map(|row| (case.to_owned(), row))),
            Err(error) => self.failures.push(format!("{case} FAILED: {error:#}")),
        }
    }

    pub fn has_failure(&self) -> bool {
        !self.failures.is_empty()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading =
            ["Case", "Measure", "mqi-client", "Against", "Ratio", "Target", "Met"].map(String::from);
        let mut lines = vec![heading];
        lines.extend(self.rows.iter().map(|(case, row)| row.cells(case)));
        let widths: [usize; 7] =
            std::array::from_fn(|column| lines.iter().map(|line| line[column].len()).max().unwrap_or(0));
        lines.insert(1, widths.map(|width| "-".repeat(width)));
        for line in lines {
            line.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
            writeln!(f, "|")?;
        }
        writeln!(f)?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        let verdicts: Vec<_> = self.rows.iter().filter_map(|(_, row)| row.is_met()).collect();
        let met = verdicts.iter().filter(|&&met| met).count();
        // A case that could not run must not pass for one with nothing to miss.
        writeln!(f, "targets met: {met}/{}", verdicts.len() + self.failures.len())
    }
}
