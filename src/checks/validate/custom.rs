//! Checking a custom resource against the schema of its CRD, or against a JSON Schema.

use super::past::Past;
use super::{defaults, lists, not_among, outdated, scalars, unknown_field, wrong_type};
use crate::checks::faults::{Faults, invalid, missing};
use crate::checks::read::is_placeholder;
use crate::diagnostic::{Code, Diagnostic, code, suggest};
use crate::go::pattern;
use crate::kube::cel::{self, Binding, Bindings, RuleVerdict};
use crate::kube::crds::{CustomKind, EMBEDDED, INT_OR_STRING, OpenApiSchema, PRESERVES_UNKNOWN, RULES};
use crate::kube::printed::present;
use crate::util::limits;
use crate::yaml::{Node, Tag};

const OBJECT_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// What the server has against an object, by where it comes from.
pub(super) struct Judgement {
    /// In an update, a value that stays as it was has none of these, which Kubernetes calls ratcheting.
    pub(super) faults: Faults,
    /// The rules that compare the object with its past, and fail.
    pub(super) transitions: Faults,
}

/// Both objects are as the server stores them.
pub(super) fn check(object: &Node, old: Option<&Node>, kind: &CustomKind) -> Judgement {
    let mut walk = SchemaWalk::new(kind.schema, kind.is_json_schema);
    walk.may_be_outdated = kind.may_be_outdated;
    if let Some(old) = old {
        walk.past.correlate(object, old, kind.schema);
    }
    walk.value(object, kind.schema, ValuePosition::Object);
    walk.faults.append(walk.unevaluated);
    Judgement { faults: walk.faults, transitions: walk.transitions }
}

