//! What may stand at a place of a document, by Kubernetes' types, by a schema, or by a chart's defaults.

use smol_str::SmolStr;

use super::route::Turn;
use crate::kube::constraints::{self, ConstraintStep, Demand};
use crate::kube::crds::OpenApiSchema;
use crate::kube::types::{FieldType, Struct};
use crate::yaml::Node;

/// Schemas that one schema may stand for, through references and alternatives.
const MOST_ALTERNATIVES: usize = 64;

#[derive(Clone)]
pub(super) enum Shape {
    Struct(&'static Struct),
    BuiltIn(&'static FieldType),
    /// The words that the API server takes at the end of these steps.
    Words(&'static [ConstraintStep], &'static [&'static str]),
    Schema {
        document: Node,
        part: Node,
    },
    Example(Node),
    /// A map with one key.
    Under(SmolStr, Vec<Shape>),
}

/// A key that a map may have.
pub(super) struct KnownKey {
    pub(super) name: String,
    /// Its type, or its default.
    pub(super) detail: String,
    pub(super) description: String,
}

impl Shape {
    pub(super) fn of_schema(schema: &Node) -> Self {
        Shape::Schema { document: schema.clone(), part: schema.clone() }
    }

    fn of_type(ty: &'static FieldType) -> Self {
        match ty {
            FieldType::Struct(id) | FieldType::StructOrOther(id) => Shape::Struct(id.get()),
            _ => Shape::BuiltIn(ty),
        }
    }

    /// All that describes the end of a route.
    pub(super) fn along(mut shapes: Vec<Shape>, route: &[Turn]) -> Vec<Shape> {
        for turn in route {
            shapes = shapes.iter().flat_map(|shape| shape.after(turn)).take(MOST_ALTERNATIVES).collect();
        }
        shapes
    }

    fn after(&self, turn: &Turn) -> Vec<Shape> {
        match (self, turn) {
            (Shape::Struct(structure), Turn::Key(key)) => {
                let mut shapes = Vec::from_iter(structure.field(key).map(|field| Shape::of_type(&field.ty)));
                shapes.extend(words_of(structure).iter().flat_map(|words| words.after(turn)));
                shapes
            }
            (Shape::BuiltIn(FieldType::List(inner)), Turn::Item(_))
            | (Shape::BuiltIn(FieldType::Map(inner)), Turn::Key(_)) => vec![Shape::of_type(inner)],
            (Shape::Words([step, rest @ ..], words), _) if takes(*step, turn) => vec![Shape::Words(rest, words)],
            (Shape::Schema { document, .. }, _) => {
                let mut shapes = Vec::new();
                for schema in self.alternatives() {
                    let inner = if let Turn::Key(key) = turn { schema.child(key) } else { schema.item() };
                    shapes
                        .extend(inner.map(|inner| Shape::Schema { document: document.clone(), part: inner.0.clone() }));
                }
                shapes
            }
            (Shape::Example(node), Turn::Key(key)) => Vec::from_iter(node.get(key).cloned().map(Shape::Example)),
            (Shape::Example(node), Turn::Item(_)) => node.items().iter().cloned().map(Shape::Example).collect(),
            (Shape::Under(name, shapes), Turn::Key(key)) if name == key => shapes.clone(),
            _ => Vec::new(),
        }
    }

    /// A schema, with all that it refers to or combines.
    fn alternatives(&self) -> Vec<OpenApiSchema<'_>> {
        let Shape::Schema { document, part } = self else { return Vec::new() };
        let mut schemas = vec![OpenApiSchema(part)];
        let mut next = 0;
        while let Some(&schema) = schemas.get(next).filter(|_| schemas.len() < MOST_ALTERNATIVES) {
            schemas.extend(OpenApiSchema(document).resolve(schema.text("$ref")));
            for keyword in ["allOf", "anyOf", "oneOf"] {
                schemas.extend(schema.list(keyword).iter().map(OpenApiSchema));
            }
            next += 1;
        }
        schemas
    }

    pub(super) fn keys(&self) -> Vec<KnownKey> {
        let mut keys = Vec::new();
        let mut add = |name: &str, detail: &str, description: &str| {
            keys.push(KnownKey { name: name.into(), detail: detail.into(), description: description.into() });
        };
        match self {
            Shape::Struct(structure) => {
                for field in &structure.fields {
                    add(field.name, &type_name(&field.ty), "");
                }
            }
            Shape::Schema { .. } => {
                for (name, property) in self.alternatives().into_iter().flat_map(OpenApiSchema::properties) {
                    add(name, property.text("type"), property.text("description"));
                }
            }
            Shape::Example(node) => {
                for entry in node.entries() {
                    let default = entry.value.as_scalar().and_then(|text| text.lines().next());
                    add(&entry.key.text, default.unwrap_or(entry.value.describe()), "");
                }
            }
            Shape::Under(name, _) => add(name, "a subchart", ""),
            Shape::BuiltIn(_) | Shape::Words(..) => {}
        }
        keys
    }

    /// The scalars that may stand here, as YAML, if they are few.
    pub(super) fn words(&self) -> Vec<String> {
        let booleans = || vec!["true".to_owned(), "false".to_owned()];
        match self {
            Shape::BuiltIn(FieldType::Bool) => booleans(),
            Shape::Example(node) if node.tag == crate::yaml::Tag::Bool => booleans(),
            Shape::Words([], words) => words.iter().filter(|word| !word.is_empty()).map(|it| (*it).into()).collect(),
            Shape::Schema { .. } => {
                let mut words = Vec::new();
                for schema in self.alternatives() {
                    words.extend(schema.list("enum").iter().map(|word| word.text().to_owned()));
                    if schema.text("type") == "boolean" {
                        words.extend(booleans());
                    }
                }
                words
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn description(&self) -> Option<String> {
        let mut texts = self.alternatives().into_iter().map(|schema| schema.text("description"));
        texts.find(|text| !text.is_empty()).map(str::to_owned)
    }
}

fn words_of(structure: &'static Struct) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for constraint in constraints::of(structure) {
        if let Demand::In(words) = &constraint.demand {
            shapes.extend(constraint.paths.iter().map(|path| Shape::Words(&path.steps, words)));
        }
    }
    shapes
}

fn takes(step: ConstraintStep, turn: &Turn) -> bool {
    match (step, turn) {
        (ConstraintStep::Field { name, .. }, Turn::Key(key)) => name == key,
        (ConstraintStep::Item(_) | ConstraintStep::Items, Turn::Item(_)) | (ConstraintStep::Values, Turn::Key(_)) => {
            true
        }
        _ => false,
    }
}

fn type_name(ty: &FieldType) -> String {
    match ty {
        FieldType::Any => "any".into(),
        FieldType::String | FieldType::Bytes | FieldType::Time => "string".into(),
        FieldType::Bool => "boolean".into(),
        FieldType::Int32 | FieldType::Int64 => "integer".into(),
        FieldType::Float => "number".into(),
        FieldType::IntOrString => "integer or string".into(),
        FieldType::Quantity { .. } => "quantity".into(),
        FieldType::List(item) => format!("list of {}", type_name(item)),
        FieldType::Map(value) => format!("map of {}", type_name(value)),
        FieldType::Struct(id) | FieldType::StructOrOther(id) => id.get().family().1.into(),
    }
}
