//! The fates of `testdata/plans`, which real controllers have shown or their source says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::repository::Repository;

const HOLD_DATA: [&str; 3] = ["PersistentVolumeClaim/", "Namespace/", "CustomResourceDefinition/"];

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    quiet: bool,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, Option<FileChange>>,
    fates: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FileChange {
    Whole(String),
    Parts(serde_yaml::Mapping),
}

fn changed_repository(case: &Case) -> Repository {
    let repository = Repository::empty();
    for (path, text) in &case.before {
        repository.write(path, text);
    }
    repository.commit();
    for (path, change) in &case.after {
        match change {
            None => drop(repository.git(&format!("rm -q {path}"))),
            Some(FileChange::Whole(text)) => repository.write(path, text),
            Some(FileChange::Parts(parts)) => {
                for (old, new) in parts {
                    repository.edit(path, old.as_str().unwrap(), new.as_str().unwrap());
                }
            }
        }
    }
    repository
}

fn all<'a>(diff: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    diff["roots"].as_array().unwrap().iter().flat_map(move |root| root[key].as_array().unwrap())
}

fn fates_of(diff: &Value, name: &str) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let is_it = |it: &&Value| [&it["kind"], &it["namespace"], &it["name"]].map(text).join("/") == name;
    let fates = BTreeSet::from_iter(all(diff, "resources").filter(is_it).map(|it| text(&it["fate"])));
    if fates.is_empty() { "untouched".to_owned() } else { Vec::from_iter(fates).join(" and ") }
}

fn faults(file: &Path) -> Vec<String> {
    let case: Case = serde_yaml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
    let repository = changed_repository(&case);
    let diff = repository.run("diff --base HEAD --format json").json();
    let mut faults = Vec::new();
    let mut must_fail = false;
    for (name, wanted) in &case.fates {
        let fate = fates_of(&diff, name);
        let is_right = match wanted.as_str() {
            "any" => true,
            "hook" => fate != "refused",
            _ => fate == *wanted,
        };
        if !is_right {
            faults.push(format!("{name} is {wanted}, not {fate}"));
        }
        let holds_data = HOLD_DATA.iter().any(|kind| name.starts_with(kind));
        must_fail |= wanted == "refused" || (holds_data && ["deleted", "replaced"].contains(&wanted.as_str()));
    }
    if case.quiet {
        faults.extend(all(&diff, "hazards").map(|hazard| format!("a harmless change has {}", hazard["message"])));
    }
    let check = repository.run("check --since HEAD --new-only");
    if (must_fail || case.quiet) && check.status != i32::from(must_fail) {
        faults.push(format!("`check` exits {}: {}", check.status, check.stderr));
    }
    faults.into_iter().map(|fault| format!("{}: {fault}", file.display())).collect()
}

#[test]
fn each_object_has_its_fate_and_the_gate_agrees() {
    let walk = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/plans")).sort_by_file_name();
    let files = Vec::from_iter(walk.into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()));
    assert!(files.len() > 30);
    let faults: Vec<String> = files.par_iter().flat_map(|file| faults(file)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
