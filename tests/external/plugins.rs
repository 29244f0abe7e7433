use crate::sandbox::{Sandbox, assert_has, config_map};

const ALPHA: &[&str] = &["--enable-alpha-plugins"];
const EXEC: &[&str] = &["--enable-alpha-plugins", "--enable-exec"];

const RESOURCES: &str = r#"apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # a comment
  annotations: {zone: b, count: 1}
spec:
  template:
    spec:
      containers:
      - name: web
        image: web:1
        args: [yes, "1", "😀", "a\tb\n", "x: ---------- a line that is long enough for the final output to fold it, but not a function's input"]
        envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: made}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: role}
"#;

fn function(spec: &str) -> String {
    format!(
        "apiVersion: example.org/v1\nkind: Fn\nmetadata:\n  name: fn\n  annotations:\n    \
         config.kubernetes.io/function: |\n      {spec}\nspec: {{b: 1, a: [x]}}\n"
    )
}

/// A kustomization with some history behind its resources, and `plugin.yaml` under `field`.
fn using(field: &str, plugin: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("LOG", &sandbox.absolute("log"));
    sandbox.write("app/base/resources.yaml", RESOURCES);
    sandbox.write(
        "app/base/kustomization.yaml",
        "namePrefix: p-\nnamespace: ns\nresources: [resources.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=1]}]\n",
    );
    sandbox.write("app/plugin.yaml", plugin);
    sandbox.kustomization(&format!("resources: [base]\nnamespace: ns\nnameSuffix: -s\n{field}: [plugin.yaml]\n"));
    sandbox
}

/// Checks that the plugin logs the same under both renderers, and returns the log.
#[track_caller]
fn same_call(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.same(flags);
    let log = sandbox.take("log");
    let (ours, theirs) = log.split_at(log.find("END\n").expect("the plugin did not run") + "END\n".len());
    assert_eq!(ours, theirs);
    ours.to_owned()
}

const RECORDER: &str = r#"{ pwd; printf '%s\n' "$@" "A=$A B=$B"; } >>"$LOG"; tee -a "$LOG"; echo END >>"$LOG""#;

#[test]
fn an_exec_function_is_called_as_kustomize_calls_it() {
    for field in ["generators", "transformers"] {
        let sandbox = using(field, &function("exec: {path: ./fn, args: [-x, a b], envs: [A=own, B=own]}"));
        sandbox.script("app/fn", RECORDER);
        let flags = [EXEC, &["-e", "B=flag"]].concat();
        assert_has(&same_call(&sandbox, &flags), &["a b\n", "A=own B=flag", "kind: ResourceList"]);
        sandbox.append("app/kustomization.yaml", "buildMetadata: [originAnnotations, transformerAnnotations]\n");
        same_call(&sandbox, &flags);
    }
}

#[test]
fn docker_is_called_as_kustomize_calls_it() {
    let plain = "container: {image: example.org/fn:1}";
    let full = "container: {image: fn, network: true, envs: [Z=1, A=own, HOME, LOG_TO_STDERR=no], mounts: \
                [{type: bind, src: ./base/, dst: /in}, {type: bind, src: out, dst: /out, rw: true}, {type: tmpfs, dst: /t}]}";
    let flags = [
        "--network",
        "--network-name=mine",
        "--as-current-user",
        "--env=A=flag",
        "-e=TERM",
        "--mount=type=bind,source=/data,target=/data,rw=true",
        "--mount=type=bind,src=../up,dst=/up",
    ];
    for field in ["generators", "transformers"] {
        for (spec, flags) in [(plain, &[][..]), (plain, &flags), (full, &flags)] {
            let sandbox = using(field, &function(spec));
            sandbox.script("bin/docker", RECORDER);
            assert_has(&same_call(&sandbox, &[ALPHA, flags].concat()), &["run\n--rm\n", "kind: ResourceList"]);
        }
    }
    let header = "apiVersion: example.org/v1\nkind: Fn\nmetadata:\n  name: fn\n";
    for older in [
        "  annotations: {config.kubernetes.io/container: fn}",
        "  annotations: {config.k8s.io/function: 'container: {image: fn}'}",
        "  configFn: {container: {image: fn}}",
    ] {
        let sandbox = using("transformers", &format!("{header}{older}\n"));
        sandbox.script("bin/docker", RECORDER);
        same_call(&sandbox, ALPHA);
    }
}

