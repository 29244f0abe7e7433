//! `configMapGenerator` and `secretGenerator`.

use base64::Engine;

use super::{Pair, env_file, object};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::is_http;
use crate::kustomize::context::Context;
use crate::kustomize::file::{DataGenerator, GeneratorOptions};
use crate::kustomize::load::ignored::SecretForm;
use crate::kustomize::resource::{Behavior, Resource};
use crate::kustomize::slip::Slip;
use crate::util::limits;
use crate::yaml::de::{Pairs, Text};
use crate::yaml::{Key, Map, Node, Style, Tag, too_much_expansion};

const BASE64_LINE: usize = 70;
/// The most data that the API server keeps in a ConfigMap or a Secret.
const LARGEST_STORED: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    ConfigMap,
    Secret,
}

#[derive(Default)]
struct DataFields {
    data: Map,
    binary_data: Map,
}

impl DataFields {
    /// A Secret holds all in base64, and a ConfigMap only what is not text.
    fn of(kind: Kind, name: &Text, pairs: Vec<Pair>) -> Result<Self> {
        let mut fields = DataFields::default();
        for Pair { key, value } in pairs {
            if let Some(first) = fields.data.entry(&key).or(fields.binary_data.entry(&key)) {
                return Err(Diagnostic::error(format_args!("`{name}` gets the key `{key}` twice"))
                    .at(key.span)
                    .related(first.key.span, "first here")
                    .hint("remove one; to override a key, use an overlay with `behavior: merge`"));
            }
            let (field, text) = match kind {
                Kind::Secret => (&mut fields.data, wrapped_base64(&value)),
                Kind::ConfigMap => match String::from_utf8(value) {
                    Ok(text) => (&mut fields.data, text),
                    Err(binary) => (&mut fields.binary_data, wrapped_base64(binary.as_bytes())),
                },
            };
            field.push(Key::new(key.value, key.span), Node::string(text, key.span));
        }
        Ok(fields)
    }
}

