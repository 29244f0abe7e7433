//! Printing a built root.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Built;
use crate::diagnostic::Result;
use crate::util::limits;
use crate::util::parallel;
use crate::yaml::emit;

/// Bytes of input from which documents are printed side by side.
const MUCH_INPUT: usize = 32 << 10;

impl Built {
    /// One document for each resource. Printing may add findings.
    pub(crate) fn print(&mut self) -> Result<Vec<String>> {
        let Built { resources, findings, bytes } = self;
        let total = AtomicUsize::new(0);
        let is_too_much = || total.load(Ordering::Relaxed) > limits::OUTPUT_BYTES;
        let printed =
            parallel::map(resources, *bytes >= MUCH_INPUT || resources.len() >= parallel::MANY_RESOURCES, |resource| {
                let mut findings = Vec::new();
                let document = if is_too_much() {
                    String::new()
                } else {
                    emit::document(&resource.node, &mut findings)
                        .map_err(|error| error.note(format_args!("in {resource}")))?
                };
                total.fetch_add(document.len(), Ordering::Relaxed);
                Ok((document, findings))
            });
        if is_too_much() {
            return Err(emit::too_much_output());
        }
        let mut documents = Vec::with_capacity(resources.len());
        for outcome in printed {
            let (document, found): (String, Vec<_>) = Result::<_>::from(outcome)?;
            documents.push(document);
            findings.extend(found);
        }
        Ok(documents)
    }
}
