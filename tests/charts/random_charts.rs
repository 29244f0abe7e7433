//! Seeded charts with subcharts, whose templates print the values that reach them.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::chart_cases::Files;

/// Few names, so that they meet.
const KEYS: [&str; 9] = ["a", "b", "use", "global", "one", "two", "twin", "tags", "exports"];
const PAGE: &str = "apiVersion: v1\nkind: Seen\nmetadata:\n  name: {{ .Template.Name | replace \"/\" \"-\" }}\n\
    values: {{ toJson .Values }}\nchart: {{ toJson .Chart }}\nhelper: {{ include \"helper\" . }}\n\
    {{- if kindIs \"map\" (.Values.global | default dict).a }}{{ $_ := set .Values.global.a \"by\" .Chart.Name }}{{ end }}\n";

fn values(rng: &mut Rng, depth: usize) -> Value {
    let entries = (0..rng.usize(..5)).map(|_| {
        let key = KEYS[rng.usize(..KEYS.len())];
        let is_section = KEYS[3..].contains(&key) && rng.u8(..40) > 0;
        let value = match rng.u8(..6) {
            _ if is_section && depth == 0 => json!({}),
            choice if depth > 0 && (is_section || choice < 2) => values(rng, depth - 1),
            2 => Value::Null,
            3 | 4 => rng.bool().into(),
            _ => rng.u8(..).into(),
        };
        (key, value)
    });
    entries.collect()
}

fn dependency(rng: &mut Rng, name: &str, alias: Option<&str>) -> Value {
    let local = alias.unwrap_or(name);
    let mut entry = json!({"name": name, "alias": alias, "version": if rng.u8(..12) == 0 { "2.x" } else { "^1" }});
    if rng.bool() {
        entry["condition"] = rng.choice([format!("{local}.use"), format!("a,{local}.b"), "global.use".into()]).into();
    }
    if rng.u8(..3) == 0 {
        entry["tags"] = json!(["a", "use"]);
    }
    if rng.u8(..3) == 0 {
        let parent = rng.choice([".", "b", "a.b", "global"]);
        entry["import-values"] = json!([{"child": rng.choice(["a", "global", "exports"]), "parent": parent}, "a"]);
    }
    entry
}

fn add_chart(rng: &mut Rng, files: &mut Files, folder: &str, name: &str, depth: usize) {
    let mut dependencies = Vec::new();
    for sub in ["one", "two"] {
        if depth == 0 || rng.u8(..3) == 0 {
            continue;
        }
        add_chart(rng, files, &format!("{folder}charts/{sub}/"), sub, depth - 1);
        if rng.u8(..5) > 0 {
            dependencies.push(dependency(rng, sub, None));
        }
        if sub == "two" && rng.u8(..5) == 0 {
            dependencies.push(dependency(rng, sub, Some("twin")));
        }
    }
    let dependencies = (!dependencies.is_empty()).then_some(dependencies);
    let metadata = json!({"apiVersion": "v2", "name": name, "version": "1.2.3", "dependencies": dependencies});
    files.push((format!("{folder}Chart.yaml"), metadata.to_string()));
    files.push((format!("{folder}values.yaml"), values(rng, 3).to_string()));
    files.push((format!("{folder}templates/page.yaml"), PAGE.to_owned()));
    if depth == 0 || rng.bool() || dependencies.is_none() {
        files.push((
            format!("{folder}templates/_helper.tpl"),
            format!("{{{{ define \"helper\" }}}}{folder}x{{{{ end }}}}"),
        ));
    }
}

pub fn chart(seed: u64) -> Files {
    let mut rng = Rng::with_seed(seed);
    let mut files = vec![("/given.yaml".to_owned(), values(&mut rng, 3).to_string())];
    let depth = rng.usize(1..3);
    add_chart(&mut rng, &mut files, "", "c", depth);
    files
}
