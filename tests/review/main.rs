//! Second tier: the commands of `docs/reviewing.md` against the real kustomize, helm, pre-commit and actionlint.

mod hook;
#[cfg(unix)]
mod interrupt;
mod mutation;
#[allow(dead_code, reason = "the first tier uses the rest")]
#[path = "../it/review/repository.rs"]
mod repository;

use repository::{Repository, Run};

#[test]
fn the_documented_workflow_is_valid() {
    let page = include_str!("../../docs/reviewing.md");
    let (_, rest) = page.split_once("```yaml\n# .github/workflows/").unwrap();
    let repository = Repository::empty();
    repository.write(".github/workflows/manifests.yaml", &format!("# {}", rest.split_once("```").unwrap().0));
    Run::of(&mut repository.command("actionlint")).exits(0);
}
