//! The helm that krender says it is.

use std::sync::Arc;

use super::builtin::version_of;
use crate::options::HelmVersion;
use crate::template::{Budget, Entropy, Field, File, Library, Record, Result, Runner, Script, Templates, Type};

static BUILD_INFO: Type = Type::new("version.BuildInfo", "struct");

pub(crate) fn number(helm: HelmVersion) -> &'static str {
    version_of(helm)
}

/// For `helm version --template`. krender has no commit of helm and no Go, so those fields are empty.
pub(crate) fn by_template(template: &str, version: &str) -> Result<String> {
    let library = Library::new(&[], &[]);
    let file = File::parse(&Arc::new(Script::Loose(template.to_owned())), &library)?;
    let mut templates = Templates::default();
    templates.add("version", &file);
    let mut fields = vec![Field::new("Version", version)];
    fields.extend(["GitCommit", "GitTreeState", "GoVersion"].map(|name| Field::new(name, "")));
    let (budget, entropy) = (Budget::default(), Entropy::default());
    let mut runner = Runner::new(&library, &templates, &budget, &entropy);
    Ok(runner.render("version", &Record { ty: &BUILD_INFO, fields }.into())?.text)
}
