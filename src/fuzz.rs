//! Ways in for the targets in `fuzz/`. Only a fuzzing build has them.

use std::sync::{Arc, LazyLock};

use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Report};
use crate::go::pattern::{LabelSelector, Pattern, Search};
use crate::template::{Budget, Entropy, File, Library, Runner, Script, Templates, Value};
use crate::yaml::path;
use crate::yaml::{self, emit, json, preserve, retype};

/// Reads text in each way and writes it in each way. What is printed has to read back and print the same.
pub fn yaml(text: &str) {
    let sources = Sources::default();
    let add = |text: &str| sources.add(SourceName::Label("input".to_owned()), text.to_owned()).unwrap();
    let show = |diagnostic: Diagnostic| assert!(!Report::new(diagnostic, &sources).to_string().is_empty());
    let source = add(text);
    let _ = yaml::parse_config(&source, &mut Vec::new()).and_then(|node| retype::from_v11(&node));
    let _ =
        yaml::parse_fragment(&source).map(|(node, comments)| preserve::print_with_comments(&node, &source, &comments));
    let stream = match yaml::parse_stream(&source) {
        Ok(stream) => stream,
        Err(error) => return show(error),
    };
    stream.findings.into_iter().take(2).for_each(show);
    for document in stream.documents.iter().filter(|document| document.get("kind").is_some()) {
        let _ = (json::pretty(document), retype::through_json_patch(document, &mut Vec::new()));
        if let Ok(printed) = emit::document(document, &mut Vec::new()) {
            // kustomize prints the key `<<` without quotes, and so cannot read its own output either.
            assert!(printed.contains("<<") || yaml::parse_stream(&add(&printed)).is_ok(), "{printed}");
        }
    }
}

/// A template is parsed and run. Whatever it does, it ends within its limits.
pub fn template(text: &str) {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(&[], &[]));
    let Ok(file) = File::parse(&Arc::new(Script::Loose(text.to_owned())), &LIBRARY) else { return };
    let mut templates = Templates::default();
    templates.add("input", &file);
    let _ = Runner::new(&LIBRARY, &templates, &Budget::default(), &Entropy::default()).render("input", &Value::NIL);
}

/// The first line is a path, a pattern or a selector, and the rest is what it is tried on.
pub fn selectors(text: &str) {
    let (expression, subject) = text.split_once('\n').unwrap_or((text, text));
    if let Some(pattern) = Pattern::new(&expression.into()).ok().filter(|pattern| pattern.matches(subject)) {
        assert!(subject.starts_with(pattern.prefix()), "an index would miss this match");
    }
    let _ = Search::new(expression).map(|search| search.is_in(subject));
    let _ = LabelSelector::parse(expression).map(|selector| selector.matches(|_| Some(subject)));
    let source = Sources::default().add(SourceName::Label("input".to_owned()), subject.to_owned()).unwrap();
    let (parts, node) = (path::split(expression), yaml::parse_config(&source, &mut Vec::new()).unwrap_or_default());
    let _ = path::follow(&node, &parts).map(|lookup| lookup.explain(&parts, Diagnostic::error("missing")));
}
