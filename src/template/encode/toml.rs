//! TOML. The `toml` crate reads it. It is written here, since the layout has to be that of Go's library.

use std::fmt::Write;

use smol_str::SmolStr;
use toml::de::{DeTable, DeValue};

use super::{JsonShape, shape};
use crate::template::budget::check_length;
use crate::template::value::go;
use crate::template::{Budget, Error, List, Map, Result, Value};

/// `None` if the text is not TOML.
pub(crate) fn read(text: &str, budget: &Budget) -> Result<Option<Value>> {
    budget.spend(text.len())?;
    DeTable::parse(text).ok().map(|table| from_table(table.get_ref(), text)).transpose()
}

fn from_table(table: &DeTable, text: &str) -> Result<Value> {
    let entries = table.iter().map(|(key, value)| Ok((SmolStr::new(key.get_ref()), from_value(value, text)?)));
    entries.collect::<Result<Map>>().map(Value::from)
}

fn from_value(value: &toml::Spanned<DeValue>, text: &str) -> Result<Value> {
    let lacking = || Error::unsupported("a date or a huge number in `fromToml`");
    Ok(match value.get_ref() {
        DeValue::String(string) => Value::from(&**string),
        DeValue::Boolean(boolean) => (*boolean).into(),
        DeValue::Integer(int) => Value::int64(i64::from_str_radix(int.as_str(), int.radix()).map_err(|_| lacking())?),
        DeValue::Float(float) => float.as_str().parse::<f64>().map_err(|_| lacking())?.into(),
        DeValue::Datetime(_) => return Err(lacking()),
        DeValue::Table(table) => from_table(table, text)?,
        DeValue::Array(items) => {
            let has_headers =
                items.first().is_some_and(|item| item.get_ref().is_table() && !text[item.span()].starts_with('{'));
            let items = items.iter().map(|item| from_value(item, text)).collect::<Result<_>>()?;
            List::typed(if has_headers { &go::MAPS } else { &go::LIST }, items).into()
        }
    })
}

/// Go's library gives its complaint in the place of the text.
pub(crate) fn write(value: &Value, budget: &Budget) -> Result<String> {
    let mut writer = TomlWriter { out: String::new(), path: Vec::new(), has_nil_item: false, budget };
    match writer.shape(value)? {
        JsonShape::Object(entries) => writer.table(entries)?,
        JsonShape::Null if value.as_map().is_some() => {}
        JsonShape::List(items) if are_tables(items) => {
            return Ok("toml: top-level values must be Go maps or structs".into());
        }
        _ if value.is_nil() => return Err(Error::failed("`toToml` cannot write nil")),
        _ => writer.inline(value)?,
    }
    Ok(if writer.has_nil_item { "toml: cannot encode array with nil element".into() } else { writer.out })
}

fn are_tables(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(|item| item.as_map().is_some_and(|map| !map.is_nil))
}

fn is_section(value: &Value) -> bool {
    value.as_map().is_some_and(|map| !map.is_nil) || value.as_list().is_some_and(are_tables)
}

struct TomlWriter<'a> {
    out: String,
    /// The keys of the open table, as they are written.
    path: Vec<String>,
    has_nil_item: bool,
    budget: &'a Budget,
}

impl TomlWriter<'_> {
    fn shape<'v>(&self, value: &'v Value) -> Result<JsonShape<'v>> {
        check_length(self.out.len())?;
        if matches!(value.ty().kind, "struct" | "ptr") || *value.ty() == go::BYTES {
            return Err(Error::unsupported(format_args!("`toToml` of a `{}`", value.ty().name)));
        }
        shape(value, self.budget)
    }

    fn table(&mut self, mut entries: Vec<(SmolStr, Value)>) -> Result<()> {
        entries.sort_by_key(|(_, value)| is_section(value));
        for (key, value) in &entries {
            self.path.push(spell_key(key));
            self.budget.nested(|| self.entry(value))?;
            self.path.pop();
        }
        Ok(())
    }

    fn entry(&mut self, value: &Value) -> Result<()> {
        let indent = "  ".repeat(self.path.len() - 1);
        match self.shape(value)? {
            JsonShape::Null => {}
            JsonShape::Object(entries) => {
                self.out.extend((indent.is_empty() && !self.out.is_empty()).then_some('\n'));
                let _ = writeln!(self.out, "{indent}[{}]", self.path.join("."));
                self.table(entries)?;
            }
            JsonShape::List(items) if are_tables(items) => {
                for map in items.iter().filter_map(Value::as_map) {
                    self.budget.spend(1)?;
                    check_length(self.out.len())?;
                    self.out.extend((!self.out.is_empty()).then_some('\n'));
                    let _ = writeln!(self.out, "{indent}[[{}]]", self.path.join("."));
                    self.table(map.entries())?;
                }
            }
            _ => {
                let _ = write!(self.out, "{indent}{} = ", self.path[self.path.len() - 1]);
                self.inline(value)?;
                self.out.push('\n');
            }
        }
        Ok(())
    }

    fn inline(&mut self, value: &Value) -> Result<()> {
        match self.shape(value)? {
            JsonShape::Null => self.has_nil_item = true,
            JsonShape::Bool(boolean) => drop(write!(self.out, "{boolean}")),
            JsonShape::Int(int) => drop(write!(self.out, "{int}")),
            JsonShape::Float(float) => {
                let _ = write!(self.out, "{float}{}", if float.fract() == 0.0 { ".0" } else { "" });
            }
            JsonShape::Text(text) => self.out.push_str(&quoted(&text)),
            JsonShape::List(items) => {
                self.out.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.out.extend((index > 0).then_some(", "));
                    self.budget.nested(|| self.inline(item))?;
                }
                self.out.push(']');
            }
            JsonShape::Object(mut entries) => {
                entries.sort_by_key(|(_, value)| is_section(value));
                self.out.push('{');
                // A nil is left out, though the comma before it is not.
                for (index, (key, value)) in entries.iter().enumerate() {
                    if !matches!(self.shape(value)?, JsonShape::Null) {
                        let _ = write!(self.out, "{} = ", spell_key(key));
                        self.budget.nested(|| self.inline(value))?;
                        self.out.extend((index + 1 < entries.len()).then_some(", "));
                    }
                }
                self.out.push('}');
            }
        }
        Ok(())
    }
}

fn spell_key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { key.to_owned() } else { quoted(key) }
}

/// JSON's escapes are TOML's, but for the delete character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
