//! JSON Schemas of custom resources: in the folders and at the URL templates that kubeconform takes, and named in
//! `# yaml-language-server` comments.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::crds::is_crd;
use super::printed::as_printed;
use super::{Release, apis};
use crate::diagnostic::source::{self, SourceName, Sources, display_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::{Fetcher, is_http};
use crate::kube::Object;
use crate::system::files::View;
use crate::util::once::OnceMap;
use crate::yaml::{self, Node};

/// What kubeconform adds to a location that does not end in `.json`.
const STANDARD_LAYOUT: &str =
    "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json";

/// Schemas are read when an object asks for one, as a public catalog holds thousands.
#[derive(Default)]
pub(crate) struct Catalog {
    /// By their names in lower case, without `.json`.
    files: HashMap<String, Vec<PathBuf>>,
    templates: Vec<String>,
    read: OnceMap<PathBuf, Result<Option<Node>>>,
}

/// The means to read a file or a URL.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) view: &'a View,
    pub(crate) sources: &'a Sources,
    pub(crate) fetcher: &'a Fetcher,
}

/// The parts of an object's type that a schema's name is made of.
struct SchemaName<'a> {
    group: &'a str,
    version: &'a str,
    /// In lower case.
    kind: String,
}

impl<'a> SchemaName<'a> {
    /// `None` for a built-in type, and for one that could steer a path or a URL elsewhere.
    fn of(object: &'a Node) -> Option<Self> {
        let (api_version, kind) = (Object(object).api_version(), Object(object).kind());
        let (group, version) = api_version.split_once('/').filter(|_| apis::find(api_version, kind).is_none())?;
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let is_plain = group.split('.').chain([version, kind]).all(is_word);
        is_plain.then(|| SchemaName { group, version, kind: kind.to_ascii_lowercase() })
    }

    fn short_group(&self) -> &str {
        self.group.split('.').next().unwrap_or_default()
    }

    /// `None` if the template has a variable that is not known.
    fn fill(&self, template: &str, release: Option<&Release>) -> Option<String> {
        let mut pieces = template.split("{{");
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            let (variable, rest) = piece.split_once("}}")?;
            filled += &match variable.trim() {
                ".Group" => self.group.to_owned(),
                ".ResourceKind" => self.kind.clone(),
                ".ResourceAPIVersion" => self.version.to_owned(),
                ".KindSuffix" => format!("-{}-{}", self.short_group(), self.version),
                ".StrictSuffix" => "-strict".to_owned(),
                ".NormalizedKubernetesVersion" => release.map_or("master", |it| &it.version).to_owned(),
                _ => return None,
            };
            filled += rest;
        }
        Some(filled)
    }
}

