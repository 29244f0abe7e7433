//! One long session gives what a fresh run gives.

use std::collections::BTreeMap;

use fastrand::Rng;
use krender::{Gate, Options};

use super::random_cluster;
use super::repository::Repository;

const EDITS: usize = 1000;
/// Edits after which the files are put back, so that the clusters do not decay into one error.
const EDITS_A_ROUND: usize = 8;

fn options() -> Options {
    let mut options = Options::default();
    options.jobs = 1.try_into().ok();
    options
}

fn answer(gate: &mut Gate) -> String {
    match gate.check() {
        Ok(findings) => findings.reports().iter().map(|report| format!("{report}\n")).collect(),
        Err(error) => error.to_string(),
    }
}

fn fresh_answer(repository: &Repository, unsaved: &BTreeMap<String, String>) -> String {
    let mut gate = Gate::open(&repository.top, &options()).unwrap();
    for (file, text) in unsaved {
        gate.set_unsaved(file, text.as_str());
    }
    answer(&mut gate)
}

fn put_back(repository: &Repository, original: &BTreeMap<String, String>, gate: &mut Gate) {
    for file in random_cluster::files(repository).into_iter().filter(|file| !original.contains_key(file)) {
        std::fs::remove_file(repository.top.join(&file)).unwrap();
        gate.note_change(file);
    }
    for (file, text) in original {
        if std::fs::read_to_string(repository.top.join(file)).ok().as_ref() != Some(text) {
            repository.write(file, text);
            gate.note_change(file);
        }
    }
}

#[test]
fn a_thousand_edits_in_the_overlay_and_on_the_disk() {
    let repository = Repository::empty();
    let rng = &mut Rng::with_seed(1);
    random_cluster::write(&repository, rng);
    repository.commit();
    let files = random_cluster::files(&repository);
    let original = BTreeMap::from_iter(files.iter().map(|file| (file.clone(), repository.read(file))));
    let mut gate = Gate::open(&repository.top, &options()).unwrap();
    let mut unsaved: BTreeMap<String, String> = BTreeMap::new();
    let mut answers = std::collections::BTreeSet::new();

    for edit in 0..EDITS {
        if edit % EDITS_A_ROUND == 0 {
            put_back(&repository, &original, &mut gate);
            for file in std::mem::take(&mut unsaved).into_keys() {
                gate.drop_unsaved(file);
            }
        }
        if rng.bool() {
            for file in random_cluster::edit(&repository, rng) {
                gate.note_change(file);
            }
        } else {
            let file = rng.choice(&files).unwrap();
            let text = random_cluster::edited(unsaved.get(file).unwrap_or(&original[file]), rng);
            gate.set_unsaved(file, text.as_str());
            unsaved.insert(file.clone(), text);
        }
        if rng.u8(..20) == 0 {
            gate.canceller().cancel();
            assert!(gate.check().is_err(), "edit {edit} is checked though that is cancelled");
        }
        let warm = answer(&mut gate);
        assert_eq!(warm, fresh_answer(&repository, &unsaved), "after edit {edit}");
        answers.insert(warm);
    }
    assert!(answers.len() > EDITS / 4, "only {} answers differ", answers.len());
}

#[test]
fn an_unsaved_file_is_judged_as_it_would_be_on_the_disk() {
    let repository = Repository::example("flux");
    let file = "charts/web/1.0.0/templates/deployment.yaml";
    let text = repository.read(file).replace("containers:", "contianers:");
    let unsaved = fresh_answer(&repository, &BTreeMap::from([(file.to_owned(), text.clone())]));
    assert!(unsaved.contains("did you mean `containers`"), "{unsaved}");
    repository.write(file, &text);
    assert_eq!(unsaved, fresh_answer(&repository, &BTreeMap::new()));
}
