//! The builtin helm engine, on cases whose results the second tier has recorded from helm.

use rayon::prelude::*;

use crate::chart_cases::{Engine, Outcome, build, evaluate, expression, path, sections};
use crate::support::{Run, krender, tree};

#[test]
fn each_template_prints_what_helm_does() {
    let text = std::fs::read_to_string(path("templates.txt")).unwrap();
    Vec::from_iter(text.lines().filter_map(expression)).par_iter().for_each(|(template, recorded)| {
        assert_eq!(evaluate(&[template], Engine::Builtin)[0].spelled(), recorded, "{template}");
    });
}

#[test]
fn each_chart_renders_as_in_helm() {
    let text = std::fs::read_to_string(path("charts.txt")).unwrap();
    sections(&text, "==== ", "").par_iter().for_each(|(name, case)| {
        let (inputs, recorded) = case.split_once("-- result --\n").unwrap();
        assert_eq!(
            build(&sections(inputs, "-- ", " --"), Engine::Builtin).spelled().trim_end(),
            recorded.trim_end(),
            "{name}"
        );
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
        assert_eq!(evaluate(&[template], Engine::Builtin), [Outcome::Refused], "{template}");
    }
}
