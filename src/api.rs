//! The library's entry points, and what they return.

mod gate;

pub use gate::{Canceller, Findings, Gate};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Report;
use crate::diagnostic::slips::slip_code;
use crate::diagnostic::source::Sources;
use crate::kustomize::Snapshot;
use crate::options::Options;
use crate::session::{Output, render_one};
use crate::util::parallel;

/// Renders the kustomization in a folder, as `kustomize build` does.
///
/// Where kustomize's output would lose or garble what is written, the finding is returned as the error, unless
/// [`Options::allow`] or a comment accepts it. With [`Options::strict`], so is the first warning.
///
/// ```
/// let rendered = krender::build("examples/shop/overlays/production", &krender::Options::default())?;
/// let deployment = rendered.resources().iter().find(|resource| resource.kind() == "Deployment").unwrap();
/// assert_eq!(deployment.namespace(), Some("shop-production"));
/// assert!(rendered.to_yaml().contains("replicas: 3"));
/// # Ok::<(), krender::Report>(())
/// ```
pub fn build(folder: impl AsRef<Path>, options: &Options) -> Result<Rendered, Report> {
    let folder = folder.as_ref();
    let unplaced = |error| Report::new(error, &Sources::default());
    // Trees may be too deep to drop on the caller's stack, so only text leaves the job.
    let job = || {
        let snapshot = Snapshot::of_disk(options.clone(), Arc::default()).map_err(unplaced)?;
        let output = render_one(&snapshot, folder).map_err(|error| snapshot.report(error))?;
        match output.reports.iter().find(|report| snapshot.policy.fails_on(report)) {
            Some(finding) => Err(with_way_out(finding.clone())),
            None => Ok(Rendered::from_output(output)),
        }
    };
    parallel::run(options.jobs, job).map_err(|error| unplaced(error.into()))?
}

fn with_way_out(finding: Report) -> Report {
    let Some(code) = slip_code(&finding) else { return finding };
    let note =
        format!("`{code}` in `Options::allow`, or the comment `# krender: allow {code}`, gives kustomize's bytes");
    finding.with_note(note)
}

/// The result of a build.
#[derive(Clone, Debug)]
pub struct Rendered {
    resources: Vec<RenderedResource>,
    warnings: Vec<Report>,
}

impl Rendered {
    fn from_output(output: Output) -> Self {
        let resources = output.resources.iter().zip(output.documents).map(|(resource, yaml)| {
            let id = resource.id();
            let [api_version, kind, name, namespace] =
                [&id.api_version, &id.kind, &id.name, &id.namespace].map(ToString::to_string);
            RenderedResource { api_version, kind, name, namespace, yaml }
        });
        Rendered { resources: resources.collect(), warnings: output.reports }
    }

    /// The resources, in the order of the output.
    pub fn resources(&self) -> &[RenderedResource] {
        &self.resources
    }

    /// What was surprising in the input. Findings never change the output.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// The YAML stream that `kustomize build` prints.
    pub fn to_yaml(&self) -> String {
        self.resources.iter().map(RenderedResource::yaml).collect::<Vec<_>>().join("---\n")
    }
}

/// One Kubernetes object in a [`Rendered`] build.
#[derive(Clone, Debug)]
pub struct RenderedResource {
    api_version: String,
    kind: String,
    name: String,
    namespace: String,
    yaml: String,
}

impl RenderedResource {
    /// Its `apiVersion`.
    pub fn api_version(&self) -> &str {
        &self.api_version
    }

    /// Its `kind`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Its final name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its namespace, if it has one.
    pub fn namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|namespace| !namespace.is_empty())
    }

    /// Its YAML document, with a final line end and no `---`.
    pub fn yaml(&self) -> &str {
        &self.yaml
    }
}
