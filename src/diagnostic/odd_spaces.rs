//! Characters that look like a space, as pasted from a web page, and that YAML and TOML take for text.

use std::sync::LazyLock;

use regex::Regex;

use super::source::Location;

/// A longer line was not pasted by hand, and may have thousands of findings that would each search it.
const LONGEST_LINE: usize = 1024;

/// One where a real space is needed: in the indentation, after a dash, around `:` or `=`, or at the end of the line.
static MISPLACED: LazyLock<Regex> = LazyLock::new(|| {
    let odd = r"([\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000])";
    Regex::new(&format!(r#"^[ \t-]*{odd}|^[^:#"']*(?:{odd}[:=]|[:=] *{odd})|{odd} *$"#)).expect("a valid pattern")
});

/// Names one on the line of a fault, or on a line next to it: such a line joins its neighbour.
pub(super) fn note(place: &Location) -> Option<String> {
    let near = [place.line, place.line - 1, place.line + 1].into_iter().filter(|&number| number > 0);
    near.into_iter().find_map(|number| {
        let found = MISPLACED.captures(Some(place.source.line(number)).filter(|line| line.len() <= LONGEST_LINE)?)?;
        let character = found.iter().skip(1).flatten().next()?.as_str().chars().next()?;
        let name = if character == '\u{a0}' { "a no-break space" } else { "an unusual space" };
        Some(format!("line {number} has {name} (U+{:04X}), which does not count as a space", u32::from(character)))
    })
}
