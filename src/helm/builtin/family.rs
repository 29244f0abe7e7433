//! The charts of one release: subcharts under their aliases, without those that are switched off.

use std::rc::Rc;

use super::chart::{Chart, is_in_range};
use super::metadata::Dependency;
use super::schema::references::SchemaAccess;
use super::values::{self, Nulls};
use crate::options::HelmVersion;
use crate::template::{Budget, Data, Error, Map, Result, Value};

pub(super) struct Member<'a> {
    pub(super) chart: &'a Chart,
    pub(super) name: &'a str,
    pub(super) defaults: Rc<Map>,
    pub(super) children: Vec<Member<'a>>,
    /// The dependencies that are switched on, once they have been looked at.
    pub(super) enabled: Option<Vec<&'a Dependency>>,
}

impl<'a> Member<'a> {
    pub(super) fn root(chart: &'a Chart, given: &Map, budget: &Budget) -> Result<Self> {
        let mut root = Self::new(chart, &chart.metadata.name, budget)?;
        root.choose_children(given, "", budget)?;
        root.import_values(budget)?;
        Ok(root)
    }

    fn new(chart: &'a Chart, name: &'a str, budget: &Budget) -> Result<Self> {
        // Aliases multiply charts, level by level.
        budget.items(64 + chart.templates.len() * 16 + chart.files.len() * 2)?;
        let children = chart.subcharts.iter().map(|sub| Self::new(sub, &sub.metadata.name, budget));
        let defaults = values::table(&chart.defaults)?;
        Ok(Self { chart, name, defaults, children: children.collect::<Result<_>>()?, enabled: None })
    }

    /// The same chart under another name. Its defaults are never changed in place.
    fn named(&self, name: &'a str, budget: &Budget) -> Result<Self> {
        budget.items(64 + self.chart.templates.len() * 16 + self.chart.files.len() * 2)?;
        let children = self.children.iter().map(|child| child.named(child.name, budget)).collect::<Result<_>>()?;
        Ok(Self { chart: self.chart, name, defaults: self.defaults.clone(), children, enabled: None })
    }

    /// `path` leads from the top of `given` to this chart's values, and ends in a dot.
    fn choose_children(&mut self, given: &Map, path: &str, budget: &Budget) -> Result<()> {
        let Some(dependencies) = &self.chart.metadata.dependencies else { return Ok(()) };
        budget.spend(dependencies.len() * self.children.len())?;
        let fits = |child: &Member, wanted: &Dependency| {
            child.name == wanted.name && is_in_range(&wanted.version, &child.chart.metadata.version)
        };
        // A subchart of another version than the one that is asked for stays, under its own name.
        let (listed, unlisted): (Vec<_>, _) =
            self.children.drain(..).partition(|child| dependencies.iter().any(|wanted| fits(child, wanted)));
        self.children = unlisted;
        for wanted in dependencies {
            let Some(child) = listed.iter().find(|child| fits(child, wanted)) else { continue };
            let is_repeated = self.children.iter().any(|other| std::ptr::eq(other.chart, child.chart));
            if is_repeated && child.chart.and_subcharts().into_iter().any(is_changed_by_use) {
                let what = "a chart with two aliases whose own subcharts are aliased, unlisted or imported from";
                return Err(Error::unsupported(what).at(wanted.span));
            }
            self.children.push(child.named(wanted.local_name(), budget)?);
        }
        let values = self.coalesced(given, Nulls::Delete, budget)?;
        let (enabled, disabled): (Vec<_>, _) =
            dependencies.iter().partition(|wanted| is_enabled(wanted, &values, path));
        self.children.retain(|child| disabled.iter().all(|off| off.local_name() != child.name));
        self.enabled = Some(enabled);
        for child in &mut self.children {
            child.choose_children(&values, &format!("{path}{}.", child.name), budget)?;
        }
        Ok(())
    }

