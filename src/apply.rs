//! What happens to the output in `kubectl apply`: the opt-in rewrites, and the findings that predict trouble.
//!
//! A plain build runs none of it.

mod crd_files;
mod normalize;
mod save_config;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use self::save_config::LastApplied;
use crate::checks::{lifecycle, ports, validate};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Level, Result, code, suggest};
use crate::kube::crds::Crds;
use crate::kube::printed;
use crate::kube::{Release, types};
use crate::kustomize::resource::Resource;
use crate::options::Options;
use crate::util::parallel;
use crate::yaml::Node;

/// Resources below which the checks are not worth handing to other threads. Each costs about as much as printing it.
const PARALLEL_RESOURCES: usize = 32;

/// What a run does to each finished root.
pub(crate) struct Preparer {
    pub(crate) release: Option<Release>,
    crd_paths: Vec<PathBuf>,
    crds: OnceLock<Result<Crds>>,
    normalize: bool,
    save_config: bool,
    /// Whether the findings of a strict build are wanted.
    checks: bool,
    allowed: Vec<String>,
}

struct Outcome {
    rewritten: Option<Node>,
    findings: Vec<Diagnostic>,
    validated: bool,
}

impl Preparer {
    pub(crate) fn new(options: &Options) -> Result<Self> {
        Ok(Preparer {
            release: options
                .kube_version
                .as_deref()
                .map(|version| Release::resolve(version, options.most_jobs()))
                .transpose()?,
            crd_paths: options.crds.clone(),
            crds: OnceLock::new(),
            normalize: options.normalize,
            save_config: options.save_config,
            checks: options.strict,
            allowed: options.allow.clone(),
        })
    }

    /// The CRDs under `--crds`, read on first use.
    pub(crate) fn given_crds(&self, sources: &Sources) -> Result<Crds> {
        if let Some(crds) = self.crds.get() {
            return crds.clone();
        }
        // Read outside the cell: a job that waits for a cell can deadlock rayon.
        let crds = crd_files::load(&self.crd_paths, sources);
        self.crds.get_or_init(|| crds).clone()
    }

    /// Checks and rewrites the resources of one root.
    pub(crate) fn prepare(
        &self,
        resources: &mut [Resource],
        sources: &Sources,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let mut crds = self.given_crds(sources)?;
        if let Some(release) = &self.release {
            check_apis(resources, release, &self.allowed, findings)?;
        }
        if !(self.normalize || self.save_config || self.checks) {
            return Ok(());
        }
        let worthwhile = resources.len() >= PARALLEL_RESOURCES;
        let printed: Vec<Node> = parallel::map(resources, worthwhile, |resource| printed::as_printed(&resource.node))
            .into_iter()
            .collect::<Result<_>>()?;

        crds.extend(&printed);

        let outcomes = parallel::map(&printed, worthwhile, |resource| self.prepare_one(resource, &crds));
        let mut unvalidated = Vec::new();
        for ((resource, original), outcome) in resources.iter_mut().zip(&printed).zip(outcomes) {
            let outcome = outcome?;
            findings.extend(outcome.findings);
            if self.checks && !outcome.validated {
                unvalidated.push(original);
            }
            if let Some(rewritten) = outcome.rewritten {
                resource.node = rewritten;
            }
        }
        findings.extend(not_validated(&unvalidated));
        Ok(())
    }

    fn prepare_one(&self, original: &Node, crds: &Crds) -> Result<Outcome> {
        let mut findings = Vec::new();
        // Its values are not yet those that get applied, and any edit would break its checksum.
        if original.at(&["sops", "mac"]).is_some() {
            return Ok(Outcome { rewritten: None, findings, validated: false });
        }
        let built_in = types::kind(original.text_at(&["apiVersion"]), original.text_at(&["kind"]));
        let custom = crds.kind_of(original);
        let namespaced = built_in.map(|kind| kind.namespaced).or(crds.of(original).map(|crd| crd.is_namespaced()));
        let namespaced = namespaced.unwrap_or(true);

        if self.checks {
            if self.release.is_none() {
                findings.extend(lifecycle::against_newest(original));
            }
            // A release newer than the tables may have kinds that they lack.
            if self.release.as_ref().is_none_or(|release| release.minor == release.table_minor()) {
                findings.extend(lifecycle::unknown_api(original, crds));
            }
            if let Some(kind) = built_in {
                validate::built_in(original, kind, &mut findings);
                ports::check(original, kind.root(), &mut findings);
            } else if let Some(kind) = &custom {
                validate::custom(original, kind, namespaced, &mut findings);
            }
        }

        let mut resource = original.clone();
        if self.normalize {
            normalize::normalize(&mut resource, built_in, custom.as_ref(), self.release.as_ref());
        } else if self.checks {
            findings.extend(
                normalize::normalize(&mut original.clone(), built_in, custom.as_ref(), self.release.as_ref())
                    .findings(original),
            );
        }
        if self.save_config {
            findings.extend(LastApplied::of(&resource, namespaced)?.write(&mut resource));
        } else if self.checks {
            findings.extend(LastApplied::of(&resource, namespaced)?.too_big(&resource));
        }
        let rewritten = (self.normalize || self.save_config).then_some(resource);
        Ok(Outcome { rewritten, findings, validated: built_in.is_some() || custom.is_some() })
    }
}

/// Fails with the first resource that `release` would refuse, and names the others, so that one run shows them all.
fn check_apis(
    resources: &[Resource],
    release: &Release,
    allowed: &[String],
    findings: &mut Vec<Diagnostic>,
) -> Result<()> {
    const MOST_SHOWN: usize = 10;
    findings.extend(lifecycle::newer_than_known(release));
    let all = resources.iter().filter_map(|resource| lifecycle::against_release(&resource.node, release));
    let all = all.filter(|finding| finding.code.is_none_or(|code| !allowed.iter().any(|allowed| allowed == code.name)));
    let (errors, warnings): (Vec<_>, Vec<_>) = all.partition(|finding| finding.level == Level::Error);
    findings.extend(warnings);
    let mut errors = errors.into_iter();
    let Some(mut first) = errors.next() else { return Ok(()) };
    for other in errors.by_ref().take(MOST_SHOWN - 1) {
        let fix = other.hints.first().or(other.notes.first()).map_or("", String::as_str);
        first = first.related(other.span, format_args!("not served either: {fix}"));
    }
    Err(match errors.count() {
        0 => first,
        more => first.note(format_args!("and {more} more resources")),
    })
}

fn not_validated(resources: &[&Node]) -> Option<Diagnostic> {
    let first = resources.first()?;
    let kinds: BTreeSet<&str> = resources.iter().map(|resource| resource.text_at(&["kind"])).collect();
    let count =
        if resources.len() == 1 { "1 resource was".to_owned() } else { format!("{} resources were", resources.len()) };
    let finding =
        Diagnostic::finding(code::NOT_VALIDATED, format_args!("{count} not validated: {}", suggest::list(kinds, 5)));
    Some(
        finding
            .at(first.span)
            .hint("`--crds PATH` gives the schemas of custom resources whose CRDs are not in the build"),
    )
}
