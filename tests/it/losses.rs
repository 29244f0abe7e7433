//! No command loses or exposes a file of the user's.

use std::fs;
use std::path::Path;

use crate::support::{Run, command, config_map, run, tree};

const ROOT: &str = "resources: [map.yaml]\n";

/// Each test has a cache of its own, since that keeps the list of written files.
fn krender(top: &Path, folder: &str, words: &str) -> Run {
    run(command(top.join(folder)).env("KRENDER_CACHE_DIR", top.join(".cache")).args(words.split(' ')))
}

fn read(top: &Path, file: &str) -> String {
    fs::read_to_string(top.join(file)).unwrap()
}

fn replicas(count: usize) -> String {
    format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{replicas: {count}}}}}")
}

fn sync(name: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1m, prune: true, path: ./web, sourceRef: {{kind: GitRepository, name: flux-system}}}}\n"
    )
}

#[test]
fn fix_keeps_the_order_in_which_patches_run() {
    let file = format!(
        "resources: [web.yaml]\npatchesStrategicMerge: ['{}']\npatches: [{{patch: '{}'}}]\n",
        replicas(1),
        replicas(5)
    );
    let folder = tree([("web.yaml", replicas(2)), ("kustomization.yaml", file)]);
    krender(folder.path(), "", "edit fix").output();
    assert!(!read(folder.path(), "kustomization.yaml").contains("patchesStrategicMerge"));
    assert!(krender(folder.path(), "", "build").output().contains("replicas: 5"));
}

#[test]
fn fix_leaves_a_component_alone_if_a_root_that_includes_it_would_change() {
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnamespace: early\npatchesJson6902:\n\
        - target: {kind: ConfigMap, name: a}\n  patch: '[{\"op\": \"add\", \"path\": \"/metadata/namespace\", \"value\": \"late\"}]'\n";
    let folder = tree([
        ("parts/late/kustomization.yaml", component),
        ("prod/kustomization.yaml", "resources: [map.yaml]\ncomponents: [../parts/late]\n"),
        ("prod/map.yaml", &config_map("a")),
    ]);
    krender(folder.path(), "parts/late", "edit fix").fails_with(&["would change", "prod"]);
    assert_eq!(read(folder.path(), "parts/late/kustomization.yaml"), component);
    krender(folder.path(), "parts/late", "edit fix --no-verify").output();
    assert_ne!(read(folder.path(), "parts/late/kustomization.yaml"), component);
}

#[test]
fn fix_leaves_vars_alone_that_a_sibling_needs() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, args: [$(POD)]}]}\n";
    let overlay = "resources: [../base]\nvars: [{name: POD, objref: {apiVersion: v1, kind: Pod, name: p}}]\n";
    let folder = tree([
        ("base/kustomization.yaml", "resources: [pod.yaml]"),
        ("base/pod.yaml", pod),
        ("one/kustomization.yaml", overlay),
        ("two/kustomization.yaml", overlay),
    ]);
    krender(folder.path(), "one", "edit fix --vars").fails_with(&["would change", "two"]);
    assert_eq!([read(folder.path(), "base/pod.yaml"), read(folder.path(), "one/kustomization.yaml")], [pod, overlay]);
}

#[test]
fn fix_moves_no_patch_of_a_root_that_it_cannot_build() {
    let file =
        format!("resources: [web.yaml]\ntransformers: [plugin.yaml]\npatchesStrategicMerge: ['{}']\n", replicas(1));
    let plugin = "apiVersion: example.com/v1\nkind: Mine\nmetadata: {name: a}\n".to_owned();
    let folder = tree([("web.yaml", replicas(2)), ("plugin.yaml", plugin), ("kustomization.yaml", file.clone())]);
    krender(folder.path(), "", "edit fix").fails_with(&["cannot be compared", "--no-verify"]);
    assert_eq!(read(folder.path(), "kustomization.yaml"), file);
}

#[test]
fn output_replaces_no_input() {
    let folder = tree([
        ("a/kustomization.yaml", "resources: [v1_configmap_a.yaml]\nnamespace: x\n".to_owned()),
        ("a/v1_configmap_a.yaml", config_map("a")),
        ("a/rendered.yaml", "kept".to_owned()),
        ("b/kustomization.yaml", "configMapGenerator: [{name: b, files: [../a/rendered.yaml]}]".to_owned()),
        ("cluster/web.yaml", sync("web")),
        ("web/map.yaml", config_map("web")),
    ]);
    for words in [
        "build --all --out-dir . --load-restrictor LoadRestrictionsNone",
        "build a -o a",
        "build a -o a/kustomization.yaml",
        "build --flux cluster -o web/map.yaml",
    ] {
        krender(folder.path(), "", words).fails_with(&["which this build reads"]);
    }
    assert_eq!(read(folder.path(), "a/rendered.yaml"), "kept");
    assert_eq!(read(folder.path(), "a/v1_configmap_a.yaml"), config_map("a"));
    assert_eq!(read(folder.path(), "web/map.yaml"), config_map("web"));
    krender(folder.path(), "", "build a --out-dir .").output();
}