    /// A chart with dependencies takes their defaults into its own, and then what it imports.
    fn import_values(&mut self, budget: &Budget) -> Result<()> {
        self.children.iter_mut().try_for_each(|child| child.import_values(budget))?;
        let listed = || self.chart.metadata.dependencies.iter().flatten().collect();
        let dependencies: Vec<&Dependency> = self.enabled.clone().unwrap_or_else(listed);
        if dependencies.is_empty() {
            return Ok(());
        }
        let mut all = self.coalesced(&Map::default(), Nulls::Keep, budget)?;
        let imported = Map::default();
        for dependency in dependencies {
            let name = if self.enabled.is_some() { dependency.local_name() } else { &dependency.name };
            for (child, parent) in &dependency.imports {
                let found = values::at_path(&all, &format!("{name}.{child}"));
                let Some(found) = found.filter(|found| found.as_map().is_some()) else { continue };
                budget.items(parent.len())?;
                let keys = parent.rsplit('.').filter(|_| parent != ".");
                let placed = keys.fold(found, |inner, key| Map::from_iter([(key, inner)]).into());
                placed.as_map().map_or(Ok(()), |placed| values::fill(&imported, placed, Nulls::Keep, budget))?;
            }
        }
        if imported.len() > 0 {
            all = Rc::new(all.deep_copy(budget)?);
            values::fill(&all, &imported, Nulls::Keep, budget)?;
        }
        self.defaults = all;
        Ok(())
    }

    /// A copy of `given`, with the defaults of this chart and of its subcharts under it.
    pub(super) fn coalesced(&self, given: &Map, nulls: Nulls, budget: &Budget) -> Result<Rc<Map>> {
        let values = Rc::new(given.deep_copy(budget)?);
        self.add_defaults(&values, nulls, budget)?;
        Ok(values)
    }

    fn add_defaults(&self, values: &Map, nulls: Nulls, budget: &Budget) -> Result<()> {
        for (key, default) in self.defaults.unordered_entries() {
            // A subchart's nulls have to last until its own defaults are met.
            let is_child = self.children.iter().any(|child| child.name == key);
            let inner_nulls = if is_child { Nulls::Keep } else { nulls };
            if self.chart.helm == HelmVersion::V4 && nulls == Nulls::Delete {
                values::add_default_without_nulls(values, &key, &default, inner_nulls, budget)?;
            } else {
                values::add_default(values, &key, &default, nulls, inner_nulls, budget)?;
            }
        }
        for child in &self.children {
            let section = values.get(child.name).unwrap_or_else(|| Map::default().into());
            let Some(own) = section.as_map() else {
                let message = format!("`{}` holds the values of a subchart, so it has to be a map", child.name);
                return Err(Error::failed(message).at(section.origin));
            };
            values.insert(child.name, section.clone());
            values::hand_down_globals(own, values, budget)?;
            child.add_defaults(own, nulls, budget)?;
        }
        Ok(())
    }

    /// Holds the values of this chart, and of each subchart, to its schema.
    pub(super) fn validate(&self, values: &Map, access: &SchemaAccess, budget: &Budget) -> Result<()> {
        if let Some(schema) = &self.chart.schema {
            schema.check(self.name, &values.viewed_as(values.ty).into(), access, budget)?;
        }
        for child in &self.children {
            if let Some(own) = values.get(child.name).as_ref().and_then(Value::as_map) {
                child.validate(own, access, budget)?;
            }
        }
        Ok(())
    }
}

/// helm shares these parts between the aliases of a chart, and changes them as it goes.
fn is_changed_by_use(chart: &Chart) -> bool {
    let mut dependencies = chart.metadata.dependencies.iter().flatten();
    let is_listed = |sub: &Chart| {
        let mut dependencies = chart.metadata.dependencies.iter().flatten();
        dependencies
            .any(|wanted| wanted.name == sub.metadata.name && is_in_range(&wanted.version, &sub.metadata.version))
    };
    dependencies.any(|wanted| !wanted.alias.is_empty() || !wanted.imports.is_empty())
        || !chart.subcharts.iter().all(is_listed)
}

/// The first condition that is a boolean decides. Then one true tag is enough, and without any tag a chart is on.
fn is_enabled(dependency: &Dependency, values: &Map, path: &str) -> bool {
    let boolean = |value: Option<Value>| if let Data::Bool(boolean) = value?.data { Some(boolean) } else { None };
    let mut conditions = dependency.condition.trim().split(',').filter(|condition| !condition.is_empty());
    let decided = conditions.find_map(|condition| boolean(values::at_path(values, &format!("{path}{condition}"))));
    let tags = dependency.tags.iter().filter_map(|tag| boolean(values.get("tags")?.as_map()?.get(tag)));
    decided.or_else(|| tags.reduce(|a, b| a || b)).unwrap_or(true)
}
