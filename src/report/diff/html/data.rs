//! What the page's script draws. `script/model.js` has the same types.

use indexmap::IndexSet;
use serde::Serialize;

use super::objects::Listed;
use crate::diagnostic::{Diagnostic, Result, printable};
use crate::report::diff::noise::Noise;
use crate::report::diff::sections::{self, ChangeId, Section};
use crate::review::compare::Action;
use crate::review::diff::{Diff, EditOrigin, OriginFinder, TargetDiff};
use crate::targets::Doubt;

/// An index into the table of texts. Manifests repeat most of their lines, so each is stored once.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct TextId(usize);

#[derive(Serialize)]
struct PageData {
    texts: Vec<String>,
    /// Whole objects, with a sign before each line.
    manifests: Vec<Vec<TextId>>,
    targets: Vec<TargetData>,
    objects: Vec<ObjectData>,
    cards: Vec<CardData>,
}

#[derive(Serialize)]
struct TargetData {
    name: TextId,
    /// Its name within its cluster.
    label: TextId,
    /// Empty for a root.
    cluster: TextId,
    remark: TextId,
}

#[derive(Serialize)]
struct ObjectData {
    target: usize,
    anchor: TextId,
    title: TextId,
    kind: TextId,
    fate: TextId,
    /// Empty if the fate is plain.
    reason: TextId,
    manifest: Option<usize>,
}

#[derive(Serialize)]
struct CardData {
    title: TextId,
    objects: Vec<usize>,
    hunks: Vec<HunkData>,
    notes: Vec<TextId>,
}

#[derive(Serialize)]
struct HunkData {
    field: TextId,
    lines: Vec<TextId>,
    /// An object, and the line behind its edit.
    origins: Vec<(usize, TextId)>,
}

struct Encoder<'a> {
    objects: &'a [Listed<'a>],
    /// By target, change and edit.
    origins: Vec<Vec<Vec<Option<EditOrigin>>>>,
    texts: IndexSet<String>,
}

/// It has no `<`, so nothing in it can end its element.
pub(super) fn json(diff: &Diff, objects: &[Listed], noise: &Noise) -> Result<String> {
    let mut origin_finder = OriginFinder::new(diff);
    let origins = diff.targets.iter().map(|target| origin_finder.of_target(target)).collect();
    let mut encoder = Encoder { objects, origins, texts: IndexSet::new() };

    let finder = diff.finder();
    let mut manifests = IndexSet::new();
    let mut encoded_objects = Vec::new();
    for object in objects {
        let lines = object.change.whole_lines(&finder)?;
        let manifest = lines.map(|lines| manifests.insert_full(encoder.lines(&lines)).0);
        encoded_objects.push(encoder.object(object, manifest));
    }
    let data = PageData {
        targets: diff.targets.iter().map(|target| encoder.target(target)).collect(),
        cards: encoder.cards(&sections::sections(&diff.targets, noise)?),
        objects: encoded_objects,
        manifests: manifests.into_iter().collect(),
        texts: encoder.texts.into_iter().collect(),
    };
    let json =
        serde_json::to_string(&data).map_err(|error| Diagnostic::error(format!("cannot write JSON: {error}")))?;
    Ok(printable::json(&json).replace('<', "\\u003c"))
}

impl Encoder<'_> {
    fn text(&mut self, text: &str) -> TextId {
        let text = printable::inline(text);
        TextId(self.texts.get_index_of(&*text).unwrap_or_else(|| self.texts.insert_full(text.into_owned()).0))
    }

    fn lines(&mut self, lines: &[String]) -> Vec<TextId> {
        lines.iter().map(|line| self.text(line)).collect()
    }

    fn index_of(&self, id: ChangeId) -> usize {
        self.objects.partition_point(|object| object.id < id)
    }

    fn target(&mut self, target: &TargetDiff) -> TargetData {
        let mut label = target.name.clone();
        if let Some(app) = &target.app {
            label = app.id.as_deref().unwrap_or("(the entry)").to_owned();
            if let Some(destination) = &app.destination {
                label.push_str(&format!(", to {destination}"));
            }
        }
        TargetData {
            name: self.text(&target.name),
            label: self.text(&label),
            cluster: self.text(target.app.as_ref().map_or("", |app| &app.cluster)),
            remark: self.text(target.remark().unwrap_or_default()),
        }
    }

    fn object(&mut self, object: &Listed, manifest: Option<usize>) -> ObjectData {
        let mut reason = sections::reason(object.change).unwrap_or_default();
        if !reason.is_empty() {
            reason.push_str(match object.change.outlook.as_ref().and_then(|outlook| outlook.doubt) {
                Some(Doubt::Race) => "; that depends on a race",
                Some(Doubt::LiveState) => "; that depends on the cluster's live state",
                None => "",
            });
        }
        ObjectData {
            target: object.id.target,
            anchor: self.text(&object.anchor),
            title: self.text(&object.title()),
            kind: self.text(&object.change.id.kind),
            fate: self.text(object.word()),
            reason: self.text(&reason),
            manifest,
        }
    }

    /// Every object is on a card, so that every link and every total leads somewhere.
    fn cards(&mut self, sections: &[Section]) -> Vec<CardData> {
        let mut cards = Vec::from_iter(sections.iter().map(|section| self.card(section)));
        let mut has_card = vec![false; self.objects.len()];
        for &object in cards.iter().flat_map(|card| &card.objects) {
            has_card[object] = true;
        }
        let mut superseded = Vec::new();
        let mut quiet = Vec::new();
        for (index, object) in self.objects.iter().enumerate().filter(|(index, _)| !has_card[*index]) {
            if object.change.action == Action::Superseded { superseded.push(index) } else { quiet.push(index) }
        }
        for (title, note, objects) in [
            ("Superseded objects", "a generated object of another name takes the place of each", superseded),
            ("Other objects", "no field differs, but for those that are left out", quiet),
        ] {
            if !objects.is_empty() {
                cards.push(CardData {
                    title: self.text(title),
                    objects,
                    hunks: Vec::new(),
                    notes: vec![self.text(note)],
                });
            }
        }
        cards
    }

    fn card(&mut self, section: &Section) -> CardData {
        let objects = section.members.iter().map(|&id| self.index_of(id)).collect();
        let mut card = CardData { title: self.text(&section.title), objects, hunks: Vec::new(), notes: Vec::new() };
        for hunk in &section.hunks {
            if hunk.edits.is_empty() {
                card.notes.extend(hunk.lines.iter().map(|line| self.text(line.trim_start())));
                continue;
            }
            let mut origins = Vec::new();
            for &(id, edit) in &hunk.edits {
                let Some(origin) = &self.origins[id.target][id.change][edit] else { continue };
                let place = describe(origin);
                origins.push((self.index_of(id), self.text(&place)));
            }
            card.hunks.push(HunkData { field: self.text(&hunk.field), lines: self.lines(&hunk.lines), origins });
        }
        card
    }
}

fn describe(origin: &EditOrigin) -> String {
    let verb = if origin.is_edited { "edited" } else { "set" };
    let side = if origin.is_old { " (old)" } else { "" };
    format!("{verb} at {}:{}{side}", origin.file, origin.line)
}