#[test]
fn prune_keeps_the_roots_that_the_run_does_not_cover() {
    let roots = ["one/x/kept", "one/x/gone", "one/y/kept", "one/y/gone", "two/z"];
    let files = roots.map(|root| {
        [(format!("{root}/kustomization.yaml"), ROOT.to_owned()), (format!("{root}/map.yaml"), config_map("a"))]
    });
    let folder = tree(files.concat());
    let top = folder.path();
    let left = || ["x/gone", "y/gone", "z"].map(|place| top.join("out").join(place).exists());
    krender(top, "two", "build --all --out-dir ../out --prune").output();
    krender(top, "one", "build --all --out-dir ../out --prune").output();
    for gone in ["one/x/gone", "one/y/gone"] {
        fs::remove_dir_all(top.join(gone)).unwrap();
    }
    krender(top, "one", "build x/kept --out-dir ../out --prune").output();
    assert_eq!(left(), [true, true, true]);
    krender(top, "one", "build --all --exclude y --out-dir ../out --prune").output();
    assert_eq!(left(), [false, true, true]);
    krender(top, "one", "build --all x --out-dir ../out --prune").output();
    assert_eq!(left(), [false, true, true]);
    krender(top, "one", "build --all --out-dir ../out --prune").output();
    assert_eq!(left(), [false, false, true]);
}

#[test]
fn prune_keeps_the_apps_that_the_run_does_not_cover() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: apps, namespace: flux-system}\n\
        spec: {interval: 1m, chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}}\n";
    let folder = tree([
        ("north/apps.yaml", release.to_owned()),
        ("south/apps.yaml", sync("south") + &sync("shared")),
        ("chart/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n".to_owned()),
        ("chart/templates/apps.yaml", sync("north") + &sync("shared")),
        ("web/map.yaml", config_map("web")),
    ]);
    let top = folder.path();
    let build =
        |flags: &str| krender(top, "", &format!("build --helm-engine builtin --out-dir out --prune --flux {flags}"));
    let left = || {
        ["north", "south", "shared"].map(|app| top.join(format!("out/Kustomization/flux-system/{app}.yaml")).exists())
    };
    build("south").output();
    build("north").output();
    fs::write(top.join("chart/templates/apps.yaml"), "{{ fail \"broken\" }}").unwrap();
    assert_eq!((build("north").code, left()), (Some(1), [true; 3]));
    fs::write(top.join("chart/templates/apps.yaml"), "").unwrap();
    assert_eq!((build("north --app apps").code, left()), (Some(0), [true; 3]));
    assert_eq!((build("north").code, left()), (Some(0), [false, true, true]));
}

#[test]
fn a_list_of_written_files_in_format_1_still_opens() {
    let folder = tree([
        ("a/kustomization.yaml", ROOT),
        ("a/map.yaml", &config_map("a")),
        ("out/gone/rendered.yaml", "Wikipedia"),
        ("out/.krender-written", "krender-written 1\n9-11e60398 gone/rendered.yaml\n"),
    ]);
    krender(folder.path(), "", "build --all --out-dir out --prune").output();
    assert!(!folder.path().join("out/gone").exists());
}

#[cfg(unix)]
#[test]
fn a_secret_is_written_no_more_readable_than_its_source() {
    use std::os::unix::fs::PermissionsExt;
    let generator = "secretGenerator: [{name: login, files: [keys/password]}]";
    let folder = tree([
        ("web/kustomization.yaml", generator),
        ("web/keys/password", "Walnut-4821"),
        ("open/kustomization.yaml", ROOT),
        ("open/map.yaml", &config_map("a")),
        ("cluster/web.yaml", &sync("web")),
        ("each/.keep", ""),
        ("old.yaml", ""),
    ]);
    let top = folder.path();
    let set_mode = |path: &str, mode| fs::set_permissions(top.join(path), PermissionsExt::from_mode(mode)).unwrap();
    let mode = |path: &str| fs::metadata(top.join(path)).unwrap().permissions().mode() & 0o777;
    set_mode("web/keys/password", 0o600);
    set_mode("old.yaml", 0o644);
    for (words, file) in [
        ("build --all --out-dir out", "out/web/rendered.yaml"),
        ("build web -o old.yaml", "old.yaml"),
        ("build web -o each", "each/v1_secret_login-HASH.yaml"),
        ("build --flux cluster --out-dir apps", "apps/Kustomization/flux-system/web.yaml"),
        ("build --flux cluster -o apps.yaml", "apps.yaml"),
        ("localize web copy", "copy/keys/password"),
    ] {
        krender(top, "", words).output();
        let hashed =
            fs::read_dir(top.join("each")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).max();
        assert_eq!(mode(&file.replace("v1_secret_login-HASH.yaml", &hashed.unwrap())), 0o600, "{words}");
    }
    assert_eq!(mode("out/open/rendered.yaml"), mode("open/map.yaml"));
    assert_eq!(mode("copy/kustomization.yaml"), mode("web/kustomization.yaml"));

    set_mode("web/keys/password", 0o644);
    set_mode("web/keys", 0o700);
    krender(top, "", "build web -o closed.yaml").output();
    assert_eq!(mode("closed.yaml"), 0o600);
}
