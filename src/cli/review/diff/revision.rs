//! Rendering the roots that a change reaches, at a revision and in the working tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Root, Status};
use crate::diagnostic::source::relative_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::engine::{Builder, Output, Session};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::clean;
use crate::options::Options;
use crate::project::discover::{self, Filter, Survey};
use crate::project::{inputs, reach};
use crate::review::compare::{Rules, compare};
use crate::review::mirror::Mirror;
use crate::system::git::Repository;
use crate::util::parallel;

pub(super) fn compare_with(
    session: &Session,
    revision: &str,
    typed: &[PathBuf],
    filter: &Filter,
    rules: Rules,
) -> Result<Vec<Root>> {
    let here = session.loader.root(Path::new("."))?;
    // A folder that the change deletes may be named too.
    let resolve = |tree: &PathBuf| inputs::route(&clean(&here.join(tree)), &here).pop();
    let mut trees: Vec<PathBuf> = typed.iter().filter_map(resolve).collect();
    let repository = Repository::for_flag(trees.first().unwrap_or(&here), "--base")?;
    trees.extend(typed.is_empty().then(|| repository.top.clone()));
    let commit = repository.commit(revision)?;
    let mut mirror = Mirror::new(repository.clone(), repository.changes_since(&commit)?)?;
    if let Some(outside) = trees.iter().find(|tree| !tree.starts_with(&repository.top)) {
        let message = format!("`{}` is not in the repository `{}`", outside.display(), repository.top.display());
        return Err(Diagnostic::error(message).hint("compare one repository at a time"));
    }
    let present: Vec<PathBuf> =
        trees.iter().filter(|tree| tree.exists() || !mirror.changed.touches(tree)).cloned().collect();

    let survey = Survey::new(&session.loader, &present)?;
    let inputs = inputs::of_units(&session.loader, &survey.outline);
    let reached = reach::reached(session, &survey.outline, &inputs, &mirror.changed);
    // A kustomization that reads no changed path today read the same files then, so only these can differ.
    let touched: Vec<usize> = (0..reached.len()).filter(|&id| reached[id]).collect();
    let edited = mirror.changed.iter().filter(|path| FILE_NAMES.iter().any(|name| path.ends_with(name)));
    let folders =
        touched.iter().map(|&id| &*survey.outline.units[id].folder.path).chain(edited.flat_map(|it| it.parent()));
    let folders: BTreeSet<&Path> = folders.filter(|folder| trees.iter().any(|tree| folder.starts_with(tree))).collect();
    let folders: Vec<PathBuf> = folders.into_iter().map(Path::to_owned).collect();

    let crds: Vec<PathBuf> = session.options.crds.iter().filter_map(resolve).collect();
    let likely = inputs::included(&survey.outline, touched).into_iter().flat_map(|id| &inputs[id]);
    let likely = (likely.map(|input| input.path.clone()).chain(crds.iter().cloned()))
        .chain(folders.iter().flat_map(|folder| FILE_NAMES.map(|name| folder.join(name))));
    let mut options = Options { strict: false, mirror: Some(mirror.top.clone()), ..session.options.clone() };
    options.crds = crds.iter().map(|path| mirror.place(path)).collect();
    let past = Session::new(options)?;
    let mut outline = mirror.fill(&past.loader, &folders, likely.collect())?;
    if past.options.runs_plugins() {
        mirror.pose_as_clone(&commit)?;
    }

    let old_tops = discover::tops(&mut outline).into_iter().map(|id| &outline.units[id].folder.path);
    let old_tops = old_tops.filter(|place| has_kustomization(place)).map(|place| mirror.original(place));
    let new_tops = survey.roots(filter, |id| reached[id]).into_iter().map(|root| clean(&here.join(root)));
    let roots: BTreeSet<PathBuf> = old_tops.filter(|root| survey.keeps(filter, root)).chain(new_tops).collect();
    let compared = compare_roots([&past, session], &mirror, &Vec::from_iter(roots), &here, rules);
    past.loader.fetcher.cache.remove_unstored();
    // See `in_session`.
    std::mem::forget(past);
    compared
}

fn has_kustomization(folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| folder.join(name).symlink_metadata().is_ok())
}

fn compare_roots(
    [past, present]: [&Session; 2],
    mirror: &Mirror,
    roots: &[PathBuf],
    here: &Path,
    rules: Rules,
) -> Result<Vec<Root>> {
    let places: Vec<PathBuf> = roots.iter().map(|root| mirror.place(root)).collect();
    let builders = (Builder::new(past, &places), Builder::new(present, roots));
    let compared = parallel::map(&Vec::from_iter(0..roots.len()), true, |&index| {
        let render = |builder: &Builder, session, folder| {
            has_kustomization(folder).then(|| Output::new(builder.build(index)?, session)).transpose()
        };
        let (old, new) = (render(&builders.0, past, &places[index]), render(&builders.1, present, &roots[index]));
        let status = match (&old, &new) {
            (Err(_), Err(error)) => Status::StillBroken(present.report(error.clone())),
            (_, Err(error)) => Status::Broken(present.report(error.clone())),
            (Err(error), _) => {
                let mirrored = format!("{}{}", mirror.place(here).display(), std::path::MAIN_SEPARATOR);
                let message = past.report(error.clone()).message().replace(&mirrored, "");
                Status::WasBroken(message.replace(&*mirror.top.to_string_lossy(), ""))
            }
            (Ok(None), _) => Status::Added,
            (_, Ok(None)) => Status::Removed,
            _ => Status::Compared,
        };
        let changes = match (&old, &new) {
            (Ok(old), Ok(new)) => compare(old.as_ref(), new.as_ref(), rules)?,
            _ => Vec::new(),
        };
        let findings = new.ok().flatten().map(|new| new.reports).unwrap_or_default();
        Ok(Root { name: relative_path(&roots[index], here).display().to_string(), status, changes, findings })
    });
    std::mem::forget(builders);
    compared.into_iter().collect()
}