#[test]
fn a_transformer_can_edit_rename_add_and_remove() {
    let new = "- {apiVersion: v1, kind: Service, metadata: {name: added}}";
    for body in [
        "sed 's/web:1/web:2/'".to_owned(),
        "sed 's/^    name: p-settings-s/    name: renamed/'".to_owned(),
        format!("sed 's/^items:/items:\\n{new}/'"),
        "sed '/^- apiVersion: rbac/,/^    name:/d'".to_owned(),
        "sed '/internal.config.kubernetes.io/d'".to_owned(),
        format!("echo '{}'", config_map("only")),
        r#"echo '{"kind": "ResourceList", "items": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "json"}}]}'"#.to_owned(),
        "true".to_owned(),
    ] {
        let sandbox = using("transformers", &function("exec: {path: ./fn}"));
        sandbox.script("app/fn", &body);
        sandbox.append("app/kustomization.yaml", "sortOptions: {order: fifo}\n");
        sandbox.same(EXEC);
        sandbox.append("app/kustomization.yaml", "buildMetadata: [originAnnotations, transformerAnnotations]\n");
        sandbox.same(EXEC);
    }
}

#[test]
fn a_transformer_is_called_without_resources_too() {
    let sandbox = using("transformers", &function("exec: {path: ./fn}"));
    sandbox.script("app/fn", RECORDER);
    sandbox.kustomization("transformers: [plugin.yaml]\n");
    same_call(&sandbox, EXEC);
}

const GENERATED: &str = "cat <<E
apiVersion: v1
kind: Secret
metadata: {name: made, annotations: {kustomize.config.k8s.io/needs-hash: 'true'}}
stringData: {key: $KEY}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, annotations: {kustomize.config.k8s.io/behavior: merge}}
data: {b: '2'}
E";

#[test]
fn ksops_protocol_works() {
    let config = "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata:\n  name: secrets\n";
    let annotation = "  annotations:\n    config.kubernetes.io/function: 'exec: {path: ksops}'\n";
    let mut sandbox = using("generators", &format!("{config}{annotation}files: [secret.enc.yaml]\n"));
    sandbox.set_env("KEY", "hunter2");
    // Like ksops: on `PATH`, with its configuration in `items`.
    sandbox
        .script("bin/ksops", &format!("sed '/^functionConfig/,$d' | grep -q secret.enc.yaml || exit 1\n{GENERATED}"));
    let output = sandbox.same(EXEC);
    assert_has(&output, &["key: hunter2", "name: made-s-", "b: \"2\""]);
    assert!(!sandbox.has_stored("hunter2"));

    sandbox.write("app/plugin.yaml", format!("{config}files: [secret.enc.yaml]\n"));
    sandbox.set_env("XDG_CONFIG_HOME", &sandbox.absolute("xdg"));
    sandbox.script(
        "xdg/kustomize/plugin/viaduct.ai/v1/ksops/ksops",
        &format!("grep -q secret.enc.yaml $1 || exit 1\n{GENERATED}"),
    );
    assert_eq!(sandbox.same(ALPHA), output);
}

const LEGACY: &str = "apiVersion: example.org/v1\nkind: Old\nmetadata: {name: old}\n";

#[test]
fn a_legacy_plugin_is_called_as_kustomize_calls_it() {
    for (field, home) in [("generators", "home/.config/kustomize/plugin"), ("transformers", "plugins")] {
        let mut sandbox = using(field, &format!("{LEGACY}argsOneLiner: a 'b c' $HOME\nargsFromFile: args.txt\n"));
        sandbox.write("app/args.txt", "  d e\n\nf\n");
        sandbox.set_env("KUSTOMIZE_PLUGIN_HOME", &sandbox.absolute("plugins"));
        let header =
            r#"{ cat "$1"; echo "$KUSTOMIZE_PLUGIN_CONFIG_STRING$KUSTOMIZE_PLUGIN_CONFIG_ROOT"; } >>"$LOG"; shift"#;
        sandbox.script(&format!("{home}/example.org/v1/old/Old"), &format!("{header}\n{RECORDER}"));
        assert_has(&same_call(&sandbox, ALPHA), &["a\nb c\n$HOME\nd e\nf\n"]);
    }
}

