//! From the text of each template to documents, in the order in which helm prints them.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::family::Member;
use super::metadata::{as_string, expect_map, field};
use super::{ChartCrd, RenderedChart};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{LineOrigin, Source, SourceName, Span, decode, has_manifest_extension};
use crate::helm::{Caller, Request, Switches};
use crate::options::HelmVersion;
use crate::template::encode::yaml::check_findings;
use crate::template::{Error, Result};
use crate::util::parallel;
use crate::yaml::{Node, PARALLEL_BYTES, Stream, parse_stream};

/// Other kinds follow these, by name.
const KINDS_IN_ORDER: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList \
    RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
    HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService";
const LAST_KINDS_OF_4: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const TEST_EVENTS: [&str; 2] = ["test", "test-success"];

/// What stands under one `# Source:` line of helm's output.
struct SourceSection {
    source: Arc<Source>,
    is_crd: bool,
}

/// `place_of` leads from a place in the values to where the caller wrote it.
pub(in crate::helm) fn documents(
    rendered: &RenderedChart,
    request: &Request,
    caller: &Caller,
    place_of: &dyn Fn(Span) -> Span,
) -> Result<Stream> {
    let pieces = pieces(rendered, request.version, caller, place_of)?;
    let size = pieces.iter().map(|piece| piece.source.text.len()).sum();
    parallel::expect_input(size);
    let streams = parallel::map(&pieces, size >= PARALLEL_BYTES, |piece| parse_stream(&piece.source));

    let mut sorted = Vec::new();
    for (piece, stream) in pieces.iter().zip(streams) {
        let stream = stream?;
        let head = if piece.is_crd { Head::default() } else { Head::of(&stream)? };
        if head.is_printed(request.switches) {
            let rank = rank(&head.kind, request.version);
            sorted.push(((!piece.is_crd, head.hook.is_some(), rank, head.kind), piece, stream));
        }
    }
    sorted.sort_by(|(a, ..), (b, ..)| a.cmp(b));
    // helm trims the end of all that is not a hook. Only helm 4 has left anything there, and only a block shows it.
    if let Some((_, last, stream)) = sorted.iter_mut().rfind(|((_, is_hook, ..), ..)| !is_hook) {
        let Source { name, text, .. } = &*last.source;
        if !last.is_crd && text.trim_end().len() + 1 < text.len() && text.contains(['|', '>']) {
            let trimmed = caller.sources.add(name.clone(), format!("{}\n", text.trim_end()));
            *stream = parse_stream(&*trimmed.map_err(Diagnostic::from)?)?;
        }
    }
    // helm puts an empty line before hooks that stand alone, so the `---` of the first is not on the first line.
    let has_separator = sorted.len() > 1 || sorted.iter().any(|((_, is_hook, ..), ..)| *is_hook);
    let mut all = Stream { has_separator, ..Stream::default() };
    for (.., stream) in sorted {
        all.append(stream)?;
    }
    Ok(all)
}

/// One document as helm prints it.
pub(in crate::helm) struct Listed {
    pub(in crate::helm) name: String,
    /// With a line end after it.
    pub(in crate::helm) text: String,
    pub(in crate::helm) is_crd: bool,
    pub(in crate::helm) is_hook: bool,
}

/// The same documents as text. helm parses each only to sort it, and no CRD at all.
pub(in crate::helm) fn listed(
    rendered: &RenderedChart,
    request: &Request,
    caller: &Caller,
    place_of: &dyn Fn(Span) -> Span,
) -> Result<Vec<Listed>> {
    let mut sorted = Vec::new();
    for piece in pieces_of_templates(rendered, request.version, caller, place_of)? {
        let SourceName::Rendered { template, .. } = &piece.source.name else { continue };
        let head = Head::of(&parse_stream(&piece.source)?)?;
        if head.is_printed(request.switches) {
            let is_hook = head.hook.is_some();
            let listed = Listed { name: template.clone(), text: piece.source.text.clone(), is_crd: false, is_hook };
            sorted.push(((is_hook, rank(&head.kind, request.version), head.kind), listed));
        }
    }
    sorted.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut all = Vec::new();
    for ChartCrd { name, bytes, .. } in &rendered.crds {
        let text =
            str::from_utf8(bytes).map_err(|_| Error::unsupported(format_args!("`{name}`, which is not UTF-8")))?;
        all.push(Listed { name: name.clone(), text: with_room(text) + "\n", is_crd: true, is_hook: false });
    }
    all.extend(sorted.into_iter().map(|(_, listed)| listed));
    Ok(all)
}

fn rank(kind: &str, helm: HelmVersion) -> usize {
    let last_kinds = if helm == HelmVersion::V4 { &LAST_KINDS_OF_4[..] } else { &[] };
    KINDS_IN_ORDER.split(' ').chain(last_kinds.iter().copied()).position(|own| own == kind).unwrap_or(usize::MAX)
}

impl SourceSection {
    fn new(name: SourceName, mut text: String, is_crd: bool, caller: &Caller) -> Result<Self, Diagnostic> {
        text.push('\n');
        Ok(SourceSection { source: caller.sources.add(name, text)?, is_crd })
    }
}

