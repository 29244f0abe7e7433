//! The only ways in which users' text gets into the page's markup.

use url::form_urlencoded;

use crate::diagnostic::printable;

/// For an element's content, or a quoted attribute. A `[` could end a tag that a CI runner obeys.
pub(super) fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in printable::inline(raw).chars() {
        match c {
            '&' | '<' | '>' | '"' | '\'' | '[' => escaped.push_str(&format!("&#{};", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(super) fn code(raw: &str) -> String {
    format!("<code>{}</code>", text(raw))
}

/// A message, with what it has in backticks as code.
pub(super) fn prose(message: &str) -> String {
    if message.matches('`').count() % 2 == 1 {
        return text(message);
    }
    let mut markup = String::new();
    for (index, part) in message.split('`').enumerate() {
        markup.push_str(&if index % 2 == 1 { code(part) } else { text(part) });
    }
    markup
}

/// A link within the page, which sets one of the script's filters. `content` is markup.
pub(super) fn link(filter: &str, value: &str, content: &str) -> String {
    let value = String::from_iter(form_urlencoded::byte_serialize(printable::inline(value).as_bytes()));
    format!("<a href=\"#{filter}={value}\">{content}</a>")
}

/// The style gives each fate and level a sign, so none is told by colour alone.
pub(super) fn badge(word: &'static str) -> String {
    format!("<span class=\"badge {word}\">{word}</span>")
}
