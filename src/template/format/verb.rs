//! One directive of `printf`, with its flags.

#[derive(Clone, Copy)]
pub(super) struct Verb {
    pub(super) letter: char,
    pub(super) is_alternate: bool,
    pub(super) has_plus: bool,
    pub(super) has_space: bool,
    pub(super) has_zero: bool,
    pub(super) is_left: bool,
    /// This prints the value that another verb did not fit.
    pub(super) is_mistaken: bool,
    pub(super) width: Option<usize>,
    pub(super) precision: Option<usize>,
}

impl Verb {
    pub(super) const PLAIN: Verb = Verb {
        letter: 'v',
        is_alternate: false,
        has_plus: false,
        has_space: false,
        has_zero: false,
        is_left: false,
        is_mistaken: false,
        width: None,
        precision: None,
    };

    /// Writes text at the verb's width. It gives `true`, as do all writers whose verb fits.
    pub(super) fn pad(&self, out: &mut String, text: &str) -> bool {
        let missing = self.width.map_or(0, |width| width.saturating_sub(text.chars().count()));
        if self.is_left {
            out.push_str(text);
            out.extend(std::iter::repeat_n(' ', missing));
        } else {
            out.extend(std::iter::repeat_n(if self.has_zero { '0' } else { ' ' }, missing));
            out.push_str(text);
        }
        true
    }
}
