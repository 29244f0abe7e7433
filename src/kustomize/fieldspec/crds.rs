//! Field specs from the OpenAPI definitions named under `crds`.

use smol_str::SmolStr;

use super::{Config, FieldSpec, KindFilter, NameReference, Specs};
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;
use crate::yaml::{Node, too_deep};

/// Properties visited in one file. Definitions that refer to each other multiply.
const MOST_PROPERTIES: usize = 1_000_000;

pub(crate) fn from_crd_definitions(definitions: &Node) -> Result<Config> {
    let mut finder = SpecFinder {
        definitions,
        kind: SmolStr::default(),
        open: Vec::new(),
        visited: 0,
        found: FoundSpecs::default(),
    };
    let is_definition = |node: &Node| node.is_null() || node.as_map().is_some();
    if let Some(other) = std::iter::once(definitions)
        .chain(definitions.entries().iter().map(|entry| &entry.value))
        .find(|node| !is_definition(node))
    {
        let error = Diagnostic::error("`crds` takes a map of OpenAPI definitions, and this is not one").at(other.span);
        return Err(error.hint("list a CustomResourceDefinition under `resources`"));
    }
    for definition in definitions.entries() {
        if ["kind", "apiVersion", "metadata"]
            .iter()
            .all(|field| properties(&definition.value).is_some_and(|all| all.get(field).is_some()))
        {
            finder.kind = definition.key.text.rsplit('.').next().unwrap_or_default().into();
            finder.visit(&definition.key.text, "")?;
        }
    }
    let FoundSpecs { annotations, labels, prefixes, references } = finder.found;
    let sorted = |specs: Vec<FieldSpec>| specs.into_iter().collect::<Specs>().sorted();
    Ok(Config {
        common_annotations: sorted(annotations),
        common_labels: sorted(labels),
        name_prefix: sorted(prefixes),
        name_reference: references,
        ..Config::default()
    })
}

fn properties(definition: &Node) -> Option<&Node> {
    definition.entries().iter().find(|entry| entry.key.text.eq_ignore_ascii_case("schema"))?.value.get("properties")
}

#[derive(Default)]
struct FoundSpecs {
    annotations: Vec<FieldSpec>,
    labels: Vec<FieldSpec>,
    prefixes: Vec<FieldSpec>,
    references: Vec<NameReference>,
}

struct SpecFinder<'a> {
    definitions: &'a Node,
    kind: SmolStr,
    /// The definitions being visited. One that refers to itself is not entered again.
    open: Vec<&'a str>,
    visited: usize,
    found: FoundSpecs,
}

impl<'a> SpecFinder<'a> {
    fn visit(&mut self, name: &'a str, parent: &str) -> Result<()> {
        let Some(properties) = self.definitions.get(name).and_then(properties).filter(|_| !self.open.contains(&name))
        else {
            return Ok(());
        };
        self.visited += properties.entries().len();
        if self.open.len() > limits::NESTING {
            return Err(too_deep().at(properties.span));
        }
        if self.visited > MOST_PROPERTIES {
            let message = format!("these definitions expand to more than the limit of {MOST_PROPERTIES} properties");
            return Err(Diagnostic::error(message).at(properties.span));
        }
        self.open.push(name);
        for property in properties.entries() {
            let path = format!("{parent}{}", property.key.text);
            let kinds = KindFilter::new("", "", &self.kind);
            let spec = |path: &str| FieldSpec::new(kinds.clone(), path.into(), false, property.key.span);
            let extension = |name: &str| property.value.get(&format!("x-kubernetes-{name}")).and_then(Node::as_scalar);
            self.found.annotations.extend(extension("annotation").map(|_| spec(&path)));
            self.found.labels.extend(extension("label-selector").map(|_| spec(&path)));
            self.found.prefixes.extend(extension("identity").map(|_| spec(&path)));
            if let (Some(version), Some(kind)) = (extension("object-ref-api-version"), extension("object-ref-kind")) {
                let name_key = extension("object-ref-name-key").map_or("name", SmolStr::as_str);
                let target = KindFilter::new("", version, kind);
                let referrers = [spec(&format!("{path}/{name_key}"))].into_iter().collect();
                self.found.references.push(NameReference { target, referrers });
            }
            self.visit(property.value.text_at(&["$ref"]), &format!("{path}/"))?;
        }
        self.open.pop();
        Ok(())
    }
}
