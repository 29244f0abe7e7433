use std::os::unix::fs::symlink;

use crate::sandbox::{Sandbox, assert_has, config_map};

/// The flags for each major version of helm.
pub const HELMS: [&[&str]; 2] = [&["--enable-helm"], &["--enable-helm", "--helm-command=helm3"]];
const HELM: &[&str] = HELMS[0];

/// A chart that prints everything it is told.
pub fn write_chart(sandbox: &Sandbox, dir: &str, version: &str) {
    let write = |file: &str, content: &str| sandbox.write(&format!("{dir}/{file}"), content);
    write("Chart.yaml", &format!("apiVersion: v2\nname: demo\nversion: {version}\n"));
    write("values.yaml", "size: 1\nimage: {name: web, tag: old}\nports: [80]\nanswer: yes\nnothing: null\nblank:\n");
    write("values-large.yaml", "size: 9\n");
    write(
        "crds/crd.yaml",
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.org}\n",
    );
    write(
        "templates/hook.yaml",
        &(config_map("{{ .Release.Name }}-hook") + "  annotations: {helm.sh/hook: pre-install}\n"),
    );
    write("templates/test.yaml", &(config_map("{{ .Release.Name }}-test") + "  annotations: {helm.sh/hook: test}\n"));
    write(
        "templates/map.yaml",
        &(config_map("{{ .Release.Name }}")
            + r#"data:
  version: {{ .Chart.Version | quote }}
  namespace: {{ .Release.Namespace | quote }}
  values: {{ toJson .Values | quote }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  apis: "{{ .Capabilities.APIVersions.Has "a/v1" }} {{ .Capabilities.APIVersions.Has "b/v1" }}"
"#),
    );
}

fn with_local_chart() -> Sandbox {
    let sandbox = Sandbox::new();
    write_chart(&sandbox, "app/charts/demo", "1.0.0");
    sandbox.write("app/mine.yaml", "size: 2\nimage: {tag: mine}\noctal: 0755\nday: 2001-01-01\nflag: on\n");
    sandbox.write("app/extra.yaml", "extra: true\n");
    sandbox
}

#[test]
fn every_field_works_with_both_helms() {
    let sandbox = with_local_chart();
    let inline = "valuesInline: {size: '3', image: {tag: new, name: null}, ports: [1, 2.5], big: 12345678901, new: {a: null, b: on}}";
    let charts = [
        String::new(),
        "releaseName: a, namespace: own, IncludeCRDs: true, skiptests: true, version: 9.9.9".to_owned(),
        "nameTemplate: 'b{{ add 1 2 }}', skipHooks: true, debug: true, devel: true".to_owned(),
        "releaseName: c, kubeVersion: 1.29.1, apiVersions: [a/v1]".to_owned(),
        "releaseName: d, valuesFile: mine.yaml, additionalValuesFiles: [extra.yaml, charts/demo/values-large.yaml]"
            .to_owned(),
        format!("releaseName: e, {inline}"),
        format!("releaseName: f, valuesMerge: merge, {inline}"),
        format!("releaseName: g, valuesMerge: replace, valuesFile: missing.yaml, {inline}"),
        format!("releaseName: h, valuesFile: mine.yaml, {inline}"),
        "releaseName: i, valuesFile: mine.yaml, valuesInline: {image: {$patch: replace, name: only}}".to_owned(),
    ];
    let charts: String = charts.iter().map(|fields| format!("- {{name: demo, {fields}}}\n")).collect();
    sandbox.kustomization(&format!("namespace: outer\nbuildMetadata: [originAnnotations]\nhelmCharts:\n{charts}"));
    for flags in HELMS {
        assert_has(
            &sandbox.same(flags),
            &["namespace: own", "namespace: outer", "name: b3", "CustomResourceDefinition"],
        );
    }
}

#[test]
fn a_charts_own_capabilities_win_over_the_flags() {
    let sandbox = with_local_chart();
    let flags = ["--enable-helm", "--helm-kube-version=1.27.0", "--helm-api-versions=b/v1", "--helm-debug"];
    for (fields, expected) in [
        ("apiVersions: []", "apis: false true\n  kube: v1.27.0"),
        ("kubeVersion: 1.29.1, apiVersions: [a/v1]", "apis: true false\n  kube: v1.29.1"),
    ] {
        sandbox.kustomization(&format!("helmCharts: [{{name: demo, {fields}}}]"));
        assert_has(&sandbox.same(&flags), &[expected]);
    }
}

#[test]
fn a_charts_api_versions_reach_other_charts_as_in_kustomize() {
    let sandbox = Sandbox::new();
    let template =
        r#"data: {apis: "{{ range .Capabilities.APIVersions }}{{ if hasPrefix "x" . }}{{ . }} {{ end }}{{ end }}"}"#;
    for folder in ["app", "app/base", "app/sibling", "app/component"] {
        sandbox.write(&format!("{folder}/charts/demo/Chart.yaml"), "apiVersion: v2\nname: demo\nversion: 1.0.0\n");
        sandbox.write(&format!("{folder}/charts/demo/values.yaml"), "a: 1\n");
        sandbox
            .write(&format!("{folder}/charts/demo/templates/map.yaml"), config_map("{{ .Release.Name }}") + template);
    }
    let versions = |owner: &str, count: usize| Vec::from_iter((0..count).map(|number| format!("x{owner}/v{number}")));
    // The flag's entries, each chart's own, and whether any chart gets another's. Go has room for 4 entries after
    // the third, and for 71 after the 33rd.
    for (given, counts, leaks) in [
        (3, [0, 0, 0, 0, 0, 2], false),
        (3, [2, 0, 0, 0, 0, 0], true),
        (3, [0, 4, 5, 1, 0, 0], true),
        (3, [0, 0, 0, 4, 2, 0], true),
        (33, [0, 0, 71, 72, 1, 0], true),
    ] {
        let chart = |name: &str, count| {
            let own = if count > 0 { format!(", apiVersions: {:?}", versions(name, count)) } else { String::new() };
            format!("name: demo, releaseName: {name}{own}")
        };
        let [base, sibling, first, second, file, component] = std::array::from_fn(|index| {
            chart(["base", "sibling", "first", "second", "file", "component"][index], counts[index])
        });
        sandbox.write("app/base/kustomization.yaml", format!("helmCharts: [{{{base}}}]"));
        sandbox.write("app/sibling/kustomization.yaml", format!("helmCharts: [{{{sibling}}}]"));
        let header = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component";
        sandbox.write("app/component/kustomization.yaml", format!("{header}\nhelmCharts: [{{{component}}}]"));
        let header = "apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}";
        sandbox.write("app/chart.yaml", format!("{{{header}, {file}}}"));
        sandbox.kustomization(&format!(
            "resources: [base, sibling]\ncomponents: [component]\ngenerators: [chart.yaml]\n\
             helmCharts: [{{{first}}}, {{{second}}}]"
        ));
        let given = Vec::from_iter(versions("flag", given).iter().map(|it| format!("--helm-api-versions={it}")));
        let flags = Vec::from_iter(given.iter().map(String::as_str).chain(["--enable-helm"]));
        let allowed = sandbox.build(&[&flags[..], &["--allow=api-versions-leak"]].concat());
        assert_eq!(allowed.as_bytes(), sandbox.kustomize(&flags).stdout, "{counts:?}");
        assert_has(&allowed, &["xflag/v2"]);
        if leaks {
            assert_has(&sandbox.error(&flags), &["error[api-versions-leak]"]);
        } else {
            sandbox.same(&flags);
        }
    }
}

#[test]
fn the_generator_file_and_the_older_field_work() {
    let sandbox = with_local_chart();
    write_chart(&sandbox, "app/vendor/demo", "2.0.0");
    sandbox.write(
        "app/config/chart.yaml",
        "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: g}\nname: demo\nreleaseName: file\n\
         chartHome: vendor\nIncludeCRDs: true\nunknown: ignored\nvaluesInline: {size: 5, flag: on}\n",
    );
    sandbox.kustomization("namespace: outer\nbuildMetadata: [originAnnotations]\ngenerators: [config/chart.yaml]\n");
    assert_has(&sandbox.same(HELM), &["version: 2.0.0", "namespace: default"]);
    sandbox.kustomization(
        "helmChartInflationGenerator:\n- {chartName: demo, chartHome: vendor, releaseName: old, values: mine.yaml,\n   \
         valuesLocal: {size: 7}, releaseNamespace: ignored, helmBin: ignored, extraArgs: [--ignored]}\n",
    );
    assert_has(&sandbox.same(HELM), &["version: 2.0.0", r#""size":7"#]);
    // The plugin flag turns helm on as well.
    sandbox.kustomization("helmGlobals: {chartHome: vendor, configHome: helm-home}\nhelmCharts: [{name: demo}]\n");
    assert_has(&sandbox.same(&["--enable-alpha-plugins"]), &["version: 2.0.0"]);
}

#[test]
fn each_overlay_passes_its_namespace_to_a_shared_base() {
    let sandbox = Sandbox::new();
    write_chart(&sandbox, "base/charts/demo", "1.0.0");
    sandbox.write("base/kustomization.yaml", "helmCharts: [{name: demo}]\n");
    for name in ["a", "b"] {
        sandbox.write(
            &format!("{name}/kustomization.yaml"),
            format!("namespace: {name}\nnamePrefix: {name}-\nresources: [../base]\n"),
        );
    }
    sandbox.kustomization("resources: [../a, ../b]\n");
    assert_has(&sandbox.same(HELM), &["namespace: a", "namespace: b"]);
}

#[test]
fn the_example_picks_its_api_versions() {
    let sandbox = Sandbox::new();
    sandbox.copy_from_project("examples/helm", "app");
    for flags in HELMS {
        assert_has(&sandbox.same(flags), &["batch/v1beta1", "policy/v1beta1"]);
        let served = ["--helm-api-versions=batch/v1/CronJob", "--helm-api-versions=policy/v1/PodDisruptionBudget"];
        assert!(!sandbox.same(&[flags, &served].concat()).contains("beta"));
    }
    let patch = "patches:\n- target: {kind: CronJob}\n  patch: '[{\"op\": \"replace\", \"path\": \"/apiVersion\", \"value\": \"batch/v1\"}]'\n";
    sandbox.append("app/kustomization.yaml", patch);
    assert_has(&sandbox.same(HELM), &["batch/v1\n", "policy/v1beta1"]);
}

#[test]
fn charts_are_templated_side_by_side_and_never_stored() {
    let mut sandbox = with_local_chart();
    sandbox.set_env("RAYON_NUM_THREADS", "2");
    // Each `helm template` waits until the other has started.
    let both = "[ -e started-a ] && [ -e started-b ]";
    let wait = format!("touch started-$2; for _ in $(seq 300); do {both} || sleep 0.1; done; {both} || exit 1");
    sandbox.script("bin/waiting-helm", &format!("if [ $1 = template ]; then {wait}; fi\nexec helm \"$@\""));
    sandbox.write("app/charts/demo/templates/random.yaml", config_map("r{{ randNumeric 20 }}"));
    sandbox.kustomization(
        "helmCharts: [{name: demo, releaseName: a, valuesInline: {password: hunter2}}, {name: demo, releaseName: b}]",
    );
    assert_ne!(sandbox.build(&["--enable-helm", "--helm-command=waiting-helm"]), sandbox.build(HELM));
    assert!(!sandbox.has_stored("hunter2"));
}

#[test]
fn ordinary_values_that_kustomize_mishandles_are_rendered_with_a_warning() {
    let sandbox = with_local_chart();
    sandbox.kustomization("helmCharts: [{name: demo, valuesFile: mine.yaml, valuesInline: {size: 3}}]");
    sandbox.write("app/mine.yaml", "first: &shared {a: 1}\nsecond: *shared\n");
    assert!(!crate::sandbox::text(&sandbox.kustomize(HELM).stdout).contains("second"));
    assert_has(&sandbox.build(HELM), &[r#""second":{"a":1}"#]);
    assert_has(&sandbox.warnings(HELM), &["alias", "mine.yaml:2"]);

    sandbox.write("app/mine.yaml", "# Nothing yet.\n");
    assert!(!sandbox.kustomize(HELM).status.success());
    assert_has(&sandbox.warnings(HELM), &["empty"]);

    std::fs::remove_file(sandbox.path("app/charts/demo/values.yaml")).unwrap();
    sandbox.kustomization("helmCharts: [{name: demo}]");
    assert!(!sandbox.kustomize(HELM).status.success());
    assert_has(&sandbox.warnings(HELM), &["no `values.yaml`"]);
}

#[test]
fn faults_name_the_entry() {
    let sandbox = with_local_chart();
    sandbox.script("bin/helm2", "echo 'Client: v2.17.0+ga690bad'");
    sandbox.script("bin/tattling-helm", "touch ran");
    sandbox.kustomization("helmCharts:\n- name: demo\n");
    assert_has(&sandbox.both_fail(&["--helm-command=tattling-helm"]), &["--enable-helm", "kustomization.yaml:2"]);
    assert!(!sandbox.path("ran").exists());
    assert_has(
        &sandbox.both_fail(&["--enable-helm", "--helm-command=absent"]),
        &["cannot run `absent`", "kustomization.yaml:2"],
    );
    assert_has(&sandbox.both_fail(&["--enable-helm", "--helm-command=helm2"]), &["not helm 3 or 4", "v2.17.0"]);

    sandbox.write("outside.yaml", "a: 1\n");
    write_chart(&sandbox, "demo", "1.0.0");
    for (fields, message) in [
        ("{releaseName: a}", "needs a `name`"),
        ("{name: absent}", "no `repo`"),
        ("{name: demo, valuesMerge: mix}", "`override`"),
        ("{name: demo, valuesFile: absent.yaml}", "absent.yaml"),
        ("{name: demo, valuesFile: ../outside.yaml}", "outside"),
        ("{name: demo, additionalValuesFiles: [../outside.yaml]}", "outside"),
        ("{name: ../../demo}", "outside"),
        ("{name: demo, valuesInline: {image: text}}", "`image`"),
        ("{name: demo, releaseName: Not_Valid}", "invalid release name"),
        ("{name: demo, includeCRD: true}", "includeCRDs"),
    ] {
        sandbox.kustomization(&format!("helmCharts:\n- {fields}\n"));
        assert_has(&sandbox.both_fail(HELM), &[message, "kustomization.yaml:2"]);
    }

    sandbox.kustomization("helmCharts:\n- name: demo\n");
    sandbox.write("app/charts/demo/templates/bad.yaml", "{{ required \"give me a host\" .Values.host }}");
    for flags in HELMS {
        assert_has(&sandbox.both_fail(flags), &["give me a host", "templates/bad.yaml", "kustomization.yaml:2"]);
    }
    // What helm accepts and a kustomization does not is traced to its template.
    sandbox.write("app/charts/demo/templates/bad.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {}\n");
    assert_has(&sandbox.both_fail(HELM), &["demo/templates/bad.yaml", "kustomization.yaml:2"]);
    // So is a finding that is made long after the chart was read.
    sandbox.write("app/charts/demo/templates/bad.yaml", config_map("bad") + "date: {}\n");
    let strict = sandbox.error(&["--enable-helm", "--strict"]);
    assert_has(&strict, &["unknown-field", "demo/templates/bad.yaml (rendered):", "kustomization.yaml:2"]);
}

#[test]
fn text_never_becomes_an_option() {
    let sandbox = with_local_chart();
    for field in ["releaseName: --output-dir=out, name: demo", "name: --help, repo: 'oci://x'", "name: a, repo: --help"]
    {
        sandbox.kustomization(&format!("helmCharts: [{{{field}}}]"));
        assert_has(&sandbox.error(HELM), &["starts with `-`"]);
    }
    sandbox.kustomization("helmCharts: [{name: demo, namespace: --skip-tests}]");
    assert_has(&sandbox.same(HELM), &["namespace: --skip-tests", "release-name-test"]);
}

#[test]
fn a_chart_in_a_remote_base_stays_in_its_clone() {
    let sandbox = Sandbox::new();
    write_chart(&sandbox, "private/demo", "1.0.0");
    for name in ["good", "linked"] {
        write_chart(&sandbox, &format!("repo/{name}/charts/demo"), "1.0.0");
        sandbox.write(&format!("repo/{name}/kustomization.yaml"), "helmCharts: [{name: demo}]");
    }
    symlink(sandbox.path("private/demo/values.yaml"), sandbox.path("repo/linked/charts/demo/stolen")).unwrap();
    let home = sandbox.absolute("private");
    sandbox.write(
        "repo/elsewhere/kustomization.yaml",
        format!("helmGlobals: {{chartHome: {home}}}\nhelmCharts: [{{name: demo, valuesMerge: replace, valuesInline: {{a: 1}}}}]"),
    );
    sandbox.commit("repo");
    let include =
        |name: &str| sandbox.kustomization(&format!("resources: ['file://{}//{name}']", sandbox.absolute("repo")));
    include("good");
    sandbox.same(HELM);
    for name in ["linked", "elsewhere"] {
        include(name);
        assert_has(&sandbox.error(HELM), &["outside"]);
    }
}

#[test]
fn jobs_bounds_the_helms_that_run_at_once() {
    let sandbox = with_local_chart();
    sandbox.script("bin/lone-helm", "mkdir running || exit 1\nhelm \"$@\"\nrmdir running");
    sandbox.kustomization("helmCharts: [{name: demo, releaseName: a}, {name: demo, releaseName: b}]");
    assert_eq!(sandbox.build(&["--enable-helm", "--helm-command=lone-helm", "--jobs=1"]), sandbox.same(HELM));
}
