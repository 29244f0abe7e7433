//! The values of a HelmRelease: `valuesFrom` in order, and then its own.

use super::spec::Reference;
use crate::diagnostic::secrets::{has_placeholder, placeholder};
use crate::diagnostic::source::{SourceName, Sources};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::helm::setting::{Assignment, Setting, SettingStep};
use crate::kube::ObjectKey;
use crate::kube::secrets;
use crate::targets::planning::Planning;
use crate::targets::tree::{self, Null, lay_over};
use crate::targets::world::{self, Datum, Query};
use crate::yaml::de::Spanned;
use crate::yaml::{Node, Tag};

#[derive(Default)]
pub(super) struct Values {
    pub(super) tree: Node,
    /// The integers that a `targetPath` sets, which a file would turn into floats.
    pub(super) integers: Vec<Setting>,
    /// Some are known only to the cluster.
    pub(super) is_partial: bool,
}

pub(super) fn gather(
    planning: &mut Planning,
    references: &[Spanned<Reference>],
    inline: &Node,
    namespace: &str,
) -> Result<Values> {
    let mut values = Values { tree: Node::empty_map(inline.span), ..Values::default() };
    let mut inline = if inline.is_null() { values.tree.clone() } else { inline.clone() };
    let mut assigned = Vec::new();
    for reference in references {
        let (id, span) =
            (ObjectKey::named(&reference.kind, namespace, &reference.name), reference.name.span.or(reference.span));
        let key = if reference.values_key.is_empty() { "values.yaml" } else { &reference.values_key };
        let answer = planning.ask(Query::Object(id.clone()));
        let datum = match answer.objects.first().map(|object| world::datum(object, key)) {
            Some(Some(datum)) => datum,
            None if answer.is_unknown => {
                Datum { key, text: placeholder(&format!("{id}{key}")), span, is_secret: false }
            }
            _ if reference.optional => continue,
            None => return Err(planning.misses(id, "valuesFrom", span)),
            Some(None) => {
                let error = Diagnostic::finding(code::MISSING_DEPENDENCY, format_args!("{id} has no key `{key}`"));
                let keys = answer.objects.iter().flat_map(world::data).map(|datum| datum.key);
                return Err(error.at(reference.values_key.span.or(span)).suggest(key, keys));
            }
        };
        if reference.target_path.is_empty() {
            match read(&datum, planning).map_err(|error| error.during(span, "for these values"))? {
                Some(read) => lay_over(&mut values.tree, &read, Null::Stays),
                None => {
                    let message = format!("the values in {id} are left out, as only the cluster can read them");
                    let hint = "supply stand-ins for them with `--clusters FILE`";
                    planning.findings.push(Diagnostic::finding(code::UNKNOWN_INPUT, message).at(span).hint(hint));
                    values.is_partial = true;
                }
            }
            continue;
        }
        if datum.is_secret {
            planning.cluster.snapshot.sources().secrets.add_credential(&datum.text);
        }
        let (before, setting) = (values.tree.clone(), setting(reference, &datum.text));
        lay_over(&mut values.tree, &inline, Null::Stays);
        for assignment in setting.assignments().map_err(|error| error.at(reference.target_path.span))? {
            let span = reference.target_path.span;
            assignment.apply(&mut values.tree, span).map_err(|error| error.at(span))?;
            if reaches_inline(&assignment, &before, &inline) {
                assignment.apply(&mut inline, span)?;
            }
            assigned.push((assignment, setting.clone()));
        }
    }
    lay_over(&mut values.tree, &inline, Null::Stays);
    let survives = |it: &Assignment| at(&values.tree, &it.path).is_some_and(|value| value.is_identical(&it.value));
    let integers = assigned.into_iter().filter(|(it, _)| it.value.tag == Tag::Int && survives(it));
    values.integers = integers.map(|(_, setting)| setting).collect();
    Ok(values)
}

/// `None` for a text that is one placeholder.
fn read(datum: &Datum, planning: &Planning) -> Result<Option<Node>> {
    let sources = planning.cluster.snapshot.sources();
    let mut read = match datum.is_secret {
        // No line of a Secret may be shown, so its text gets no places.
        true => tree::parse(SourceName::Label(String::new()), datum.text.clone(), &Sources::default())
            .map(|read| tree::without_places(&read))
            .map_err(|_| Diagnostic::error(format_args!("the key `{}` of this Secret is not YAML", datum.key)))?,
        false => tree::parse(SourceName::Embedded(datum.span), datum.text.clone(), sources)?,
    };
    // SOPS keeps a file of another format whole, under `data`.
    let is_sealed = read.get("sops").is_some() && read.entries().len() == 2 && has_placeholder(read.text_at(&["data"]));
    if has_placeholder(read.text()) || is_sealed {
        return Ok(None);
    }
    if read.is_null() {
        return Ok(Some(Node::empty_map(datum.span)));
    }
    if read.at(&["sops", "mac"]).is_some() {
        read.as_map_mut().map(|map| map.remove("sops"));
    }
    if datum.is_secret {
        secrets::learn_values(&read, &sources.secrets);
    }
    match read.as_map() {
        Some(_) => Ok(Some(read)),
        None => Err(Diagnostic::error(format_args!("values have to be a map, not {}", read.describe())).at(datum.span)),
    }
}

/// A quoted value is a string.
fn setting(reference: &Reference, value: &str) -> Setting {
    let path = &reference.target_path;
    if reference.literal {
        return Setting::File { path: path.to_string(), content: value.to_owned() };
    }
    match ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote)) {
        true => Setting::Text(format!("{path}={}", value.trim_matches(['"', '\'']))),
        false => Setting::Typed(format!("{path}={value}")),
    }
}

fn at<'a>(values: &'a Node, path: &[SettingStep]) -> Option<&'a Node> {
    path.iter().try_fold(values, |node, step| match step {
        SettingStep::Key(key) => node.get(key),
        SettingStep::Index(index) => node.items().get(*index),
    })
}

/// The controller writes into a list or a map of the release's own values, and so overrides them, unless earlier
/// values have that map too.
fn reaches_inline(assignment: &Assignment, earlier: &Node, inline: &Node) -> bool {
    (1..assignment.path.len()).map(|steps| &assignment.path[..steps]).any(|path| match at(inline, path) {
        Some(own) if own.as_map().is_some() => at(earlier, path).is_none_or(|it| it.as_map().is_none()),
        own => own.is_some_and(|own| own.as_list().is_some()),
    })
}