/// `shared` is the kustomization's `generatorOptions`, which an entry's own add to and cannot switch off.
pub(crate) fn generate(
    kind: Kind,
    entry: &DataGenerator,
    span: Span,
    shared: &GeneratorOptions,
    cx: &mut Context,
) -> Result<Resource> {
    if entry.name.is_empty() {
        return Err(Diagnostic::error("this generator has no `name`").at(span).hint("add one"));
    }
    let mut slips = Vec::new();
    let DataFields { data, binary_data } = DataFields::of(kind, &entry.name, pairs(kind, entry, &mut slips, cx)?)?;
    let own = &entry.options;
    let string = |text: &Text| (!text.is_empty()).then(|| Node::string(text.value.clone(), text.span));
    let word = |text: &'static str| Some(Node::plain(text, span));
    let metadata = [
        ("name", string(&entry.name)),
        ("namespace", string(&entry.namespace)),
        ("labels", combined(&shared.labels, &own.labels, span)),
        ("annotations", combined(&shared.annotations, &own.annotations, span).or(Some(Node::empty_map(span)))),
    ];
    let is_secret = kind == Kind::Secret;
    let fields = [
        ("apiVersion", word("v1")),
        ("kind", word(if is_secret { "Secret" } else { "ConfigMap" })),
        ("metadata", Some(object(metadata, span))),
        ("type", string(&entry.r#type).or(word("Opaque")).filter(|_| is_secret)),
        ("data", (is_secret || !data.is_empty()).then(|| Node::map(data, span))),
        ("binaryData", (!binary_data.is_empty()).then(|| Node::map(binary_data, span))),
        ("immutable", word("true").filter(|_| own.immutable || shared.immutable)),
    ];
    let mut resource = Resource::new(object(fields, span));
    resource.slips = slips;
    resource.books.needs_hash |= !(own.disable_name_suffix_hash || shared.disable_name_suffix_hash);
    resource.books.behavior = Some(behavior(&entry.behavior, cx));
    Ok(resource)
}

fn behavior(word: &Text, cx: &mut Context) -> Behavior {
    let behavior = Behavior::parse(word);
    if behavior == Behavior::Unspecified && !word.is_empty() {
        let finding = Diagnostic::finding(
            code::UNKNOWN_BEHAVIOR,
            format_args!("`{word}` is not a behavior, and acts as `create`"),
        );
        cx.findings.push(
            finding
                .at(word.span)
                .suggest(word, ["merge", "replace", "create"])
                .hint("use `create`, `merge` or `replace`"),
        );
    }
    behavior
}

fn combined(shared: &Pairs, own: &Pairs, span: Span) -> Option<Node> {
    let mut map = Map::default();
    for (key, value) in shared.0.iter().chain(&own.0) {
        map.insert(
            Key::new(key.value.clone(), key.span),
            Node::scalar(value.value.clone(), Tag::Str, Style::Single, value.span),
        );
    }
    (!map.is_empty()).then(|| Node::map(map, span))
}

fn pairs(kind: Kind, entry: &DataGenerator, slips: &mut Vec<Slip>, cx: &mut Context) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for path in &entry.envs {
        refuse_misplaced_literal(kind, path, path, cx)?;
        pairs.extend(env_file::read(path, kind == Kind::Secret, slips, cx)?);
    }
    for literal in &entry.literals {
        let malformed =
            || Diagnostic::error("a literal needs the form `KEY=value`").at(literal.span).hint("add the key and `=`");
        let (key, value) = literal.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or_else(malformed)?;
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        pairs.push(Pair { key: Text::new(key, literal.span), value: unquoted.unwrap_or(value).into() });
    }
    let mut total = 0;
    for file in &entry.files {
        let (key, path) = split_file_source(file)?;
        let path = Text::new(path, file.span);
        refuse_misplaced_literal(kind, file, &path, cx)?;
        let (_, value) = match kind {
            Kind::Secret => cx.loader.secret_bytes(cx.folder, &path, SecretForm::Whole)?,
            _ => cx.loader.bytes(cx.folder, &path)?,
        };
        total += value.len();
        if total > limits::EXPANSION_BYTES {
            return Err(too_much_expansion("this generator's files").at(file.span));
        }
        pairs.push(Pair { key: Text::new(key, file.span), value });
    }
    let bytes = pairs.iter().map(|pair| pair.value.len()).sum();
    let counted = cx.sources().amplification.count(bytes, LARGEST_STORED, "the files of generators");
    counted.map_err(|error| error.at(entry.name.span))?;
    Ok(pairs)
}

/// The usual message for a missing file quotes its name, which would be the secret.
fn refuse_misplaced_literal(kind: Kind, entry: &Text, path: &Text, cx: &Context) -> Result<()> {
    let has_extension =
        path.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 4 && end.bytes().all(|it| it.is_ascii_lowercase()));
    let is_suspect =
        kind == Kind::Secret && entry.contains('=') && !is_http(path) && (path.contains('=') || !has_extension);
    if is_suspect
        && cx.loader.find(cx.folder, path).is_err_and(|error| error.kind != crate::diagnostic::Kind::NotAllowed)
    {
        let error = Diagnostic::error("this entry names no file that can be read").at(entry.span);
        return Err(error.hint("list `KEY=value` under `literals`"));
    }
    Ok(())
}

/// The key and the path of an entry of `files`.
pub(crate) fn split_file_source(file: &Text) -> Result<(&str, &str)> {
    match file.split_once('=') {
        None => Ok((file.trim_end_matches('/').rsplit('/').next().unwrap_or(file), file)),
        Some((key, path)) if !key.is_empty() && !path.is_empty() && !path.contains('=') => Ok((key, path)),
        Some(_) => Err(Diagnostic::error("an entry of `files` needs the form `path` or `KEY=path`")
            .at(file.span)
            .hint("list a value under `literals`")),
    }
}

fn wrapped_base64(bytes: &[u8]) -> String {
    let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return encoded;
    }
    (0..encoded.len())
        .step_by(BASE64_LINE)
        .flat_map(|start| [&encoded[start..encoded.len().min(start + BASE64_LINE)], "\n"])
        .collect()
}
