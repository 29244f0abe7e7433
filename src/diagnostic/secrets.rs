//! Keeping secrets out of all text that leaves, but for a build's own output.
//!
//! A value is masked for its place, in a Secret or a URL, and for its content, wherever it was copied to.

pub(super) mod source_line;
mod urls;

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashSet;
use percent_encoding::utf8_percent_encode;
use smol_str::SmolStr;
pub(crate) use source_line::mask_manifests;
pub(crate) use urls::mask_urls;

use crate::util::{lock, url};

pub(crate) const MASK: &str = "***";
/// Parts of a key that say that its value is a credential.
const SECRET_WORDS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "private", "salt"];
/// Shorter values are masked only between other characters than letters and digits.
const UNMISTAKABLE_BYTES: usize = 8;
/// A longer value is looked for by its lines.
const LONGEST_BYTES: usize = 4 << 10;
/// A line this long with no space, as of a PEM block, is a secret by itself.
const KEY_LINE_BYTES: usize = 20;

/// The secret values that a run has met.
#[derive(Debug, Default)]
pub(crate) struct Secrets(Mutex<Known>);

#[derive(Debug, Default)]
struct Known {
    values: HashSet<Value>,
    /// The words of objects' names, which are public whatever a Secret says.
    names: HashSet<SmolStr>,
    /// Made when it is first needed. Most builds print no message.
    finder: Option<Arc<Finder>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Value {
    text: SmolStr,
    is_base64: bool,
    /// Otherwise it may be a setting that happens to stand in a Secret, such as a host or a port.
    is_credential: bool,
}

#[derive(Debug)]
pub(crate) struct Finder {
    anywhere: Option<AhoCorasick>,
    /// Ordinary words, which are masked only where they are a whole value.
    words: HashSet<String>,
}

fn names_credential(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| key.contains(word))
}

const PLACEHOLDER: &str = "placeholder-";

/// What stands for a value that only the cluster knows. It changes with `seed`, and fits where a name does.
pub(crate) fn placeholder(seed: &str) -> String {
    let hash = <sha2::Sha256 as sha2::Digest>::digest(seed);
    format!("{PLACEHOLDER}{}", data_encoding::HEXLOWER.encode(&hash[..4]))
}

pub(crate) fn has_placeholder(text: &str) -> bool {
    let is_hash = |rest: &str| rest.get(..8).is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()));
    text.len() > PLACEHOLDER.len() && text.split(PLACEHOLDER).skip(1).any(is_hash)
}

impl Secrets {
    /// A Secret's value, as it stands under `key`.
    pub(crate) fn add(&self, key: &str, text: &SmolStr, is_base64: bool) {
        self.insert(Value { text: text.clone(), is_base64, is_credential: names_credential(key) });
    }

    /// Text that is known to be secret, and to have left its Secret.
    pub(crate) fn add_credential(&self, text: &str) {
        self.insert(Value { text: text.into(), is_base64: false, is_credential: true });
    }

    fn insert(&self, value: Value) {
        let mut known = lock(&self.0);
        if known.values.insert(value) {
            known.finder = None;
        }
    }

    pub(crate) fn add_names<'a>(&self, names: impl Iterator<Item = &'a str>) {
        let mut known = lock(&self.0);
        let before = known.names.len();
        for name in names {
            known.names.extend(name.split(['-', '.']).chain([name]).map(SmolStr::from));
        }
        if known.names.len() > before {
            known.finder = None;
        }
    }

    /// Ask only once all roots are built, or the answer depends on the threads' timing.
    pub(crate) fn finder(&self) -> Arc<Finder> {
        let known = &mut *lock(&self.0);
        known.finder.get_or_insert_with(|| Arc::new(Finder::new(&known.values, &known.names))).clone()
    }
}

impl Value {
    fn plain(&self) -> Option<String> {
        if !self.is_base64 {
            return Some(self.text.to_string());
        }
        let bytes = STANDARD.decode(self.text.replace(['\n', '\r'], "")).ok();
        // What is no base64 was meant for `stringData`.
        bytes.map_or_else(|| Some(self.text.to_string()), |bytes| String::from_utf8(bytes).ok())
    }
}

