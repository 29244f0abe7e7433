//! Findings that the user has accepted: by an `[[ignore]]` of `krender.toml`, or by a comment at the line.

mod index;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobMatcher};

use super::source::{Location, Source, SourceName, Sources, Span};
use super::{Code, Diagnostic, Result, Subject, code};
use crate::util::lock;
use index::RuleIndex;

const COMMENT: &str = "krender: allow";

/// `*` stays within one name of a path, and `**` does not.
pub(crate) fn glob(pattern: &str) -> Result<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    Ok(glob.map_err(|error| Diagnostic::error(format_args!("{error}")))?.compile_matcher())
}

/// `Kind/name` in any namespace, or `Kind/namespace/name`. Each part is a glob.
#[derive(Clone, Debug)]
pub(crate) struct ObjectPattern([GlobMatcher; 3], String);

impl PartialEq for ObjectPattern {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl std::fmt::Display for ObjectPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.1)
    }
}

impl ObjectPattern {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let [kind, namespace, name] = match Vec::from_iter(text.split('/'))[..] {
            [kind, name] => [kind, "*", name],
            [kind, namespace, name] => [kind, namespace, name],
            _ => {
                return Err(Diagnostic::error(format_args!(
                    "`{text}` is neither `Kind/name` nor `Kind/namespace/name`"
                )));
            }
        };
        Ok(Self([glob(&kind.to_lowercase())?, glob(namespace)?, glob(name)?], text.to_owned()))
    }

    pub(crate) fn matches(&self, kind: &str, namespace: &str, name: &str) -> bool {
        self.0.iter().zip([&kind.to_lowercase(), namespace, name]).all(|(glob, text)| glob.is_match(text))
    }
}

/// It holds for a finding that fits all that it names.
#[derive(Clone, Debug)]
pub(crate) struct Ignore {
    pub(crate) code: Option<&'static Code>,
    pub(crate) path: Option<GlobMatcher>,
    pub(crate) root: Option<GlobMatcher>,
    pub(crate) resource: Option<ObjectPattern>,
    /// All that it names, in words.
    pub(crate) description: String,
    pub(crate) span: Span,
}

/// A finding, as far as an ignore looks at it.
pub(crate) struct IgnoreTarget<'a> {
    pub(crate) code: &'static Code,
    /// Its own place first.
    pub(crate) places: Vec<&'a Location>,
    /// A root's path from the top of the repository, or an app's name.
    pub(crate) root: &'a str,
    pub(crate) subject: Option<&'a Subject>,
}

#[derive(Debug, Default)]
pub(crate) struct Ignores {
    /// Where the paths of the rules start.
    top: PathBuf,
    rules: Vec<Ignore>,
    index: RuleIndex,
    /// The comments of each text that has had a finding, by its start.
    comments: Mutex<HashMap<Span, Arc<Comments>>>,
    used_rules: Mutex<HashSet<usize>>,
    /// The file, the line and the code.
    used_comments: Mutex<HashSet<(String, usize, &'static str)>>,
}

/// The codes that the comments of one text allow, by their lines.
type Comments = HashMap<usize, Vec<String>>;

/// The codes that a line's comment allows. Words that follow them give a reason.
fn allowed_by(line: &str) -> impl Iterator<Item = &str> {
    let comment = line.split_once(COMMENT).filter(|(before, _)| before.trim_end().ends_with('#'));
    let list = comment.map_or("", |(_, list)| list).split(',').map(str::trim);
    let words = list
        .map(|part| part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(part.len())));
    let mut has_ended = false;
    words
        .take_while(move |(_, rest)| !std::mem::replace(&mut has_ended, !rest.is_empty()))
        .map(|(word, _)| word)
        .filter(|it| !it.is_empty())
}

fn file_of(place: &Location) -> Option<&Path> {
    match &place.source.name {
        SourceName::File(path) | SourceName::SecretFile(path) => Some(path),
        _ => None,
    }
}

impl Ignores {
    pub(crate) fn new(top: PathBuf, rules: Vec<Ignore>) -> Self {
        Ignores { top, index: RuleIndex::new(&rules), rules, ..Ignores::default() }
    }

    /// What a rule's `root` is held against, for a root in this folder.
    pub(crate) fn name_of(&self, folder: &Path) -> String {
        crate::util::paths::with_slashes(&crate::util::paths::relative_path(folder, &self.top))
    }

    pub(crate) fn cover(&self, target: &IgnoreTarget) -> bool {
        let fitting =
            Vec::from_iter(self.candidates(target).into_iter().filter(|&index| self.fits(&self.rules[index], target)));
        let comments = Vec::from_iter(target.places.iter().filter_map(|place| self.comment_at(place, target.code)));
        if fitting.is_empty() && comments.is_empty() {
            return false;
        }
        lock(&self.used_rules).extend(fitting);
        lock(&self.used_comments).extend(comments);
        true
    }

