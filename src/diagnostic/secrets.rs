//! Keeping secrets out of all text that leaves, but for a build's own output.
//!
//! A value is masked for its place, in a Secret or a URL, and for its content, wherever it was copied to. What
//! a template or a variable's operator makes of a secret is registered here too.

mod credentials;
mod loose;
mod placeholders;
mod urls;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
pub(crate) use credentials::{assigned_in, is_credential};
use foldhash::HashSet;
pub(crate) use loose::{Hit, Loose, Needles, Sensitivity};
use percent_encoding::utf8_percent_encode;
pub(crate) use placeholders::{has_placeholder, placeholder, placeholders_in};
use smol_str::SmolStr;
pub(crate) use urls::mask_urls;

use crate::go::url;
use crate::util::lock;

pub(crate) const MASK: &str = "***";
/// Parts of a key that say that its value is a credential.
const SECRET_WORDS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "credential", "auth", "private", "salt"];
/// Shorter values are masked only between other characters than letters and digits.
const UNMISTAKABLE_BYTES: usize = 8;
/// A longer value is looked for by its lines.
const LONGEST_BYTES: usize = 4 << 10;
/// Only this much of a value is followed through templates, or found in its loose form.
const FOLLOWED_BYTES: usize = 64 << 10;
/// The pieces in which a long value's loose form is looked for.
const PIECE_BYTES: usize = 32;
/// A line this long with no space, as of a PEM block, is a secret by itself.
const KEY_LINE_BYTES: usize = 20;
/// A shorter run of base64's characters is not decoded to look for a secret in it.
const ENCODED_BYTES: usize = 12;
/// Bytes that one search for needles may compare.
const SEARCH_BYTES: usize = 64 << 20;

/// The secret values that a run has met.
#[derive(Debug, Default)]
pub(crate) struct Secrets(Mutex<Known>);

#[derive(Debug, Default)]
struct Known {
    values: HashSet<SecretValue>,
    /// The values that have left their Secret, and so may be among a chart's values.
    travelling: Needles,
    /// Those of them that are ordinary words, under a key that names no credential.
    travelling_words: HashSet<SmolStr>,
    /// What has been made of placeholders, and no longer looks like one.
    stand_ins: Needles,
    /// The words of objects' names, which are public whatever a Secret says.
    names: HashSet<SmolStr>,
    /// Made when it is first needed. Most builds print no message.
    finder: Option<Arc<Finder>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct SecretValue {
    text: SmolStr,
    is_base64: bool,
    /// Otherwise it may be a setting that happens to stand in a Secret, such as a host or a port.
    is_credential: bool,
}

#[derive(Debug)]
pub(crate) struct Finder {
    anywhere: Option<AhoCorasick>,
    /// The loose forms of the values that are long enough to be told by them.
    loose: Option<AhoCorasick>,
    /// Ordinary words, which are masked only where they are a whole value.
    words: HashSet<String>,
}

fn names_credential(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| key.contains(word))
}

/// Whether a match is long enough to be no accident, or else stands between other characters than letters and digits.
fn is_telling(text: &str, place: &Range<usize>) -> bool {
    let is_in_word =
        |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric);
    place.len() >= UNMISTAKABLE_BYTES || !(is_in_word(place.start.checked_sub(1)) || is_in_word(Some(place.end)))
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || b"-.".contains(&byte))
}

/// Whether a value tells too little to be worth masking.
fn is_trivial(text: &str, is_credential: bool) -> bool {
    let is_reference = text.starts_with("${") || text.starts_with("$(") || placeholders::is_placeholder(text);
    is_reference || matches!(text, "true" | "false") || text.len() < if is_credential { 4 } else { 6 }
}

impl Secrets {
    /// A Secret's value, as it stands under `key`.
    pub(crate) fn add(&self, key: &str, text: &SmolStr, is_base64: bool) {
        self.insert(SecretValue { text: text.clone(), is_base64, is_credential: names_credential(key) });
    }

    /// Text that is known to be secret, and to have left its Secret.
    pub(crate) fn add_credential(&self, text: &str) {
        self.add_travelling(text, Sensitivity::Credential);
    }

    /// A value that has left its Secret, where it stood under `key`.
    pub(crate) fn add_copy(&self, key: &str, text: &str) {
        self.add_travelling(text, if names_credential(key) { Sensitivity::Credential } else { Sensitivity::Setting });
    }

