//! A YAML file, parsed at most once in each of the ways that it may be read.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::diagnostic::source::{self, Source, SourceName, Sources};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::patch::json::JsonPatch;
use crate::kustomize::resource::{Resource, read_resources};
use crate::util::lock;
use crate::yaml::{self, Node};

type Parsed<T> = Result<(T, Vec<Diagnostic>)>;

pub(crate) struct YamlFile {
    pub(crate) source: Arc<Source>,
    /// How it was saved, if that keeps kustomize from seeing its `---` lines.
    hides_separators: Option<&'static str>,
    /// Only a thorough run pays for that walk.
    finds_repeated_keys: bool,
    resources: OnceLock<Parsed<Vec<Resource>>>,
    config: OnceLock<Parsed<Node>>,
    json_patch: OnceLock<Parsed<JsonPatch>>,
    /// The entries that list it as resources.
    listings: AtomicUsize,
    /// Its resources from the time that it is first listed until they are taken or shared.
    unclaimed: Mutex<Option<Parsed<Vec<Resource>>>>,
    count: AtomicUsize,
    expansion: AtomicUsize,
}

impl YamlFile {
    pub(crate) fn new(source: Arc<Source>, finds_repeated_keys: bool) -> Self {
        YamlFile {
            source,
            hides_separators: None,
            finds_repeated_keys,
            resources: OnceLock::new(),
            config: OnceLock::new(),
            json_patch: OnceLock::new(),
            listings: AtomicUsize::new(0),
            unclaimed: Mutex::default(),
            count: AtomicUsize::new(0),
            expansion: AtomicUsize::new(0),
        }
    }

    pub(crate) fn decode(
        bytes: Vec<u8>,
        name: SourceName,
        sources: &Sources,
        finds_repeated_keys: bool,
    ) -> Result<Self> {
        let (text, encoding, malformed) = source::decode(bytes);
        let hides_separators = match encoding == encoding_rs::UTF_8 {
            true => memchr::memmem::find(text.as_bytes(), b"\r---").map(|_| "with bare CR line ends"),
            false => Some("as UTF-16"),
        };
        let source = sources.add(name, text)?;
        if malformed {
            let error = Diagnostic::error(format_args!("this file is not valid {}", encoding.name()));
            return Err(error.at(source.span(source.text.find('\u{fffd}').unwrap_or(0))).hint("save it as UTF-8"));
        }
        Ok(YamlFile { hides_separators, ..YamlFile::new(source, finds_repeated_keys) })
    }

    /// Notes that an entry lists the file as resources, and parses it if that is the first.
    pub(crate) fn prepare(&self) {
        if self.listings.fetch_add(1, Ordering::Relaxed) == 0 {
            let parsed = self.resources.get().cloned().unwrap_or_else(|| self.parse(true));
            self.count.store(parsed.as_ref().map_or(0, |(resources, _)| resources.len()), Ordering::Relaxed);
            *lock(&self.unclaimed) = Some(parsed);
        }
    }

    /// The number of resources in a prepared file.
    pub(crate) fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// What the aliases of a prepared file stand for.
    pub(crate) fn expansion(&self) -> usize {
        self.expansion.load(Ordering::Relaxed)
    }

    /// The resources, to keep. A file that only one entry lists gives its trees up, so that edits need not copy them.
    /// In the rare build that asks again, it is parsed again.
    pub(crate) fn take_resources(&self, findings: &mut Vec<Diagnostic>) -> Result<Vec<Resource>> {
        let unclaimed = lock(&self.unclaimed).take_if(|_| self.listings.load(Ordering::Relaxed) == 1);
        let Some((resources, found)) = unclaimed.transpose()? else {
            return self.resources(findings).map(<[_]>::to_vec);
        };
        findings.extend(found);
        Ok(resources)
    }

    /// The file as resources or strategic patches.
    pub(crate) fn resources(&self, findings: &mut Vec<Diagnostic>) -> Result<&[Resource]> {
        // A large file is parsed with rayon, which must not run under a cell that another job may be waiting on.
        let needs_threads = self.source.text.len() >= yaml::PARALLEL_BYTES && lock(&self.unclaimed).is_none();
        let early = (needs_threads && self.resources.get().is_none()).then(|| self.parse(true));
        let parsed = self.resources.get_or_init(|| {
            let unclaimed = lock(&self.unclaimed).take();
            // Only a race with the file's sole owner leaves a large one to be parsed here, and so in order.
            unclaimed.or(early).unwrap_or_else(|| self.parse(false))
        });
        unpack(parsed, findings).map(Vec::as_slice)
    }

    fn parse(&self, may_use_threads: bool) -> Parsed<Vec<Resource>> {
        let mut stream = if may_use_threads {
            yaml::parse_stream(&self.source)?
        } else {
            yaml::parse_stream_in_order(&self.source)?
        };
        self.expansion.store(stream.expansion, Ordering::Relaxed);
        let mut findings = Vec::new();
        if let (Some(how), Some(second)) = (self.hides_separators, stream.documents.get(1)) {
            let finding = yaml::truncated(format_args!("reads only the first document of a file saved {how}"));
            findings.push(finding.at(second.span).hint("save it as UTF-8, with LF or CRLF line ends"));
        }
        for document in &mut stream.documents {
            let repeats = crate::kustomize::resource::metadata::join_repeated_annotations(document);
            findings.extend(repeats.into_iter().filter(|_| self.finds_repeated_keys));
        }
        if self.finds_repeated_keys {
            stream.documents.iter().for_each(|document| yaml::find_repeated_keys(document, &mut findings));
        }
        Ok((read_resources(stream, &mut findings)?, findings))
    }

    /// The file as settings: its first document, in YAML 1.1.
    pub(crate) fn config(&self, findings: &mut Vec<Diagnostic>) -> Result<&Node> {
        once(&self.config, findings, |found| {
            let settings = yaml::parse_config(&self.source, found)?;
            if self.finds_repeated_keys {
                yaml::find_repeated_keys(&settings, found);
            }
            Ok(settings)
        })
    }

    /// The file as a JSON patch. An overlay may give one file fifty targets, and reading it once saves 5% there.
    pub(crate) fn json_patch(
        &self,
        findings: &mut Vec<Diagnostic>,
        read: impl FnOnce(&mut Vec<Diagnostic>) -> Result<JsonPatch>,
    ) -> Result<&JsonPatch> {
        once(&self.json_patch, findings, read)
    }
}

fn once<'a, T>(
    cell: &'a OnceLock<Parsed<T>>,
    findings: &mut Vec<Diagnostic>,
    read: impl FnOnce(&mut Vec<Diagnostic>) -> Result<T>,
) -> Result<&'a T> {
    let parse = || {
        let mut found = Vec::new();
        Ok((read(&mut found)?, found))
    };
    unpack(cell.get_or_init(parse), findings)
}

fn unpack<'a, T>(parsed: &'a Parsed<T>, findings: &mut Vec<Diagnostic>) -> Result<&'a T> {
    let (value, found) = parsed.as_ref().map_err(Clone::clone)?;
    findings.extend_from_slice(found);
    Ok(value)
}
