//! `edit`, `create`, `localize` and the small commands, without kustomize.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const FILE: &str = "kustomization.yaml";
const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    for (name, content) in files {
        fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        fs::write(dir.path().join(name), content).unwrap();
    }
    dir
}

/// Words have spaces between them, and `␣` stands for a space within one.
fn run(dir: &Path, words: &str) -> Output {
    let words = words.split(' ').map(|word| word.replace('␣', " "));
    Command::new(env!("CARGO_BIN_EXE_krender")).current_dir(dir).args(words).output().unwrap()
}

#[track_caller]
fn succeed(dir: &Path, words: &str) -> String {
    let output = run(dir, words);
    assert!(output.status.success(), "`{words}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn fail(dir: &Path, words: &str, message: &str) {
    let output = run(dir, words);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && output.stdout.is_empty() && error.contains(message), "{words}: {error}");
}

fn read(dir: &TempDir, name: &str) -> String {
    fs::read_to_string(dir.path().join(name)).unwrap()
}

/// Each case is a file, an edit, and the file afterwards.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    let mut wrong = String::new();
    for (before, edit, after) in cases {
        let dir = folder(&[(FILE, before), ("a.yaml", MAP), ("b.yaml", ""), (".c.yaml", "")]);
        let error = String::from_utf8(run(dir.path(), &format!("edit {edit}")).stderr).unwrap();
        if read(&dir, FILE) != *after {
            wrong += &format!("{edit}\n from {before:?}\n gave {:?}\n not  {after:?}\n{error}\n", read(&dir, FILE));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn comments_order_indentation_and_quotes_stay() {
    check(&[
        (
            "# top\nimages:\n  # why\n  - name: z  # last\n    newTag: '1'  # pin\n\n  - name: a\n# end\n",
            "set image z:2 m=n:3",
            "# top\nimages:\n  # why\n  - name: z  # last\n    newTag: '2'  # pin\n\n  - name: a\n  - name: m\n    newName: \"n\"\n    newTag: \"3\"\n# end\n",
        ),
        ("images:\n- newTag: a\n  name: x\n", "set image x@d", "images:\n- name: x\n  digest: d\n"),
        ("images:\n- name: x\n  newTag: a\n", "set image x=w:*", "images:\n- name: x\n  newTag: a\n  newName: w\n"),
        (
            "resources:\n  - x\n  # - w\n",
            "add component a.yaml",
            "resources:\n  - x\n  # - w\ncomponents:\n  - a.yaml\n",
        ),
        ("resources:\n- x # 1\n# 2\n- w # 3\n", "remove resource x", "resources:\n# 2\n- w # 3\n"),
        ("kind: Kustomization\nresources:\n# 1\n- x\n", "remove resource x", "kind: Kustomization\n# 1\n"),
        ("resources: [] # none\n", "add resource *.yaml", "resources: # none\n- a.yaml\n- b.yaml\n"),
        ("NameSpace: a # 1\n", "set namespace b", "NameSpace: b # 1\n"),
        ("---\nnamespace: # 1\n---\n", "set namespace b", "---\nnamespace: b # 1\n---\n"),
        ("null\n", "set namespace b", "namespace: b\n"),
        ("{}\n", "set namespace b", "namespace: b\n"),
        ("# nothing", "set namespace b", "# nothing\nnamespace: b\n"),
        ("bases:\n- x\n", "add resource a.yaml", "bases:\n- x\n- a.yaml\n"),
    ]);
}

#[test]
fn brackets_stay() {
    check(&[
        ("resources: [x,  w] # 1\n", "add resource a.yaml", "resources: [x,  w, a.yaml] # 1\n"),
        ("resources: [ x, w, z ]\n", "remove resource x z", "resources: [ w ]\n"),
        (
            "resources: [\n  x, # 1\n  w # 2\n]\n",
            "add resource a.yaml",
            "resources: [\n  x, # 1\n  w, # 2\n  a.yaml\n]\n",
        ),
        ("images:\n- {name: x, newTag: a}\n", "set image x:b", "images:\n- {name: x, newTag: b}\n"),
        (
            "{\n  \"namespace\": \"a\"\n}\n",
            "set nameprefix p",
            "{\n  \"namespace\": \"a\",\n  \"namePrefix\": \"p\"\n}\n",
        ),
    ]);
}

#[test]
fn a_value_stays_text() {
    check(&[
        ("", "set image x:1.10", "images:\n- name: x\n  newTag: \"1.10\"\n"),
        (
            "",
            "add annotation on:yes b:a:␣b c d:#",
            "commonAnnotations:\n  \"on\": \"yes\"\n  b: 'a: b'\n  c: \"\"\n  d: '#'\n",
        ),
        ("", "set namesuffix -- -1", "nameSuffix: \"-1\"\n"),
        (
            "",
            "add patch --kind K --patch -␣op:␣x\n␣␣a:␣b",
            "patches:\n- patch: |-\n    - op: x\n      a: b\n  target:\n    kind: K\n",
        ),
        ("", "add label --without-selector=false --force=true a:b", "commonLabels:\n  a: b\n"),
    ]);
}

#[test]
fn what_depends_on_changed_text_keeps_its_value() {
    check(&[
        ("namespace: &n a\nnamePrefix: *n\n", "set namespace b", "namespace: &n b\nnamePrefix: a\n"),
        ("namespace: &n a\nnamePrefix: *n\n", "set nameprefix b", "namespace: &n a\nnamePrefix: b\n"),
        ("namespace: &n a\nnamePrefix: *n\n", "set namesuffix b", "namespace: &n a\nnamePrefix: *n\nnameSuffix: b\n"),
        ("patches:\n- patch: |\n    a: b", "set namespace x", "patches:\n- patch: |-\n    a: b\nnamespace: x\n"),
        (
            "commonLabels: &l\n  a: b\ncommonAnnotations:\n  <<: *l\n  c: d\n",
            "remove annotation a",
            "commonLabels: &l\n  a: b\ncommonAnnotations:\n  c: d\n",
        ),
        ("commonLabels:\n  <<: {a: b}\n", "add label c:d", "commonLabels:\n  a: b\n  c: d\n"),
        ("commonLabels:\n  ? a\n  : b\n", "add label c:d", "commonLabels:\n  a: b\n  c: d\n"),
        // kustomize sorts images, which decides whether one renames what another has renamed.
        (
            "images:\n- name: b\n  newName: c\n",
            "set image a=b",
            "images:\n- name: a\n  newName: b\n- name: b\n  newName: c\n",
        ),
    ]);
}

#[test]
fn line_ends_and_encodings_stay() {
    check(&[
        ("\u{feff}namespace: a\r\n", "set nameprefix p", "\u{feff}namespace: a\r\nnamePrefix: p\r\n"),
        ("# 1\nnamespace: a\r\n# 2\n", "set namespace b", "# 1\nnamespace: b\r\n# 2\n"),
        ("namespace: a", "set namespace b", "namespace: b"),
    ]);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let dir = folder(&[]);
    fs::write(dir.path().join(FILE), utf16("\u{feff}namespace: a\r\n")).unwrap();
    succeed(dir.path(), "edit set namespace b");
    assert_eq!(fs::read(dir.path().join(FILE)).unwrap(), utf16("\u{feff}namespace: b\r\n"));
}

#[cfg(unix)]
#[test]
fn a_link_and_a_mode_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir = folder(&[("real.yaml", "namespace: a\n"), ("app/.keep", "")]);
    fs::set_permissions(dir.path().join("real.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../real.yaml", dir.path().join("app").join(FILE)).unwrap();
    succeed(&dir.path().join("app"), "edit set namespace b");
    assert_eq!(read(&dir, "real.yaml"), "namespace: b\n");
    assert!(dir.path().join("app").join(FILE).is_symlink());
    assert_eq!(fs::metadata(dir.path().join("real.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_failed_edit_changes_nothing() {
    let before = "commonLabels:\n  a: b\nsecretGenerator:\n- name: s\n  literals: [k=v]\n";
    let dir = folder(&[(FILE, before)]);
    for (edit, message) in [
        ("add label new:1 a:c", "--force"),
        ("set image a:1 b", "says nothing to change"),
        ("set replicas a=1 b=x", "NAME=COUNT"),
        ("add resource missing.yaml", "missing.yaml"),
        ("add secret s --from-literal k=w", "twice"),
        ("set secret s --from-literal other=w", "no literal `other`"),
        ("remove configmap s", "has no `s`"),
        ("remove label a,z", "no key `z`"),
        ("set annotation a/b/c:d", "no valid key"),
    ] {
        fail(dir.path(), &format!("edit {edit}"), message);
        assert_eq!((read(&dir, FILE).as_str(), fs::read_dir(dir.path()).unwrap().count()), (before, 1));
    }
}

#[test]
fn fix_moves_comments_with_their_entries() {
    check(&[(
        "kind: Kustomization\nbases:\n- a.yaml # 1\ncommonLabels:\n  # 2\n  a: b # 3\npatches:\n- path: a.yaml\npatchesStrategicMerge:\n# 4\n- b.yaml # 5\n",
        "fix",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n- a.yaml # 1\nlabels:\n- pairs:\n    # 2\n    a: b # 3\n  includeSelectors: true\npatches:\n- path: a.yaml\n# 4\n- path: b.yaml # 5\n",
    )]);
}

#[test]
fn vars_become_replacements_that_build_the_same() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers:\n  - name: c\n    args: [$(MAP), a/$(MAP)/b] # 1\n";
    let top = "namePrefix: x-\nresources: [base]\nvars:\n- name: MAP\n  objref: {apiVersion: v1, kind: ConfigMap, name: map}\n";
    let base = "resources: [map.yaml, pod.yaml]\n";
    let dir = folder(&[(FILE, top), ("base/kustomization.yaml", base), ("base/map.yaml", MAP), ("base/pod.yaml", pod)]);
    let before = succeed(dir.path(), "build");
    succeed(dir.path(), "edit fix --vars");
    assert!(before.contains("a/x-map/b") && !read(&dir, FILE).contains("vars"));
    assert_eq!(read(&dir, "base/pod.yaml"), pod.replace("$(MAP)", "MAP_PLACEHOLDER"));
    assert_eq!(succeed(dir.path(), "build"), before);
}

#[test]
fn create_finds_resources_and_overwrites_nothing() {
    let dir = folder(&[
        ("a.yaml", MAP),
        ("notes.txt", "text"),
        ("sub/b.yml", MAP),
        ("base/Kustomization", ""),
        ("base/c.yaml", MAP),
    ]);
    fail(dir.path(), "create --labels :x", "has no key");
    succeed(dir.path(), "create --autodetect --recursive --namesuffix -x --labels a:1");
    let fields = "resources:\n- a.yaml\n- base\n- sub/b.yml\nnameSuffix: -x\ncommonLabels:\n  a: \"1\"\n";
    assert_eq!(read(&dir, FILE), format!("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n{fields}"));
    fail(dir.path(), "create", "exists already");
}

#[test]
fn localize_copies_only_what_is_used_within_the_scope() {
    let top = "# 1\nresources: [../base]\n";
    let base = ("in/base/kustomization.yaml", "resources: [a.yaml]\n");
    let dir = folder(&[("in/app/kustomization.yaml", top), base, ("in/base/a.yaml", MAP), ("in/base/unused", "")]);
    fail(dir.path(), "localize in/app out", "outside the scope");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    succeed(dir.path(), "localize in/app out --scope in");
    assert_eq!(read(&dir, "out/app/kustomization.yaml"), top);
    assert_eq!(succeed(dir.path(), "build out/app"), MAP);
    assert!(!dir.path().join("out/base/unused").exists());
    fail(dir.path(), "localize in/base out", "exists already");
}

#[test]
fn the_small_commands_answer() {
    let dir = folder(&[(FILE, "resources: [a.yaml]\n"), ("a.yaml", MAP)]);
    let (dir, own) = (dir.path(), env!("CARGO_PKG_VERSION"));
    for words in ["version", "version --short"] {
        assert_eq!(succeed(dir, words), format!("v5.8.1 (krender {own})\n"));
    }
    assert_eq!(succeed(dir, "--version"), format!("krender {own}\n"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(succeed(dir, &format!("completion {shell}")).contains("autodetect"));
    }
    assert!(succeed(dir, "edit --help").starts_with("Change the kustomization"));
    fail(dir, "cfg tree .", "not supported");
    fail(dir, "fn run --image x", "not supported");
    let json = "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"map\"}}\n";
    assert_eq!(succeed(dir, "build --output-format json"), json);
    // Printing turns this line break into a space.
    fs::write(dir.join("a.yaml"), format!("{MAP}data:\n  a: \"b\\Nc\"\n")).unwrap();
    assert!(succeed(dir, "build").contains("a: b c") && succeed(dir, "build --output-format json").contains("b c"));
}
