//! Following secrets through a template's functions. What a function makes of a secret is a secret too.
//!
//! Quoting, indenting and joining leave a text's loose form whole, so masking finds it as it is. Only a call that loses
//! that form, by cutting or encoding, has a result to register.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem;

use crate::diagnostic::secrets::{Hit, Loose, Needles, Secrets, Sensitivity, placeholders_in};
use crate::template::{Data, Value};

/// Bytes that following may look at for one chart. Past it the following stops, since it must not fail a chart.
const ALLOWANCE: usize = 256 << 20;
/// Their result tells nothing of a secret.
const DIGESTS: [&str; 4] = ["sha1sum", "sha256sum", "sha512sum", "adler32sum"];
/// Places that are tried for a result that its argument holds several times.
const MOST_PLACES: usize = 8;

/// A longer text is output, which is seldom given twice.
const LONGEST_REMEMBERED: usize = 256;

#[derive(Default)]
pub(crate) struct Taint {
    needles: Needles,
    secrets: Arc<Secrets>,
    allowance: usize,
    /// Texts that hold none of the needles. Most calls are given the same values again.
    clean: HashSet<Box<[u8]>>,
}

/// A text among the arguments, with the secrets in it that the result no longer shows.
struct Carrier<'a> {
    text: &'a Loose<'a>,
    lost: Vec<Hit>,
}

impl Taint {
    /// Follows the known secrets and the placeholders that `values` hold. `public` is text that anyone can read.
    pub(crate) fn of(values: &Value, public: &str, secrets: &Arc<Secrets>) -> Self {
        let mut taint = Taint { secrets: secrets.clone(), allowance: ALLOWANCE, ..Taint::default() };
        for leaf in taint.leaves(std::slice::from_ref(values)) {
            let text = text_of(&leaf);
            // A template may join a word to anything. One that the chart itself has, such as `standalone`, is a setting.
            if secrets.is_travelling_word(&text) && taint.pay(public.len()) && !public.contains(text.trim()) {
                secrets.add_credential(&text);
            }
            secrets.copy_needles_in(&text, &mut taint.needles);
            for place in placeholders_in(&text) {
                taint.needles.add(text[place].as_bytes(), Sensitivity::Placeholder);
            }
        }
        taint
    }

    #[inline]
    pub(super) fn follow(&mut self, function: &str, arguments: &[Value], result: &Value) {
        if self.needles.is_empty() || self.allowance == 0 {
            return;
        }
        if result.as_bytes().is_some() {
            let given = self.leaves(arguments);
            self.compare(function, &given, result);
        } else if matches!(result.data, Data::List(_) | Data::Map(_)) {
            // A list or a map that is made of others holds their texts unchanged.
            let given = Vec::from_iter(arguments.iter().filter(|it| it.as_bytes().is_some()).cloned());
            self.compare(function, &given, result);
        }
    }

    fn compare(&mut self, function: &str, given: &[Value], result: &Value) {
        if given.iter().all(|text| self.is_clean(text)) {
            return;
        }
        let given = Vec::from_iter(given.iter().map(text_of));
        let given = Vec::from_iter(given.iter().map(|text| Loose::of(text)));
        let hits = Vec::from_iter(given.iter().map(|text| self.find(text)));
        let made = self.leaves(std::slice::from_ref(result));
        let made = Vec::from_iter(made.iter().map(text_of));
        let made = Vec::from_iter(made.iter().map(|text| Loose::of(text)));
        let mut kept = HashSet::default();
        for text in &made {
            kept.extend(self.find(text).into_iter().map(|hit| &text.bytes[hit.range]));
        }
        let mut carriers = Vec::new();
        for (text, mut lost) in given.iter().zip(hits) {
            lost.retain(|hit| !kept.contains(&text.bytes[hit.range.clone()]));
            if DIGESTS.contains(&function) {
                lost.retain(|hit| hit.sensitivity == Sensitivity::Placeholder);
            }
            if !lost.is_empty() {
                carriers.push(Carrier { text, lost });
            }
        }
        if carriers.is_empty() {
            return;
        }
        let given_lines = given.iter().flat_map(|text| text.written.lines());
        let given_lines: HashSet<&str> = given_lines.map(str::trim).collect();
        for text in made.iter().filter(|text| !text.bytes.is_empty()) {
            for (piece, mut sensitivity) in self.pieces(text, &carriers, &given_lines) {
                // Most parts of a credential that is taken apart are words such as `user`.
                if sensitivity == Sensitivity::Credential && result.as_bytes().is_none() {
                    sensitivity = Sensitivity::Setting;
                }
                self.needles.add(&Loose::of(piece).bytes, sensitivity);
                self.secrets.add_derived(piece, sensitivity);
                self.clean.clear();
            }
        }
    }

