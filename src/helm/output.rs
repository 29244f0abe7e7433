//! Reading what `helm template` prints, so that each value has a place in the template that made it.

use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span, decode};
use crate::yaml::{Stream, parse_stream};

const HEADER: &str = "---\n# Source: ";

pub(super) fn parse(chart: &str, entry: Span, output: Vec<u8>, sources: &Sources) -> Result<Stream> {
    let text = decode(output).0;
    let at_line_start = |&start: &usize| start == 0 || text[..start].ends_with('\n');
    let mut starts: Vec<usize> = text.match_indices(HEADER).map(|(start, _)| start).filter(at_line_start).collect();
    if starts.first() != Some(&0) {
        starts.insert(0, 0);
    }
    let mut all = Stream { has_separator: starts.len() > 1, ..Stream::default() };
    for (index, &start) in starts.iter().enumerate() {
        let piece = &text[start..starts.get(index + 1).copied().unwrap_or(text.len())];
        let (template, body) =
            piece.strip_prefix(HEADER).and_then(|rest| rest.split_once('\n')).unwrap_or((chart, piece));
        let source = sources.add(
            SourceName::Rendered { template: template.to_owned(), entry, lines: Box::default() },
            body.to_owned(),
        )?;
        all.append(parse_stream(&source)?)?;
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_document_is_placed_in_its_template() {
        let output =
            "---\n# Source: c/templates/a.yaml\nkind: A\n---\n# Source: c/crds/b.yaml\n\nkind: B\n---\nkind: C\n";
        let sources = Sources::default();
        let documents = parse("c", Span::NONE, output.into(), &sources).unwrap().documents;
        let places: Vec<String> = documents.iter().map(|node| sources.locate(node.span).unwrap().to_string()).collect();
        assert_eq!(
            places,
            ["c/templates/a.yaml (rendered):1", "c/crds/b.yaml (rendered):2", "c/crds/b.yaml (rendered):4"]
        );
    }
}
