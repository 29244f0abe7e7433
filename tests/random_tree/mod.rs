//! A seeded generator of kustomization trees: overlays, components, every transformer, and awkward YAML.

mod fields;
mod resources;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

/// The folder to build.
pub const ROOT: &str = "root";

/// Each file's path and content.
pub fn tree(seed: u64) -> BTreeMap<String, String> {
    let mut maker = Maker { random: fastrand::Rng::with_seed(seed), files: BTreeMap::new(), serial: 0 };
    let depth = maker.random.usize(0..3);
    maker.kustomization(ROOT, depth, &mut Vec::new(), false);
    maker.files
}

pub fn write(files: &BTreeMap<String, String>, folder: &Path) {
    for (path, content) in files {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
}

/// A resource as it was first written, which is how patches name it.
#[derive(Clone)]
struct Known {
    api_version: &'static str,
    kind: &'static str,
    name: String,
    namespace: &'static str,
}

struct Maker {
    random: fastrand::Rng,
    files: BTreeMap<String, String>,
    serial: usize,
}

impl Maker {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(0..options.len())].clone()
    }

    /// `text` some of the time, and nothing otherwise.
    fn maybe(&mut self, percent: u32, text: impl Into<String>) -> String {
        if self.chance(percent) { text.into() } else { String::new() }
    }

    fn some(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> String) -> Vec<String> {
        (0..self.random.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    /// Adds a file and returns its name.
    fn file(&mut self, folder: &str, content: String) -> String {
        let name = self.fresh("f") + ".yaml";
        let content = if self.chance(3) { content.replace('\n', "\r\n") } else { content };
        self.files.insert(format!("{folder}/{name}"), content);
        name
    }

    fn kustomization(&mut self, folder: &str, depth: usize, known: &mut Vec<Known>, is_component: bool) {
        let mut entries = Vec::new();
        for _ in 0..if depth > 0 { self.random.usize(1..3) } else { 0 } {
            let (base, mut own) = (self.fresh("base"), Vec::new());
            self.kustomization(&base, depth - 1, &mut own, false);
            known.append(&mut own);
            entries.push(format!("../{base}"));
            // The same base again, as a second tenant. Its resources are then ambiguous, so only selectors get them.
            if self.chance(8) {
                let tenant = self.fresh("tenant");
                let rename = self.pick(&["namePrefix: t-", "nameSuffix: -t", "namePrefix: t-\nnamespace: tenant"]);
                self.files
                    .insert(format!("{tenant}/kustomization.yaml"), format!("resources: [../{base}]\n{rename}\n"));
                entries.push(format!("../{tenant}"));
            }
        }
        let mut text = self
            .maybe(u32::from(is_component) * 100, "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n");
        if (depth == 0 && !is_component) || self.chance(30) {
            let (documents, generators) = self.app(folder, known);
            entries.push(self.file(folder, documents));
            text += &generators;
        } else {
            text += &self.generator_overrides(known);
        }
        text += &format!("resources: [{}]\n", entries.join(", "));
        if !is_component && self.chance(20) {
            let component = self.fresh("component");
            self.kustomization(&component, 0, known, true);
            text += &format!("components: [../{component}]\n");
        }
        text += &self.transformers(folder, known);
        if folder == ROOT {
            text += &self.root_fields();
        }
        self.files.insert(format!("{folder}/kustomization.yaml"), text);
    }
}

fn indent(text: &str, spaces: usize) -> String {
    text.lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{}{line}\n", " ".repeat(spaces)) })
        .collect()
}

/// A block list of items that may each have several lines.
fn items(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}", &indent(item, 2)[2..])).collect()
}
