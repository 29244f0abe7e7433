//! The `ResourceList` that a KRM function reads and prints.

use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::kustomize::resource::is_wrapper;
use crate::kustomize::resource::metadata::LOCAL_CONFIG;
use crate::yaml::{Key, Map, Node, Stream, Style, Tag, parse_stream, preserve};

const PATHS: [&str; 2] = ["config.kubernetes.io/path", "internal.config.kubernetes.io/path"];
/// The annotations that number the items, each with its first number.
const COUNTERS: [(&str, usize); 5] = [
    ("config.kubernetes.io/index", 0),
    ("internal.config.kubernetes.io/index", 0),
    ("internal.config.kubernetes.io/annotations-migration-resource-id", 0),
    ("internal.config.kubernetes.io/id", 1),
    ("config.k8s.io/id", 1),
];

/// The function's input, byte for byte as kustomize writes it: many functions are line-based scripts.
///
/// Without any resources, the configuration stands in as the only item.
pub(super) fn write(config: &str, resources: &str) -> Result<String> {
    // Reading the printed form back gives each value its final order and quotes.
    let source =
        Sources::default().add(SourceName::Label("function input".into()), format!("{config}---\n{resources}"))?;
    let mut documents = parse_stream(&source)?.documents.into_iter();
    let mut config = documents.next().unwrap_or_default();
    annotate(&mut config, LOCAL_CONFIG, "true");
    let mut items: Vec<Node> = documents.collect();
    if items.is_empty() {
        items.push(config.clone());
    }
    for (index, item) in items.iter_mut().enumerate() {
        for (name, first) in COUNTERS {
            annotate(item, name, &(first + index).to_string());
        }
    }
    let mut list = Map::default();
    for (key, value) in [
        ("apiVersion", Node::plain("config.kubernetes.io/v1", Span::NONE)),
        ("kind", Node::plain("ResourceList", Span::NONE)),
        ("items", Node::list(items, Span::NONE)),
        ("functionConfig", config),
    ] {
        list.push(Key::new(key, Span::NONE), value);
    }
    Ok(preserve::print_with_comments(&Node::map(list, Span::NONE), &source, &[]))
}

/// Replaces the function's output with the resources in it, and returns the messages among its `results`.
pub(super) fn unwrap(stream: &mut Stream) -> Vec<String> {
    let mut results = Vec::new();
    if let [list] = &stream.documents[..]
        && is_wrapper(list)
    {
        // Older functions nest the list under `results.items`.
        let listed = list.at(&["results", "items"]).or(list.get("results"));
        results = listed.map_or(&[][..], Node::items).iter().map(describe_result).collect();
        stream.documents = list.get("items").map_or(&[][..], Node::items).to_vec();
        stream.has_separator = stream.documents.len() > 1;
    }
    for item in stream.documents.iter_mut().filter(|item| item.get("metadata").is_some()) {
        let file = format!("{}_{}.yaml", item.text_at(&["kind"]).to_lowercase(), item.text_at(&["metadata", "name"]));
        let path = match item.text_at(&["metadata", "namespace"]) {
            "" => file,
            namespace => format!("{namespace}/{file}"),
        };
        let own = PATHS.iter().find_map(|name| item.at(&["metadata", "annotations", name]));
        let path = own.map_or(path, |own| own.text().to_owned());
        // Later plugins see the path. It is removed from the final output.
        for name in PATHS {
            annotate(item, name, &path);
        }
        if let Some(annotations) = annotations_mut(item) {
            annotations.retain(|entry| COUNTERS.iter().all(|(name, _)| entry.key.text != *name));
        }
    }
    results
}

fn describe_result(result: &Node) -> String {
    let resource = [result.text_at(&["resourceRef", "kind"]), result.text_at(&["resourceRef", "name"])].join(" ");
    let parts = [
        result.text_at(&["severity"]),
        resource.trim(),
        result.text_at(&["field", "path"]),
        result.text_at(&["message"]),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

fn annotations_mut(resource: &mut Node) -> Option<&mut Map> {
    resource.ensure_map("metadata")?;
    resource.get_mut("metadata")?.ensure_map("annotations")
}

fn annotate(resource: &mut Node, name: &str, value: &str) {
    let span = resource.span;
    if let Some(annotations) = annotations_mut(resource) {
        // A value that is replaced keeps its quotes.
        let style = annotations.get(name).map(|old| old.style).filter(|style| style.is_quoted());
        annotations.insert(Key::new(name, span), Node::scalar(value, Tag::Str, style.unwrap_or(Style::Single), span));
    }
}
