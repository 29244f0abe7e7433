//! `list --affected-by`, `list --since` and `deps`.

use insta::assert_snapshot;

use super::repository::Repository;

const BOTH: [&str; 2] = ["overlays/production", "overlays/staging"];

#[test]
fn a_file_reaches_the_roots_that_read_it_from_any_folder() {
    let shop = Repository::shop();
    assert_eq!(shop.run("list --affected-by base/settings.env").lines(), BOTH);
    assert_eq!(shop.run("list --affected-by components/monitoring README.md").lines(), BOTH[..1]);
    assert_eq!(shop.run("list overlays/staging --affected-by base/service.yaml").lines(), BOTH[1..]);
    assert_eq!(shop.run("list --affected-by README.md --format json").exits(0).stdout, "[]\n");
    let below = shop.run_in("base", "list --affected-by service.yaml");
    assert_eq!(below.lines(), ["../overlays/production", "../overlays/staging"]);
}

#[test]
fn since_counts_committed_staged_untracked_deleted_and_renamed_files() {
    let changes: [fn(&Repository); 6] = [
        |shop| shop.edit("overlays/production/resources.yaml", "500m", "1"),
        |shop| drop(shop.git("rm -q overlays/production/resources.yaml")),
        |shop| drop(shop.git("mv overlays/production/resources.yaml overlays/production/size.yaml")),
        |shop| drop(shop.git("mv components/monitoring components/metrics")),
        |shop| shop.write("components/monitoring/kustomization.yml", "resources: []\n"),
        |shop| shop.write("overlays/production/kustomization.yaml", "{"),
    ];
    for change in changes {
        let shop = Repository::shop();
        change(&shop);
        assert_eq!(shop.run("list --since HEAD").lines(), BOTH[..1]);
        shop.commit();
        assert_eq!(shop.run("list --since HEAD~").lines(), BOTH[..1]);
        shop.write("base/service.yaml", &shop.read("base/service.yaml"));
        assert_eq!(shop.run("list --since HEAD").exits(0).stdout, "");
    }
}

#[test]
fn every_kind_of_input_counts_even_after_a_fault_or_a_remote_base() {
    let repository = Repository::empty();
    repository.write(
        "app/kustomization.yaml",
        "resources: [missing.yaml, 'https://example.invalid/base?ref=1']\nbases: [../old]\ncrds: [crd.json]\n\
         configurations: [config.yaml]\nopenapi: {path: schema.json}\npatches: [{path: patch.yaml}]\n\
         patchesStrategicMerge: [merge.yaml]\npatchesJson6902: [{path: json.yaml}]\nreplacements: [{path: copy.yaml}]\n\
         configMapGenerator: [{name: a, files: [key=keyed.txt, plain.txt], env: one.env}]\n\
         secretGenerator: [{name: b, envs: [../shared/two.env]}]\nhelmGlobals: {chartHome: ../charts}\n\
         helmCharts: [{name: web, valuesFile: values.yaml, additionalValuesFiles: [more.yaml]}]\n\
         generators: [generators.yaml]\ntransformers: [../configs]\n\
         validators:\n- |\n  apiVersion: example.com/v1\n  kind: Lint\n  metadata: {name: a}\n  rules: ../rules.txt\n",
    );
    repository.write(
        "app/generators.yaml",
        "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: c}, files: [k=../shared/three.txt]}\n---\n\
         {apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: d}, name: db, chartHome: ../charts}\n\
         ---\napiVersion: example.com/v1\nkind: Make\nmetadata:\n  name: e\n  annotations:\n    \
         config.kubernetes.io/function: 'exec: {path: ../bin/make, args: [../bin/data]}'\n",
    );
    repository.write("old/kustomization.yaml", "resources: [a.yaml]\n");
    repository.write("configs/kustomization.yaml", "resources: [patcher.yaml]\n");
    let patcher = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: f}, path: ../shared/four.yaml}";
    repository.write("configs/patcher.yaml", patcher);
    repository.write("plugin-home/README", "");
    let beside = "missing.yaml crd.json config.yaml schema.json patch.yaml merge.yaml json.yaml copy.yaml keyed.txt \
                  plain.txt one.env values.yaml more.yaml";
    let elsewhere = "old/a.yaml shared/two.env shared/three.txt shared/four.yaml charts/web/templates/new.yaml \
                     charts/db/Chart.yaml bin/make bin/data rules.txt plugin-home/example.com/v1/lint/Lint";
    let mut files: Vec<String> = beside.split(' ').map(|name| format!("app/{name}")).collect();
    files.extend(elsewhere.split(' ').map(str::to_owned));
    for file in &files {
        assert_eq!(repository.run(&format!("list --affected-by {file}")).lines(), ["app"], "{file}");
        repository.write(file, "");
    }
    assert_eq!(repository.run("list --affected-by shared/other.txt charts/other/Chart.yaml").exits(0).stdout, "");
    let deps = repository.run("deps app");
    let unlisted: Vec<&String> = files.iter().filter(|file| !deps.lines().contains(&file.as_str())).collect();
    // That one is only a guess at what a program reads.
    assert_eq!(unlisted, ["rules.txt"]);
}

#[cfg(unix)]
#[test]
fn links_count_and_so_does_what_they_lead_to() {
    let repository = Repository::empty();
    for version in ["v1", "v2"] {
        repository.write(&format!("{version}/kustomization.yaml"), "resources: [map.yaml]\n");
        repository.write(&format!("{version}/map.yaml"), &super::repository::config_map("a", version));
    }
    repository.write("app/kustomization.yaml", "resources: [../current]\n");
    let link = |target: &std::path::Path, name| std::os::unix::fs::symlink(target, repository.top.join(name)).unwrap();
    link("stable".as_ref(), "current");
    link(&repository.top.join("v1"), "stable");
    repository.commit();
    assert_eq!(repository.run("list --affected-by current/map.yaml").lines(), ["app"]);
    repository.git("rm -q stable");
    link("v2".as_ref(), "stable");
    assert_eq!(repository.run("list --since HEAD").lines(), ["app"]);
    assert!(repository.run("diff --base HEAD").exits(1).stdout.contains("- v1\n  + v2\n"));
}

#[test]
fn git_trouble_gets_a_clear_message() {
    let shop = Repository::shop();
    shop.edit("base/settings.env", "EUR", "USD");
    shop.commit();
    shop.git(&format!("clone -q --depth 1 file://{} shallow", shop.top.display()));
    for (command, status) in [("list --since", 1), ("check --since", 1), ("diff --base", 2)] {
        let says = |folder, revision, words| {
            let run = shop.run_in(folder, &format!("{command}={revision}")).exits(status);
            assert!(run.stdout.is_empty() && run.stderr.contains(words), "{run:?}");
        };
        says(".", "mian", "did you mean `main`?");
        says(".", "--output=x", "git knows no revision `--output=x`");
        says("shallow", "HEAD~", "this shallow clone does not have the revision `HEAD~`");
        says("..", "HEAD", "needs a git repository");
    }
}

#[test]
fn deps_lists_files_and_draws_kustomizations() {
    let shop = Repository::shop();
    shop.edit(
        "overlays/staging/kustomization.yaml",
        "resources:\n",
        "resources:\n  - https://u:p@example.invalid/a\"b\n",
    );
    let show =
        |format| shop.run(&format!("deps overlays/production overlays/staging --format {format}")).exits(0).stdout;
    assert_snapshot!("deps", ["text", "mermaid", "dot"].map(show).join("\n"));
    assert_eq!(shop.run("deps overlays").exits(1).stdout, "");
}
