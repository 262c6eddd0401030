//! Reads the text of `#define`s, because bindgen skips initialisers and forgets how a number was written.

use std::collections::BTreeMap;

/// The replacement text of every macro in `source`, by name.
pub(crate) fn definitions(source: &str) -> BTreeMap<String, String> {
    without_comments(&source.replace('\r', "").replace("\\\n", " "))
        .lines()
        .filter_map(|line| line.trim().strip_prefix("#define")?.trim().split_once(char::is_whitespace))
        .map(|(name, text)| (name.to_owned(), text.trim().to_owned()))
        .collect()
}

fn without_comments(mut source: &str) -> String {
    let mut code = String::new();
    while let Some((before, comment)) = source.split_once("/*") {
        code.push_str(before);
        source = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    code + source
}

/// Splits an initialiser list at the commas that are outside braces and quotes.
pub(crate) fn elements(list: &str) -> Vec<&str> {
    let (mut elements, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    for (at, character) in list.char_indices() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            (None, ',') if depth == 0 => {
                elements.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    elements.push(list[start..].trim());
    elements.retain(|element| !element.is_empty());
    elements
}
