//! Import circles inside a room. A module and its descendants may use each other, and siblings only in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

/// A path of names, such as `["yaml", "parse"]`.
type Names = Vec<String>;
/// For each module, the siblings that it or a descendant uses, each with one such use in words.
type Uses = BTreeMap<Names, BTreeMap<Names, String>>;

#[derive(Default)]
struct Module {
    /// Each name that a `use` brings in, with its path as written.
    imports: BTreeMap<String, Names>,
    /// Every path in the code, as written.
    paths: Vec<Names>,
}

impl Module {
    fn parse(code: &str) -> Self {
        static USE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^( *)(?:pub(?:\([^)]*\))? )?use ([^;]+);").unwrap());
        static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(::\w+)+").unwrap());
        let mut module = Module::default();
        // What a function or an inline module imports is no name of the file.
        let mut inner = Module::default();
        for statement in USE.captures_iter(code) {
            let importer = if statement[1].is_empty() { &mut module } else { &mut inner };
            importer.add_use(&[], &statement[2]);
        }
        module.paths.extend(inner.paths);
        for path in PATH.find_iter(&USE.replace_all(code, "")) {
            module.paths.push(names(path.as_str()));
        }
        module
    }

    fn add_use(&mut self, prefix: &[String], tree: &str) {
        if let Some((start, group)) = tree.trim().strip_suffix('}').and_then(|tree| tree.split_once('{')) {
            for branch in branches(group) {
                self.add_use(&[prefix, &names(start)].concat(), branch);
            }
            return;
        }
        let (written, alias) = tree.split_once(" as ").unwrap_or((tree, ""));
        let mut path = [prefix, &names(written)].concat();
        path.pop_if(|last| last == "self");
        let name = if alias.is_empty() { path.last().unwrap() } else { alias.trim() };
        if name != "*" {
            self.imports.insert(name.to_owned(), path.clone());
        }
        self.paths.push(path);
    }
}

fn names(path: &str) -> Names {
    path.split("::").map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Splits at the commas that stand outside braces.
fn branches(group: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    group.split(is_separator).filter(|branch| !branch.trim().is_empty()).collect()
}

struct Crate(BTreeMap<Names, Module>);

impl Crate {
    /// The module that defines what a path names, through any re-exports. `None` for another crate's item.
    fn definer(&self, from: &[String], path: &[String]) -> Option<Names> {
        let mut here = from.to_vec();
        for (index, name) in path.iter().enumerate() {
            let child = [&here[..], std::slice::from_ref(name)].concat();
            let import = self.0.get(&here).and_then(|module| module.imports.get(name));
            match (name.as_str(), import) {
                ("crate", _) => here.clear(),
                ("super", _) => drop(here.pop()),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => here = child,
                // `use time::time` names another crate, and would lead to itself for ever.
                (_, Some(import)) if import[0] != *name => {
                    return self.definer(&here, &[import, &path[index + 1..]].concat());
                }
                _ if index == 0 => return None,
                _ => break,
            }
        }
        Some(here)
    }

    fn uses_among_siblings(&self) -> Uses {
        let mut uses = Uses::new();
        for (user, module) in &self.0 {
            for path in &module.paths {
                let Some(definer) = self.definer(user, path) else { continue };
                let shared = user.iter().zip(&definer).take_while(|(one, other)| one == other).count();
                let is_in_another_room = shared == 0;
                let is_family = shared == user.len() || shared == definer.len();
                if !is_in_another_room && !is_family {
                    let words = format!("{} uses {}", user.join("/"), path.join("::"));
                    uses.entry(user[..=shared].to_vec()).or_default().insert(definer[..=shared].to_vec(), words);
                }
            }
        }
        uses
    }
}

/// The uses on the shortest way from a module back to itself.
fn circle_through(start: &Names, uses: &Uses) -> Option<Vec<String>> {
    let mut seen = BTreeSet::new();
    let mut ways = std::collections::VecDeque::from([(start, Vec::new())]);
    while let Some((module, way)) = ways.pop_front() {
        for (next, words) in uses.get(module).into_iter().flatten() {
            let longer = [&way[..], std::slice::from_ref(words)].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                ways.push_back((next, longer));
            }
        }
    }
    None
}

/// `files` holds each module's path, with slashes, and its code.
fn circles(files: &[(&str, &str)]) -> BTreeSet<String> {
    let modules = files.iter().map(|(path, code)| (names(&path.replace('/', "::")), Module::parse(code)));
    let uses = Crate(modules.collect()).uses_among_siblings();
    let mut circles = BTreeSet::new();
    for start in uses.keys() {
        if let Some(mut circle) = circle_through(start, &uses) {
            circle.sort();
            circles.insert(circle.join("; "));
        }
    }
    circles
}

#[test]
fn siblings_form_no_circle() {
    let sources = super::sources();
    let paths: Vec<String> = sources.iter().map(|(path, ..)| path.to_str().unwrap().replace('\\', "/")).collect();
    let files = paths.iter().zip(&sources).map(|(path, (.., code))| (path.as_str(), code.as_str()));
    let found = Vec::from_iter(circles(&Vec::from_iter(files)));
    assert!(found.is_empty(), "move what both need into a module of its own:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_and_descendants() {
    let with_last = |code| {
        let room = "pub(crate) use b::{inner::{Deep as B}, Other};\npub(crate) struct Shared;";
        let a = "use super::{B, Shared};";
        let inner = "use crate::room;\nfn f() { room::c::g() }";
        circles(&[("room", room), ("room/a", a), ("room/b", ""), ("room/b/inner", inner), ("room/c", code)])
    };
    assert_eq!(with_last("use super::Shared;\nuse other_crate::a::A;"), BTreeSet::new());
    let circle = "room/a uses super::B; room/b/inner uses room::c::g; room/c uses super::a::A";
    assert_eq!(with_last("fn g(_: super::a::A) {}"), BTreeSet::from([circle.to_owned()]));
}
