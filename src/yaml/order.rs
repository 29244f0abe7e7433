//! The order in which kustomize prints keys.

use std::cmp::Ordering;

use super::Entry;
use super::repeats::duplicate_key;
use crate::diagnostic::Result;
use crate::util::parallel;

/// Keys that take about a millisecond to sort.
const MANY_KEYS: usize = 2048;

/// Letters by code point, other characters before letters, and runs of digits by value.
#[inline]
pub(crate) fn natural(a: &str, b: &str) -> Ordering {
    match (a.as_bytes(), b.as_bytes()) {
        ([x, ..], [y, ..]) if x != y && x.is_ascii_alphabetic() && y.is_ascii_alphabetic() => x.cmp(y),
        _ => past_shared_start(a, b),
    }
}

fn past_shared_start(a: &str, b: &str) -> Ordering {
    let first_difference = a.bytes().zip(b.bytes()).position(|(a, b)| a != b);
    let Some(mut shared) = first_difference else { return a.len().cmp(&b.len()) };
    while !a.is_char_boundary(shared) {
        shared -= 1;
    }
    let [x, y] = [a, b].map(|text| text[shared..].chars().next().unwrap_or_default());
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x.cmp(&y),
        (true, false) => Ordering::Greater,
        (false, true) => Ordering::Less,
        (false, false) => {
            let ((start, a), b) = (a.as_bytes().split_at(shared), &b.as_bytes()[shared..]);
            // A zero counts when it continues a number: `100` against `19`.
            let continues_number = (x == '0' || y == '0')
                && start.iter().rev().take_while(|byte| byte.is_ascii_digit()).any(|&digit| digit != b'0');
            let lead = i64::from(continues_number);
            number(lead, a).cmp(&number(lead, b)).then(x.cmp(&y))
        }
    }
}

/// The value and the length of the digits that start a text, after the digit `lead`.
#[inline]
fn number(lead: i64, text: &[u8]) -> (i64, usize) {
    let (mut value, mut length) = (lead, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        (value, length) = (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1);
    }
    (value, length)
}

/// Sorts entries by key, and refuses a repeated key.
pub(super) fn sort(entries: &mut [&Entry], compare: impl Fn(&str, &str) -> Ordering + Copy + Sync) -> Result<()> {
    let compare_entries = |a: &Entry, b: &Entry| match compare(&a.key.text, &b.key.text) {
        Ordering::Equal => Err(duplicate_key(&a.key, &b.key)),
        order => Ok(order),
    };
    sort_by(entries, true, &compare_entries)
}

/// The natural order has cycles (`a2`, `a10`, `a1b`), on which the standard sorts may panic. A merge sort cannot.
pub(crate) fn sort_by<T: Copy + Send>(
    entries: &mut [T],
    may_share: bool,
    compare_entries: &(impl Fn(T, T) -> Result<Ordering> + Sync),
) -> Result<()> {
    if entries.len() <= 12 {
        for end in 1..entries.len() {
            let mut at = end;
            while at > 0 && compare_entries(entries[at - 1], entries[at])?.is_gt() {
                entries.swap(at - 1, at);
                at -= 1;
            }
        }
        return Ok(());
    }
    let middle = entries.len() / 2;
    let (low, high) = entries.split_at_mut(middle);
    let sort = |half| sort_by(half, may_share, compare_entries);
    let (low, high) = parallel::join(may_share && middle >= MANY_KEYS, || sort(low), || sort(high));
    low.and(high)?;
    if compare_entries(entries[middle - 1], entries[middle])?.is_lt() {
        return Ok(());
    }
    let left = entries[..middle].to_vec();
    let (mut out, mut right) = (0, middle);
    for entry in left {
        while right < entries.len() && compare_entries(entry, entries[right])?.is_gt() {
            entries[out] = entries[right];
            (out, right) = (out + 1, right + 1);
        }
        entries[out] = entry;
        out += 1;
    }
    Ok(())
}
