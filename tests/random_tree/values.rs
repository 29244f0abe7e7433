//! Scalars and free-form YAML that exercise typing, quoting and folding.

use super::{Maker, indent, items};

/// Valid both in block context and within brackets.
#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "text", "two words", "yes", "No", "on", "y", "true", "False", "\"true\"", "'off'", "null", "~", "\"null\"", "''",
    "0", "42", "\"42\"", "-7", "+3", "010", "08", "0x1F", "0o17", "0b11", "1_000", "1000000", "9007199254740993",
    "18446744073709551615", "1.0", "1.10", "'1.10'", ".5", "1.", "1e3", "1e21", "1.5e-7", "1234567.5", "-0.0", "1.2.3",
    "2024-01-02", "\"2024-01-02\"", "2024-1-2", "2024-02-30", "2024-01-02T03:04:05Z", "2024-01-02 03:04:05.50",
    "22:22", "80:80", "a:b", "http://example.com/a#b", "\"a: b\"", "'a #b'", "\"- a\"", "-a", "\"*a\"", "'@a'", "=",
    "\"---\"", "\" lead\"", "'trail '", "'it''s'", "\"a\\tb\"", "\"a\\nb\"", "\"a\\n\"", "\"a \\nb\"", "\"\\n\\na\"",
    "é", "\"\\U0001F600\"", "\"\\u2028a\"", "\"a\\u00a0\"", "<a&b>", "$(VAR)", "$$(VAR)", "a$(VAR)b", "100m",
    "!!str 12", "!!float 3", "!Ref name", ".5_0", "0o-7", "1e400",
];

const WORDS: &[&str] =
    &["a", "an", "word", "longer", "considerable", "x:y", "naïve", "it's", "a,b", "http://example.com/some/path"];
const KEYS: &[&str] = &["a", "b", "B", "_u", "k9", "k10", "name", "on", "\"1\"", "a.b/c", "two words", "value", "é"];

impl Maker {
    pub(super) fn scalar(&mut self) -> String {
        match self.random.u32(0..20) {
            0 => self.sentence(" "),
            1 => format!("\"{}\"", self.sentence("  ") + self.pick(&["", "\\t", " ", "\\n end"]) + &self.sentence(" ")),
            2 => format!("'{}: x'", self.sentence(" ").replace('\'', "''")),
            _ => self.pick(SCALARS).to_owned(),
        }
    }

    /// A scalar that stays on its line and holds no comma.
    pub(super) fn short_scalar(&mut self) -> &'static str {
        self.pick(SCALARS)
    }

    /// A string that is safe in a kustomization, however it looks.
    pub(super) fn text(&mut self) -> String {
        format!(
            "\"{}\"",
            self.pick(&["web", "db", "v1", "1", "1.10", "true", "yes", "null", "", "2024-01-02", "a b", "010"])
        )
    }

    fn sentence(&mut self, gap: &str) -> String {
        self.some(30, |maker| maker.pick(WORDS).to_owned()).join(gap)
    }

    fn block_scalar(&mut self) -> String {
        let header = format!("{}{}", self.pick(&["|", ">"]), self.pick(&["", "", "-", "+"]));
        let lines = self.some(5, |maker| {
            maker.pick(&["line", "two words", "", "  indented", "# not a comment", "trail ", "a\tb"]).to_owned()
        });
        format!("{header}\n  first\n{}", indent(&(lines.join("\n") + "\n"), 2))
    }

    /// What follows `key:`, with its line end.
    pub(super) fn value(&mut self, depth: usize) -> String {
        match self.random.u32(0..if depth == 0 { 14 } else { 20 }) {
            0 => "\n".to_owned(),
            1 => format!(" {}", self.block_scalar()),
            2 => format!(" {}\n", self.pick(&["{}", "[]", "{a: }", "[a, {b: c}]"])),
            3 => format!(" [{}]\n", self.some(3, |maker| maker.short_scalar().to_owned()).join(", ")),
            4 => format!(" {{k: {}, l: {}}}\n", self.short_scalar(), self.short_scalar()),
            14..17 => format!("\n{}", indent(&self.map(depth - 1), 2)),
            17 => format!("\n{}", items(&self.some(3, |maker| maker.map(depth - 1)))),
            18 => format!("\n{}", items(&self.some(3, Maker::scalar))),
            _ => format!(" {}{}\n", self.scalar(), self.maybe(5, " # comment")),
        }
    }

    pub(super) fn map(&mut self, depth: usize) -> String {
        let mut keys = KEYS.to_vec();
        self.random.shuffle(&mut keys);
        keys.truncate(self.random.usize(1..5));
        keys.iter().map(|key| format!("{key}:{}", self.value(depth))).collect()
    }
}
