//! The fields of the built-in kinds in the newest known release, as the API server's Go types have them.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::names::NameRule;

#[derive(Debug, PartialEq)]
pub(crate) enum FieldType {
    Any,
    String,
    Bool,
    Int32,
    Int64,
    Float,
    /// Base64 text.
    Bytes,
    Time,
    IntOrString,
    Quantity {
        /// The server rounds it up to a thousandth.
        milli: bool,
    },
    List(Box<FieldType>),
    Map(Box<FieldType>),
    Struct(StructId),
    /// That struct where the value is a mapping, and otherwise anything.
    StructOrOther(StructId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StructId(usize);

#[derive(Debug)]
pub(crate) struct Struct {
    pub id: StructId,
    /// Such as `core/v1.Container`.
    pub name: &'static str,
    /// Sorted by name.
    pub fields: Vec<StructField>,
}

#[derive(Debug)]
pub(crate) struct StructField {
    pub name: &'static str,
    pub ty: FieldType,
    /// `*` before the type: the server tells a zero from nothing.
    pub pointer: bool,
    /// `always`: the server returns it even when it is empty.
    pub always_returned: bool,
    /// `required`: the server refuses an object without it.
    pub required: bool,
    /// `merge=KEY`: client-side apply merges the list by this key, or by value if it is empty.
    /// It replaces any other list whole.
    pub merge_key: Option<&'static str>,
    /// `keys=A,B`: what identifies an item to server-side apply.
    pub list_keys: Vec<&'static str>,
    /// `set`: server-side apply merges the list by value.
    pub is_set: bool,
    /// `default=JSON`: what the server returns when the field is left out. Known only where it matters
    /// to apply: inside a list that is replaced whole, and for a field that is always returned.
    pub default: Option<&'static str>,
}

#[derive(Debug)]
pub(crate) struct BuiltInKind {
    root: StructId,
    pub namespaced: bool,
    pub name_rule: NameRule,
}

struct Table {
    kinds: HashMap<&'static str, HashMap<&'static str, BuiltInKind>>,
    structs: Vec<Struct>,
    ids: HashMap<&'static str, StructId>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| read_table(include_str!("types.tsv")));

/// The table is ours and a test reads all of it, so a fault in it is a bug and not an input error.
fn read_table(text: &'static str) -> Table {
    let names = text.lines().filter_map(|line| line.strip_prefix("struct\t"));
    let ids = names.enumerate().map(|(index, name)| (name, StructId(index))).collect();
    let mut table = Table { kinds: HashMap::default(), structs: Vec::new(), ids };
    let mut cells = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        cells.clear();
        cells.extend(line.split('\t'));
        match cells[..] {
            ["kind", api_version, kind, root, scope, name_rule] => {
                let name_rule = NameRule::from_table(name_rule).expect("a known name rule");
                let facts = BuiltInKind { root: table.ids[root], namespaced: scope == "namespaced", name_rule };
                table.kinds.entry(api_version).or_default().insert(kind, facts);
            }
            ["struct", name] => table.structs.push(Struct { id: table.ids[name], name, fields: Vec::new() }),
            ["", name, ty, ref facts @ ..] => {
                let value = |key| facts.iter().find_map(|fact| fact.strip_prefix(key));
                let field = StructField {
                    name,
                    ty: read_type(ty, &table.ids),
                    pointer: ty.starts_with('*'),
                    always_returned: facts.contains(&"always"),
                    required: facts.contains(&"required"),
                    merge_key: value("merge="),
                    list_keys: value("keys=").map(|keys| keys.split(',').collect()).unwrap_or_default(),
                    is_set: facts.contains(&"set"),
                    default: value("default="),
                };
                table.structs.last_mut().expect("a field follows its struct").fields.push(field);
            }
            _ => unreachable!("unknown line in types.tsv: {line}"),
        }
    }
    table
}

fn read_type(text: &str, ids: &HashMap<&'static str, StructId>) -> FieldType {
    let text = text.trim_start_matches('*');
    if let Some(item) = text.strip_prefix("[]") {
        return FieldType::List(Box::new(read_type(item, ids)));
    }
    if let Some(value) = text.strip_prefix("{}") {
        return FieldType::Map(Box::new(read_type(value, ids)));
    }
    match text {
        "any" => FieldType::Any,
        "string" => FieldType::String,
        "bool" => FieldType::Bool,
        "int32" => FieldType::Int32,
        "int64" => FieldType::Int64,
        "float" => FieldType::Float,
        "bytes" => FieldType::Bytes,
        "time" => FieldType::Time,
        "intorstring" => FieldType::IntOrString,
        "quantity" => FieldType::Quantity { milli: false },
        "milliquantity" => FieldType::Quantity { milli: true },
        _ => text
            .strip_prefix('?')
            .map_or_else(|| FieldType::Struct(ids[text]), |name| FieldType::StructOrOther(ids[name])),
    }
}

pub(crate) fn kind(api_version: &str, kind: &str) -> Option<&'static BuiltInKind> {
    TABLE.kinds.get(api_version)?.get(kind)
}

pub(crate) const OBJECT_META: &str = "meta/v1.ObjectMeta";

/// The `metadata` of every object, custom resources included.
pub(crate) fn object_meta() -> &'static Struct {
    named(OBJECT_META)
}

/// The struct with a name that our own code or tables spell out.
pub(crate) fn named(name: &str) -> &'static Struct {
    TABLE.ids[name].get()
}

pub(crate) fn any_has_field(name: &str) -> bool {
    static NAMES: LazyLock<foldhash::HashSet<&str>> =
        LazyLock::new(|| TABLE.structs.iter().flat_map(|it| &it.fields).map(|field| field.name).collect());
    NAMES.contains(name)
}

impl BuiltInKind {
    pub(crate) fn root(&self) -> &'static Struct {
        self.root.get()
    }
}

impl StructId {
    pub(crate) fn get(self) -> &'static Struct {
        &TABLE.structs[self.0]
    }
}

impl Struct {
    pub(crate) fn field(&self, name: &str) -> Option<&StructField> {
        self.fields.binary_search_by(|field| field.name.cmp(name)).ok().map(|index| &self.fields[index])
    }

    /// The name without its API version, such as `("rbac", "Subject")`, for rules that hold in every version.
    pub(crate) fn family(&self) -> (&'static str, &'static str) {
        let group = self.name.split('/').next().unwrap_or_default();
        (group, self.name.rsplit('.').next().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::apis;

    #[test]
    fn every_field_can_be_found_and_every_default_is_json() {
        for structure in &TABLE.structs {
            for field in &structure.fields {
                assert!(structure.field(field.name).is_some(), "{}.{}", structure.name, field.name);
                assert!(field.default.is_none_or(|json| serde_json::from_str::<serde_json::Value>(json).is_ok()));
            }
        }
    }

    #[test]
    fn both_tables_are_of_the_same_release() {
        let newest = *apis::known_releases().end();
        for api in apis::all().iter().filter(|api| api.first.is_some() && api.is_served_in(newest)) {
            assert!(kind(api.api_version, api.kind).is_some(), "{api:?}");
        }
        assert!(include_str!("types.tsv").contains(&format!("from Kubernetes 1.{newest} ")));
    }
}
