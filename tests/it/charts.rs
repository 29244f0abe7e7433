//! The builtin helm engine, on cases whose results the second tier has recorded from helm.

use rayon::prelude::*;

use crate::chart_cases::{Engine, MAJORS, Major, Outcome, build, evaluate, expression, path, sections, split_case};
use crate::support::{Run, krender, tree};

#[test]
fn each_template_prints_what_helm_does() {
    let text = std::fs::read_to_string(path("templates.txt")).unwrap();
    Vec::from_iter(text.lines().filter_map(expression)).par_iter().for_each(|(template, recorded)| {
        assert_eq!(evaluate(&[template], Engine::Builtin(Major::Three))[0].spelled(), recorded, "{template}");
    });
}

#[test]
fn each_chart_renders_as_in_helm() {
    let text = std::fs::read_to_string(path("charts.txt")).unwrap();
    sections(&text, "==== ", "").par_iter().for_each(|(name, case)| {
        for major in MAJORS {
            let (inputs, recorded) = split_case(case, major);
            let built = build(&sections(inputs, "-- ", " --"), Engine::Builtin(major));
            assert_eq!(built.spelled().trim_end(), recorded, "{name}, {major:?}");
        }
    });
}

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n";

fn on_chart(template: &str, command: &[&str]) -> Run {
    let root = tree([
        ("kustomization.yaml", "helmCharts:\n- name: c\n  valuesInline:\n    policy: always\n"),
        ("charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"),
        ("charts/c/values.yaml", "policy: Never"),
        ("charts/c/templates/_parts.tpl", "{{ define \"inner\" }}\n{{ required \"no name\" .Values.name }}{{ end }}"),
        ("charts/c/templates/pod.yaml", template),
    ]);
    krender(root, &[command, &["--enable-helm", "--helm-engine=builtin", "--helm-command=no-such-helm"]].concat())
}

#[test]
fn an_error_has_its_line_and_its_includes() {
    on_chart("\n\n{{ include \"inner\" . }}", &["build"]).fails_with(&["no name", "_parts.tpl:2", "pod.yaml:3"]);
}

#[test]
fn a_field_is_traced_to_its_template_and_its_value() {
    let template = format!("{POD}    imagePullPolicy: {{{{ .Values.policy }}}}\n");
    let places = ["templates/pod.yaml:8", "kustomization.yaml:4"];
    on_chart(&template, &["build", "--strict"]).fails_with(&places);
    let explained = on_chart(&template, &["explain", ".", "Pod/a", "spec.containers.0.imagePullPolicy"]).output();
    assert!(places.iter().all(|place| explained.contains(place)), "{explained}");
}

/// The hints of the `unused-value` findings for some values, with one more line in the chart's template.
fn unused(values: &str, template: &str) -> Vec<String> {
    let template = format!("{POD}    args: ['{{{{ .Values.image.tag }}}}']\n# {template}\n");
    let root = tree([
        ("kustomization.yaml", "helmCharts: [{name: c, valuesFile: values.yaml}]"),
        ("values.yaml", values),
        ("charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"),
        ("charts/c/values.yaml", "{image: {tag: a}, labels: {}, extra: {enabled: false, size: 1}}"),
        ("charts/c/values.schema.json", r#"{"properties": {"described": {}}}"#),
        ("charts/c/templates/pod.yaml", &template),
        ("charts/c/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
        ("charts/c/charts/db/values.yaml", "port: 1"),
    ]);
    let said = krender(root, &["check", "--enable-helm", "--helm-engine=builtin", "--helm-command=no-such-helm"]);
    assert_eq!(said.code, Some(0), "{}", said.stderr);
    let hints = Vec::from_iter(said.stderr.lines().filter_map(|line| Some(line.split_once("= help: ")?.1.to_owned())));
    assert_eq!(hints.len(), said.stderr.matches("[unused-value]").count(), "{}", said.stderr);
    hints
}

#[test]
fn an_unused_value_comes_with_what_was_meant() {
    for (values, hint) in [
        ("image: {tga: b}", "did you mean `image.tag`?"),
        ("tag: b", "did you mean `image.tag`?"),
        ("db: {prot: 2}", "did you mean `db.port`?"),
        ("image.tag: b", "in a file, a dot does not nest: indent the rest under `image:`"),
        ("colour: red", "remove it, or look for its new name in the chart's `values.yaml`"),
    ] {
        assert_eq!(unused(values, ""), [hint], "{values}");
    }
}

#[test]
fn a_value_that_is_declared_or_could_be_read_is_used() {
    for (values, template) in [
        ("{described: 1, labels: {any: a}, global: {any: a}, db: {port: 2}}", ""),
        ("colour: red", "{{ .Values.colour }}"),
        ("colour: red", r#"{{ index .Values (print "col" "our") }}"#),
        ("colour: red", "{{ if false }}{{ .Values.colour }}{{ end }}"),
        ("image: {colour: red}", "{{ toJson .Values.image }}"),
        ("extra: {colour: red}", "{{ if .Values.extra.enabled }}{{ toJson .Values.extra }}{{ end }}"),
        ("{colour: red, labels: {a: '{{ .Values.colour }}'}}", "{{ if false }}{{ tpl .Values.labels.a . }}{{ end }}"),
    ] {
        assert_eq!(unused(values, template), [""; 0], "{values} {template}");
    }
}

#[test]
fn what_the_engine_lacks_is_an_error_without_helm() {
    on_chart("{{ 1i }}", &["build"]).fails_with(&["needs helm for"]);
}

#[test]
fn a_build_draws_afresh() {
    let template = format!("{POD}    args: [x{{{{ randAlphaNum 20 }}}}]\n");
    assert_ne!(on_chart(&template, &["build"]).output(), on_chart(&template, &["build"]).output());
}

#[test]
fn a_runaway_template_is_stopped() {
    for template in [
        r#"{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}"#,
        r#"{{ repeat 2000000000 "ab" }}"#,
        "{{ until 2000000000 }}",
        r#"{{ $a := "ab" }}{{ range 99 }}{{ $a = cat $a $a }}{{ end }}"#,
        r#"{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ toYaml $a }}"#,
    ] {
        assert_eq!(evaluate(&[template], Engine::Builtin(Major::Three)), [Outcome::Refused], "{template}");
    }
}
