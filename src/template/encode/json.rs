//! Go's `encoding/json`.

use super::{JsonShape, shape};
use crate::template::budget::check_length;
use crate::template::{Budget, Error, Map, Result, Value};
use crate::yaml::{json, scalar};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Compact,
    Indented,
    /// Compact, with `<`, `>` and `&` as they are.
    Raw,
}

pub(crate) fn write(value: &Value, layout: Layout, budget: &Budget) -> Result<String> {
    let mut writer = JsonWriter { out: String::new(), layout, budget };
    writer.value(value, 0)?;
    Ok(writer.out)
}

struct JsonWriter<'a> {
    out: String,
    layout: Layout,
    budget: &'a Budget,
}

impl JsonWriter<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        check_length(self.out.len())?;
        match shape(value, self.budget)? {
            JsonShape::Null => self.out.push_str("null"),
            JsonShape::Bool(boolean) => self.out.push_str(if boolean { "true" } else { "false" }),
            JsonShape::Int(int) => self.out.push_str(itoa::Buffer::new().format(int)),
            JsonShape::Float(float) => self.out.push_str(&scalar::json_float(float)),
            JsonShape::Text(text) => self.string(&text),
            JsonShape::List(items) => self.members(['[', ']'], items.iter().map(|item| (None, item)), depth)?,
            JsonShape::Object(entries) => {
                self.members(['{', '}'], entries.iter().map(|(key, value)| (Some(key.as_str()), value)), depth)?;
            }
        }
        Ok(())
    }

    fn members<'v>(
        &mut self,
        [open, close]: [char; 2],
        members: impl ExactSizeIterator<Item = (Option<&'v str>, &'v Value)>,
        depth: usize,
    ) -> Result<()> {
        let is_empty = members.len() == 0;
        self.out.push(open);
        for (index, (key, value)) in members.enumerate() {
            self.out.extend((index > 0).then_some(','));
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.string(key);
                self.out.push_str(if self.layout == Layout::Indented { ": " } else { ":" });
            }
            self.budget.nested(|| self.value(value, depth + 1))?;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.layout == Layout::Indented {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn string(&mut self, text: &str) {
        if self.layout != Layout::Raw {
            return json::string(&mut self.out, text);
        }
        self.out.push('"');
        for piece in text.split_inclusive(['<', '>', '&']) {
            let escaped = piece.trim_end_matches(['<', '>', '&']);
            let mut quoted = String::new();
            json::string(&mut quoted, escaped);
            self.out.extend([&quoted[1..quoted.len() - 1], &piece[escaped.len()..]]);
        }
        self.out.push('"');
    }
}

/// `None` if the text is not JSON.
pub(crate) fn read(text: &str, budget: &Budget) -> Result<Option<Value>> {
    budget.spend(text.len())?;
    match serde_json::from_str(text) {
        Ok(tree) => Ok(Some(from_tree(tree))),
        // Go reads deeper documents, mends half a surrogate pair, and keeps what it read beside a number out of range.
        Err(error)
            if ["recursion", "hex escape", "surrogate", "range"]
                .iter()
                .any(|word| error.to_string().contains(word)) =>
        {
            Err(Error::unsupported("JSON that is very deep, or has a broken character or a huge number"))
        }
        Err(_) => Ok(None),
    }
}

fn from_tree(tree: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match tree {
        Json::Null => Value::NIL,
        Json::Bool(boolean) => boolean.into(),
        Json::Number(number) => number.as_f64().unwrap_or_default().into(),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(from_tree).collect::<Vec<_>>().into(),
        Json::Object(entries) => {
            entries.into_iter().map(|(key, value)| (key, from_tree(value))).collect::<Map>().into()
        }
    }
}

/// A value as a JSON Schema sees it.
pub(crate) fn to_tree(value: &Value, budget: &Budget) -> Result<serde_json::Value> {
    Ok(match shape(value, budget)? {
        JsonShape::Null => serde_json::Value::Null,
        JsonShape::Bool(boolean) => boolean.into(),
        JsonShape::Int(int) => int.into(),
        JsonShape::Float(float) if float.fract() == 0.0 && float.abs() < 9e18 => (float as i64).into(),
        JsonShape::Float(float) => float.into(),
        JsonShape::Text(text) => text.into(),
        JsonShape::List(items) => budget.nested(|| items.iter().map(|item| to_tree(item, budget)).collect())?,
        JsonShape::Object(entries) => budget
            .nested(|| entries.iter().map(|(key, value)| Ok((key.as_str(), to_tree(value, budget)?))).collect())?,
    })
}
