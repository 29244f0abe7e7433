//! `Chart.yaml`, and what templates see of it as `.Chart`.

use crate::diagnostic::source::Span;
use crate::go::version;
use crate::template::encode::yaml::from_node;
use crate::template::{Error, Field, List, Map, Record, Result, Type, Value, go, lacks, unicode};
use crate::yaml::typed::Typed;
use crate::yaml::{Node, retype, scalar};

static CHART: Type = Type::new("struct { chart.Metadata; IsRoot bool }", "struct");
static METADATA: Type = Type::new("chart.Metadata", "struct");
static MAINTAINER: Type = Type::new("*chart.Maintainer", "ptr").with(VALIDATE);
static MAINTAINERS: Type = Type::new("[]*chart.Maintainer", "slice");
static DEPENDENCY: Type = Type::new("*chart.Dependency", "ptr").with(VALIDATE);
static DEPENDENCIES: Type = Type::new("[]*chart.Dependency", "slice");
static VALIDATE: &[crate::template::Function] = &[lacks("Validate")];

pub(super) struct Metadata {
    pub(super) span: Span,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) api_version: String,
    pub(super) kube_version: String,
    /// helm treats a chart with no list differently from one with an empty list.
    pub(super) dependencies: Option<Vec<Dependency>>,
    kind: String,
    /// The fields that only templates read.
    written: Node,
}

#[derive(Clone)]
pub(super) struct Dependency {
    pub(super) span: Span,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) alias: String,
    pub(super) condition: String,
    pub(super) tags: Vec<String>,
    /// Paths in the subchart's values, each with where it goes in the parent's.
    pub(super) imports: Vec<(String, String)>,
    pub(super) repository: String,
    /// For the fields that only `helm show` and the lock's digest read as they are.
    written: Node,
}

/// A field of a Go struct, whose name matches in any letter case.
pub(super) fn field<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    let find = |matches: fn(&str, &str) -> bool| node.entries().iter().rfind(|entry| matches(&entry.key.text, name));
    let entry = find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case));
    entry.map(|entry| &entry.value).filter(|value| !value.is_null())
}

/// What Go puts in a string field. A number has been a number first, so `1.10` is `1.1`.
pub(super) fn as_string(node: &Node) -> Result<String> {
    if node.as_scalar().is_none() {
        return Err(wrong_shape(node, "a string"));
    }
    Ok(match node.typed_v11()? {
        Typed::Null => String::new(),
        Typed::Bool(boolean) => boolean.to_string(),
        Typed::Int(int) => int.to_string(),
        Typed::Float(float) => scalar::narrow_float(float),
        Typed::Str(text) => text.into_owned(),
    })
}

pub(super) fn wrong_shape(node: &Node, wanted: &str) -> Error {
    Error::failed(format_args!("helm needs {wanted} here, not {}", node.describe())).at(node.span)
}

pub(super) fn expect_map(node: &Node) -> Result<&Node> {
    if node.as_map().is_some() || node.is_null() { Ok(node) } else { Err(wrong_shape(node, "a map")) }
}

/// All space becomes plain, and what cannot be printed goes.
fn tidy(node: &Node) -> Result<String> {
    let text = as_string(node)?;
    Ok(text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(|&c| unicode::is_printable(c)).collect())
}

fn text(node: &Node, name: &str) -> Result<String> {
    field(node, name).map_or(Ok(String::new()), tidy)
}

fn list<T>(node: &Node, name: &str, read: impl Fn(&Node) -> Result<T>) -> Result<Option<Vec<T>>> {
    let Some(list) = field(node, name) else { return Ok(None) };
    list.as_list().ok_or_else(|| wrong_shape(list, "a list"))?.iter().map(read).collect::<Result<_>>().map(Some)
}

fn list_value(ty: &'static Type, items: Option<Vec<Value>>) -> List {
    items.map_or_else(|| List::nil_if_empty(ty, Vec::new()), |items| List::typed(ty, items))
}