/// Whether a schema's `default` is a value that the schema takes.
pub(super) fn accepts_default(default: &Node, schema: OpenApiSchema) -> bool {
    let mut value = default.clone();
    defaults::complete(&mut value, schema);
    let mut walk = SchemaWalk::new(schema, false);
    walk.value(&value, schema, ValuePosition::Field);
    walk.faults.len() == 0 || default.as_map().is_some_and(|map| map.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
enum ValuePosition {
    /// The whole object, which has `apiVersion`, `kind` and `metadata` whatever its schema says.
    Object,
    Field,
    /// Under `oneOf` and its kin, where a schema only narrows values, and lists only some of the fields.
    Alternative,
}

struct SchemaWalk<'a> {
    /// What `$ref` points into.
    document: OpenApiSchema<'a>,
    /// A JSON Schema takes unknown fields unless it says otherwise, and a CRD refuses them.
    is_json_schema: bool,
    may_be_outdated: bool,
    past: Past<'a>,
    faults: Faults,
    transitions: Faults,
    unevaluated: Faults,
    /// How many values so far were placeholders, or could not be judged.
    doubts: usize,
    references: usize,
    depth: usize,
    budget: cel::StepBudget,
}

impl<'a> SchemaWalk<'a> {
    fn new(document: OpenApiSchema<'a>, is_json_schema: bool) -> Self {
        SchemaWalk {
            document,
            is_json_schema,
            may_be_outdated: false,
            past: Past::default(),
            faults: Faults::default(),
            transitions: Faults::default(),
            unevaluated: Faults::default(),
            doubts: 0,
            references: 0,
            depth: 0,
            budget: cel::StepBudget::default(),
        }
    }

    fn give_up(&mut self, node: &Node, what: &str, why: impl std::fmt::Display) {
        let finding = Diagnostic::finding(code::UNEVALUATED_RULE, format_args!("has {what} that was not evaluated"));
        self.unevaluated.add(node, finding.note(why));
        self.doubts += 1;
    }

    fn value(&mut self, node: &Node, schema: OpenApiSchema<'a>, role: ValuePosition) {
        let before = self.faults.len();
        self.value_by_itself(node, schema, role);
        if self.faults.len() > before && role != ValuePosition::Alternative && self.past.is_unchanged(node) {
            self.faults.truncate(before);
        }
    }

    fn value_by_itself(&mut self, node: &Node, schema: OpenApiSchema<'a>, role: ValuePosition) {
        if is_placeholder(node.text()) {
            if schema.0.get("x-kubernetes-validations").is_some() {
                self.give_up(node, "a CEL rule", "it reads a value that is not known yet");
            }
            self.doubts += 1;
            return;
        }
        if schema.0.text() == "false" {
            return self.faults.add(node, invalid("cannot be set"));
        }
        if node.is_null() && (schema.has("nullable") || self.is_json_schema) {
            return;
        }
        if let Some(wanted) = misfit(node, schema) {
            return self.faults.add(node, wrong_type(node, &wanted));
        }
        let before = self.faults.len();
        if node.as_map().is_some() {
            self.map(node, schema, role);
        }
        for keyword in schema.0.entries() {
            self.keyword(node, &keyword.key.text, &keyword.value, schema, role);
        }
        // Like the server, which runs no rules on values that they were not written for.
        if self.faults.len() == before && !node.is_null() {
            self.rules(node, schema);
        }
    }

    fn keyword(
        &mut self,
        node: &Node,
        keyword: &str,
        argument: &'a Node,
        schema: OpenApiSchema<'a>,
        role: ValuePosition,
    ) {
        let inner = if role == ValuePosition::Alternative { role } else { ValuePosition::Field };
        match keyword {
            "description" | "type" | "properties" => {}
            "items" if argument.as_list().is_none() => {
                let skipped = schema.list("prefixItems").len();
                for item in node.items().iter().skip(skipped) {
                    self.value(item, OpenApiSchema(argument), inner);
                }
            }
            "items" | "prefixItems" => {
                for (item, item_schema) in node.items().iter().zip(argument.items()) {
                    self.value(item, OpenApiSchema(item_schema), inner);
                }
            }
            "enum" if !argument.items().is_empty() && !argument.items().iter().any(|it| it.same_content(node)) => {
                let finding = not_among(node, argument.items().iter().map(Node::text_unless_null));
                let may_be_new = self.may_be_outdated && outdated::may_be_new_choice(node, argument.items());
                self.faults.add(node, outdated::lowered_if(may_be_new, finding));
            }
            "const" if !argument.same_content(node) => {
                self.faults.add(node, not_among(node, std::iter::once(argument.text())));
            }
            "pattern" if node.tag == Tag::Str => match pattern::compile(argument.text()) {
                Ok(regex) if regex.is_match(node.text()) => {}
                Ok(_) => {
                    let finding = invalid("does not match the pattern of its schema");
                    self.faults.add(node, finding.note(format_args!("the pattern is `{}`", argument.text())));
                }
                Err(why) => self.give_up(node, "a pattern", why),
            },
            "allOf" => {
                for part in argument.items() {
                    self.value(node, OpenApiSchema(part), ValuePosition::Alternative);
                }
            }
            "anyOf" | "oneOf" => self.alternatives(node, argument.items(), keyword == "oneOf"),
            "not" if self.attempt(node, argument).is_some_and(|faults| faults.len() == 0) => {
                self.faults.add(node, invalid("has a form that its schema rules out"));
            }
            "if" => {
                let branch = self.attempt(node, argument).map(|faults| if faults.len() == 0 { "then" } else { "else" });
                if let Some(branch) = branch.and_then(|branch| schema.0.get(branch)) {
                    self.value(node, OpenApiSchema(branch), ValuePosition::Alternative);
                }
            }
            "$ref" => self.reference(node, argument.text(), role),
            "x-kubernetes-list-type" | "uniqueItems" => lists::check_distinct(node, schema, &mut self.faults),
            _ => {
                if let Some(finding) = scalars::breach(node, keyword, argument, schema) {
                    self.faults.add(node, finding);
                }
            }
        }
    }

    fn map(&mut self, node: &Node, schema: OpenApiSchema<'a>, role: ValuePosition) {
        let is_embedded = schema.has(EMBEDDED);
        let others = schema.0.get("additionalProperties").map(Node::text);
        let is_open = match others {
            Some("false") => false,
            Some(_) => true,
            None => self.is_json_schema || role == ValuePosition::Alternative || schema.has(PRESERVES_UNKNOWN),
        };
        let inner = if role == ValuePosition::Alternative { role } else { ValuePosition::Field };
        for entry in node.entries() {
            let name = entry.key.text.as_str();
            let is_standard = (role == ValuePosition::Object || is_embedded) && OBJECT_FIELDS.contains(&name);
            match schema_of_field(schema, name) {
                Some(_) if is_standard && self.is_json_schema => {}
                Some(child) if is_standard => self.value(&entry.value, child, ValuePosition::Alternative),
                Some(child) => self.value(&entry.value, child, inner),
                None if is_open || is_standard || is_placeholder(name) || entry.value.is_null() => {}
                None => {
                    let finding = unknown_field(entry, schema.properties().map(|(name, _)| name));
                    let may_be_new = self.may_be_outdated && outdated::may_be_new_field(name, schema, self.document);
                    self.faults.add_on_key(entry, outdated::lowered_if(may_be_new, finding));
                }
            }
        }
        if is_embedded && role == ValuePosition::Field {
            self.faults.append(super::embedded(node));
        }
        let standard = OBJECT_FIELDS[..2].iter().copied().filter(|_| is_embedded);
        for name in schema.list("required").iter().map(Node::text).chain(standard) {
            if node.get(name).is_none() {
                self.faults.add_on_field(node, name, missing("is required"));
            }
        }
    }

    /// What a schema has against a value. `None` if it has nothing, but could not judge all of it.
    fn attempt(&mut self, node: &Node, schema: &'a Node) -> Option<Faults> {
        let outer = std::mem::take(&mut self.faults);
        let doubts = self.doubts;
        self.value(node, OpenApiSchema(schema), ValuePosition::Alternative);
        let faults = std::mem::replace(&mut self.faults, outer);
        (faults.len() > 0 || self.doubts == doubts).then_some(faults)
    }

    fn alternatives(&mut self, node: &Node, choices: &'a [Node], only_one: bool) {
        let attempts: Vec<Option<Faults>> = choices.iter().map(|choice| self.attempt(node, choice)).collect();
        let fitting = attempts.iter().flatten().filter(|faults| faults.len() == 0).count();
        if fitting > 1 && only_one {
            self.faults.add(node, fits_several(node, choices));
        } else if fitting == 0
            && let Some(failures) = attempts.into_iter().collect()
        {
            self.fits_none(node, choices, failures);
        }
    }

    /// `failures` holds what each choice has against the value.
    fn fits_none(&mut self, node: &Node, choices: &[Node], failures: Vec<Faults>) {
        let mut other_types = Vec::new();
        let mut of_right_type = Vec::new();
        for (choice, faults) in choices.iter().zip(failures) {
            match misfit(node, OpenApiSchema(choice)) {
                Some(wanted) => other_types.push(wanted),
                None => of_right_type.push(faults),
            }
        }
        let keys = required_keys(choices);
        match of_right_type.len() {
            0 if choices.is_empty() => {}
            0 => self.faults.add(node, wrong_type(node, &other_types.join(" or "))),
            1 => self.faults.append(of_right_type.remove(0)),
            _ if !keys.is_empty() && keys.iter().all(|key| node.get(key).is_none()) => {
                self.faults.add(node, missing(format_args!("needs one of {}", suggest::list(keys, 8))));
            }
            _ => self.faults.add(node, invalid("fits none of the forms that its schema allows")),
        }
    }

    fn reference(&mut self, node: &Node, target: &str, role: ValuePosition) {
        self.references += 1;
        if self.references > limits::SCHEMA_REFERENCES || self.depth > limits::NESTING {
            return self.give_up(node, "a `$ref`", "the schema's references go round in a circle, or are too many");
        }
        let Some(schema) = self.document.resolve(target) else {
            return self.give_up(node, "a `$ref`", format_args!("`{target}` is not within the schema's own file"));
        };
        self.depth += 1;
        self.value(node, schema, role);
        self.depth -= 1;
    }

    fn rules(&mut self, node: &Node, schema: OpenApiSchema) {
        let rules = schema.list(RULES);
        if rules.is_empty() {
            return;
        }
        let old = self.past.of(node);
        let own = ("self", Binding::Value(node, schema));
        let by_itself = Bindings::new([own]);
        for rule in rules {
            let text = rule.text_at(&["rule"]);
            let Ok(program) = cel::compile(text) else {
                self.give_up(node, "a CEL rule", format_args!("it is not well-formed: `{}`", one_line(text)));
                continue;
            };
            let verdict = match old {
                _ if !program.reads_old_self() => by_itself.judge(&program, &mut self.budget),
                _ if OpenApiSchema(rule).has("optionalOldSelf") => {
                    Bindings::new([own, ("oldSelf", Binding::Optional(old, schema))]).judge(&program, &mut self.budget)
                }
                Some(old) => {
                    Bindings::new([own, ("oldSelf", Binding::Value(old, schema))]).judge(&program, &mut self.budget)
                }
                None => RuleVerdict::Holds,
            };
            match verdict {
                RuleVerdict::Holds => {}
                RuleVerdict::Unknown(why) => {
                    self.give_up(node, "a CEL rule", format_args!("{why}: `{}`", one_line(text)))
                }
                RuleVerdict::Fails(why) if program.reads_old_self() && old.is_some() => {
                    self.transitions.add(blamed_field(node, rule), broken_rule(transition_code(text), rule, why));
                }
                RuleVerdict::Fails(why) => {
                    self.faults.add(blamed_field(node, rule), broken_rule(code::INVALID_VALUE, rule, why));
                }
            }
        }
    }
}

fn schema_of_field<'a>(schema: OpenApiSchema<'a>, name: &str) -> Option<OpenApiSchema<'a>> {
    if let Some(own) = schema.0.at(&["properties", name]) {
        return Some(OpenApiSchema(own));
    }
    for entry in schema.0.get("patternProperties").map_or([].as_slice(), Node::entries) {
        if pattern::compile(&entry.key.text).map_or(true, |pattern| pattern.is_match(name)) {
            return Some(OpenApiSchema(&entry.value));
        }
    }
    schema.child(name)
}

