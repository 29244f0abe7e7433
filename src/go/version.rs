//! Versions, and the ranges that helm and sprig accept.
//!
//! The `semver` crate orders versions. Its ranges are Cargo's, which differ: there a bare `1.2.3` is a caret range.

use std::cmp::Ordering;

use semver::{BuildMetadata, Prerelease, Version};

/// Reads a version as leniently as helm: `v1.2` is 1.2.0. Build metadata is dropped, as it does not order.
pub(crate) fn parse(text: &str) -> Option<Version> {
    Partial::parse(text).filter(|partial| !partial.has_wildcard).map(|partial| partial.lowest)
}

/// Whether `text` can only ever mean one version.
pub(crate) fn is_exact(text: &str) -> bool {
    Partial::parse(text).is_some_and(|partial| partial.given == 3)
}

/// What becomes of a tag with fewer than three numbers, such as `v2` or `20250101`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Short {
    Counts,
    IsPassedOver,
}

/// The newest of some tags that a range admits.
pub(crate) fn newest<'a>(tags: impl Iterator<Item = &'a str>, range: &str, short: Short) -> Option<&'a str> {
    let range = Range::parse(range)?;
    let versions =
        tags.filter(|tag| short == Short::Counts || is_exact(tag)).filter_map(|tag| Some((parse(tag)?, tag)));
    versions.filter(|(version, _)| range.admits(version)).max().map(|(_, tag)| tag)
}

/// A version whose last numbers may be missing or wildcards.
struct Partial {
    lowest: Version,
    /// How many of major, minor and patch are numbers.
    given: usize,
    has_wildcard: bool,
}

