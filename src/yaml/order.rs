//! The order in which kustomize prints keys.

use std::cmp::Ordering;

use super::Entry;
use super::typed::duplicate_key;
use crate::diagnostic::Result;

/// Letters by code point, other characters before letters, and runs of digits by value.
pub(super) fn natural(a: &str, b: &str) -> Ordering {
    let mut shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    while !a.is_char_boundary(shared) {
        shared -= 1;
    }
    let (Some(x), Some(y)) = (a[shared..].chars().next(), b[shared..].chars().next()) else {
        return a.len().cmp(&b.len());
    };
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x.cmp(&y),
        (true, false) => Ordering::Greater,
        (false, true) => Ordering::Less,
        (false, false) => {
            // A zero counts when it continues a number: `100` against `19`.
            let continues_number = (x == '0' || y == '0')
                && a[..shared].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
            let run = |text: &str| {
                let digits = text[shared..].bytes().take_while(u8::is_ascii_digit);
                digits.fold((i64::from(continues_number), 0), |(value, length), digit| {
                    (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
                })
            };
            run(a).cmp(&run(b)).then(x.cmp(&y))
        }
    }
}

/// Sorts entries by key, and refuses a repeated key.
///
/// The natural order has cycles (`a2`, `a10`, `a1b`), on which the standard sorts may panic. A merge sort cannot.
pub(super) fn sort(entries: &mut [&Entry], compare: impl Fn(&str, &str) -> Ordering + Copy) -> Result<()> {
    let compare_entries = |a: &Entry, b: &Entry| match compare(&a.key.text, &b.key.text) {
        Ordering::Equal => Err(duplicate_key(&a.key, &b.key)),
        order => Ok(order),
    };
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
    sort(&mut entries[..middle], compare)?;
    sort(&mut entries[middle..], compare)?;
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
