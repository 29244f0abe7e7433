//! The `krender` commands that the README and the docs show.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::sandbox::{KRENDER, Sandbox, text};

/// A command without its pipe or redirection, and what the page says that it prints.
struct Shown {
    folder: String,
    command: String,
    output: String,
}

fn shown_in(block: &str) -> Vec<Shown> {
    let (mut shown, mut folder, mut quotes_output) = (Vec::<Shown>::new(), None, false);
    for line in block.replace("\\\n", " ").lines() {
        let typed = line.trim_start_matches(['$', ' ']).trim_start_matches("run: ");
        folder = typed.strip_prefix("cd ").map(str::to_owned).or(folder);
        if typed.starts_with("krender ") {
            let command = typed.split(['|', '>']).next().unwrap().to_owned();
            quotes_output = line.starts_with('$') && command == typed;
            // The pages that name no path from the top say that they are in the example shop.
            let usual = if command.contains(" examples") { "." } else { "examples/shop" };
            shown.push(Shown { folder: folder.clone().unwrap_or(usual.to_owned()), command, output: String::new() });
        } else if quotes_output {
            shown.last_mut().unwrap().output += &format!("{line}\n");
        }
    }
    shown
}

/// The examples in a repository of two commits, after the edit that the pages on reviewing describe.
fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.gitignore", "rendered\n");
    sandbox.copy_from_project("examples", "repo");
    sandbox.commit("repo");
    sandbox.git("repo", &["commit", "--quiet", "--allow-empty", "--message=Merge"]);
    let base = "repo/examples/shop/base/deployment.yaml";
    sandbox.write(base, sandbox.read(base).replace("cpu: 100m", "cpu: 200m"));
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
        for Shown { folder, command, output } in content.split("```").skip(1).step_by(2).flat_map(shown_in) {
            let mut shell = sandbox.command("sh");
            shell.current_dir(sandbox.path("repo").join(folder)).args(["-c", &format!("exec 2>&1; {command}")]);
            let run = shell.output().unwrap();
            let (printed, place) = (text(&run.stdout), format!("`{command}` in {}", page.display()));
            // `diff` exits 1 when it finds a difference.
            assert_eq!(run.status.code(), Some(command.starts_with("krender diff").into()), "{place}:\n{printed}");
            if !output.is_empty() {
                assert_eq!(printed.trim_end(), output.trim_end(), "{place}");
                compared += 1;
            }
            ran += 1;
        }
    }
    assert!(ran >= 24 && compared >= 6, "{ran} ran, and {compared} were compared");
}
