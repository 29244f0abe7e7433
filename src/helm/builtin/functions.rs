//! The functions that helm adds to sprig's, or has in their place.

use std::sync::LazyLock;

use crate::options::HelmVersion;
use crate::template::Parameter::{Any, Str};
use crate::template::encode::yaml::Layout;
use crate::template::encode::{json, toml, yaml};
use crate::template::{
    Data, Error, Function, Library, List, Map, Output, Result, Runner, Value, converts, go, passes, reads,
};

const NO_VALUE: &str = "<no value>";

pub(super) fn library(helm: HelmVersion) -> &'static Library {
    static OF_3: LazyLock<Library> = LazyLock::new(|| Library::new(FUNCTIONS, &["mustToYaml", "mustToToml"]));
    static OF_4: LazyLock<Library> = LazyLock::new(|| Library::new(FUNCTIONS, &[]).with(FUNCTIONS_OF_4));
    match helm {
        HelmVersion::V3 => &OF_3,
        HelmVersion::V4 => &OF_4,
    }
}

static FUNCTIONS_OF_4: &[Function] = &[
    converts("mustToYaml", &[Any], |run, a| yaml::write(&a[0], Layout::Folded, run.budget)),
    converts("mustToToml", &[Any], |run, a| match toml::write(&a[0], run.budget)? {
        // No TOML starts this way, since a key with a colon is quoted.
        complaint if complaint.starts_with("toml: ") => Err(Error::failed(complaint)),
        text => Ok(text.into()),
    }),
];

static FUNCTIONS: &[Function] = &[
    passes("include", &[Str, Any], |run, a| run.include(a[0].text(), &a[1]).map(Value::from)),
    passes("tpl", &[Str, Any], tpl),
    passes("required", &[Str, Any], |_, a| match &a[1] {
        missing if missing.is_nil() || missing.as_str() == Some("") => {
            Err(Error::failed(a[0].text().trim()).map(|error| error.related(missing.origin, "it is empty here")))
        }
        value => Ok(value.clone()),
    }),
    // Without a cluster there is nothing to find, and helm asks no name server unless it is told to.
    reads("lookup", &[Str, Str, Str, Str], |_, _| Ok(Map::default().into())),
    reads("getHostByName", &[Str], |_, _| Ok("".into())),
    converts("toYaml", &[Any], |run, a| yaml::write(&a[0], Layout::Folded, run.budget)),
    converts("toYamlPretty", &[Any], |run, a| yaml::write(&a[0], Layout::Pretty, run.budget)),
    converts("toToml", &[Any], |run, a| toml::write(&a[0], run.budget).map(Value::from)),
    reads("fromYaml", &[Str], |run, a| Ok(shaped(from_yaml(run, &a[0])?, Map::default().into(), YAML_PREFIX))),
    reads("fromYamlArray", &[Str], |run, a| Ok(shaped(from_yaml(run, &a[0])?, Vec::new().into(), YAML_PREFIX))),
    reads("fromJson", &[Str], |run, a| Ok(shaped(from_json(run, &a[0])?, Map::nil(&go::MAP).into(), ""))),
    reads("fromJsonArray", &[Str], |run, a| {
        Ok(shaped(from_json(run, &a[0])?, List::nil_if_empty(&go::LIST, Vec::new()).into(), ""))
    }),
    reads("fromToml", &[Str], |run, a| {
        let read = toml::read(a[0].text(), run.budget)?;
        Ok(shaped(read.ok_or(Data::Unknown(&"the message of `fromToml` about broken TOML").into()), Value::NIL, ""))
    }),
];

const YAML_PREFIX: &str = "error unmarshaling JSON: while decoding JSON: ";

/// What was read, or the message that says why nothing was.
type Decoded = std::result::Result<Value, Value>;

fn from_yaml(run: &Runner, text: &Value) -> Result<Decoded> {
    let message = || Data::Unknown(&"the message of `fromYaml` about broken YAML").into();
    Ok(yaml::read(text.text(), run.budget)?.ok_or_else(message))
}

fn from_json(run: &Runner, text: &Value) -> Result<Decoded> {
    Ok(json::read(text.text(), run.budget)?.ok_or_else(|| match text.text().trim_ascii() {
        "" => "unexpected end of JSON input".into(),
        _ => Data::Unknown(&"the message of `fromJson` about broken JSON").into(),
    }))
}

/// These never fail. They give the message under `Error`, or as the only item. `empty` is what `null` gives.
fn shaped(reading: Decoded, empty: Value, prefix: &str) -> Value {
    let wanted = if empty.as_list().is_some() { &go::LIST } else { &go::MAP };
    let message = match reading {
        Ok(value) if value.is_nil() => return empty,
        Ok(value) if value.ty() == wanted => return value,
        Ok(value) => {
            let found = match value.ty().kind {
                "map" => "object",
                "slice" => "array",
                "float64" => "number",
                kind => kind,
            };
            format!("{prefix}json: cannot unmarshal {found} into Go value of type {}", wanted.name).into()
        }
        Err(message) => message,
    };
    if *wanted == go::LIST { vec![message].into() } else { Map::from_iter([("Error", message)]).into() }
}

fn tpl(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let text = &arguments[0];
    run.budget.spend(text.text().len() / 32)?;
    if !text.text().contains("{{") && !text.text().contains(NO_VALUE) {
        return Ok(text.clone());
    }
    let mut output = without_no_value(run.interpret(text, &arguments[1])?);
    // Most such texts fill in a name here and there, and keep their lines.
    if output.lines.len() == text.lines().len() {
        output.lines.iter_mut().zip(text.lines()).for_each(|(line, own)| line.value = line.value.or(own.value));
    }
    Ok(Value::from(output).or_set_at(text.origin))
}

/// helm removes what Go prints for nil, even where a chart wrote those words itself.
pub(super) fn without_no_value(mut output: Output) -> Output {
    if memchr::memmem::find(output.text.as_bytes(), NO_VALUE.as_bytes()).is_some() {
        output.text = output.text.replace(NO_VALUE, "");
    }
    output
}