#[test]
fn a_plugin_runs_at_every_inclusion_and_only_after_success() {
    let sandbox = using("transformers", &function("exec: {path: ./fn}"));
    sandbox.script("app/base/fn", "echo ran >>\"$LOG\"; cat");
    sandbox.write("app/base/plugin.yaml", sandbox.read("app/plugin.yaml"));
    sandbox.append("app/base/kustomization.yaml", "transformers: [plugin.yaml]\n");
    for name in ["a", "b"] {
        sandbox.write(&format!("app/{name}/kustomization.yaml"), format!("namePrefix: {name}\nresources: [../base]\n"));
    }
    sandbox.kustomization("resources: [a, b]\n");
    sandbox.same(EXEC);
    assert_eq!(sandbox.take("log"), "ran\n".repeat(4));
    sandbox.kustomization("resources: [missing.yaml, a]\n");
    sandbox.both_fail(EXEC);
    assert_eq!(sandbox.take("log"), "");
}

#[test]
fn a_validator_may_only_label() {
    let sandbox = using("validators", &function("exec: {path: ./fn}"));
    sandbox.script("app/fn", "true");
    let expected = sandbox.same(EXEC);
    assert_has(&expected, &["Deployment"]);
    assert_eq!(sandbox.warnings(EXEC), "");
    assert_has(&sandbox.both_fail(ALPHA), &["--enable-exec"]);
    sandbox.script("app/fn", &format!("echo '{}'", config_map("added")));
    assert_eq!(sandbox.same(EXEC), expected);

    sandbox.script("app/fn", "cat");
    assert!(!sandbox.kustomize(EXEC).status.success());
    assert_eq!(sandbox.build(EXEC), expected);
    assert_has(&sandbox.warnings(EXEC), &["prints its input back"]);
    sandbox.script("app/fn", "sed 's/^  metadata:/&\\n    labels: {validated-by: me}/'");
    assert_has(&sandbox.build(EXEC), &["validated-by: me"]);
    sandbox.script("app/fn", "sed s/web:1/web:2/");
    assert_has(&sandbox.both_fail(EXEC), &["validator changed", "Deployment"]);
}

#[test]
fn nothing_runs_without_its_flag() {
    for field in ["generators", "transformers"] {
        let mut sandbox = using(field, &function("exec: {path: ./fn}"));
        sandbox.set_env("KUSTOMIZE_PLUGIN_HOME", &sandbox.absolute("plugins"));
        for program in ["app/fn", "bin/docker", "plugins/example.org/v1/old/Old"] {
            sandbox.script(program, RECORDER);
        }
        // kustomize skips the function without a word.
        sandbox.same(ALPHA);
        assert_has(&sandbox.warnings(ALPHA), &["--enable-exec", "plugin.yaml:"]);
        for plugin in [function("exec: {path: ./fn}"), function("container: {image: fn}"), LEGACY.to_owned()] {
            sandbox.write("app/plugin.yaml", plugin);
            assert_has(&sandbox.both_fail(&["--enable-exec"]), &["--enable-alpha-plugins"]);
        }
        for (spec, message) in [
            ("{image: fn, network: true}", "--network"),
            ("{image: fn, mounts: [{type: bind, src: /etc, dst: /in}]}", "not below"),
            ("{image: fn, mounts: [{type: bind, src: a/../../b, dst: /in}]}", "not below"),
        ] {
            sandbox.write("app/plugin.yaml", function(&format!("container: {spec}")));
            assert_has(&sandbox.both_fail(ALPHA), &[message]);
        }
        for (spec, message) in [
            ("{image: --privileged}", "starts with `-`"),
            ("{image: fn, mounts: [{type: bind, src: a, dst: '/in,source=/etc'}]}", "comma"),
        ] {
            sandbox.write("app/plugin.yaml", function(&format!("container: {spec}")));
            assert_has(&sandbox.error(ALPHA), &[message]);
        }
        assert_eq!(sandbox.take("log"), "");
    }
}

