//! YAML as templates read and write it: version 1.1, by way of JSON, so that every number is a float.

use super::{JsonShape, shape};
use crate::diagnostic::source::{LineOrigin, Source, SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, code};
use crate::template::budget::check_length;
use crate::template::value::{Output, go};
use crate::template::{Budget, Data, Error, Map, Result, Value};
use crate::yaml::quote::{ScannedText, UNLIMITED, Writer};
use crate::yaml::scalar::{self, Resolved};
use crate::yaml::typed::Typed;
use crate::yaml::{self, Node, Style, Tag, emit, order, retype};

/// The first document of a text.
pub(crate) fn parse(source: &Source) -> Result<Node> {
    let mut findings = Vec::new();
    let node = yaml::parse_config(source, &mut findings)?;
    check_findings(&findings).map(|()| node)
}

/// The reader forgives some things that Go's libraries refuse, and each library draws that line elsewhere.
pub(crate) fn check_findings(findings: &[Diagnostic]) -> Result<()> {
    match findings.iter().find(|finding| finding.code == Some(code::KUSTOMIZE_REFUSES)) {
        Some(finding) => Err(Error::unsupported("YAML that only some readers take").at(finding.span)),
        None => Ok(()),
    }
}

/// `None` if the text is not YAML that JSON can hold.
pub(crate) fn read(text: &str, budget: &Budget) -> Result<Option<Value>> {
    budget.spend(text.len())?;
    let source = Sources::default().add(SourceName::Label(String::new()), text.to_owned()).map_err(Diagnostic::from)?;
    let paid_for = |node: Node| {
        // Aliases make a value larger than its text.
        budget.spend(if text.contains('*') { node.measure(usize::MAX).0 / 4 } else { 0 })?;
        convert(&node, false)
    };
    match parse(&source).and_then(paid_for) {
        Ok(value) => Ok(Some(value)),
        Err(Error::Failed(error)) if !error.message.contains("the limit of") => Ok(None),
        // Its place is in a table that ends here.
        Err(error) => Err(error.map(|error| Diagnostic::error(&error.message))),
    }
}

/// Each value has its key or its item as its origin.
pub(crate) fn from_node(node: &Node) -> Result<Value> {
    convert(node, true)
}

