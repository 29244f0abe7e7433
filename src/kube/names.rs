//! The syntax that the API server demands of names, label keys and label values.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NameRule {
    /// Anything that can be one segment of a URL's path.
    Segment,
    /// Lower-case letters, digits and inner dashes, up to this length.
    Label(usize),
    /// A label of up to 63 that starts with a letter.
    LetterLabel,
    /// Labels joined by dots, up to this length.
    Subdomain(usize),
    /// The key of a label: an optional subdomain and a slash, then a label value that is not empty.
    LabelKey,
    /// As a label key, in either case.
    AnnotationKey,
    LabelValue,
    /// A key of a ConfigMap or a Secret.
    DataKey,
    /// The name of a container's port.
    PortName,
}

impl NameRule {
    pub(super) fn from_table(text: &str) -> Option<Self> {
        match text.split_once(':') {
            Some(("label", longest)) => longest.parse().ok().map(Self::Label),
            Some(("subdomain", longest)) => longest.parse().ok().map(Self::Subdomain),
            _ => matches!(text, "segment" | "any").then_some(Self::Segment),
        }
    }

    pub(crate) fn accepts(self, text: &str) -> bool {
        match self {
            Self::Segment => !matches!(text, "" | "." | "..") && !text.contains(['/', '%']),
            Self::Label(longest) => text.len() <= longest && is_word(text, is_lower, b"-"),
            Self::LetterLabel => Self::Label(63).accepts(text) && text.as_bytes()[0].is_ascii_lowercase(),
            Self::Subdomain(longest) => {
                text.len() <= longest && text.split('.').all(|part| is_word(part, is_lower, b"-"))
            }
            Self::LabelKey => {
                let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
                prefix.is_none_or(|prefix| Self::Subdomain(253).accepts(prefix))
                    && !name.is_empty()
                    && Self::LabelValue.accepts(name)
            }
            Self::AnnotationKey => Self::LabelKey.accepts(&text.to_ascii_lowercase()),
            Self::LabelValue => {
                text.is_empty() || (text.len() <= 63 && is_word(text, u8::is_ascii_alphanumeric, b"-_."))
            }
            Self::DataKey => {
                (1..=253).contains(&text.len())
                    && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
                    && text != "."
                    && !text.starts_with("..")
            }
            Self::PortName => {
                Self::Label(15).accepts(text)
                    && !text.contains("--")
                    && text.bytes().any(|byte| byte.is_ascii_lowercase())
            }
        }
    }

    /// Whether a name that starts with `text` can be valid.
    pub(crate) fn accepts_prefix(self, text: &str) -> bool {
        match text.strip_suffix('-').filter(|start| !start.is_empty()) {
            Some(start) => self.accepts(&format!("{start}a")),
            None => self.accepts(text),
        }
    }

    /// What the rule allows, to follow "use".
    pub(crate) fn describe(self) -> String {
        const ENDS: &str = "starting and ending with a letter or a digit";
        match self {
            Self::Segment => "a name without `/` or `%` that is not `.` or `..`".to_owned(),
            Self::Label(longest) => format!("at most {longest} lower-case letters, digits and `-`, {ENDS}"),
            Self::LetterLabel => {
                "at most 63 lower-case letters, digits and `-`, starting with a letter and not ending with `-`"
                    .to_owned()
            }
            Self::Subdomain(longest) => format!("at most {longest} lower-case letters, digits, `-` and `.`, {ENDS}"),
            Self::LabelValue => format!("at most 63 letters, digits, `-`, `_` and `.`, {ENDS}"),
            Self::LabelKey | Self::AnnotationKey => {
                format!("an optional prefix such as `example.com/`, then {}", Self::LabelValue.describe())
            }
            Self::DataKey => "at most 253 letters, digits, `-`, `_` and `.`, not starting with `..`".to_owned(),
            Self::PortName => format!("at most 15 lower-case letters, digits and single `-`, with a letter, {ENDS}"),
        }
    }
}

fn is_lower(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Letters at both ends, and letters or `inner` between them.
fn is_word(text: &str, is_letter: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_letter)
        && bytes.last().is_some_and(is_letter)
        && bytes.iter().all(|byte| is_letter(byte) || inner.contains(byte))
}
