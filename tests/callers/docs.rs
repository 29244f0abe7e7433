//! The commands that the README and the docs show, typed in order into a checkout.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::sandbox::{KRENDER, Sandbox, text};

/// The pages make their edits with perl, since sed differs between systems.
const PROGRAMS: [&str; 5] = ["krender", "perl", "cp -r", "git init", "cd examples"];

/// A command without its pipe or redirection, and what the page says that it prints.
struct Shown {
    command: String,
    output: String,
}

fn shown_in(block: &str) -> Vec<Shown> {
    let (mut shown, mut quotes_output) = (Vec::<Shown>::new(), false);
    for line in block.replace("\\\n", " ").lines() {
        let typed = line.trim_start_matches(['$', ' ']);
        if PROGRAMS.iter().any(|program| typed.strip_prefix(program).is_some_and(|rest| rest.starts_with([' ', '/']))) {
            let command = typed.split(['|', '>']).next().unwrap().to_owned();
            quotes_output = line.starts_with('$') && command == typed;
            shown.push(Shown { command, output: String::new() });
        } else if quotes_output {
            shown.last_mut().unwrap().output += &format!("{line}\n");
        }
    }
    shown
}

/// The examples in a repository of two commits, after the edit that the pages on reviewing describe. The shop is in a
/// second repository too, as a reader's own.
fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.gitignore", "rendered\n");
    sandbox.copy_from_project("examples", "repo");
    sandbox.copy_from_project("examples/shop", ".");
    for (repository, shop) in [("repo", "repo/examples/shop"), ("shop", "shop")] {
        sandbox.commit(repository);
        sandbox.git(repository, &["commit", "--quiet", "--allow-empty", "--message=Merge"]);
        let base = format!("{shop}/base/deployment.yaml");
        sandbox.write(&base, sandbox.read(&base).replace("cpu: 100m", "cpu: 200m"));
    }
    symlink(KRENDER, sandbox.path("bin/krender")).unwrap();
    sandbox
}

#[test]
fn every_command_runs_and_prints_what_is_shown() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(top.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut ran, mut compared) = (0, 0);
    for page in docs.chain([top.join("README.md")]) {
        let (content, sandbox) = (std::fs::read_to_string(&page).unwrap(), examples());
        let mut entered = None;
        for Shown { command, output } in content.split("```").skip(1).step_by(2).flat_map(shown_in) {
            let usual = sandbox.path(if command.contains(" examples") { "repo" } else { "shop" });
            let folder = entered.clone().unwrap_or(usual);
            let mut shell = sandbox.command("sh");
            let run = shell.current_dir(&folder).args(["-c", &format!("exec 2>&1; {command}")]).output().unwrap();
            let (printed, place) = (text(&run.stdout), format!("`{command}` in {}", page.display()));
            // `diff` exits 1 when it finds a difference.
            let fails =
                command.starts_with("krender diff") || output.starts_with("error") || output.contains(": error: ");
            assert_eq!(run.status.code(), Some(fails.into()), "{place}:\n{printed}");
            if !output.is_empty() {
                assert_eq!(printed.trim_end(), output.trim_end(), "{place}");
                compared += 1;
            }
            if let Some(inner) = command.rsplit("&& ").next().and_then(|last| last.strip_prefix("cd ")) {
                entered = Some(folder.join(inner));
            }
            ran += 1;
        }
    }
    assert!(ran >= 50 && compared >= 12, "{ran} ran, and {compared} were compared");
}
