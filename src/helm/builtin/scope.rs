//! What each template gets as `.`.

use std::rc::Rc;

use super::capabilities::Capabilities;
use super::family::Member;
use super::{files, values};
use crate::go::path::base;
use crate::helm::Request;
use crate::options::HelmVersion;
use crate::template::Parameter::{Receiver, Str};
use crate::template::encode::yaml::{self, Layout};
use crate::template::{Element, Error, File, Function, Map, Result, Type, Value, go, lacks, passes, reads};

/// helm's own type of map. `typeIs` and `dig` can tell it from a plain one.
static VALUES_OF_3: Type = Type::new("chartutil.Values", "map").of(Element::Any).with(VALUES_METHODS);
static VALUES_OF_4: Type = Type::new("common.Values", "map").of(Element::Any).with(VALUES_METHODS);
static VALUES_METHODS: &[Function] = &[
    passes("AsMap", &[Receiver], |_, a| {
        Ok(a[0].as_map().filter(|map| map.len() > 0).map_or_else(Map::default, |map| map.viewed_as(&go::MAP)).into())
    }),
    reads("YAML", &[Receiver], |run, a| {
        Ok(format!("{}\n", yaml::write(&a[0], Layout::Folded, run.budget)?.text()).into())
    }),
    reads("Table", &[Receiver, Str], |_, a| match find(a).as_ref().and_then(Value::as_map) {
        Some(table) => Ok(table.viewed_as(a[0].ty()).into()),
        None => Err(Error::failed(format_args!("there is no map at `{}`", a[1].text()))),
    }),
    reads("PathValue", &[Receiver, Str], |_, a| {
        let found = find(a).filter(|value| value.as_map().is_none());
        found.ok_or_else(|| Error::failed(format_args!("there is no value at `{}`", a[1].text())))
    }),
    lacks("Encode"),
];

fn find(arguments: &[Value]) -> Option<Value> {
    values::at_path(arguments[0].as_map()?, arguments[1].text())
}

/// A template file of one chart of a release.
pub(super) struct TemplatePage<'a> {
    /// As in `top/charts/sub/templates/service.yaml`.
    pub(super) name: String,
    pub(super) file: &'a File,
    base_path: Value,
    values_type: &'static Type,
    /// All the pages of a chart share it, so one sees what another has set.
    scope: Rc<Map>,
}

impl TemplatePage<'_> {
    pub(super) fn is_partial(&self) -> bool {
        base(&self.name).starts_with('_')
    }

    /// The dot, made ready for this page.
    pub(super) fn enter(&self) -> Value {
        let fields = [("Name".into(), self.name.as_str().into()), ("BasePath".into(), self.base_path.clone())];
        self.scope.insert("Template", Map::typed(self.values_type, fields));
        self.scope.viewed_as(self.values_type).into()
    }
}

struct ScopeBuilder<'a> {
    release: Value,
    capabilities: Value,
    pages: Vec<TemplatePage<'a>>,
}

pub(super) fn pages<'a>(
    root: &Member<'a>,
    values: &Map,
    release: &str,
    request: &Request,
    capabilities: &Capabilities,
) -> Result<Vec<TemplatePage<'a>>> {
    let (namespace, is_upgrade) = (request.namespace.as_str(), request.switches.is_upgrade);
    let release = Map::from_iter([
        ("Name", release.into()),
        ("Namespace", if namespace.is_empty() { "default" } else { namespace }.into()),
        ("IsUpgrade", is_upgrade.into()),
        ("IsInstall", (!is_upgrade).into()),
        ("Revision", Value::int(1)),
        ("Service", "Helm".into()),
    ]);
    let mut builder =
        ScopeBuilder { release: release.into(), capabilities: capabilities.for_templates(), pages: Vec::new() };
    builder.scope(root, values, root.name, true)?;
    let mut names = foldhash::HashSet::default();
    match builder.pages.iter().find(|page| !names.insert(&page.name)) {
        // Which one helm takes changes from run to run.
        Some(page) => Err(Error::unsupported(format_args!("two templates at `{}`", page.name))),
        None => Ok(builder.pages),
    }
}

impl<'a> ScopeBuilder<'a> {
    fn scope(&mut self, member: &Member<'a>, values: &Map, path: &str, is_root: bool) -> Result<Rc<Map>> {
        let (chart, subcharts) = (member.chart, Map::default());
        for child in &member.children {
            let own = values::at_path(values, child.name).as_ref().and_then(Value::as_map).cloned().unwrap_or_default();
            subcharts.insert(child.name, self.scope(child, &own, &format!("{path}/charts/{}", child.name), false)?);
        }
        let metadata = chart.metadata.for_templates(member.name, member.enabled.as_deref(), is_root)?;
        let (metadata, values_type) = match chart.helm {
            HelmVersion::V3 => (metadata, &VALUES_OF_3),
            HelmVersion::V4 => (without_structs(&metadata), &VALUES_OF_4),
        };
        let scope = Rc::new(Map::from_iter([
            ("Chart", metadata),
            ("Files", files::for_templates(&chart.files)),
            ("Release", self.release.clone()),
            ("Capabilities", self.capabilities.clone()),
            ("Values", values.viewed_as(values_type).into()),
            ("Subcharts", subcharts.into()),
        ]));
        let base_path = Value::from(format!("{path}/templates"));
        for template in &chart.templates {
            if !chart.metadata.is_library() || base(&template.name).starts_with('_') {
                let (name, file) = (format!("{path}/{}", template.name), template.parsed(chart.helm)?);
                self.pages.push(TemplatePage {
                    name,
                    file,
                    base_path: base_path.clone(),
                    values_type,
                    scope: scope.clone(),
                });
            }
        }
        Ok(scope)
    }
}

/// helm 4 gives `.Chart` as plain maps and lists, under the names of its fields in Go.
fn without_structs(value: &Value) -> Value {
    if let Some(record) = value.as_record() {
        return Map::from_iter(record.flat_fields().map(|field| (field.name, without_structs(&field.value)))).into();
    }
    match value.as_list() {
        Some(items) => Vec::from_iter(items.iter().map(without_structs)).into(),
        None => value.clone(),
    }
}
