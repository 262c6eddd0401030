//! A recursive-descent parser for selectors.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{Expression, Value, fields};
use crate::Quirks;
use crate::pattern::Wildcard;

type Parsed<T = Expression> = Result<T, String>;

/// Bounds the depth of the tree, and so of the stack that evaluates it.
const MAX_DEPTH: usize = 50;
const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("<>", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Equal, Greater]),
    ("=", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

pub(super) fn parse(text: &str, quirks: Quirks) -> Parsed {
    let mut parser = Parser { rest: text, depth: 0, quirks };
    let expression = parser.disjunction()?;
    if parser.rest.trim().is_empty() { Ok(expression) } else { parser.expected("the end") }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    quirks: Quirks,
}

fn comparison(left: &Expression, accepted: &'static [Ordering], right: Expression) -> Expression {
    let special = match (left, &right) {
        (Expression::Named(name, _), Expression::Literal(value))
        | (Expression::Literal(value), Expression::Named(name, _)) => fields::against(name, value),
        _ => None,
    };
    let (left, right) =
        special.map_or((left.clone(), right), |(field, value)| (field, Expression::Literal(value)));
    Expression::Compare(Box::new(left), accepted, Box::new(right))
}

/// Decimal, octal or hexadecimal, with Java's suffixes.
fn number(word: &str) -> Option<Value> {
    let word = word.to_uppercase();
    let whole = word.strip_suffix('L').unwrap_or(&word);
    let integer = match whole.strip_prefix("0X") {
        Some(digits) => i64::from_str_radix(digits, 16),
        None if !whole.bytes().all(|c| c.is_ascii_digit()) => {
            return word.strip_suffix(['F', 'D']).unwrap_or(&word).parse().ok().map(Value::Float);
        }
        None => i64::from_str_radix(whole, if whole.starts_with('0') { 8 } else { 10 }),
    };
    integer.ok().map(Value::Integer)
}

impl<'a> Parser<'a> {
    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(format!("expected {what} at {:?}", self.rest.trim()))
    }

    fn symbol(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// The name or number that comes next.
    fn peek_word(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_mantissa =
            |text: &str| text.strip_suffix(['e', 'E']).is_some_and(|text| text.parse::<f64>().is_ok());
        let goes_on = |&(at, c): &(usize, char)| {
            c.is_alphanumeric() || "_$.".contains(c) || ("+-".contains(c) && is_mantissa(&rest[..at]))
        };
        &rest[..rest.char_indices().find(|next| !goes_on(next)).map_or(rest.len(), |(at, _)| at)]
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let word = self.peek_word();
        word.eq_ignore_ascii_case(keyword) && self.symbol(word)
    }

    fn require(&mut self, token: &str) -> Parsed<()> {
        if self.keyword(token) || self.symbol(token) { Ok(()) } else { self.expected(token) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err("too much nesting".into());
        }
        self.depth += 1;
        let expression = parse(self);
        self.depth -= 1;
        expression
    }

    fn list(
        &mut self,
        keyword: &str,
        term: fn(&mut Self) -> Parsed,
        join: fn(Vec<Expression>) -> Expression,
    ) -> Parsed {
        let mut terms = vec![term(self)?];
        while self.keyword(keyword) {
            terms.push(term(self)?);
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { join(terms) })
    }

    fn disjunction(&mut self) -> Parsed {
        self.list("OR", |parser| parser.list("AND", Self::negation, Expression::All), Expression::Any)
    }

    fn negation(&mut self) -> Parsed {
        if self.keyword("NOT") {
            Ok(Expression::Not(Box::new(self.nested(Self::negation)?)))
        } else {
            self.predicate()
        }
    }

    fn predicate(&mut self) -> Parsed {
        let left = self.sum()?;
        if let Some((_, accepted)) = COMPARISONS.into_iter().find(|(symbol, _)| self.symbol(symbol)) {
            return Ok(comparison(&left, accepted, self.sum()?));
        }
        let tests_null = self.keyword("IS");
        let negated = self.keyword("NOT");
        let test = if tests_null {
            self.require("NULL")?;
            Expression::IsNull(Box::new(left))
        } else if self.keyword("BETWEEN") {
            let low = comparison(&left, &[Equal, Greater], self.sum()?);
            self.require("AND")?;
            Expression::All(vec![low, comparison(&left, &[Less, Equal], self.sum()?)])
        } else if self.keyword("IN") {
            self.require("(")?;
            let mut choices = Vec::new();
            while choices.is_empty() || self.symbol(",") {
                choices.push(comparison(&left, &[Equal], Expression::Literal(Value::Text(self.string()?))));
            }
            self.require(")")?;
            Expression::Any(choices)
        } else if self.keyword("LIKE") {
            let text = match left {
                Expression::Named(name, _)
                    if name == "JMSCorrelationID" && !self.quirks.selects_by_correlation_prefix =>
                {
                    Expression::Property(name)
                }
                left => left,
            };
            Expression::Like(Box::new(text), self.pattern()?)
        } else if negated {
            return self.expected("BETWEEN, IN or LIKE");
        } else {
            left
        };
        Ok(if negated { Expression::Not(Box::new(test)) } else { test })
    }

    fn pattern(&mut self) -> Parsed<Vec<Wildcard>> {
        let text = self.string()?;
        let escape = if self.keyword("ESCAPE") { self.string()?.chars().next() } else { None };
        let (mut characters, mut pattern) = (text.chars(), Vec::new());
        while let Some(c) = characters.next() {
            pattern.push(match c {
                _ if Some(c) == escape => {
                    Wildcard::Exactly(characters.next().ok_or("an escape ends the pattern")?)
                }
                '%' => Wildcard::Many,
                '_' => Wildcard::One,
                _ => Wildcard::Exactly(c),
            });
        }
        Ok(pattern)
    }

    fn sum(&mut self) -> Parsed {
        let product = |parser: &mut Self| {
            let first = parser.operand()?;
            parser.operations(first, ['*', '/'], Self::operand)
        };
        let first = product(self)?;
        self.operations(first, ['+', '-'], product)
    }

    fn operations(
        &mut self,
        left: Expression,
        operators: [char; 2],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let Some(operator) = operators.into_iter().find(|operator| self.symbol(&operator.to_string())) else {
            return Ok(left);
        };
        let left = Expression::Arithmetic(Box::new(left), operator, Box::new(operand(self)?));
        self.nested(|parser| parser.operations(left, operators, operand))
    }

    fn operand(&mut self) -> Parsed {
        if self.symbol("(") {
            let inner = self.nested(Self::disjunction)?;
            return self.require(")").map(|()| inner);
        }
        if let Some(sign) = ['+', '-'].into_iter().find(|sign| self.symbol(&sign.to_string())) {
            // Without its sign, the lowest number is out of range.
            let word = self.peek_word();
            if sign == '-' && word.trim_end_matches(['l', 'L']).parse() == Ok(i64::MIN.unsigned_abs()) {
                self.symbol(word);
                return Ok(Expression::Literal(Value::Integer(i64::MIN)));
            }
            let zero = Box::new(Expression::Literal(Value::Integer(0)));
            return Ok(Expression::Arithmetic(zero, sign, Box::new(self.nested(Self::operand)?)));
        }
        if self.symbol("0x\"") || self.symbol("0X\"") {
            let bytes =
                self.rest.split_once('"').and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)));
            let Some((bytes, rest)) = bytes.filter(|(bytes, _)| !bytes.is_empty()) else {
                return self.expected("pairs of hexadecimal digits");
            };
            self.rest = rest;
            return Ok(Expression::Literal(Value::Bytes(bytes)));
        }
        let word = self.peek_word();
        if word.is_empty() {
            return self.string().map(|text| Expression::Literal(Value::Text(text)));
        }
        let expression = if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            Expression::Literal(number(word).map_or_else(|| self.expected("a number"), Ok)?)
        } else if let Ok(truth) = word.to_lowercase().parse() {
            Expression::Literal(Value::Boolean(truth))
        } else if let Some(field) = fields::named(word) {
            Expression::Named(word.to_owned(), Box::new(field))
        } else if word.starts_with("Root.") || crate::property::is_keyword(word) {
            return self.expected("a property or a descriptor field");
        } else {
            Expression::Property(word.to_owned())
        };
        self.symbol(word);
        Ok(expression)
    }

    /// Two quotes in a row stand for one.
    fn string(&mut self) -> Parsed<String> {
        if !self.symbol("'") {
            return self.expected("a value");
        }
        let mut text = String::new();
        loop {
            let Some((part, rest)) = self.rest.split_once('\'') else {
                return self.expected("a closing quote");
            };
            text.push_str(part);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Ok(text);
            }
            text.push('\'');
        }
    }
}
