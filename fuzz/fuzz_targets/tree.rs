//! The input is a tree: a kustomization, and then more files, each after a line `#### path`.
#![no_main]

use std::path::{Component, Path};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let folder = tempfile::tempdir().unwrap();
    for file in format!("kustomization.yaml\n{text}").split("\n#### ").take(20) {
        let Some((name, content)) = file.split_once('\n') else { continue };
        if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let path = folder.path().join(name);
            let _ = std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, content));
        }
    }
    let mut options = krender::Options::default();
    options.fetch.offline = true;
    options.jobs = std::num::NonZeroUsize::new(1);
    options.strict = text.len() % 4 == 0;
    match krender::build(folder.path(), &options) {
        Ok(rendered) => rendered.warnings().iter().for_each(|warning| assert!(!warning.to_string().is_empty())),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
