//! Go's regular expressions. Most that users write are plain names, which never reach the regex engine.

mod labels;
mod syntax;

use std::sync::{Arc, LazyLock, Mutex};

use foldhash::HashMap;
use regex::Regex;
use smol_str::SmolStr;

use crate::util::lock;
pub(crate) use labels::LabelSelector;

/// Compiled patterns kept for reuse. Past this many, the cache starts again.
const CACHED_PATTERNS: usize = 1024;

/// A pattern that has to match the whole of a text. The empty pattern matches anything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    text: SmolStr,
    matcher: PatternMatcher,
}

#[derive(Clone, Debug, Default)]
enum PatternMatcher {
    #[default]
    Anything,
    Literal,
    /// Alternatives in which only `.`, and `.*` at the end, are special.
    Simple,
    Regex(Arc<Regex>),
}

fn is_special(c: char) -> bool {
    matches!(c, '\\' | '.' | '+' | '*' | '?' | '(' | ')' | '|' | '[' | ']' | '{' | '}' | '^' | '$')
}

/// Whether nothing in a pattern is special but `.`.
pub(crate) fn is_dotted_literal(pattern: &str) -> bool {
    !pattern.contains(|c| is_special(c) && c != '.')
}

/// What is left of `text` after a start that matches a dotted literal.
pub(crate) fn strip_dotted_prefix<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    if let Some(rest) = text.strip_prefix(pattern) {
        return Some(rest);
    }
    let mut rest = text.chars();
    let fits = |wanted| rest.next().is_some_and(|c| c == wanted || (wanted == '.' && c != '\n'));
    pattern.chars().all(fits).then_some(rest.as_str())
}

impl Pattern {
    pub(crate) fn new(text: &SmolStr) -> Result<Self, InvalidPattern> {
        let matcher = if text.is_empty() {
            PatternMatcher::Anything
        } else if !text.contains(is_special) {
            PatternMatcher::Literal
        } else if text.split('|').all(|option| is_dotted_literal(option.strip_suffix(".*").unwrap_or(option))) {
            PatternMatcher::Simple
        } else {
            PatternMatcher::Regex(
                compile(&format!("^(?:{text})$")).map_err(|why| InvalidPattern { pattern: text.to_string(), why })?,
            )
        };
        Ok(Pattern { text: text.clone(), matcher })
    }

    #[inline]
    pub(crate) fn matches(&self, text: &str) -> bool {
        match &self.matcher {
            PatternMatcher::Anything => true,
            PatternMatcher::Literal => self.text == text,
            PatternMatcher::Simple => self.text.split('|').any(|option| match option.strip_suffix(".*") {
                Some(start) => strip_dotted_prefix(text, start).is_some_and(|rest| !rest.contains('\n')),
                None => strip_dotted_prefix(text, option) == Some(""),
            }),
            PatternMatcher::Regex(regex) => regex.is_match(text),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// The only text that matches, if there is just one.
    pub(crate) fn literal(&self) -> Option<&str> {
        matches!(self.matcher, PatternMatcher::Literal).then_some(&self.text)
    }

    /// Text that every match starts with.
    pub(crate) fn prefix(&self) -> &str {
        let Some(special) = self.text.find(is_special) else { return &self.text };
        let start = if self.text.contains('|') { "" } else { &self.text[..special] };
        let last_is_optional = self.text[special..].starts_with(['*', '?', '{']);
        if last_is_optional { start.strip_suffix(|_| true).unwrap_or("") } else { start }
    }
}

/// A pattern that may match anywhere in a text.
pub(crate) enum Search<'a> {
    Literal(&'a str),
    Regex(Arc<Regex>),
}

impl<'a> Search<'a> {
    pub(crate) fn new(pattern: &'a str) -> Result<Self, InvalidPattern> {
        if !pattern.contains(is_special) {
            return Ok(Search::Literal(pattern));
        }
        compile(pattern).map(Search::Regex).map_err(|why| InvalidPattern { pattern: pattern.to_owned(), why })
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        match self {
            Search::Literal(literal) => text.contains(literal),
            Search::Regex(regex) => regex.is_match(text),
        }
    }
}

/// Compiles a pattern in Go's syntax, or says what is wrong with it.
pub(crate) fn compile(pattern: &str) -> Result<Arc<Regex>, String> {
    static CACHE: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    if let Some(regex) = lock(&CACHE).get(pattern) {
        return Ok(regex.clone());
    }
    let reason =
        |error: regex::Error| error.to_string().lines().last().unwrap_or("").trim_start_matches("error: ").to_owned();
    let regex = Arc::new(Regex::new(&syntax::translate(pattern)?).map_err(reason)?);
    let mut cache = lock(&CACHE);
    if cache.len() >= CACHED_PATTERNS {
        cache.clear();
    }
    cache.insert(pattern.to_owned(), regex.clone());
    Ok(regex)
}

/// What is wrong with a pattern in Go's syntax. It costs far less than compiling it.
pub(crate) fn syntax_error(pattern: &str) -> Option<String> {
    let parse = |text: String| regex_syntax::ast::parse::Parser::new().parse(&text).map_err(|it| it.kind().to_string());
    syntax::translate(pattern).and_then(parse).err()
}

#[derive(Debug)]
pub(crate) struct InvalidPattern {
    pub(crate) pattern: String,
    pub(crate) why: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Pattern {
        Pattern::new(&text.into()).unwrap()
    }

    #[test]
    fn reads_go_syntax() {
        for (text, subject, expected) in [
            ("a{b", "a{b", true),
            ("a{,2}", "a{,2}", true),
            ("a{2}", "aa", true),
            (r"\Qa.b\E+", "a.bb", true),
            (r"\Qa.b\E", "axb", false),
            (r"\101", "A", true),
            ("[[a]", "[", true),
            ("[]a]", "]", true),
            ("[a&&b]", "&", true),
            (r"\<", "<", true),
            (r"\w+", "é", false),
            (r"[\d-]+", "1-2", true),
            ("[[:alpha:]]", "a", true),
            ("web.*|db", "web-1", true),
            ("web.*|db", "db-1", false),
            ("a.c", "aéc", true),
        ] {
            assert_eq!(pattern(text).matches(subject), expected, "{text} on {subject}");
        }
        for text in ["*", "a**", "a(", r"\y", "a{1001}"] {
            assert!(Pattern::new(&text.into()).is_err(), "{text}");
        }
    }

    #[test]
    fn a_prefix_never_excludes_a_match() {
        for (text, prefix) in
            [("web-.*", "web-"), ("webs?", "web"), ("a|b", ""), ("ab+", "ab"), ("(a)b", ""), ("ab", "ab")]
        {
            assert_eq!(pattern(text).prefix(), prefix);
        }
    }
}