/// A text as it stands in JSON, in Go's JSON, between YAML's single quotes and in a URL.
fn spellings(text: &str) -> [String; 6] {
    let quoted = serde_json::Value::from(text).to_string();
    let json = quoted[1..quoted.len() - 1].to_owned();
    let go_json = json.replace('&', r"\u0026").replace('<', r"\u003c").replace('>', r"\u003e");
    let in_path = utf8_percent_encode(text, url::QUERY).to_string();
    [text.to_owned(), json, go_json, text.replace('\'', "''"), url::escape_query(text), in_path]
}

impl Finder {
    fn new(values: &HashSet<Value>, names: &HashSet<SmolStr>) -> Self {
        let (mut anywhere, mut words) = (HashSet::default(), HashSet::default());
        for value in values {
            let plain = value.plain().unwrap_or_else(|| value.text.to_string());
            let text = plain.trim();
            let is_word = text.bytes().all(|byte| byte.is_ascii_lowercase() || b"-.".contains(&byte));
            let is_placeholder = text.starts_with("${") || text.starts_with("$(") || matches!(text, "true" | "false");
            if is_placeholder
                || (has_placeholder(text) && text.len() == PLACEHOLDER.len() + 8)
                || text.len() < if value.is_credential { 4 } else { 6 }
                || (is_word && names.contains(text))
            {
                continue;
            }
            if is_word && !value.is_credential {
                words.insert(text.to_owned());
            } else if text.len() <= LONGEST_BYTES {
                anywhere.extend(spellings(text));
                // In another case, an ordinary word would hide the name of a variable, such as `POSTGRES_HOST`.
                if !text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
                    anywhere.extend([text.to_lowercase(), text.to_uppercase()]);
                }
            }
            let encoded = if value.is_base64 { value.text.to_string() } else { STANDARD.encode(&plain) };
            let lines = text.lines().chain(encoded.lines()).map(str::trim);
            let key_lines = lines.filter(|line| line.len() >= KEY_LINE_BYTES && !line.contains(' '));
            anywhere.extend(key_lines.map(str::to_owned));
            anywhere.extend([encoded.replace('\n', "")].into_iter().filter(|it| it.len() <= LONGEST_BYTES));
        }
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Finder { anywhere: builder.build(&anywhere).ok().filter(|_| !anywhere.is_empty()), words }
    }

    /// A message or a name, without any known secret or URL's credential.
    pub(crate) fn mask_text<'a>(&self, text: &'a str, mask: &str) -> Cow<'a, str> {
        let (mut masked, mut done) = (String::new(), 0);
        let is_inside_word =
            |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric);
        for found in self.anywhere.iter().flat_map(|finder| finder.find_iter(text)) {
            let stands_alone = !is_inside_word(found.start().checked_sub(1)) && !is_inside_word(Some(found.end()));
            if stands_alone || found.len() >= UNMISTAKABLE_BYTES {
                masked.extend([&text[done..found.start()], mask]);
                done = found.end();
            }
        }
        if done == 0 { mask_urls(text) } else { Cow::Owned(mask_urls(&(masked + &text[done..])).into_owned()) }
    }

    /// The same for the whole value of a field.
    pub(crate) fn mask_value<'a>(&self, text: &'a str, mask: &str) -> Cow<'a, str> {
        if self.words.contains(text) { Cow::Owned(mask.to_owned()) } else { self.mask_text(text, mask) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_masked_in_each_form_but_a_common_word_is_not() {
        let secrets = Secrets::default();
        secrets.add("password", &"aHVudGVyMg==".into(), true);
        for (key, value) in [("pin-key", "4711"), ("port", "5432"), ("password", "postgres"), ("mode", "disable")] {
            secrets.add(key, &value.into(), false);
        }
        secrets.add_credential("it's a&B/c");
        secrets.add_names(["shop-postgres"].into_iter());
        for (text, expected) in [
            ("db://me@h?x=hunter2&y", "db://**@h?x=#&y"),
            ("aHVudGVyMg==", "#"),
            (r"it's a\u0026B/c, it''s a&B/c, it%27s+a%26B%2Fc, IT'S A&B/C", "#, #, #, #"),
            ("4711 47112", "# 47112"),
            ("postgres:5432", "postgres:5432"),
            ("disable", "#"),
            ("disable it", "disable it"),
        ] {
            assert_eq!(secrets.finder().mask_value(text, "#"), expected);
        }
    }
}