impl Partial {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        BuildMetadata::new(build).ok().filter(|build| !build.is_empty())?;
        let (core, pre) = text.split_once('-').unwrap_or((text, ""));
        let mut numbers = [0; 3];
        let (mut given, mut has_wildcard) = (0, false);
        for (index, part) in core.split('.').enumerate() {
            let slot = numbers.get_mut(index).filter(|_| !part.is_empty())?;
            has_wildcard |= matches!(part, "x" | "X" | "*");
            if !has_wildcard {
                *slot = part.parse().ok()?;
                given += 1;
            } else if !part.bytes().all(|byte| b"0123456789xX*".contains(&byte)) {
                return None;
            }
        }
        let [major, minor, patch] = numbers;
        let pre = Prerelease::new(pre).ok().filter(|pre| !pre.is_empty() || core == text)?;
        Some(Self { lowest: Version { pre, ..Version::new(major, minor, patch) }, given, has_wildcard })
    }

    /// Compares only the first `count` numbers.
    fn compare_numbers(&self, version: &Version, count: usize) -> Ordering {
        let numbers = |v: &Version| [v.major, v.minor, v.patch];
        numbers(version)[..count].cmp(&numbers(&self.lowest)[..count])
    }

    /// Where `version` lies against all that this stands for: 1.2.9 is `Equal` to `1.2`.
    fn compare(&self, version: &Version) -> Ordering {
        if self.given == 3 { version.cmp(&self.lowest) } else { self.compare_numbers(version, self.given) }
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come first.
const OPERATORS: [(&str, Operator); 11] = [
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

struct Bound(Operator, Partial);

impl Bound {
    fn admits(&self, version: &Version) -> bool {
        let Self(operator, bound) = self;
        let lowest = &bound.lowest;
        let shares = |count: usize| version >= lowest && bound.compare_numbers(version, count.min(bound.given)).is_eq();
        match operator {
            // To these four, `*` is only a way to write zeros.
            Operator::NotEqual if bound.given == 0 => version != lowest,
            Operator::Above if bound.given == 0 => version > lowest,
            Operator::AtMost if bound.given == 0 => bound.compare_numbers(version, 2).is_le(),
            Operator::Caret if bound.given == 0 => version >= lowest && bound.compare_numbers(version, 3).is_eq(),
            Operator::Equal => version >= lowest && bound.compare(version).is_eq(),
            Operator::NotEqual => bound.compare(version).is_ne() || (bound.given == 2 && version.pre != lowest.pre),
            Operator::Above => bound.compare(version).is_gt(),
            Operator::AtMost => bound.compare(version).is_le(),
            Operator::AtLeast => version >= lowest,
            Operator::Below => version < lowest,
            // To helm, `~0.0.0` is any version.
            Operator::Tilde if bound.given == 3 && (lowest.major, lowest.minor, lowest.patch) == (0, 0, 0) => shares(0),
            Operator::Tilde => shares(2),
            Operator::Caret => shares([lowest.major, lowest.minor].iter().position(|&n| n > 0).map_or(3, |i| i + 1)),
        }
    }
}

/// Alternatives, each a list of bounds that must all hold.
pub(crate) struct Range(Vec<Vec<Bound>>);

impl Range {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.split("||").map(parse_bounds).collect::<Option<_>>().map(Self)
    }

    /// A prerelease is only admitted by an alternative that names one.
    pub(crate) fn admits(&self, version: &Version) -> bool {
        self.0.iter().any(|bounds| {
            (version.pre.is_empty() || bounds.iter().any(|bound| !bound.1.lowest.pre.is_empty()))
                && bounds.iter().all(|bound| bound.admits(version))
        })
    }
}

/// Spaces or one comma stand between bounds, and `a - b` is two of them.
fn parse_bounds(text: &str) -> Option<Vec<Bound>> {
    let mut bounds: Vec<Bound> = Vec::new();
    for part in text.split(',') {
        let known = bounds.len();
        let mut words = part.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let (operator, version) = if word == "-" {
                bounds[known..].last_mut()?.0 = Operator::AtLeast;
                (Operator::AtMost, "")
            } else {
                let mut operators = OPERATORS.into_iter();
                let spelled = operators.find_map(|(spelling, operator)| Some((operator, word.strip_prefix(spelling)?)));
                spelled.unwrap_or((Operator::Equal, word))
            };
            bounds.push(Bound(operator, Partial::parse(if version.is_empty() { words.next()? } else { version })?));
        }
        if bounds.len() == known {
            return None;
        }
    }
    Some(bounds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_admit_what_helm_admits() {
        for (range, inside, outside) in [
            ("1.2.3", "v1.2.3+build", "1.2.4"),
            ("1.2", "1.2.9", "1.3.0"),
            ("1.x", "1.9.0", "2.0.0"),
            ("*", "9.0.0", "9.0.0-rc.1"),
            (">0.0.0-0", "1.0.0-rc.1", "0.0.0-0"),
            ("~1.2.3", "1.2.9", "1.3.0"),
            ("~> 1", "1.9.0", "2.0.0"),
            ("^1.2", "1.9.0", "1.1.0"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("^0", "0.9.0", "1.0.0"),
            (">1.2", "1.3.0", "1.2.9"),
            ("<=1.2", "1.2.9", "1.3.0"),
            (">= 1.0, < 2 != 1.5.x", "1.4.0", "1.5.1"),
            ("1.2 - 1.4", "1.4.9", "1.5.0"),
            ("<1 || >=3.0.0-0", "3.0.0-rc.1", "0.9.0-rc.1"),
        ] {
            let parsed = Range::parse(range).unwrap();
            assert!(parsed.admits(&parse(inside).unwrap()), "{range} admits {inside}");
            assert!(!parsed.admits(&parse(outside).unwrap()), "{range} excludes {outside}");
        }
    }

    #[test]
    fn refuses_other_text() {
        for text in ["", "latest", "1.2.3.4", ">=", "- 1", "1 ||", "--devel"] {
            assert!(Range::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn only_three_numbers_are_exact() {
        assert!(["1.2.3", "v1.2.3", "1.2.3-rc.1+x"].into_iter().all(is_exact));
        assert!(
            !["", "1.2", "1.2.x", "^1.2.3", "1.2.3 - 2.0.0", "1.2.3-a || 2", "1.2.3+a || 2"].into_iter().any(is_exact)
        );
    }
}
