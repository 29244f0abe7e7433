//! A Kustomization. Its fields are written into the folder's own kustomization, which decides the order of everything.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::spec::{CommonMetadata, IMAGE_FIELDS, PATCH_FIELDS, Reference, add_metadata, with_fields};
use super::substitute::{PostBuild, Variables};
use super::version::is_from_2_9;
use super::{ignore, sops, source};
use crate::diagnostic::source::{Span, display_path};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::edit::tree as fields;
use crate::fetch::GitUrl;
use crate::kube::printed::{string, subject};
use crate::kustomize::engine::Built;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::file::{FILE_NAMES, settings};
use crate::system::files::Kind;
use crate::targets::app::name_span;
use crate::targets::id::AppId;
use crate::targets::planning::Planning;
use crate::targets::recipe::{Part, Recipe, untrack};
use crate::targets::sources::{Origin, Tree};
use crate::targets::tree::{self, map_of};
use crate::util::paths::{clean, with_slashes};
use crate::yaml::Node;
use crate::yaml::de::{Rules, Spanned, Text};

const TRACKING: [&str; 2] = ["kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"];

settings! {
    struct Spec {
        path: Text,
        source_ref: Spanned<Reference>,
        target_namespace: Text,
        name_prefix: Text,
        name_suffix: Text,
        patches: Vec<Node>,
        images: Vec<Node>,
        components: Vec<Text>,
        ignore_missing_components: bool,
        build_metadata: Vec<Node>,
        common_metadata: Spanned<CommonMetadata>,
        decryption: Node,
        post_build: Option<Spanned<PostBuild>>,
    }
}

pub(super) fn plan_entry(planning: &mut Planning) -> Result<Recipe> {
    let tree = source::with_rules(planning, &Origin::Checkout, &Default::default())?;
    let entry = &planning.cluster.settings.entry;
    let root = root(planning, &tree, &tree.view().absolute(entry), &Text::new(entry.to_string_lossy(), Span::NONE))?;
    Ok(Recipe::of(Part::folder(planning, tree, root), |built, _| {
        check_identities(&built)?;
        let mut built = sops::with_placeholders(built);
        drop_unapplied(&mut built);
        untrack(&mut built, &TRACKING);
        Ok(built)
    }))
}

pub(super) fn plan(id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
    let (cluster, spec) = (planning.cluster, tree::spec::<Spec>(definition)?);
    let entry = cluster.snapshot.view().absolute(&cluster.settings.entry);
    let is_entry = entry != cluster.top && clean(&cluster.top.join(spec.path.trim_start_matches('/'))) == entry;
    let source_id = source::id_of(&spec.source_ref, &id.namespace);
    let source_span = spec.source_ref.name.span.or(spec.source_ref.span);
    let artifact = source::artifact(planning, source_id, source_span, &spec.path, is_entry);
    // The variables are inputs even of an app whose source is out of reach.
    let variables = spec.post_build.as_ref().map(|it| Variables::gather(planning, it, &id.namespace)).transpose();
    let artifact = artifact?;
    let (path, tree) = (artifact.place(&spec.path), artifact.tree);
    let mut root = root(planning, &tree, &path, &spec.path)?;
    amend(planning, &tree, &mut root, &spec)?;
    let part = Part::folder(planning, tree, root);
    let variables = variables?;
    let name_span = name_span(definition);
    Ok(Recipe::of(part, move |built, cluster| {
        check_identities(&built)?;
        if spec.decryption.is_null() {
            sops::refuse_encrypted_secrets(&built, name_span)?;
        }
        let mut built = sops::with_placeholders(built);
        variables.iter().try_for_each(|variables| variables.substitute(&mut built, cluster))?;
        drop_unapplied(&mut built);
        add_metadata(&mut built, &spec.common_metadata, cluster);
        untrack(&mut built, &TRACKING);
        Ok(built)
    }))
}

/// The controller fails the whole build on an object without an `apiVersion`, which kustomize takes.
fn check_identities(built: &Built) -> Result<()> {
    for object in built.resources.iter().map(|resource| &resource.node) {
        if object.get("apiVersion").is_none_or(Node::is_null_or_empty) {
            let message =
                format!("this {} has no `apiVersion`, so Flux applies nothing of its app", object.text_at(&["kind"]));
            return Err(Diagnostic::error(message).at(object.span));
        }
    }
    Ok(())
}

/// The controller silently passes over kustomize's own files, and what a variable has left without a name or an
/// `apiVersion`.
fn drop_unapplied(built: &mut Built) {
    built.resources.retain(|resource| {
        let (id, object) = (resource.id(), &resource.node);
        let fields: [&[&str]; 2] = [&["apiVersion"], &["metadata", "name"]];
        let lacking = fields.into_iter().find(|path| object.at(path).is_none_or(Node::is_null_or_empty));
        built.findings.extend(lacking.map(|path| {
            let message = format!("this {} has no `{}`, so Flux does not apply it", id.kind, path.join("."));
            Diagnostic::finding(code::MISSING_FIELD, message).at(object.span).about(subject(object, path.join(".")))
        }));
        lacking.is_none() && !(id.kind == "Kustomization" && resource.gvk().group == "kustomize.config.k8s.io")
    });
}

