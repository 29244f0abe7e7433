//! Characters as Go classes them, which is by general category and not as Rust's `char` does.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

fn is_in(c: char, group: GeneralCategoryGroup) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

pub(super) fn is_letter(c: char) -> bool {
    is_in(c, GeneralCategoryGroup::Letter)
}

pub(super) fn is_digit(c: char) -> bool {
    is_in(c, GeneralCategoryGroup::DecimalNumber)
}

pub(super) fn is_punctuation(c: char) -> bool {
    is_in(c, GeneralCategoryGroup::Punctuation)
}

pub(crate) fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    !is_in(c, GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator))
}

/// Go maps a character to one character, so `ß` stays.
pub(super) fn upper(c: char) -> char {
    let mut mapped = c.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(c) } else { c }
}

pub(super) fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}