fn required_keys(choices: &[Node]) -> Vec<&str> {
    choices.iter().flat_map(|choice| OpenApiSchema(choice).list("required")).map(Node::text).collect()
}

fn fits_several(node: &Node, choices: &[Node]) -> Diagnostic {
    let mut set = required_keys(choices);
    set.retain(|key| node.get(key).is_some());
    if set.is_empty() {
        return invalid("fits several of the forms in its schema, and has to fit one");
    }
    invalid(format_args!("can have only one of {}", suggest::list(set, 8)))
}

fn transition_code(rule: &str) -> &'static Code {
    match rule.replace(char::is_whitespace, "").as_str() {
        "self==oldSelf" | "oldSelf==self" => code::IMMUTABLE_FIELD,
        _ => code::REFUSED_UPDATE,
    }
}

/// As much of a rule's `fieldPath` as the value has.
fn blamed_field<'n>(mut node: &'n Node, rule: &Node) -> &'n Node {
    for key in rule.text_at(&["fieldPath"]).split('.').skip(1) {
        let Some(inner) = node.get(key) else { break };
        node = inner;
    }
    node
}

/// `why` is given if the rule ended in an error.
fn broken_rule(code: &'static Code, rule: &Node, why: Option<String>) -> Diagnostic {
    let text = one_line(rule.text_at(&["rule"]));
    let message = present(rule, "message").map(|message| one_line(message.text()));
    let said = message.as_ref().unwrap_or(&text);
    let mut finding = Diagnostic::finding(code, format_args!("breaks a rule of its schema: {said}"));
    if let Some(why) = why {
        finding = finding.note(why);
    }
    if message.is_some() {
        finding = finding.note(format_args!("the rule is `{text}`"));
    }
    finding
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The types that a schema takes, if the value has none of them.
fn misfit(node: &Node, schema: OpenApiSchema) -> Option<String> {
    let test = |ty: &Node| match ty.text() {
        "object" => (node.as_map().is_some(), "a map"),
        "array" => (node.as_list().is_some(), "a list"),
        "string" => (node.tag == Tag::Str, "a string"),
        "boolean" => (node.tag == Tag::Bool, "a boolean"),
        "integer" => (node.tag == Tag::Int, "an integer"),
        "number" => (matches!(node.tag, Tag::Int | Tag::Float), "a number"),
        "null" => (node.is_null(), "null"),
        _ => (true, ""),
    };
    if schema.has(INT_OR_STRING) || schema.text("format") == "int-or-string" {
        return (!matches!(node.tag, Tag::Int | Tag::Str)).then(|| "an integer or a string".to_owned());
    }
    let types = schema.0.get("type")?;
    let tests = types.as_list().unwrap_or(std::slice::from_ref(types)).iter().map(test);
    if tests.clone().any(|(fits, _)| fits) {
        return None;
    }
    Some(tests.map(|(_, name)| name).filter(|name| *name != "null").collect::<Vec<_>>().join(" or "))
}