/// The folder's kustomization, or one that lists what the folder holds.
fn root(planning: &mut Planning, tree: &Arc<Tree>, path: &Path, written: &Text) -> Result<Amended> {
    let (view, loader) = (tree.view(), &tree.snapshot.loader);
    planning.reads_stops(tree, view.route(&path.join(FILE_NAMES[0]), Path::new("")));
    let has_file = has_kustomization(tree, path);
    if !has_file {
        planning.reads(tree, path);
    }
    let folder = tree.folder(path, written).map_err(|error| error.at(written.span))?;
    if !has_file {
        let mut entries = Vec::new();
        scan(planning, tree, &folder, &mut entries).map_err(|error| error.at(written.span))?;
        let entry = |path: &PathBuf| {
            string(format!("./{}", with_slashes(path.strip_prefix(&folder).unwrap_or(path))), written.span)
        };
        let field = match entries[..] {
            // So Flux keeps kustomize from refusing an empty file. What a component adds then lands there.
            [] => ("namespace", string("_placeholder", written.span)),
            _ => ("resources", Node::list(entries.iter().map(entry).collect(), written.span)),
        };
        let tree = map_of([field], written.span);
        return Ok(Amended { folder, file_name: FILE_NAMES[0], tree, rules: Rules::Lenient });
    }
    FILE_NAMES.iter().for_each(|name| planning.reads(tree, &folder.join(name)));
    let (file_name, file) = loader.kustomization(&loader.folder(folder.clone()))?;
    let mut file = file.config(&mut planning.findings)?.clone();
    if fields::items(&file, "resources").is_empty() {
        // This is how Flux keeps kustomize from refusing an empty file.
        let origins = Node::list(vec![string("originAnnotations", file.span)], file.span);
        fields::set(&mut file, "buildMetadata", origins);
    }
    // Flux reads the file and writes it again, which drops the fields that it does not know.
    Ok(Amended { folder, file_name, tree: file, rules: Rules::Lenient })
}

fn has_kustomization(tree: &Tree, folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| tree.view().is_file(&folder.join(name)))
}

fn scan(planning: &mut Planning, tree: &Tree, folder: &Path, entries: &mut Vec<PathBuf>) -> Result<()> {
    let listed = tree.view().list_found(folder);
    for (name, kind) in
        listed.map_err(|error| Diagnostic::error(format_args!("cannot list `{}`: {error}", display_path(folder))))?
    {
        let path = folder.join(name);
        let is_manifest = path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        match kind {
            _ if tree.view().admit(&path).is_err() => {}
            Kind::Folder if has_kustomization(tree, &path) => entries.push(path),
            Kind::Folder => scan(planning, tree, &path, entries)?,
            _ if !is_manifest => {}
            _ if ignore::is_left_out_by_default(path.strip_prefix(&tree.top).unwrap_or(&path)) => {
                let message = format!("Flux may try to apply `{}`, which is left out here", display_path(&path));
                let finding = Diagnostic::finding(code::UNIGNORED_FILE, message)
                    .note("a source with ignore rules of its own loses the default ones")
                    .hint("name the file in `.sourceignore`");
                planning.findings.push(finding);
            }
            _ => entries.push(path),
        }
    }
    Ok(())
}

fn amend(planning: &mut Planning, tree: &Tree, root: &mut Amended, spec: &Spec) -> Result<()> {
    let file = &mut root.tree;
    for (field, text) in
        [("namespace", &spec.target_namespace), ("namePrefix", &spec.name_prefix), ("nameSuffix", &spec.name_suffix)]
    {
        if !text.is_empty() {
            fields::set(file, field, string(&**text, text.span));
        }
    }
    let mut components = Vec::new();
    for component in &spec.components {
        if Path::new(&**component).is_absolute() || GitUrl::parse(component).is_some() {
            return Err(Diagnostic::error("a component has to be a local, relative path").at(component.span));
        }
        let place = clean(&root.folder.join(&**component));
        if spec.ignore_missing_components && !tree.view().exists(&place) {
            planning.reads(tree, &place);
        } else {
            components.push(string(&**component, component.span));
        }
    }
    for (field, added) in [("patches", with_fields(&spec.patches, PATCH_FIELDS)), ("components", components)] {
        if !added.is_empty() {
            fields::with_list(file, field, |list| list.extend(added));
        }
    }
    for image in with_fields(&spec.images, IMAGE_FIELDS) {
        let merges = is_from_2_9(planning) != Some(false);
        fields::with_list(file, "images", |images| add_image(images, image, merges));
    }
    if let Some(first) = spec.build_metadata.first() {
        fields::set(file, "buildMetadata", Node::list(spec.build_metadata.clone(), first.span));
    }
    Ok(())
}

/// Up to Flux 2.8 an entry replaces one of the same name. Since then they merge, a tag and a digest as one unit.
fn add_image(images: &mut Vec<Node>, new: Node, merges: bool) {
    let Some(old) = images.iter_mut().find(|old| fields::text(old, "name") == new.text_at(&["name"])) else {
        return images.push(new);
    };
    for unit in [&["newName"][..], &["newTag", "digest"]] {
        if !merges || unit.iter().any(|field| !new.text_at(&[field]).is_empty()) {
            unit.iter().for_each(|field| fields::set(old, field, new.get(field).cloned().unwrap_or_default()));
        }
    }
}
