//! Telling a credential by its key and by its looks, in text that no Secret holds.

use std::ops::Range;

/// Ends of keys whose value is a credential.
const CERTAIN: [&str; 9] =
    ["password", "passwords", "passwd", "passphrase", "token", "apikey", "accesskey", "privatekey", "clientsecret"];
/// Ends of keys whose value is more often the name of a Secret, or of a key in one.
const POSSIBLE: [&str; 7] = ["secret", "key", "credential", "credentials", "pass", "pwd", "salt"];
const LONGEST_KEY: usize = 100;

/// Whether a value among a chart's values, or in a configuration file, is a credential.
pub(crate) fn is_credential(key: &str, value: &str) -> bool {
    let key = key.to_ascii_lowercase().replace(['_', '-'], "");
    let is_reference = ["{{", "${", "$("].iter().any(|start| value.starts_with(start));
    let is_switch = matches!(value, "" | "~" | "null" | "true" | "false") || key.contains("automount");
    if is_reference || is_switch || key.contains("existing") || key == "key" {
        return false;
    }
    if key.ends_with("secretkey") {
        let is_plain_name = value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_.".contains(&byte));
        return !(is_plain_name && super::names_credential(value));
    }
    CERTAIN.iter().any(|end| key.ends_with(end))
        || (POSSIBLE.iter().any(|end| key.ends_with(end)) && looks_random(value))
}

/// Whether a word is unlike any name, path, host or version.
pub(super) fn looks_random(word: &str) -> bool {
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    let (digits, small, capital) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase));
    let mixes_cases = digits > 0 && small > 0 && capital > 0;
    let has_many_digits = digits >= 4 && small + capital >= 4 && !word.contains(['.', '/']);
    word.len() >= 8 && !word.contains(char::is_whitespace) && (mixes_cases || has_many_digits)
}

/// Where a text has the value of a `password: x` or a `token=x`. Quotes around a value are left out.
pub(crate) fn assigned_in(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (sign, _) in text.match_indices([':', '=']) {
        let before = text[..sign].trim_end_matches([' ', '"', '\'']);
        let is_in_key = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let length = before.bytes().rev().take(LONGEST_KEY).take_while(is_in_key).count();
        let key = &before[before.len() - length..];
        if !super::names_credential(key) || found.last().is_some_and(|last| sign < last.end) {
            continue;
        }
        let value = value_at(text, sign + 1);
        if is_credential(key, &text[value.clone()]) {
            found.push(value);
        }
    }
    found
}

fn value_at(text: &str, after_sign: usize) -> Range<usize> {
    /// A longer value is cut off, which bounds the work for each sign.
    const LONGEST: usize = 1_000;
    let rest = text[after_sign..].trim_start_matches(' ');
    let (rest, stops): (&str, &[char]) = match rest.as_bytes().first() {
        Some(b'"') => (&rest[1..], &['"', '\n']),
        Some(b'\'') => (&rest[1..], &['\'', '\n']),
        Some(b'{' | b'[' | b'|' | b'>') => return after_sign..after_sign,
        _ => (rest, &[' ', '\t', '\r', '\n', ',', ';', '&', '}', '"', '\'']),
    };
    let end = rest.char_indices().find(|(index, character)| stops.contains(character) || *index >= LONGEST);
    let start = text.len() - rest.len();
    start..start + end.map_or(rest.len(), |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_of_a_secret_is_no_credential() {
        for (key, value) in [("DB_PASSWORD", "hunter"), ("jwtSecret", "Walnut-48"), ("secretKey", "plum")] {
            assert!(is_credential(key, value), "{key}");
        }
        for (key, value) in [
            ("existingSecretPassword", "db"),
            ("tlsSecret", "shop-tls-2"),
            ("secretKey", "admin-password"),
            ("topologyKey", "kubernetes.io/hostname"),
            ("password", "{{ .password }}"),
            ("automountServiceAccountToken", "yes"),
        ] {
            assert!(!is_credential(key, value), "{key}");
        }
    }

    #[test]
    fn values_are_found_after_their_keys() {
        let text = "host=db password=one\n\"apiKey\": \"two words\", token: {name: a}, user: me";
        assert_eq!(Vec::from_iter(assigned_in(text).into_iter().map(|range| &text[range])), ["one", "two words"]);
    }
}
