//! What stands for a value that only the cluster knows.

use std::ops::Range;

const START: &str = "placeholder-";
const DIGITS: usize = 8;

/// It changes with `seed`, and fits where a name does.
pub(crate) fn placeholder(seed: &str) -> String {
    let hash = <sha2::Sha256 as sha2::Digest>::digest(seed);
    format!("{START}{}", data_encoding::HEXLOWER.encode(&hash[..DIGITS / 2]))
}

pub(crate) fn placeholders_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let places = text.match_indices(START).map(|(start, _)| start..start + START.len() + DIGITS);
    places.filter(|place| {
        text.get(place.end - DIGITS..place.end).is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    })
}

pub(crate) fn has_placeholder(text: &str) -> bool {
    text.len() > START.len() && placeholders_in(text).next().is_some()
}

pub(super) fn is_placeholder(text: &str) -> bool {
    text.len() == START.len() + DIGITS && has_placeholder(text)
}