    /// The parts of a result that were made of what its arguments lost.
    fn pieces<'t>(
        &mut self,
        made: &Loose<'t>,
        carriers: &[Carrier],
        given_lines: &HashSet<&str>,
    ) -> Vec<(&'t str, Sensitivity)> {
        let (mut pieces, mut is_cut) = (Vec::new(), false);
        for Carrier { text, lost } in carriers {
            if !self.pay(text.bytes.len() + MOST_PLACES * lost.len()) {
                return pieces;
            }
            for start in memmem::find_iter(&text.bytes, &made.bytes).take(MOST_PLACES) {
                is_cut = true;
                for hit in lost {
                    let shared = hit.range.start.max(start)..hit.range.end.min(start + made.bytes.len());
                    if !shared.is_empty() {
                        let within: Range<usize> = shared.start - start..shared.end - start;
                        pieces.push((&made.written[made.place(&within)], hit.sensitivity));
                    }
                }
            }
        }
        if !is_cut {
            let lost = carriers.iter().flat_map(|carrier| &carrier.lost);
            let sensitivities: HashSet<Sensitivity> = lost.map(|hit| hit.sensitivity).collect();
            for line in made.written.lines().map(str::trim).filter(|line| !given_lines.contains(line)) {
                pieces.extend(sensitivities.iter().map(|&sensitivity| (line, sensitivity)));
            }
        }
        pieces
    }

    fn is_clean(&mut self, text: &Value) -> bool {
        if self.clean.contains(text.bytes()) {
            return true;
        }
        let is_clean = self.find(&Loose::of(&text_of(text))).is_empty();
        if is_clean && text.bytes().len() <= LONGEST_REMEMBERED {
            self.clean.insert(text.bytes().into());
        }
        is_clean
    }

    fn find(&mut self, text: &Loose) -> Vec<Hit> {
        self.pay(text.written.len());
        self.needles.find(text, &mut self.allowance)
    }

    /// Whether any allowance is left.
    fn pay(&mut self, bytes: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(bytes);
        self.allowance > 0
    }

    /// The texts in some values. Each collection is passed once, since a map may hold itself.
    fn leaves(&mut self, values: &[Value]) -> Vec<Value> {
        let (mut waiting, mut passed, mut leaves) = (values.to_vec(), HashSet::default(), Vec::new());
        while let Some(value) = waiting.pop() {
            if !self.pay(size_of::<Value>() + value.bytes().len()) {
                break;
            }
            match &value.data {
                Data::Map(map) if passed.insert(Rc::as_ptr(map).addr()) => {
                    waiting.extend(map.unordered_entries().into_iter().map(|(_, value)| value));
                }
                Data::List(list) if passed.insert(Rc::as_ptr(list).addr()) => waiting.extend_from_slice(list.items()),
                _ if value.as_bytes().is_some() => leaves.push(value),
                _ => {}
            }
        }
        leaves
    }
}

fn text_of(leaf: &Value) -> Cow<'_, str> {
    String::from_utf8_lossy(leaf.bytes())
}
