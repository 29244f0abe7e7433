//! The hooks, installed by pre-commit from a local git URL and run by `git commit`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::repository::{Repository, Run, config_map};

/// The working tree's files as a repository, so that what is not committed yet is tested too.
fn published() -> Repository {
    let (source, copy) = (Path::new(env!("CARGO_MANIFEST_DIR")), Repository::empty());
    for file in ignore::WalkBuilder::new(source)
        .hidden(false)
        .require_git(false)
        .filter_entry(|it| it.file_name() != ".git")
        .build()
    {
        let file = file.unwrap().into_path();
        let place = copy.top.join(file.strip_prefix(source).unwrap());
        if file.is_dir() { fs::create_dir_all(place) } else { fs::copy(file, place).map(drop) }.unwrap();
    }
    copy.commit();
    copy
}

/// Tags the last commit, and puts the files of its release where a forge would serve them.
fn release(hooks: &Repository) -> PathBuf {
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    hooks.git(&format!("tag --annotate --message=Release {tag}"));
    let files = hooks.top.join("releases/download").join(tag);
    fs::create_dir_all(&files).unwrap();
    // This program only calls the binary, which would take long to pack.
    let pack = r#"printf '#!/bin/sh\nexec "%s" "$@"\n' "$0" >krender && chmod +x krender
        for system in unknown-linux-musl apple-darwin; do tar -czf "krender-$1-$system.tar.gz" krender; done
        shasum -a 256 krender-* >SHA256SUMS"#;
    let arguments = ["-ec", pack, env!("CARGO_BIN_EXE_krender"), env::consts::ARCH];
    Run::of(hooks.command("sh").current_dir(&files).args(arguments)).exits(0);
    files
}

fn shop_with_hook(hooks: &Repository, id: &str) -> Repository {
    let shop = Repository::shop();
    let (url, revision) = (hooks.top.display(), hooks.git("rev-parse HEAD").stdout);
    let config = format!("repos:\n- repo: file://{url}\n  rev: '{}'\n  hooks: [{{id: {id}}}]\n", revision.trim());
    shop.write(".pre-commit-config.yaml", &config);
    shop
}

fn guards_commits(hooks: &Repository, id: &str, path: &std::ffi::OsStr) {
    let shop = shop_with_hook(hooks, id);
    shop.write("broken/kustomization.yaml", "resources: [gone.yaml]\n");
    shop.commit();
    let run = |program, words: &str| {
        let mut command = shop.command(program);
        // An optimised build would take minutes, and prove no more.
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("hook"));
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
        Run::of(command.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "256").env("PATH", path).args(words.split(' ')))
    };
    run("pre-commit", "install --install-hooks").exits(0);
    let refuses = |words: &str| {
        let output = run("git", "commit -a -m change").exits(1).text();
        assert!(output.contains(words) && !output.contains("gone.yaml"), "{output}");
        shop.git("reset -q --hard");
    };

    shop.edit("base/settings.env", "EUR", "USD");
    run("git", "commit -a -m change").exits(0);
    fs::remove_file(shop.top.join("base/service.yaml")).unwrap();
    refuses("`service.yaml` does not exist");
    shop.git("mv overlays/production/resources.yaml overlays/production/size.yaml");
    refuses("`resources.yaml` does not exist");
    // The base still builds, and the overlays silently lose their tags.
    shop.edit("base/deployment.yaml", "shop:1.0.0", "store:1.0.0");
    refuses("unmatched-image");
    shop.write("base/forgotten.yaml", &config_map("a", "a"));
    shop.git("add -A");
    refuses("stray-manifest");

    assert!(run("pre-commit", "run --all-files").exits(1).stdout.contains("as before: `broken`"));
    shop.edit("base/deployment.yaml", "shop:1.0.0", "store:1.0.0");
    shop.commit();
    assert!(run("pre-commit", "run --from-ref HEAD~ --to-ref HEAD").exits(1).stdout.contains("unmatched-image"));
    // What is there already stops no later commit.
    shop.edit("base/settings.env", "USD", "GBP");
    run("git", "commit -a -m change").exits(0);
    shop.git("rm -q base/service.yaml");
    shop.commit();
    assert!(run("pre-commit", "run --from-ref HEAD~ --to-ref HEAD").exits(1).stdout.contains("`service.yaml`"));
}

#[test]
fn the_hook_that_uses_the_installed_binary() {
    let ours = Path::new(env!("CARGO_BIN_EXE_krender")).parent().unwrap().to_owned();
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    guards_commits(&published(), "krender-check-system", &path.unwrap());
}

#[test]
fn the_hook_that_builds_its_own() {
    guards_commits(&published(), "krender-check", &env::var_os("PATH").unwrap());
}

#[test]
fn the_hook_that_downloads_a_release() {
    let hooks = published();
    release(&hooks);
    guards_commits(&hooks, "krender-check-release", &env::var_os("PATH").unwrap());
}

#[test]
fn a_release_is_downloaded_once_and_only_for_its_own_commit() {
    let hooks = published();
    let files = release(&hooks);
    let shop = shop_with_hook(&hooks, "krender-check-release");
    shop.commit();
    let run = |shop: &Repository| Run::of(shop.command("pre-commit").arg("run"));

    let sums = fs::read(files.join("SHA256SUMS")).unwrap();
    fs::write(files.join("SHA256SUMS"), "").unwrap();
    run(&shop).exits(1).says("has the checksum");
    fs::write(files.join("SHA256SUMS"), sums).unwrap();
    run(&shop).exits(0);

    hooks.git("commit -q --allow-empty -m later");
    let later = shop_with_hook(&hooks, "krender-check-release");
    later.commit();
    run(&later).exits(1).says("`rev` is no release");

    fs::remove_dir_all(&hooks.top).unwrap();
    run(&shop).exits(0);
}
