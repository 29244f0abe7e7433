//! Seeded properties of the reader and the writers, against each other and against independent libraries.

use granit_parser::{Event, Parser, ScalarStyle};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value as Json;

use super::{Node, Style, Value, emit, json, parse_stream, preserve};
use crate::diagnostic::source::{SourceName, Sources};

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn parse(text: &str) -> Node {
    let source = Sources::default().add(SourceName::Label("test".to_owned()), text.to_owned()).unwrap();
    parse_stream(&source).unwrap_or_else(|error| panic!("{error} in:\n{text}")).documents.remove(0)
}

pub(crate) fn to_json(node: &Node) -> Json {
    serde_json::from_str(&json::compact(node).unwrap()).unwrap()
}

fn awkward_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = [
        "a", "word", " ", "  ", "\n", "\n\n", "\t", ":", "#", "-", "?", "'", "\"", "\\", "1", "0x1F", ".5", "true", "no",
        "null", "~", "é", "😀", "[", "}", ",", "&", "*", "!", "|", ">", "%", "---", "\u{1}", "\r", "2024-01-02",
        "some words that take up about half a line",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..7).prop_map(|pieces| pieces.concat())
}

fn documents() -> impl Strategy<Value = Json> {
    let scalar = prop_oneof![
        6 => awkward_text().prop_map(Json::from),
        1 => any::<i64>().prop_map(Json::from),
        1 => any::<i16>().prop_map(|whole| Json::from(f64::from(whole) + 0.25)),
        1 => any::<Option<bool>>().prop_map(Json::from),
    ];
    let value = scalar.prop_recursive(4, 40, 5, |inner| {
        let map = prop::collection::btree_map(awkward_text(), inner.clone(), 0..5).prop_map(Json::from_iter);
        prop_oneof![map, prop::collection::vec(inner, 0..4).prop_map(Json::from)]
    });
    value.prop_map(|value| serde_json::json!({ "spec": value }))
}

/// Brackets for collections, and each scalar's text after a sign for whether it is plain.
fn events(node: &Node, out: &mut Vec<String>) {
    let scalar = |text: &str, is_plain: bool| format!("{is_plain} {text}");
    match &node.value {
        Value::Scalar(text) => return out.push(scalar(text, node.style == Style::Plain)),
        Value::List(_) | Value::Map(_) => out.push("(".to_owned()),
    }
    for entry in node.entries() {
        out.push(scalar(&entry.key.text, !entry.key.quoted));
        events(&entry.value, out);
    }
    node.items().iter().for_each(|item| events(item, out));
    out.push(")".to_owned());
}

fn granit_events(text: &str) -> Vec<String> {
    let describe = |event| match event {
        Event::Scalar { value, style, .. } => Some(format!("{} {value}", matches!(style, ScalarStyle::Plain { .. }))),
        Event::MappingStart { .. } | Event::SequenceStart { .. } => Some("(".to_owned()),
        Event::MappingEnd { .. } | Event::SequenceEnd { .. } => Some(")".to_owned()),
        _ => None,
    };
    Parser::new_from_str(text).filter_map(|event| describe(event.unwrap().0)).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_printed_reads_back_the_same_here_and_in_serde_yaml(document in documents()) {
        let node = parse(&document.to_string());
        let printed = emit::document(&node, &mut Vec::new()).unwrap();
        prop_assert_eq!(&to_json(&parse(&printed)), &document);
        prop_assert_eq!(&serde_yaml::from_str::<Json>(&printed).unwrap(), &document);
        prop_assert_eq!(&to_json(&parse(&preserve::print(&parse(&printed)))), &document);
    }

    #[test]
    fn the_reader_agrees_with_granit(document in documents()) {
        let ours = emit::document(&parse(&document.to_string()), &mut Vec::new()).unwrap();
        for text in [ours, serde_yaml::to_string(&document).unwrap(), format!("{document:#}")] {
            let mut read = Vec::new();
            events(&parse(&text), &mut read);
            prop_assert_eq!(read, granit_events(&text), "{}", text);
        }
    }
}
