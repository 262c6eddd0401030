//! Matching with wildcards, for selectors, topics and authority profiles.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wildcard {
    Exactly(char),
    One,
    Many,
}

pub(crate) fn is_like(text: &str, pattern: &[Wildcard]) -> bool {
    let text: Vec<_> = text.chars().collect();
    let is_many = |wildcard: &Wildcard| *wildcard == Wildcard::Many;
    matches(&text, pattern, is_many, |&c, &wildcard| {
        wildcard == Wildcard::One || wildcard == Wildcard::Exactly(c)
    })
}

/// Matches items against a pattern in which some elements stand for any number of them.
pub(crate) fn matches<T, P>(
    items: &[T],
    pattern: &[P],
    is_many: impl Fn(&P) -> bool,
    fits: impl Fn(&T, &P) -> bool,
) -> bool {
    // After a mismatch, only the latest element that stands for many has to take one more item.
    let (mut item, mut element, mut latest_many) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(element), &mut latest_many) {
            (Some(many), _) if is_many(many) => {
                element += 1;
                latest_many = Some((item, element));
            }
            (Some(one), _) if fits(&items[item], one) => (item, element) = (item + 1, element + 1),
            (_, Some((taken, next))) => {
                *taken += 1;
                (item, element) = (*taken, *next);
            }
            (_, None) => return false,
        }
    }
    pattern[element..].iter().all(is_many)
}