    fn add_travelling(&self, text: &str, sensitivity: Sensitivity) {
        self.add_derived(text, sensitivity);
        let (text, is_credential) = (text.trim(), sensitivity == Sensitivity::Credential);
        if is_trivial(text, is_credential) {
            return;
        }
        if is_word(text) && !is_credential {
            lock(&self.0).travelling_words.insert(text.into());
            return;
        }
        let mut loose = Loose::of(text).bytes;
        loose.truncate(FOLLOWED_BYTES);
        lock(&self.0).travelling.add(&loose, sensitivity);
    }

    /// Whether a text has left its Secret, and is too ordinary to be masked within other text.
    pub(crate) fn is_travelling_word(&self, text: &str) -> bool {
        lock(&self.0).travelling_words.contains(text.trim())
    }

    /// What a template or an operator has made of a secret, or of a placeholder.
    pub(crate) fn add_derived(&self, text: &str, sensitivity: Sensitivity) {
        if sensitivity == Sensitivity::Placeholder {
            return lock(&self.0).stand_ins.add(&Loose::of(text).bytes, sensitivity);
        }
        let is_credential = sensitivity == Sensitivity::Credential;
        self.insert(SecretValue { text: text.into(), is_base64: false, is_credential });
    }

    /// Adds to `needles` what `text` holds of secrets that have left their Secret, and of stand-ins.
    pub(crate) fn copy_needles_in(&self, text: &str, needles: &mut Needles) {
        let known = lock(&self.0);
        for among in [&known.travelling, &known.stand_ins].into_iter().filter(|among| !among.is_empty()) {
            let text = Loose::of(text);
            for hit in among.find(&text, &mut { SEARCH_BYTES }) {
                needles.add(&text.bytes[hit.range], hit.sensitivity);
            }
        }
    }

    /// Whether a text holds a placeholder, or something that was made of one.
    pub(crate) fn has_stand_in(&self, text: &str) -> bool {
        if has_placeholder(text) {
            return true;
        }
        let stand_ins = &lock(&self.0).stand_ins;
        !stand_ins.is_empty() && !stand_ins.find(&Loose::of(text), &mut { SEARCH_BYTES }).is_empty()
    }

    pub(crate) fn has_derived_stand_ins(&self) -> bool {
        !lock(&self.0).stand_ins.is_empty()
    }