impl Metadata {
    /// The fields of `requirements.yaml` replace those of `Chart.yaml`.
    pub(super) fn read(own: &Node, requirements: Option<Node>) -> Result<Self> {
        let mut written = expect_map(own)?.clone();
        for entry in requirements.as_ref().map(expect_map).transpose()?.map_or(&[][..], Node::entries) {
            written.as_map_mut().into_iter().for_each(|map| map.insert(entry.key.clone(), entry.value.clone()));
        }
        let metadata = Self {
            span: field(&written, "name").map_or(written.span, |name| name.span),
            name: text(&written, "name")?,
            version: text(&written, "version")?,
            api_version: Some(text(&written, "apiVersion")?).filter(|given| !given.is_empty()).unwrap_or("v1".into()),
            kube_version: text(&written, "kubeVersion")?,
            dependencies: list(&written, "dependencies", Dependency::read)?,
            kind: text(&written, "type")?,
            written,
        };
        metadata.check()?;
        metadata.for_templates(&metadata.name, None, true)?;
        Ok(metadata)
    }

    fn check(&self) -> Result<()> {
        let wrong = |name, message: &str| {
            Err(Error::failed(message).at(field(&self.written, name).map_or(self.span, |node| node.span)))
        };
        if self.name.is_empty() || self.name.contains('/') {
            return wrong("name", "a chart needs a `name`, without a slash");
        }
        if version::parse(&self.version).is_none() {
            return wrong("version", "a chart needs a `version`, such as `1.0.0`");
        }
        if !matches!(self.kind.as_str(), "" | "application" | "library") {
            return wrong("type", "a chart's `type` is `application` or `library`");
        }
        let mut names = foldhash::HashSet::default();
        match self.dependencies.iter().flatten().find(|dependency| !names.insert(dependency.local_name())) {
            Some(second) => {
                Err(Error::failed(format_args!("two dependencies go by the name `{}`", second.local_name()))
                    .at(second.span))
            }
            None => Ok(()),
        }
    }

    pub(super) fn is_library(&self) -> bool {
        self.kind == "library"
    }

    /// As `helm show chart` prints it.
    pub(super) fn as_written(&self) -> Result<Value> {
        let dependencies = self.dependencies.iter().flatten().map(Dependency::as_written).collect::<Result<_>>()?;
        Ok(self.record(&self.name, dependencies)?.into())
    }

    /// `enabled` are the dependencies that are switched on, if they have been looked at.
    pub(super) fn for_templates(&self, name: &str, enabled: Option<&[&Dependency]>, is_root: bool) -> Result<Value> {
        let dependencies = match enabled {
            Some(enabled) => enabled.iter().map(|dependency| dependency.for_templates(true)).collect(),
            None => self.dependencies.iter().flatten().map(|dependency| dependency.for_templates(false)).collect(),
        };
        let fields = vec![Field::embedded("Metadata", self.record(name, dependencies)?), Field::new("IsRoot", is_root)];
        Ok(Record { ty: &CHART, fields }.into())
    }

    fn record(&self, name: &str, dependencies: Vec<Value>) -> Result<Record> {
        let node = &self.written;
        let string = |name, key| Ok::<_, Error>(Field::optional(name, key, text(node, key)?));
        let strings = |name, key| {
            let items = list(node, key, |item| tidy(item).map(Value::from))?;
            Ok::<_, Error>(Field::optional(name, key, list_value(&go::STRINGS, items)))
        };
        let annotations = match field(node, "annotations").map(expect_map).transpose()? {
            Some(map) => {
                let entries = map
                    .entries()
                    .iter()
                    .map(|entry| Ok((retype::key_v11(&entry.key), as_string(&entry.value)?.into())));
                Map::typed(&go::STRING_MAP, entries.collect::<Result<Vec<_>>>()?)
            }
            None => Map::nil(&go::STRING_MAP),
        };
        let deprecated = match field(node, "deprecated") {
            Some(flag) if *from_node(flag)?.ty() != go::BOOL => return Err(wrong_shape(flag, "a boolean")),
            Some(flag) => from_node(flag)?,
            None => false.into(),
        };
        let fields = vec![
            Field::optional("Name", "name", name),
            string("Home", "home")?,
            strings("Sources", "sources")?,
            string("Version", "version")?,
            string("Description", "description")?,
            strings("Keywords", "keywords")?,
            Field::optional(
                "Maintainers",
                "maintainers",
                list_value(&MAINTAINERS, list(node, "maintainers", maintainer)?),
            ),
            string("Icon", "icon")?,
            Field::optional("APIVersion", "apiVersion", self.api_version.as_str()),
            string("Condition", "condition")?,
            string("Tags", "tags")?,
            string("AppVersion", "appVersion")?,
            Field::optional("Deprecated", "deprecated", deprecated),
            Field::optional("Annotations", "annotations", annotations),
            string("KubeVersion", "kubeVersion")?,
            Field::optional("Dependencies", "dependencies", List::nil_if_empty(&DEPENDENCIES, dependencies)),
            string("Type", "type")?,
        ];
        Ok(Record { ty: &METADATA, fields })
    }
}