#[test]
fn faults_name_the_plugin() {
    let results =
        "echo '{kind: ResourceList, items: [], results: [{severity: error, message: too many replicas}]}'; exit 1";
    for field in ["generators", "transformers"] {
        let mut sandbox = using(field, &function("exec: {path: ./fn}"));
        assert_has(&sandbox.both_fail(EXEC), &["cannot run", "plugin.yaml:"]);
        for (body, message) in [
            ("echo no key found >&2; exit 3", "no key found"),
            ("kill -9 $$", "SIGKILL"),
            ("echo 'a: [hunter2'", "printed"),
            ("echo hunter2", "printed"),
            ("printf '\\377\\001'", "printed"),
            ("echo '{kind: Secret, data: {a: hunter2}}'", "name"),
            (&format!("echo '{0}---\n{0}'", config_map("twice")), "twice"),
            (results, "too many replicas"),
        ] {
            sandbox.script("app/fn", body);
            let error = sandbox.both_fail(EXEC);
            assert_has(&error, &[message, "plugin.yaml:"]);
            assert!(!error.contains("hunter2"), "{error}");
        }
        sandbox.write("app/plugin.yaml", function("exec: {paht: ./fn}"));
        assert_has(&sandbox.both_fail(EXEC), &["paht", "plugin.yaml:"]);

        sandbox.write("app/plugin.yaml", LEGACY);
        assert_has(&sandbox.both_fail(ALPHA), &["KUSTOMIZE_PLUGIN_HOME"]);
        sandbox.set_env("KUSTOMIZE_PLUGIN_HOME", &sandbox.absolute("plugins"));
        sandbox.write("plugins/example.org/v1/old/Old.so", "");
        assert_has(&sandbox.both_fail(ALPHA), &["Go plugin", "plugin.yaml:"]);
        sandbox.write("plugins/example.org/v1/old/Old", "#!/bin/sh\n");
        assert_has(&sandbox.both_fail(ALPHA), &["chmod +x"]);
    }
}

/// A sandbox whose `plugin.yaml` runs one of the programs in `plugins/`.
fn shipped(field: &str, name: &str, arguments: &str) -> Sandbox {
    let sandbox = using(field, &function(&format!("exec: {{path: ../plugins/{name}, args: [{arguments}]}}")));
    sandbox.copy_from_project("plugins", "plugins");
    sandbox
}

#[test]
fn git_revision_records_the_commit() {
    let sandbox = shipped("generators", "git-revision", "revision");
    let commit = sandbox.commit("app");
    assert_has(&sandbox.same(EXEC), &[&commit, "dirty: \"false\""]);
    sandbox.write("app/new", "");
    assert_has(&sandbox.same(EXEC), &["dirty: \"true\""]);
}

#[test]
fn secret_from_env_makes_a_hashed_secret() {
    let mut sandbox = shipped("generators", "secret-from-env", "made, TOKEN, password=TOKEN");
    assert_has(&sandbox.both_fail(EXEC), &["TOKEN is not set"]);
    sandbox.set_env("TOKEN", "hunter2");
    assert_has(&sandbox.same(EXEC), &["TOKEN: aHVudGVyMg==", "password: aHVudGVyMg==", "name: made-s-"]);
}

#[test]
fn require_pinned_images_refuses_latest() {
    let sandbox = shipped("validators", "require-pinned-images", "");
    sandbox.append("app/kustomization.yaml", "configMapGenerator: [{name: text, files: [not-a-pod]}]\n");
    sandbox.write("app/not-a-pod", "containers:\n\n- image: web\n");
    for (image, is_pinned) in
        [("web:1", true), ("web@sha256:ab", true), ("web:latest", false), ("host:5000/web", false)]
    {
        sandbox.write("app/base/resources.yaml", RESOURCES.replace("web:1", image));
        if is_pinned {
            assert_has(&sandbox.same(EXEC), &[image]);
        } else {
            assert_has(&sandbox.both_fail(EXEC), &[&format!("Deployment p-web-s: the image {image} is not pinned")]);
        }
    }
}
