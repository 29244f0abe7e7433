//! The second promise of `docs/security.md`: what a repository holds cannot lead a gate out of it.

use super::repository::{Repository, config_map};

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_or_in_its_git_folder_is_read() {
    let repository = Repository::empty();
    repository.root("../private", "MARKER");
    repository.write("../private/vars.env", "KEY=MARKER\n");
    repository.git("config test.note MARKER");
    repository.root("app", "old");
    repository.commit();
    repository.link("app/door", "../../private");
    let absolute = format!("resources: [{}/../private/map.yaml]", repository.top.display());
    for kustomization in [
        "resources: [../../private]",
        "resources: [door]",
        "resources: [door/map.yaml]",
        &absolute,
        "resources: [map.yaml]\npatches: [{path: ../../private/map.yaml}]",
        "configMapGenerator: [{name: a, envs: [door/vars.env]}]",
        "configMapGenerator: [{name: a, files: [../.git/config]}]",
    ] {
        repository.write("app/kustomization.yaml", kustomization);
        for gate in ["check", "diff --base HEAD", "deps app", "check --format json"] {
            let run = repository.run(&format!("{gate} --load-restrictor LoadRestrictionsNone"));
            assert!(run.status != 0 && !run.text().contains("MARKER"), "{gate} of {kustomization}: {}", run.text());
        }
        repository.run("build app --load-restrictor LoadRestrictionsNone").exits(0).says("MARKER");
    }
    repository.write("app/kustomization.yaml", "resources: [../../private]");
    repository.run("diff --base HEAD").exits(2).says("--allow-read");
    repository.run("diff --base HEAD --allow-read ../private").exits(1).says("MARKER");
}

#[test]
fn no_text_of_a_file_controls_a_terminal_or_a_runner() {
    let repository = Repository::empty();
    repository.root("app", "old");
    repository.commit();
    let hostile = r#""\e[2J\r\u009b\n::error::MARKER\n##[error]MARKER\n""#;
    for (file, text) in [
        ("app/map.yaml", config_map(hostile, hostile)),
        ("app/kustomization.yaml", format!("resources: [{hostile}]")),
        ("app/kustomization.yaml", format!("{hostile}: a")),
    ] {
        repository.write(file, &text);
        for gate in ["check", "check --format github", "diff --base HEAD", "diff --base HEAD --format markdown"] {
            let said = repository.run(gate).says("MARKER").text();
            assert!(!said.contains(|c: char| c.is_control() && c != '\n') && !said.contains("##["), "{gate}: {said:?}");
            assert!(!said.lines().any(|line| line.trim_start().starts_with("::error::")), "{gate}: {said}");
        }
    }
}

#[test]
fn a_misplaced_secret_is_not_quoted() {
    let repository = Repository::empty();
    for generator in ["envs: [KEY=MARKER]", "files: [KEY=MARKER]", "literals: [KEY=MARKER, KEY=MARKER]"] {
        repository.write("kustomization.yaml", &format!("secretGenerator:\n- name: a\n  {generator}\n"));
        for command in ["build", "check --format json"] {
            let said = repository.run(command).exits(1).text();
            assert!(!said.contains("MARKER"), "{said}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_git_ignores_is_not_read_even_if_the_change_drops_its_rule() {
    let repository = Repository::empty();
    repository.root("app", "old");
    repository.write(".gitignore", ".env\nlocal/\n");
    repository.write("app/charts/a/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    repository.write("app/charts/a/values.yaml", "{}");
    repository.write("app/charts/a/templates/map.yaml", &config_map("a", "a-{{ .Files.Get \".env\" }}"));
    repository.commit();
    for file in ["app/.env", "app/local/notes", "app/charts/a/.env"] {
        repository.write(file, "KEY=MARKER");
    }
    repository.link("app/door", "local/notes");
    let flags = "--enable-helm --helm-engine builtin";
    for rules in [".env\nlocal/\n", ""] {
        repository.write(".gitignore", rules);
        for kustomization in [
            "configMapGenerator: [{name: a, envs: [.env]}]",
            "configMapGenerator: [{name: a, files: [door]}]",
            "resources: [local/notes]",
            "helmCharts: [{name: a}]",
        ] {
            repository.write("app/kustomization.yaml", kustomization);
            for gate in ["diff --base HEAD", "check --since HEAD"] {
                repository.run(&format!("{gate} {flags}")).never_says("MARKER");
            }
            repository.run(&format!("build app {flags}")).says("MARKER");
        }
    }
    repository.write("app/kustomization.yaml", "secretGenerator: [{name: a, envs: [.env], files: [door]}]");
    repository.run("check --since HEAD").exits(0);
    repository.run("diff --base HEAD --show-secrets").says("KEY").never_says("TUFSS0VS").never_says("S0VZPU1BUktFUg");
    repository.write("app/kustomization.yaml", "configMapGenerator: [{name: a, envs: [.env]}]");
    repository.run("check --since HEAD").exits(1).says("git ignores it");
    repository.run("diff --base HEAD --allow-read app/.env").says("MARKER");
    repository.git("add --force app/.env");
    repository.run("diff --base HEAD").says("MARKER");
}
