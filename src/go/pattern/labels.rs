//! Kubernetes label selectors, such as `tier=web,env notin (dev,test),!legacy`.

use std::iter::Peekable;

use smol_str::SmolStr;

const LONGEST_NAME: usize = 63;
const LONGEST_PREFIX: usize = 253;

#[derive(Clone, Debug, Default)]
pub(crate) struct LabelSelector {
    requirements: Vec<(SmolStr, LabelTest)>,
}

#[derive(Clone, Debug)]
enum LabelTest {
    Present,
    Absent,
    In(Vec<SmolStr>),
    NotIn(Vec<SmolStr>),
    Above(i64),
    Below(i64),
}

impl LabelSelector {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = tokens(text).peekable();
        let mut requirements = Vec::new();
        while tokens.peek().is_some() {
            requirements.push(requirement(&mut tokens)?);
            match tokens.next() {
                Some(",") if tokens.peek().is_none() => return Err("it ends with a comma".to_owned()),
                Some(",") | None => {}
                Some(other) => return Err(format!("expected `,` before `{other}`")),
            }
        }
        Ok(LabelSelector { requirements })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    pub(crate) fn matches<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.requirements.iter().all(|(key, test)| {
            let value = value_of(key);
            let is_among = |values: &[SmolStr]| value.is_some_and(|value| values.iter().any(|known| known == value));
            let number = || value.and_then(|value| value.parse::<i64>().ok());
            match test {
                LabelTest::Present => value.is_some(),
                LabelTest::Absent => value.is_none(),
                LabelTest::In(values) => is_among(values),
                LabelTest::NotIn(values) => !is_among(values),
                LabelTest::Above(bound) => number().is_some_and(|number| number > *bound),
                LabelTest::Below(bound) => number().is_some_and(|number| number < *bound),
            }
        })
    }

    /// The keys that every match has, each with its value if only one will do.
    pub(crate) fn required(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.requirements.iter().filter_map(|(key, test)| match test {
            LabelTest::Absent | LabelTest::NotIn(_) => None,
            LabelTest::In(values) if values.len() == 1 => Some((key.as_str(), Some(values[0].as_str()))),
            _ => Some((key.as_str(), None)),
        })
    }
}

fn is_symbol(c: char) -> bool {
    matches!(c, '=' | '!' | '(' | ')' | ',' | '<' | '>')
}

fn is_word(token: &&str) -> bool {
    !token.starts_with(is_symbol)
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_space = |c| matches!(c, ' ' | '\t' | '\r' | '\n');
    std::iter::from_fn(move || {
        text = text.trim_start_matches(is_space);
        let length = match text.find(|c| is_symbol(c) || is_space(c)) {
            Some(0) => 1 + usize::from(text.starts_with("==") || text.starts_with("!=")),
            end => end.unwrap_or(text.len()),
        };
        let token;
        (token, text) = text.split_at(length);
        (!token.is_empty()).then_some(token)
    })
}

fn requirement<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<(SmolStr, LabelTest), String> {
    let negated = tokens.next_if_eq(&"!").is_some();
    let key = tokens.next_if(is_word).ok_or("expected a key")?;
    if !is_valid_key(key) {
        return Err(format!("`{key}` is not a valid label key"));
    }
    let Some(operator) = tokens.next_if(|&token| !negated && token != ",") else {
        return Ok((key.into(), if negated { LabelTest::Absent } else { LabelTest::Present }));
    };
    let bound = |value: SmolStr| value.parse().map_err(|_| format!("`{operator}` needs a whole number"));
    let test = match operator {
        "=" | "==" => LabelTest::In(vec![value(tokens)?]),
        "!=" => LabelTest::NotIn(vec![value(tokens)?]),
        ">" => LabelTest::Above(bound(value(tokens)?)?),
        "<" => LabelTest::Below(bound(value(tokens)?)?),
        "in" => LabelTest::In(values(tokens)?),
        "notin" => LabelTest::NotIn(values(tokens)?),
        _ => return Err(format!("expected `=`, `!=`, `in` or `notin` before `{operator}`")),
    };
    Ok((key.into(), test))
}

fn value<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<SmolStr, String> {
    let value = tokens.next_if(is_word).unwrap_or("");
    if value.is_empty() || is_valid_name(value) {
        Ok(value.into())
    } else {
        Err(format!("`{value}` is not a valid label value"))
    }
}

fn values<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Vec<SmolStr>, String> {
    tokens.next_if_eq(&"(").ok_or("expected values in parentheses")?;
    let mut values = vec![value(tokens)?];
    while tokens.next_if_eq(&",").is_some() {
        values.push(value(tokens)?);
    }
    tokens.next_if_eq(&")").ok_or("expected `,` or `)`")?;
    Ok(values)
}

fn is_valid_name(name: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    name.len() <= LONGEST_NAME
        && name.starts_with(is_edge)
        && name.ends_with(is_edge)
        && name.chars().all(|c| is_edge(c) || "-_.".contains(c))
}

fn is_valid_key(key: &str) -> bool {
    let Some((prefix, name)) = key.split_once('/') else { return is_valid_name(key) };
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(is_edge) && label.ends_with(is_edge) && label.chars().all(|c| is_edge(c) || c == '-')
    };
    prefix.len() <= LONGEST_PREFIX && prefix.split('.').all(is_label) && is_valid_name(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_each_operator() {
        let value_of = |key: &str| {
            [("tier", "web"), ("n", "5"), ("empty", "")].iter().find(|pair| pair.0 == key).map(|pair| pair.1)
        };
        for text in [
            "",
            "tier",
            "!other",
            "tier==web, n>4",
            "tier in (db, web)",
            "other notin (a)",
            "other!=a",
            "empty=",
            "n<6",
        ] {
            assert!(LabelSelector::parse(text).unwrap().matches(value_of), "{text}");
        }
        for text in ["!tier", "tier=db", "tier notin (web)", "tier>1", "other=", "tier,other"] {
            assert!(!LabelSelector::parse(text).unwrap().matches(value_of), "{text}");
        }
        for text in ["tier,", "tier: web", "tier=a b", "tier in web", "tier=we*", "=a", "!tier=web", "A.b/c"] {
            assert!(LabelSelector::parse(text).is_err(), "{text}");
        }
    }
}
