//! `.Files`: the files of a chart that are not templates.

use smol_str::SmolStr;

use crate::go::glob::Glob;
use crate::go::path::base;
use crate::template::Parameter::{Receiver, Str};
use crate::template::encode::yaml::{self, Layout};
use crate::template::functions::to_base64;
use crate::template::{Bytes, Data, Element, Error, Map, Result, Runner, Type, Value, go, passes};

static FILES: Type = Type::new("engine.files", "map").of(Element::Bytes).with(&[
    passes("GetBytes", &[Receiver, Str], |_, a| Ok(file(a).unwrap_or_else(|| FILES.zero_element()))),
    passes("Get", &[Receiver, Str], |run, a| text(run, &file(a).unwrap_or_default())),
    passes("Lines", &[Receiver, Str], lines),
    passes("Glob", &[Receiver, Str], glob),
    passes("AsConfig", &[Receiver], |run, a| by_name(run, &a[0], text)),
    passes("AsSecrets", &[Receiver], |run, a| by_name(run, &a[0], |_, file| Ok(to_base64(file.bytes())))),
]);

pub(super) fn for_templates(files: &[(SmolStr, Bytes)]) -> Value {
    Map::typed(&FILES, files.iter().map(|(name, bytes)| (name.clone(), Data::Bytes(bytes.clone()).into()))).into()
}

fn file(arguments: &[Value]) -> Option<Value> {
    arguments[0].as_map()?.get(arguments[1].text())
}

fn entries(files: &Value) -> Vec<(SmolStr, Value)> {
    files.as_map().map(|files| files.unordered_entries()).unwrap_or_default()
}

fn text(run: &Runner, file: &Value) -> Result<Value> {
    run.budget.text(file.bytes().len()).map(|()| Value::from_bytes(file.bytes().to_vec()))
}

fn lines(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let Some(file) = file(arguments) else { return Ok(Value::strings::<&str>([])) };
    if file.bytes().is_empty() {
        return Err(Error::unsupported("`.Files.Lines` of an empty file"));
    }
    let bytes = file.bytes().strip_suffix(b"\n").unwrap_or(file.bytes());
    run.budget.items(bytes.len() / 32 + memchr::memchr_iter(b'\n', bytes).count())?;
    Ok(Value::strings(bytes.split(|&byte| byte == b'\n').map(|line| Value::from_bytes(line.to_vec()))))
}

fn glob(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (pattern, mut files) = (arguments[1].text(), entries(&arguments[0]));
    run.budget.spend(files.iter().map(|(name, _)| 8 + name.len() * pattern.len() / 16).sum())?;
    let glob = Glob::extended(pattern).ok_or_else(|| Error::unsupported("this pattern of `.Files.Glob`"))?;
    files.retain(|(name, _)| glob.matches(name));
    Ok(Map::typed(&FILES, files).into())
}

/// YAML for the `data` of a ConfigMap or a Secret.
fn by_name(run: &Runner, files: &Value, convert: fn(&Runner, &Value) -> Result<Value>) -> Result<Value> {
    let data = Map::typed(&go::STRING_MAP, []);
    for (path, file) in entries(files) {
        // Which one helm takes changes from run to run.
        if data.has(base(&path)) {
            return Err(Error::unsupported(format_args!(
                "two files named `{}` in one ConfigMap or Secret",
                base(&path)
            )));
        }
        run.budget.text(2 * file.bytes().len())?;
        data.insert(base(&path), convert(run, &file)?);
    }
    yaml::write(&data.into(), Layout::Folded, run.budget)
}