    fn candidates(&self, target: &IgnoreTarget) -> Vec<usize> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        let files = target.places.iter().filter_map(|place| file_of(place)?.strip_prefix(&self.top).ok());
        let mut texts = Vec::from_iter(files.map(crate::util::paths::with_slashes));
        texts.extend([target.code.name, target.root].map(str::to_owned));
        if let Some(subject) = target.subject {
            texts.extend([subject.kind.to_lowercase(), subject.namespace.clone(), subject.name.clone()]);
        }
        self.index.candidates(&texts)
    }

    /// The comment that allows a code: on the line, or among the comments just above it.
    fn comment_at(&self, place: &Location, code: &'static Code) -> Option<(String, usize, &'static str)> {
        let source = &place.source;
        let comments =
            lock(&self.comments).entry(source.span(0)).or_insert_with(|| Arc::new(comments_of(source))).clone();
        if comments.is_empty() {
            return None;
        }
        let above = (1..place.line).rev().take(20).take_while(|&line| source.line(line).trim_start().starts_with('#'));
        let allows = |line: &usize| comments.get(line).is_some_and(|names| names.iter().any(|name| name == code.name));
        let line = [place.line].into_iter().chain(above).find(allows)?;
        Some((place.file.clone(), line, code.name))
    }

    fn fits(&self, rule: &Ignore, target: &IgnoreTarget) -> bool {
        let is_within =
            |glob: &GlobMatcher, path: &Path| path.ancestors().any(|it| it.file_name().is_some() && glob.is_match(it));
        let mut paths = target.places.iter().filter_map(|place| file_of(place)?.strip_prefix(&self.top).ok());
        let (root, cluster) = (Path::new(target.root), target.root.split(':').next().unwrap_or_default());
        rule.code.is_none_or(|code| code == target.code)
            && rule.path.as_ref().is_none_or(|glob| paths.any(|path| is_within(glob, path)))
            && rule.root.as_ref().is_none_or(|glob| glob.is_match(cluster) || is_within(glob, root))
            && rule
                .resource
                .as_ref()
                .is_none_or(|it| target.subject.is_some_and(|of| it.matches(&of.kind, &of.namespace, &of.name)))
    }

    /// Forgets which rules and comments have covered a finding, for the next run.
    pub(crate) fn start_run(&self) {
        lock(&self.used_rules).clear();
        lock(&self.used_comments).clear();
    }

    /// A note for each rule, and each of the comments, that has covered nothing.
    ///
    /// `could_arise` says whether the run looked for a code at all.
    pub(crate) fn unused(&self, comments: &[AllowComment], could_arise: impl Fn(&Code) -> bool) -> Vec<Diagnostic> {
        let note = |what: &str, span| {
            Diagnostic::finding(code::UNUSED_IGNORE, format_args!("{what} matches no finding")).at(span)
        };
        let mut notes = Vec::new();
        let used_rules = lock(&self.used_rules);
        for (index, rule) in self.rules.iter().enumerate() {
            if !used_rules.contains(&index) && rule.code.is_none_or(&could_arise) {
                notes.push(note("this `ignore`", rule.span).hint("remove it"));
            }
        }
        let used_comments = lock(&self.used_comments);
        for AllowComment { name, place, span } in comments {
            let note = note(&format!("`allow {name}`"), *span);
            match code::named(name) {
                Ok(code) if !could_arise(code) => {}
                Ok(code) if used_comments.contains(&(place.file.clone(), place.line, code.name)) => {}
                Ok(_) => notes.push(note.hint("remove it")),
                Err(_) => notes.push(note.suggest(name, code::all().map(|code| code.name))),
            }
        }
        notes
    }
}

/// One code that a comment allows.
pub(crate) struct AllowComment {
    pub(crate) name: String,
    pub(crate) place: Location,
    pub(crate) span: Span,
}

impl AllowComment {
    pub(crate) fn may_be_in(text: &[u8]) -> bool {
        memchr::memmem::find(text, COMMENT.as_bytes()).is_some()
    }

    pub(crate) fn all_in(source: &Source, sources: &Sources) -> Vec<AllowComment> {
        let mut comments = Vec::new();
        for offset in memchr::memmem::find_iter(source.text.as_bytes(), COMMENT) {
            let span = source.span(offset);
            let Some(place) = sources.locate(span) else { continue };
            for name in allowed_by(place.line_text()) {
                comments.push(AllowComment { name: name.to_owned(), place: place.clone(), span });
            }
        }
        comments
    }

    /// The line whose findings the comment accepts, without the comment.
    pub(crate) fn subject(&self) -> &str {
        let source = &self.place.source;
        let lines = (self.place.line..).take(21).map(|line| source.line(line).trim());
        let line = lines.into_iter().find(|line| !line.starts_with('#')).unwrap_or_default();
        line.split_once(COMMENT).map_or(line, |(before, _)| before.trim_end_matches([' ', '#']))
    }
}

fn comments_of(source: &Source) -> Comments {
    let mut comments = Comments::default();
    for offset in memchr::memmem::find_iter(source.text.as_bytes(), COMMENT) {
        let line = source.line_of(offset);
        comments.entry(line).or_insert_with(|| allowed_by(source.line(line)).map(str::to_owned).collect());
    }
    comments
}
