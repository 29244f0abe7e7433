//! A built root, checked and printed.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Built, Session};
use crate::checks::scope;
use crate::diagnostic::{Level, Report, Result};
use crate::kustomize::resource::Resource;
use crate::util::limits;
use crate::util::parallel;
use crate::yaml::emit;

/// Bytes of input from which documents are printed side by side.
const MUCH_INPUT: usize = 32 << 10;

pub(crate) struct Output {
    pub(crate) resources: Vec<Resource>,
    /// One for each resource.
    pub(crate) documents: Vec<String>,
    /// The findings that the options ask for.
    pub(crate) reports: Vec<Report>,
}

impl Output {
    pub(crate) fn new(built: Built, session: &Session) -> Result<Self> {
        let Built { mut resources, mut findings, bytes } = built;
        scope::run(&resources, &session.options, &mut findings);
        session.preparer.prepare(&mut resources, &session.loader.sources, &mut findings)?;

        let total = AtomicUsize::new(0);
        let is_too_much = || total.load(Ordering::Relaxed) > limits::OUTPUT_BYTES;
        let printed =
            parallel::map(&resources, bytes >= MUCH_INPUT || resources.len() >= parallel::MANY_RESOURCES, |resource| {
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
        Ok(Output { resources, documents, reports: session.reports(findings) })
    }

    /// The first finding that fails a strict build.
    pub(crate) fn first_warning(&self) -> Option<&Report> {
        self.reports.iter().find(|report| report.level() >= Level::Warning)
    }

    /// The pieces of the YAML stream.
    pub(crate) fn stream(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().flat_map(|document| ["---\n", document]).skip(1)
    }
}
