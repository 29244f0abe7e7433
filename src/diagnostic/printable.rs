//! Making text from files and programs safe for a terminal and for a CI log.

use std::borrow::Cow;

/// Runners obey these anywhere in a line: GitHub's older form, Azure Pipelines' and TeamCity's.
const COMMAND_TAGS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

/// Besides controls, what reorders or breaks a line.
pub(crate) fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with escapes for control characters.
pub(crate) fn inline(text: &str) -> Cow<'_, str> {
    escape_where(text, is_unsafe)
}

/// The same, but line ends stay.
pub(crate) fn lines(text: &str) -> Cow<'_, str> {
    escape_where(text, |c| c != '\n' && is_unsafe(c))
}

fn escape_where(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_escaped) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_escaped(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Breaks the tags that a runner would obey in the middle of a line.
pub(crate) fn without_tags(text: &str) -> String {
    COMMAND_TAGS.iter().fold(text.to_owned(), |text, tag| text.replace(tag, &tag.replace('[', "\\[")))
}

/// Text in which no line is a command for a runner. GitHub takes one from `::`, after any indentation.
pub(crate) fn without_commands(text: &str) -> String {
    let line = |line: &str| {
        let rest = line.trim_start();
        // A report's own `::: file` names no command.
        match rest.starts_with("::") && !rest.starts_with("::: ") {
            true => format!("{}\\{rest}", &line[..line.len() - rest.len()]),
            false => line.to_owned(),
        }
    };
    without_tags(text).split_inclusive('\n').map(line).collect()
}

/// The same JSON, with escapes for all that a terminal or a runner would act on.
pub(crate) fn json(text: &str) -> String {
    let escape = |c: char| if c > '\x7e' && is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    let text = if text.contains(|c| c > '\x7e' && is_unsafe(c)) {
        text.chars().map(escape).collect()
    } else {
        text.to_owned()
    };
    COMMAND_TAGS.iter().fold(text, |text, tag| text.replace(tag, &tag.replace('[', "\\u005b")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_to_obey() {
        assert_eq!(inline("a\x1b[0m\n\u{9b}\u{202e}é\t"), "a\\u{1b}[0m\\n\\u{9b}\\u{202e}é\t");
        assert_eq!(without_commands(" ::notice::a\n ::: b\nc ##vso[d]"), " \\::notice::a\n ::: b\nc ##vso\\[d]");
        let value = serde_json::json!(["##[error]\u{9b}\x7f\x1b"]);
        let text = json(&value.to_string());
        assert!(!text.contains("##[") && !text.contains(is_unsafe));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