/// Whether a file is named as catalogs name schemas, such as `certificate_v1.json`.
pub(super) fn is_named_as_schema(file: &Path) -> bool {
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
    let version = stem.and_then(|stem| stem.rsplit_once(['_', '-'])?.1.strip_prefix('v'));
    version.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

impl Catalog {
    pub(super) fn add_file(&mut self, file: PathBuf) {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        self.files.entry(stem).or_default().push(file);
    }

    pub(super) fn add_template(&mut self, template: &str) -> Result<()> {
        let example = SchemaName { group: "example.com", version: "v1", kind: "widget".to_owned() };
        if example.fill(template, None).is_none() {
            return Err(Diagnostic::error(format_args!("`--crds` cannot fill in `{template}`")).hint(
                "a template may hold `{{.Group}}`, `{{.ResourceKind}}`, `{{.ResourceAPIVersion}}`, `{{.KindSuffix}}`, \
                 `{{.StrictSuffix}}` and `{{.NormalizedKubernetesVersion}}`",
            ));
        }
        let is_whole = source::has_manifest_extension(Path::new(template));
        self.templates.push(if is_whole {
            template.into()
        } else {
            [template.trim_end_matches('/'), STANDARD_LAYOUT].concat()
        });
        Ok(())
    }

    /// The JSON Schema, or the CRD, that `--crds` has under the name of an object's type.
    pub(crate) fn given(&self, object: &Node, release: Option<&Release>, access: Access) -> Result<Option<Node>> {
        let Some(ty) = SchemaName::of(object) else { return Ok(None) };
        let SchemaName { group, version, kind } = &ty;
        let named = |name: String| self.files.get(&name).into_iter().flatten();
        let folder =
            |file: &Path| file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
        let in_own_group = named(format!("{kind}_{version}")).filter(|file| folder(file) == *group);
        let in_no_group =
            named(format!("{kind}_{version}")).filter(|file| !folder(file).trim_start_matches('.').contains('.'));
        let with_group = [group, ty.short_group()].into_iter().flat_map(|group| {
            ["_", "-"]
                .into_iter()
                .flat_map(move |by| [[kind, group, version].join(by), [group, kind, version].join(by)])
        });
        let mut with_group: Vec<&PathBuf> = with_group.flat_map(named).collect();
        with_group.sort_by_key(|file| !folder(file).ends_with("-strict"));
        let files = in_own_group.chain(with_group).chain(in_no_group).cloned();
        let filled = self.templates.iter().filter_map(|template| ty.fill(template, release)).map(PathBuf::from);
        for place in files.chain(filled) {
            if let Some(schema) = self.read(&place, access)?.filter(|schema| may_describe(schema, object)) {
                return Ok(Some(schema));
            }
        }
        Ok(None)
    }

    /// The schema that the comment above an object names. The error says why it is of no use.
    pub(crate) fn named_in_comment(&self, object: &Node, may_fetch: bool, access: Access) -> Result<Option<Node>> {
        let Some((source, offset)) = object.get("kind").and_then(|kind| access.sources.find(kind.span)) else {
            return Ok(None);
        };
        let (SourceName::File(file), Some((start, name))) = (&source.name, schema_comment(&source.text, offset)) else {
            return Ok(None);
        };
        if SchemaName::of(object).is_none() || (is_http(name) && !may_fetch) {
            return Ok(None);
        }
        let span = source.span(start);
        let place = if is_http(name) { name.into() } else { file.with_file_name(name.trim_start_matches("file://")) };
        match self.read(&place, access).map_err(|error| Diagnostic::error(&error).at(span))? {
            Some(schema) if may_describe(&schema, object) => Ok(Some(schema)),
            Some(_) => Err(Diagnostic::error("it is the schema of another kind or version").at(span)),
            None => Err(Diagnostic::error("it is not there").at(span)),
        }
    }

    /// `None` if there is no such file. Offline, that is any which is not in the cache.
    fn read(&self, place: &Path, Access { view, sources, fetcher }: Access) -> Result<Option<Node>> {
        self.read.get_or_compute(place.to_owned(), || {
            let (name, bytes) = match place.to_str().filter(|url| is_http(url)) {
                Some(url) => match fetcher.file(url) {
                    Err(error) if error.is_absent || fetcher.offline => return Ok(None),
                    body => (SourceName::Answer(url.to_owned()), body?.to_vec()),
                },
                None => match view.read(place) {
                    Ok(bytes) => (SourceName::File(view.absolute(place)), bytes),
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
                    Err(error) => {
                        return Err(Diagnostic::error(format_args!("cannot read `{}`: {error}", display_path(place))));
                    }
                },
            };
            let source = sources.add(name, source::decode(bytes).0)?;
            let schema = as_printed(&yaml::parse_config(&source, &mut Vec::new())?)?;
            if !is_crd(&schema)
                && ["properties", "$ref", "allOf", "anyOf", "oneOf", "type"].iter().all(|it| schema.get(it).is_none())
            {
                return Err(
                    Diagnostic::error(format_args!("`{}` is no JSON Schema", display_path(place))).at(schema.span)
                );
            }
            Ok(Some(schema))
        })
    }
}

/// False if a schema says that it is for another type.
fn may_describe(schema: &Node, object: &Node) -> bool {
    ["apiVersion", "kind"].into_iter().all(|key| {
        let Some(field) = schema.at(&["properties", key]) else { return true };
        let choices = field.get("const").map(std::slice::from_ref).or(field.get("enum").map(Node::items));
        choices.is_none_or(|choices| choices.iter().any(|choice| choice.text() == object.text_at(&[key])))
    })
}

/// The offset and the text of the schema's name, in the document around `offset`. That of a file's first document
/// may stand above its `---`.
fn schema_comment(text: &str, offset: usize) -> Option<(usize, &str)> {
    let is_content =
        |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.starts_with("---");
    let before = text.get(..offset)?;
    let separator = before.rfind("\n---").filter(|&at| text[..at].lines().any(is_content));
    let mut start = separator.map_or(0, |at| at + 1);
    for line in text[start..].split_inclusive('\n').take_while(|line| !is_content(line)) {
        let comment = line.split_once('#').map_or("", |(_, comment)| comment.trim_start());
        let setting = comment.strip_prefix("yaml-language-server").and_then(|rest| rest.split_once("$schema="));
        if let Some((_, rest)) = setting {
            return Some((start + line.len() - rest.len(), rest.split_whitespace().next()?));
        }
        start += line.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_belongs_to_the_document_below_it() {
        let text = "# yaml-language-server: $schema=a.json\n---\nkind: A\n---\nkind: B\n---\n\n#yaml-language-server: $schema=c.json\nkind: C";
        let of = |kind| schema_comment(text, text.find(kind).unwrap()).map(|(at, name)| (&text[at..at + 1], name));
        assert_eq!([of("A"), of("B"), of("C")], [Some(("a", "a.json")), None, Some(("c", "c.json"))]);
    }
}
