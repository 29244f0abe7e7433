//! The generators that ask a service. A stand-in gives the answer, and the parameters that follow from it are added.

use std::rc::Rc;

use super::{Generators, as_parameters};
use crate::kube::printed::present;
use crate::targets::argocd::clusters::HOME;
use crate::targets::argocd::templates::{Parameters, normalized, slug};
use crate::targets::outcome::skip;
use crate::targets::stand_in;
use crate::template::encode::yaml;
use crate::template::{Map, Result, Value, format};
use crate::yaml::Node;

const LONGEST_SLUG: usize = 50;

pub(super) fn generate(generators: &mut Generators, kind: &str, generator: &Node) -> Result<Vec<Parameters>> {
    let set = generators.id;
    let Some(answers) = stand_in::find(generators.planning, set, HOME, &set.name, kind) else {
        let reason = skip(format_args!("its `{kind}` generator asks a service that only the cluster can reach"));
        generators.planning.skip(reason.at(generator.span).hint(stand_in::hint(&set.name, kind)));
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    for answer in &answers {
        let mut parameters = as_parameters(answer)?;
        match kind {
            "pullRequest" => complete_pull_request(generators, &parameters)?,
            "scmProvider" => complete_repository(generators, &parameters)?,
            "plugin" if generators.dialect.is_go => add_plugin_input(generator, &parameters)?,
            _ => {}
        }
        if !generators.dialect.is_go {
            let flat = generators.dialect.flattened(&parameters)?;
            parameters = Rc::new(Map::from_iter(flat.into_iter().map(|(key, text)| (key, Value::from(text)))));
        }
        generators.add_values(generator, &parameters)?;
        all.push(parameters);
    }
    Ok(all)
}

/// Makes a parameter a string, or else `default`, and returns it.
fn settle(generators: &Generators, parameters: &Parameters, key: &str, default: &str) -> Result<String> {
    let text = match parameters.get(key) {
        Some(value) => format::plain(&value, &generators.dialect.budget)?.into_owned(),
        None => default.to_owned(),
    };
    parameters.insert(key, text.clone());
    Ok(text)
}

/// Without a commit of its own, an answer has the one that is checked out.
fn settle_commit(generators: &Generators, parameters: &Parameters, [whole, short, shorter]: [&str; 3]) -> Result<()> {
    let head = generators.planning.cluster.commit("HEAD").unwrap_or_default();
    let commit = settle(generators, parameters, whole, &head)?;
    settle(generators, parameters, short, &String::from_iter(commit.chars().take(8)))?;
    settle(generators, parameters, shorter, &String::from_iter(commit.chars().take(7)))?;
    Ok(())
}

fn complete_pull_request(generators: &Generators, parameters: &Parameters) -> Result<()> {
    for (key, default) in [("number", "1"), ("title", ""), ("author", "")] {
        settle(generators, parameters, key, default)?;
    }
    for key in ["branch", "target_branch"] {
        let branch = settle(generators, parameters, key, "main")?;
        settle(generators, parameters, &format!("{key}_slug"), &slug(&branch, LONGEST_SLUG))?;
    }
    if parameters.get("labels").is_none() {
        parameters.insert("labels", Value::strings(Vec::<String>::new()));
    }
    settle_commit(generators, parameters, ["head_sha", "head_short_sha", "head_short_sha_7"])
}

fn complete_repository(generators: &Generators, parameters: &Parameters) -> Result<()> {
    for key in ["organization", "repository", "repository_id", "url", "labels"] {
        settle(generators, parameters, key, "")?;
    }
    let branch = settle(generators, parameters, "branch", "main")?;
    settle(generators, parameters, "branchNormalized", &normalized(&branch))?;
    settle_commit(generators, parameters, ["sha", "short_sha", "short_sha_7"])
}

fn add_plugin_input(generator: &Node, parameters: &Parameters) -> Result<()> {
    if let Some(input) = present(generator, "input") {
        parameters.insert("generator", Map::from_iter([("input", yaml::from_node(input)?)]));
    }
    Ok(())
}
