//! The file patterns of Go programs. `globset` has the rules of none, and compiles each into a regular expression.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

const DEEPEST_BRACES: usize = 8;

pub(crate) struct Glob(Vec<GlobPart>);

enum GlobPart {
    Character(char),
    /// `?`.
    One,
    /// `*`.
    Name,
    /// `**`.
    Anything,
    Class {
        ranges: Vec<RangeInclusive<char>>,
        is_negated: bool,
    },
    Alternatives(Vec<Glob>),
}

struct GlobReader<'a> {
    characters: Peekable<Chars<'a>>,
    /// `**` and braces are special, and `!` negates a class where otherwise `^` does.
    is_extended: bool,
}

impl Glob {
    /// As `path.Match` reads it.
    pub(crate) fn plain(pattern: &str) -> Option<Self> {
        GlobReader { characters: pattern.chars().peekable(), is_extended: false }.sequence(0)
    }

    /// With `**` and braces.
    pub(crate) fn extended(pattern: &str) -> Option<Self> {
        let glob = GlobReader { characters: pattern.chars().peekable(), is_extended: true }.sequence(0)?;
        // Between two plain texts, helm's `**` lets them overlap: `a/**/b` matches `a/b`.
        match pattern.split_once("/**/").filter(|_| pattern.matches(['*', '?', '[', '{', '\\', ',', '}']).count() == 2)
        {
            Some((start, end)) => {
                Some(Glob(vec![GlobPart::Alternatives(vec![glob, Self::extended(&format!("{start}/{end}"))?])]))
            }
            None => Some(glob),
        }
    }

    /// The same pattern, in which `*` matches slashes too.
    pub(crate) fn across_slashes(self) -> Self {
        let widen = |part| match part {
            GlobPart::Name => GlobPart::Anything,
            GlobPart::Alternatives(globs) => {
                GlobPart::Alternatives(globs.into_iter().map(Glob::across_slashes).collect())
            }
            other => other,
        };
        Glob(self.0.into_iter().map(widen).collect())
    }

    /// The lengths in bytes of the starts of `text` that match, shortest first.
    pub(crate) fn matching_starts(&self, text: &str) -> Vec<usize> {
        let mut reached = vec![false; text.chars().count() + 1];
        reached[0] = true;
        self.advance(&Vec::from_iter(text.chars()), &mut reached);
        let ends = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        ends.zip(reached).filter_map(|(end, is_reached)| is_reached.then_some(end)).collect()
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let ends_well =
            |end: Option<&GlobPart>, c| !matches!(end, Some(&GlobPart::Character(wanted)) if Some(wanted) != c);
        if !ends_well(self.0.first(), path.chars().next()) || !ends_well(self.0.last(), path.chars().next_back()) {
            return false;
        }
        let path: Vec<char> = path.chars().collect();
        let mut reached = vec![false; path.len() + 1];
        reached[0] = true;
        self.advance(&path, &mut reached);
        reached[path.len()]
    }

    /// `reached` says which positions the pattern so far can end at. Following all at once needs no backtracking.
    fn advance(&self, path: &[char], reached: &mut Vec<bool>) {
        for part in &self.0 {
            let fits = |c: char| match part {
                GlobPart::Character(wanted) => c == *wanted,
                GlobPart::Class { ranges, is_negated } => ranges.iter().any(|range| range.contains(&c)) != *is_negated,
                GlobPart::Anything => true,
                _ => c != '/',
            };
            match part {
                GlobPart::Name | GlobPart::Anything => {
                    (0..path.len()).for_each(|at| reached[at + 1] |= reached[at] && fits(path[at]))
                }
                GlobPart::Alternatives(alternatives) => {
                    let before = std::mem::replace(reached, vec![false; path.len() + 1]);
                    for alternative in alternatives {
                        let mut own = before.clone();
                        alternative.advance(path, &mut own);
                        reached.iter_mut().zip(own).for_each(|(any, own)| *any |= own);
                    }
                }
                _ => {
                    (0..path.len()).rev().for_each(|at| reached[at + 1] = reached[at] && fits(path[at]));
                    reached[0] = false;
                }
            }
            if !reached.contains(&true) {
                return;
            }
        }
    }
}

impl GlobReader<'_> {
    fn sequence(&mut self, depth: usize) -> Option<Glob> {
        let mut parts = Vec::new();
        while let Some(c) = self.characters.next_if(|c| depth == 0 || !matches!(c, ',' | '}')) {
            parts.push(match c {
                '\\' => GlobPart::Character(self.characters.next()?),
                '?' => GlobPart::One,
                '*' if self.is_extended && self.characters.next_if_eq(&'*').is_some() => GlobPart::Anything,
                '*' => GlobPart::Name,
                '[' => self.class()?,
                '{' if self.is_extended => {
                    let mut alternatives = Vec::new();
                    while alternatives.is_empty() || self.characters.next()? == ',' {
                        alternatives.push((depth < DEEPEST_BRACES).then(|| self.sequence(depth + 1))??);
                    }
                    GlobPart::Alternatives(alternatives)
                }
                _ => GlobPart::Character(c),
            });
        }
        Some(Glob(parts))
    }

    fn class(&mut self) -> Option<GlobPart> {
        let is_negated = self.characters.next_if_eq(if self.is_extended { &'!' } else { &'^' }).is_some();
        let mut ranges = Vec::new();
        while ranges.is_empty() || self.characters.next_if_eq(&']').is_none() {
            let low = self.member()?;
            ranges.push(low..=if self.characters.next_if_eq(&'-').is_some() { self.member()? } else { low });
        }
        // In `.Files.Glob`, a class is one range or a list of single characters.
        let is_mixed = ranges.len() > 1 && ranges.iter().any(|range| range.start() != range.end());
        (!self.is_extended || !(is_mixed || ranges[0].is_empty())).then_some(GlobPart::Class { ranges, is_negated })
    }

    fn member(&mut self) -> Option<char> {
        match self.characters.next()? {
            '-' | ']' => None,
            '\\' => self.characters.next(),
            c => Some(c),
        }
    }
}
