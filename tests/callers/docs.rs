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

fn shown_in(block: &str, usual: &str) -> Vec<Shown> {
    let (mut shown, mut folder, mut quotes_output) = (Vec::<Shown>::new(), None, false);
    for line in block.replace("\\\n", " ").lines() {
        let typed = line.trim_start_matches(['$', ' ']);
        folder = typed.strip_prefix("cd ").map(str::to_owned).or(folder);
        // The pages make their edits with perl, since sed differs between systems.
        if typed.starts_with("krender ") || typed.starts_with("perl ") {
            let command = typed.split(['|', '>']).next().unwrap().to_owned();
            quotes_output = line.starts_with('$') && command == typed;
            let usual = if command.contains(" examples") { "." } else { usual };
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
    sandbox
        .write("repo/.gitignore", "rendered\n/examples/flux\n/examples/argocd\n/examples/policies\n/examples/charts\n");
    sandbox.copy_from_project("examples", "repo");
    for repository in
        ["repo", "repo/examples/flux", "repo/examples/argocd", "repo/examples/policies", "repo/examples/charts"]
    {
        sandbox.commit(repository);
    }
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
        // A page that names no path from the top says which example it is in.
        let name =
            page.file_stem().and_then(|stem| stem.to_str()).filter(|stem| ["flux", "argocd", "charts"].contains(stem));
        let usual = format!("examples/{}", name.unwrap_or("shop"));
        let blocks = content.split("```").skip(1).step_by(2);
        for Shown { folder, command, output } in blocks.flat_map(|block| shown_in(block, &usual)) {
            let mut shell = sandbox.command("sh");
            shell.current_dir(sandbox.path("repo").join(folder)).args(["-c", &format!("exec 2>&1; {command}")]);
            let run = shell.output().unwrap();
            let (printed, place) = (text(&run.stdout), format!("`{command}` in {}", page.display()));
            // `diff` exits 1 when it finds a difference.
            let fails =
                command.starts_with("krender diff") || output.starts_with("error") || output.contains(": error: ");
            assert_eq!(run.status.code(), Some(fails.into()), "{place}:\n{printed}");
            if !output.is_empty() {
                assert_eq!(printed.trim_end(), output.trim_end(), "{place}");
                compared += 1;
            }
            // What follows on a page is about the examples as they are.
            let _ = std::fs::remove_file(sandbox.path("repo/krender.toml"));
            ran += 1;
        }
    }
    assert!(ran >= 24 && compared >= 6, "{ran} ran, and {compared} were compared");
}