    fn insert(&self, value: SecretValue) {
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

impl SecretValue {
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

/// helm reads a number as a float, and prints a long one as `1.2345678e+07`.
fn as_go_float(text: &str) -> Option<String> {
    let number = text.parse::<u64>().ok().filter(|number| *number >= 1_000_000)?;
    let printed = format!("{:e}", number as f64);
    let (digits, exponent) = printed.split_once('e')?;
    Some(format!("{digits}e+{exponent:0>2}"))
}

/// The parts of a value, such as a configuration file or a connection string, that are secret by themselves.
fn secret_parts(text: &str) -> Vec<&str> {
    let mut parts = Vec::from_iter(assigned_in(text).into_iter().map(|place| &text[place]));
    let words = text.split(|c: char| c.is_whitespace() || "\"'=,;:@&?<>(){}[]".contains(c));
    parts.extend(words.filter(|word| credentials::looks_random(word) && !has_placeholder(word)));
    // YAML reads these as quotes, or as the start of an alias, an anchor or a tag.
    parts.push(text.trim_matches(['"', '\'', '*', '&', '!']));
    parts.retain(|part| part.len() < text.len() && part.len() <= LONGEST_BYTES && !is_trivial(part, true));
    parts
}

fn automaton<P: AsRef<[u8]>>(patterns: &HashSet<P>) -> Option<AhoCorasick> {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    builder.build(patterns).ok().filter(|_| !patterns.is_empty())
}

impl Finder {
    fn new(values: &HashSet<SecretValue>, names: &HashSet<SmolStr>) -> Self {
        let (mut anywhere, mut loose, mut words) = (HashSet::default(), HashSet::default(), HashSet::default());
        for value in values {
            let plain = value.plain().unwrap_or_else(|| value.text.to_string());
            let text = plain.trim();
            if is_trivial(text, value.is_credential) || (is_word(text) && names.contains(text)) {
                continue;
            }
            if is_word(text) && !value.is_credential {
                words.insert(text.to_owned());
            } else if text.len() <= LONGEST_BYTES {
                anywhere.extend(spellings(text));
                anywhere.extend(as_go_float(text));
                // In another case, an ordinary word would hide the name of a variable, such as `POSTGRES_HOST`.
                if !text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
                    anywhere.extend([text.to_lowercase(), text.to_uppercase()]);
                }
                loose.insert(Loose::of(text).bytes);
            } else {
                let bytes = Loose::of(text).bytes;
                loose.extend(bytes.chunks(PIECE_BYTES).take(FOLLOWED_BYTES / PIECE_BYTES).map(<[u8]>::to_vec));
            }
            for part in secret_parts(text) {
                if !is_word(part) || !names.contains(part) {
                    anywhere.insert(part.to_owned());
                }
            }
            let encoded = if value.is_base64 { value.text.to_string() } else { STANDARD.encode(&plain) };
            let lines = text.lines().chain(encoded.lines()).map(str::trim);
            let key_lines = lines.filter(|line| line.len() >= KEY_LINE_BYTES && !line.contains(' '));
            anywhere.extend(key_lines.map(str::to_owned));
            anywhere.extend([encoded.replace('\n', "")].into_iter().filter(|it| it.len() <= LONGEST_BYTES));
        }
        loose.retain(|bytes| bytes.len() >= UNMISTAKABLE_BYTES);
        Finder { anywhere: automaton(&anywhere), loose: automaton(&loose), words }
    }

    /// Where a text holds a secret, in any spelling.
    fn plain_places(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        if let Some(anywhere) = &self.anywhere {
            places.extend(anywhere.find_iter(text).map(|found| found.range()).filter(|place| is_telling(text, place)));
        }
        if let Some(loose) = self.loose.as_ref().filter(|_| text.len() >= UNMISTAKABLE_BYTES) {
            let text = Loose::of(text);
            places.extend(loose.find_iter(&text.bytes).map(|found| text.place(&found.range())));
        }
        places
    }

    /// Where a text holds base64 of something that holds a secret.
    fn encoded_places(&self, text: &str) -> Vec<Range<usize>> {
        let (mut places, mut start) = (Vec::new(), 0);
        for run in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)) {
            if run.len() >= ENCODED_BYTES
                && let Ok(decoded) = STANDARD_NO_PAD.decode(run)
                && let Ok(decoded) = String::from_utf8(decoded)
                && !self.plain_places(&decoded).is_empty()
            {
                let padding = text[start + run.len()..].bytes().take(2).take_while(|&byte| byte == b'=').count();
                places.push(start..start + run.len() + padding);
            }
            start += run.len() + 1;
        }
        places
    }

    /// A message or a name, without any known secret or URL's credential.
    pub(crate) fn mask_text<'a>(&self, text: &'a str, mask: &str) -> Cow<'a, str> {
        if self.anywhere.is_none() {
            return mask_urls(text);
        }
        let mut places = self.plain_places(text);
        places.extend(self.encoded_places(text));
        if places.is_empty() {
            return mask_urls(text);
        }
        places.sort_by_key(|place| place.start);
        let (mut masked, mut done) = (String::new(), 0);
        for place in places {
            // Places that touch or overlap get one mask.
            if place.start > done || masked.is_empty() {
                masked.extend([&text[done..place.start], mask]);
            }
            done = done.max(place.end);
        }
        Cow::Owned(mask_urls(&(masked + &text[done..])).into_owned())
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
        secrets.add_credential("48213377");
        secrets.add_names(["shop-postgres"].into_iter());
        for (text, expected) in [
            ("db://me@h?x=hunter2&y", "db://**@h?x=#&y"),
            ("aHVudGVyMg==", "#"),
            (r"it's a\u0026B/c, it''s a&B/c, it%27s+a%26B%2Fc, IT'S A&B/C", "#, #, #, #"),
            ("4711 47112", "# 47112"),
            ("postgres:5432", "postgres:5432"),
            ("x it's\n   a&B/c y", "x # y"),
            ("Basic bWU6aHVudGVyMg==.", "Basic #."),
            ("pin 4.8213377e+07", "pin #"),
            ("disable", "#"),
            ("disable it", "disable it"),
        ] {
            assert_eq!(secrets.finder().mask_value(text, "#"), expected);
        }
    }
}
