//! Turns the text of a script into commands.

use winnow::Parser;
use winnow::combinator::{alt, cut_err, delimited, eof, opt, preceded, repeat, terminated};
use winnow::error::{ModalResult, StrContext};
use winnow::token::{none_of, rest, take_while};

/// A keyword in upper case, and what stands in its parentheses.
pub(super) struct Parameter {
    pub keyword: String,
    pub values: Option<Vec<String>>,
}

pub(crate) struct Command {
    /// Where it starts.
    pub line: usize,
    pub(super) parameters: Vec<Parameter>,
}

/// The error is a line and its problem.
pub(crate) fn parse(script: &str) -> Result<Vec<Command>, (usize, String)> {
    let mut commands = Vec::new();
    for (line, text) in joined_lines(script) {
        let found = statements.parse(&text).map_err(|error| {
            let expected = error.inner().context().next().map_or("a keyword", |context| match context {
                StrContext::Label(label) => label,
                _ => "",
            });
            // What comes after the fault may be a password, so only the keyword before it is shown.
            let unquoted: String = text[..error.offset()].split('\'').step_by(2).collect();
            let before = unquoted.rsplit_once('(').map_or("", |(before, _)| before);
            let keyword = before.split_whitespace().last().and_then(|word| word.split('(').next());
            let keyword = keyword.map(|keyword| format!(" near {keyword}"));
            (line, format!("expected {expected}{}", keyword.unwrap_or_default()))
        })?;
        for parameters in found.into_iter().filter(|parameters| !parameters.is_empty()) {
            if ["END", "EXIT", "QUIT"].contains(&parameters[0].keyword.as_str()) {
                return Ok(commands);
            }
            commands.push(Command { line, parameters });
        }
    }
    Ok(commands)
}

/// Drops comments and joins continued lines. After `+` the next line's indent is dropped, and after `-` it is kept.
fn joined_lines(script: &str) -> Vec<(usize, String)> {
    let mut joined = Vec::<(usize, String)>::new();
    let mut continuation = None;
    let script = script.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n");
    for (line, number) in script.split(['\n', '\r']).map(str::trim_end).zip(1..) {
        if line.is_empty() || line.trim_start().starts_with('*') {
            continue;
        }
        let text = line.strip_suffix(['+', '-']).unwrap_or(line);
        match (continuation, joined.last_mut()) {
            (Some("+"), Some((_, command))) => command.push_str(text.trim_start()),
            (Some("-"), Some((_, command))) => command.push_str(text),
            _ => joined.push((number, text.to_owned())),
        }
        continuation = Some(&line[text.len()..]);
    }
    joined
}

fn gap(input: &mut &str) -> ModalResult<()> {
    take_while(0.., |c: char| c.is_whitespace() || c == ',').void().parse_next(input)
}

/// Unquoted text is folded to upper case.
fn word(input: &mut &str) -> ModalResult<String> {
    take_while(1.., |c: char| !c.is_whitespace() && !"(),;'".contains(c))
        .map(str::to_uppercase)
        .parse_next(input)
}

fn quoted(input: &mut &str) -> ModalResult<String> {
    let text = repeat(0.., alt(("''".value('\''), none_of('\''))));
    delimited('\'', text, cut_err('\'').context(StrContext::Label("a closing quote"))).parse_next(input)
}

fn parameter(input: &mut &str) -> ModalResult<Parameter> {
    let values = cut_err(repeat(1.., delimited(gap, alt((quoted, word)), gap)));
    let values = values.context(StrContext::Label("a value, or ' ' for none,"));
    let closing =
        cut_err(')').context(StrContext::Label("a closing parenthesis, or quotes around the value,"));
    let (keyword, values) = (word, opt(delimited((gap, '('), values, closing))).parse_next(input)?;
    Ok(Parameter { keyword, values })
}

fn statements(input: &mut &str) -> ModalResult<Vec<Vec<Parameter>>> {
    let comment = || ('*', rest).map(|_| Vec::new());
    let statement = || preceded(gap, alt((comment(), repeat(0.., terminated(parameter, gap)))));
    let (mut ended, last): (Vec<_>, _) =
        (repeat(0.., terminated(statement(), ';')), terminated(statement(), eof)).parse_next(input)?;
    ended.push(last);
    Ok(ended)
}