fn pieces_of_templates(
    rendered: &RenderedChart,
    helm: HelmVersion,
    caller: &Caller,
    place_of: &dyn Fn(Span) -> Span,
) -> Result<Vec<SourceSection>> {
    let mut pieces = Vec::new();
    for (template, output) in &rendered.outputs {
        let (mut line, mut counted) = (0, 0);
        for range in cut(&output.text, helm) {
            let breaks = |range: Range<usize>| memchr::memchr_iter(b'\n', &output.text.as_bytes()[range]).count();
            line += breaks(std::mem::replace(&mut counted, range.start)..range.start);
            let lines = output.lines.get(line..=line + breaks(range.clone())).unwrap_or_default();
            let lines = lines.iter().map(|&line| LineOrigin { value: place_of(line.value), ..line }).collect();
            let name = SourceName::Rendered { template: template.clone(), entry: caller.entry, lines };
            pieces.push(SourceSection::new(name, with_room(&output.text[range]), false, caller)?);
        }
    }
    Ok(pieces)
}

fn pieces(
    rendered: &RenderedChart,
    helm: HelmVersion,
    caller: &Caller,
    place_of: &dyn Fn(Span) -> Span,
) -> Result<Vec<SourceSection>> {
    let mut pieces = pieces_of_templates(rendered, helm, caller, place_of)?;
    let has_templates = !pieces.is_empty();
    for (index, ChartCrd { path, bytes, .. }) in rendered.crds.iter().enumerate() {
        let mut text = str::from_utf8(bytes).map_or_else(|_| decode(bytes.to_vec()).0, with_room);
        // helm trims the end of all that is not a hook, which shows if that is a CRD that ends in a `|+` block.
        if index + 1 == rendered.crds.len() && !has_templates {
            text.truncate(text.trim_end().len());
        } else if index + 1 == rendered.crds.len() && text.ends_with(char::is_whitespace) && text.contains("|+") {
            return Err(Error::unsupported("a `|+` block in the last CRD"));
        }
        pieces.push(SourceSection::new(SourceName::File(path.clone()), text, true, caller)?);
    }
    Ok(pieces)
}

/// A copy to which a line end can be added.
fn with_room(text: &str) -> String {
    let mut copy = String::with_capacity(text.len() + 1);
    copy.push_str(text);
    copy
}

/// `path` leads to the chart from the top one, as in `top/charts/sub`.
pub(super) fn crds(member: &Member, path: &str) -> Vec<ChartCrd> {
    let mut all = Vec::new();
    for (name, bytes) in &member.chart.files {
        if name.starts_with("crds/") && has_manifest_extension(name.as_ref()) {
            all.push(ChartCrd {
                name: format!("{path}/{name}"),
                path: member.chart.folder.join(name),
                bytes: bytes.clone(),
            });
        }
    }
    for child in &member.children {
        all.extend(crds(child, &format!("{path}/charts/{}", child.name)));
    }
    all
}

/// helm cuts wherever a line starts with `---`, and takes the space around it along. A second `---` then stays.
/// helm 4 keeps the space at the end of a file.
pub(in crate::helm) fn cut(text: &str, helm: HelmVersion) -> Vec<Range<usize>> {
    let is_space = |c: char| matches!(c, ' ' | '\t' | '\n' | '\r' | '\u{c}');
    let mut rest = if helm == HelmVersion::V4 { text.trim_start() } else { text.trim() };
    rest = rest.strip_prefix("---").map_or(rest, |after| after.trim_start_matches(is_space));
    let mut ranges = Vec::new();
    while !rest.is_empty() {
        let end = memmem::find(rest.as_bytes(), b"\n---");
        let document = match (end, helm) {
            (None, HelmVersion::V4) => rest.trim_start(),
            (Some(end), HelmVersion::V4) => rest[..end].trim_start().trim_end_matches(is_space),
            (_, HelmVersion::V3) => rest[..end.unwrap_or(rest.len())].trim(),
        };
        let start = document.as_ptr().addr() - text.as_ptr().addr();
        ranges.push(start..start + document.len());
        rest = end.map_or("", |end| rest[end + 4..].trim_start_matches(is_space));
    }
    ranges
}

/// helm drops a hook that names any other.
fn is_event(event: &str) -> bool {
    let action = event.strip_prefix("pre-").or(event.strip_prefix("post-"));
    matches!(action, Some("install" | "upgrade" | "rollback" | "delete")) || TEST_EVENTS.contains(&event)
}

/// What helm reads of a document.
#[derive(Default)]
struct Head {
    kind: String,
    hook: Option<String>,
}

impl Head {
    fn is_printed(&self, switches: Switches) -> bool {
        let Some(hook) = &self.hook else { return true };
        let mut events = hook.split(',').map(|event| event.trim().to_lowercase());
        !switches.skip_hooks
            && events.all(|event| is_event(&event) && !(switches.skip_tests && TEST_EVENTS.contains(&&*event)))
    }

    fn of(stream: &Stream) -> Result<Self> {
        check_findings(&stream.findings)?;
        let Some(document) = stream.documents.first() else { return Ok(Self::default()) };
        let string = |node: &Node, name| field(node, name).map_or(Ok(String::new()), as_string);
        string(expect_map(document)?, "apiVersion")?;
        let mut head = Self { kind: string(document, "kind")?, hook: None };
        let Some(metadata) = field(document, "metadata").map(expect_map).transpose()? else { return Ok(head) };
        string(metadata, "name")?;
        for entry in field(metadata, "annotations").map(expect_map).transpose()?.map_or(&[][..], Node::entries) {
            let text = as_string(&entry.value)?;
            if entry.key.is("helm.sh/hook") {
                head.hook = Some(text);
            }
        }
        Ok(head)
    }
}