fn convert(node: &Node, keeps_origins: bool) -> Result<Value> {
    let member = |node, span| Ok(convert(node, keeps_origins)?.set_at(if keeps_origins { span } else { Span::NONE }));
    Ok(match &node.value {
        yaml::Value::List(items) => {
            items.iter().map(|item| member(item, item.span)).collect::<Result<Vec<_>>>()?.into()
        }
        yaml::Value::Map(entries) => {
            let map = Map::with_room(entries.len());
            for yaml::Entry { key, value } in entries.entries() {
                if !key.quoted && scalar::resolve(&key.text) == Resolved::Null {
                    return Err(Error::failed("a key cannot be null").at(key.span));
                }
                map.insert(retype::key_v11(key), member(value, key.span)?);
            }
            map.into()
        }
        yaml::Value::Scalar(_) if node.style == Style::Tagged && matches!(node.tag, Tag::Timestamp | Tag::Null) => {
            return Err(Error::unsupported("a `!!timestamp` or `!!null` tag").at(node.span));
        }
        yaml::Value::Scalar(written) => match node.typed_v11()? {
            Typed::Null => Value::NIL,
            Typed::Bool(boolean) => boolean.into(),
            Typed::Int(int) => (int as f64).into(),
            Typed::Float(float) => float.into(),
            Typed::Str(text) if *text == **written => written.clone().into(),
            Typed::Str(text) => text.into_owned().into(),
        },
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// go-yaml 2 after JSON, which is also how kustomize prints.
    Folded,
    /// go-yaml 3: lists are indented and no line is folded.
    Pretty,
}

/// The text has no final line end, and each of its lines knows the value on it.
pub(crate) fn write(value: &Value, layout: Layout, budget: &Budget) -> Result<Value> {
    let mut printer = YamlPrinter { writer: Writer::default(), starts: Vec::new(), layout, budget };
    printer.inline(value, 0)?;
    let mut text = printer.writer.out;
    if text.ends_with('\n') {
        text.pop();
    }
    let mut starts = printer.starts.into_iter().peekable();
    let mut origin = value.origin;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let line = |end| {
        while let Some((_, next)) = starts.next_if(|&(start, _)| start <= end) {
            origin = next;
        }
        LineOrigin { template: Span::NONE, value: origin }
    };
    let lines = ends.map(line).collect();
    Ok(Output { text, lines }.into())
}

struct YamlPrinter<'a> {
    writer: Writer,
    /// Where each entry and item starts, and its origin.
    starts: Vec<(usize, Span)>,
    layout: Layout,
    budget: &'a Budget,
}

impl YamlPrinter<'_> {
    fn shape<'v>(&mut self, value: &'v Value) -> Result<JsonShape<'v>> {
        check_length(self.writer.out.len())?;
        self.starts.push((self.writer.out.len(), value.origin));
        if self.layout == Layout::Pretty {
            match &value.data {
                Data::List(list) => return Ok(JsonShape::List(list.items())),
                Data::Map(map) if map.is_nil => return Ok(JsonShape::Object(Vec::new())),
                _ if matches!(value.ty().kind, "struct" | "ptr") || *value.ty() == go::BYTES => {
                    return Err(Error::unsupported(format_args!("`toYamlPretty` of a `{}`", value.ty().name)));
                }
                _ => {}
            }
        }
        shape(value, self.budget)
    }

    fn inline(&mut self, value: &Value, indent: usize) -> Result<()> {
        let shape = self.shape(value)?;
        self.shaped(shape, indent)
    }

    /// Writes what starts at the cursor, whose further lines start at `indent`.
    fn shaped(&mut self, shape: JsonShape, indent: usize) -> Result<()> {
        let out = &mut self.writer.out;
        match shape {
            JsonShape::Null => out.push_str("null"),
            JsonShape::Bool(boolean) => out.push_str(if boolean { "true" } else { "false" }),
            JsonShape::Int(int) => out.push_str(itoa::Buffer::new().format(int)),
            JsonShape::Float(float) if self.layout == Layout::Pretty => out.push_str(&scalar::yaml_float(float)),
            JsonShape::Float(float) if float.fract() == 0.0 && float.abs() < 1e15 => {
                out.push_str(itoa::Buffer::new().format(float as i64));
            }
            JsonShape::Float(float) => out.push_str(&scalar::printed_float(float)),
            JsonShape::Text(text) => self.string(&text, indent.max(2), emit::WIDTH)?,
            JsonShape::List([]) => out.push_str("[]"),
            JsonShape::Object(entries) if entries.is_empty() => out.push_str("{}"),
            JsonShape::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.writer.start_line(indent);
                    }
                    self.writer.out.push_str("- ");
                    self.budget.nested(|| self.inline(item, indent + 2))?;
                }
            }
            JsonShape::Object(entries) => {
                let mut sorted: Vec<_> = entries.iter().map(|(key, _)| key.as_str()).zip(0..).collect();
                let compare = if self.layout == Layout::Pretty { newer_order } else { order::natural };
                // Other jobs may be waiting for this render, so it must not pick one of them up.
                order::sort_by(&mut sorted, false, &|(a, _), (b, _): (&str, usize)| Ok(compare(a, b)))?;
                for (index, (key, position)) in sorted.into_iter().enumerate() {
                    if index > 0 {
                        self.writer.start_line(indent);
                    }
                    self.budget.nested(|| self.entry(key, &entries[position].1, indent))?;
                }
            }
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Result<()> {
        let shape = self.shape(value)?;
        if key.len() > LONGEST_KEY_IN_JSON {
            return Err(Error::unsupported("a very long key in `toYaml`"));
        }
        if key.len() > emit::LONGEST_SIMPLE_KEY || ScannedText::of(key).is_multiline() {
            self.writer.out.push_str("? ");
            self.string(key, indent + 2, emit::WIDTH)?;
            self.writer.start_line(indent);
            self.writer.out.push_str(": ");
            return self.shaped(shape, indent + 2);
        }
        self.string(key, indent, UNLIMITED)?;
        self.writer.out.push(':');
        let inner = match &shape {
            JsonShape::Object(entries) if !entries.is_empty() => indent + 2,
            JsonShape::List([_, ..]) => indent + if self.layout == Layout::Pretty { 2 } else { 0 },
            _ => {
                self.writer.out.push(' ');
                return self.shaped(shape, indent + 2);
            }
        };
        self.writer.start_line(inner);
        self.shaped(shape, inner)
    }

    fn string(&mut self, text: &str, indent: usize, width: usize) -> Result<()> {
        let scanned = ScannedText::of(text);
        if scanned.has_raw_control() {
            return Err(Error::unsupported("a control character in `toYaml`"));
        }
        let breaks = if scanned.is_multiline() { memchr::memchr_iter(b'\n', text.as_bytes()).count() } else { 0 };
        check_length((breaks + text.len() / emit::WIDTH).saturating_mul(indent))?;
        match self.layout {
            Layout::Pretty if breaks > 0 && scanned.fits_block_with_tabs() => {
                self.writer.scalar(scanned, Style::Literal, indent, UNLIMITED);
            }
            Layout::Pretty => self.writer.scalar(scanned, scanned.style(), indent, UNLIMITED),
            Layout::Folded => self.writer.scalar(scanned, scanned.style(), indent, width),
        }
        Ok(())
    }
}

/// Go reads its JSON back as YAML, where a key may take 1,024 characters with its escapes.
const LONGEST_KEY_IN_JSON: usize = 1000;

/// In go-yaml 3, a letter comes before any other character if both follow a digit.
fn newer_order(a: &str, b: &str) -> std::cmp::Ordering {
    let shared: usize = a.chars().zip(b.chars()).take_while(|(x, y)| x == y).map(|(x, _)| x.len_utf8()).sum();
    let follows_digit = a[..shared].ends_with(|c: char| c.is_ascii_digit());
    match a[shared..].chars().zip(b[shared..].chars()).next() {
        Some((x, y)) if follows_digit && x.is_alphabetic() != y.is_alphabetic() => order::natural(b, a),
        _ => order::natural(a, b),
    }
}
