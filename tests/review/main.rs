//! Second tier: the gates against the real kustomize, helm, pre-commit, actionlint and Firefox.

#[path = "../it/review/app_cases.rs"]
mod app_cases;
mod hook;
#[cfg(unix)]
mod interrupt;
mod mutation;
mod neovim;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../it/review/repository.rs"]
mod repository;

use repository::{Repository, Run};

const HELM_ENGINE: &str = "--helm-engine=helm";

#[test]
fn the_documented_workflow_is_valid() {
    let page = include_str!("../../docs/adopting.md");
    let (_, rest) = page.split_once("```yaml\n# .github/workflows/").unwrap();
    let repository = Repository::empty();
    repository.write(".github/workflows/manifests.yaml", &format!("# {}", rest.split_once("```").unwrap().0));
    Run::of(&mut repository.command("actionlint")).exits(0);
}

#[test]
fn the_page_works_in_a_browser() {
    let home = Repository::empty();
    let mut python = home.command("python3");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/page");
    python.current_dir(folder).args(["-B", "drive.py"]).env("KRENDER", env!("CARGO_BIN_EXE_krender"));
    Run::of(&mut python).exits(0);
}