fn maintainer(node: &Node) -> Result<Value> {
    node.as_map().ok_or_else(|| wrong_shape(node, "a map"))?;
    let fields = [("Name", "name"), ("Email", "email"), ("URL", "url")];
    let fields = fields.into_iter().map(|(name, key)| Ok(Field::optional(name, key, text(node, key)?)));
    Ok(Record { ty: &MAINTAINER, fields: fields.collect::<Result<_>>()? }.into())
}

impl Dependency {
    fn read(node: &Node) -> Result<Self> {
        node.as_map().ok_or_else(|| wrong_shape(node, "a map"))?;
        let import = |item: &Node| match item.as_map() {
            Some(_) => {
                let path = |name| item.get(name).filter(|path| !path.is_null()).map_or(Ok("<nil>".into()), as_string);
                Ok((path("child")?, path("parent")?))
            }
            None => Ok((format!("exports.{}", as_string(item)?), ".".to_owned())),
        };
        let alias = text(node, "alias")?;
        if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')) {
            return Err(Error::failed("an `alias` has only letters, digits, `_` and `-`").at(node.span));
        }
        Ok(Self {
            span: node.span,
            name: text(node, "name")?,
            version: text(node, "version")?,
            repository: text(node, "repository")?,
            condition: text(node, "condition")?,
            tags: list(node, "tags", tidy)?.unwrap_or_default(),
            imports: list(node, "import-values", import)?.unwrap_or_default(),
            alias,
            written: node.clone(),
        })
    }

    /// Those of a lock.
    pub(super) fn read_all(lock: &Node) -> Result<Vec<Self>> {
        Ok(list(lock, "dependencies", Dependency::read)?.unwrap_or_default())
    }

    /// Its entry in a lock.
    pub(super) fn locked_at(&self, version: &str) -> Self {
        Dependency {
            version: version.to_owned(),
            alias: String::new(),
            condition: String::new(),
            tags: Vec::new(),
            imports: Vec::new(),
            written: Node::default(),
            ..self.clone()
        }
    }

    pub(super) fn as_written(&self) -> Result<Value> {
        let mut record =
            self.for_templates(false).as_record().cloned().ok_or_else(|| wrong_shape(&self.written, "a map"))?;
        for own in record.fields.iter_mut().filter(|own| matches!(own.name, "Enabled" | "ImportValues")) {
            if let Some(written) = field(&self.written, own.key) {
                own.value = from_node(written)?;
            }
        }
        Ok(record.into())
    }

    /// The key of its values.
    pub(super) fn local_name(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    fn for_templates(&self, is_enabled: bool) -> Value {
        let imports = self.imports.iter().map(|(child, parent)| {
            Map::typed(
                &go::STRING_MAP,
                [("child".into(), child.as_str().into()), ("parent".into(), parent.as_str().into())],
            )
            .into()
        });
        let tags = self.tags.iter().map(|tag| tag.as_str().into()).collect();
        let fields = vec![
            Field { key: "name", ..Field::new("Name", if is_enabled { self.local_name() } else { &self.name }) },
            Field::optional("Version", "version", self.version.as_str()),
            Field { key: "repository", ..Field::new("Repository", self.repository.as_str()) },
            Field::optional("Condition", "condition", self.condition.as_str()),
            Field::optional("Tags", "tags", List::nil_if_empty(&go::STRINGS, tags)),
            Field::optional("Enabled", "enabled", is_enabled),
            Field::optional("ImportValues", "import-values", List::nil_if_empty(&go::LIST, imports.collect())),
            Field::optional("Alias", "alias", self.alias.as_str()),
        ];
        Record { ty: &DEPENDENCY, fields }.into()
    }
}
