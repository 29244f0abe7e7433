//! `.Capabilities`: what helm assumes of a cluster that it does not ask.

use super::family::Member;
use crate::helm;
use crate::template::Parameter::{Receiver, Str};
use crate::template::{Element, Error, Field, List, Output, Record, Result, Type, Value, lacks, reads};

const DEFAULT_KUBE_VERSION: &str = "1.34.0";
/// The published build of helm 3.19.0.
const BUILD: [(&str, &str, &str); 4] = [
    ("Version", "version", "v3.19.0"),
    ("GitCommit", "git_commit", "3d8990f0836691f0229297773f3524598f46bda6"),
    ("GitTreeState", "git_tree_state", "clean"),
    ("GoVersion", "go_version", "go1.24.7"),
];
/// What helm's Kubernetes client knows, whatever `kubeVersion` says.
const API_VERSIONS: &str = "\
    v1 admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 admissionregistration.k8s.io/v1beta1 \
    internal.apiserver.k8s.io/v1alpha1 apps/v1 apps/v1beta1 apps/v1beta2 authentication.k8s.io/v1 \
    authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1 authorization.k8s.io/v1 \
    authorization.k8s.io/v1beta1 autoscaling/v1 autoscaling/v2 autoscaling/v2beta1 autoscaling/v2beta2 batch/v1 \
    batch/v1beta1 certificates.k8s.io/v1 certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1 \
    coordination.k8s.io/v1alpha2 coordination.k8s.io/v1beta1 coordination.k8s.io/v1 discovery.k8s.io/v1 \
    discovery.k8s.io/v1beta1 events.k8s.io/v1 events.k8s.io/v1beta1 extensions/v1beta1 \
    flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1beta2 \
    flowcontrol.apiserver.k8s.io/v1beta3 networking.k8s.io/v1 networking.k8s.io/v1beta1 node.k8s.io/v1 \
    node.k8s.io/v1alpha1 node.k8s.io/v1beta1 policy/v1 policy/v1beta1 rbac.authorization.k8s.io/v1 \
    rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1 resource.k8s.io/v1 resource.k8s.io/v1beta2 \
    resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3 scheduling.k8s.io/v1alpha1 scheduling.k8s.io/v1beta1 \
    scheduling.k8s.io/v1 storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1 \
    storagemigration.k8s.io/v1alpha1 apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1";

static CAPABILITIES: Type = Type::new("*chartutil.Capabilities", "ptr").with(&[lacks("Copy")]);
static KUBE_VERSION: Type = Type { copied: Some(&COPIED_KUBE_VERSION), ..Type::new("chartutil.KubeVersion", "struct") }
    .with(&[
        reads("String", &[Receiver], |_, a| Ok(version(&a[0]))),
        reads("GitVersion", &[Receiver], |_, a| Ok(version(&a[0]))),
    ]);
static COPIED_KUBE_VERSION: Type = Type::new("chartutil.KubeVersion", "struct");
static BUILD_INFO: Type = Type::new("version.BuildInfo", "struct");
static VERSION_SET: Type =
    Type::new("chartutil.VersionSet", "slice").of(Element::String).with(&[reads("Has", &[Receiver, Str], |_, a| {
        Ok(a[0].as_list().unwrap_or_default().iter().any(|known| known.text() == a[1].text()).into())
    })]);

fn version(kube_version: &Value) -> Value {
    kube_version.as_record().and_then(|record| record.get("Version")).cloned().unwrap_or_default()
}

pub(super) struct Capabilities<'a> {
    /// With a `v`, and without what follows the numbers.
    pub(super) kube_version: String,
    api_versions: &'a [String],
}

impl<'a> Capabilities<'a> {
    pub(super) fn new(asked: &'a helm::Capabilities) -> Result<Self> {
        let given = asked.kube_version.as_deref().unwrap_or(DEFAULT_KUBE_VERSION);
        let text = given.trim_start().strip_prefix('v').unwrap_or(given.trim_start());
        let dotted = &text[..text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len())];
        let numbers = dotted.split('.').take_while(|part| !part.is_empty()).map(|part| part.parse::<u64>().ok());
        match numbers.collect::<Option<Vec<_>>>() {
            Some(numbers) if numbers.len() >= 2 && (!dotted.starts_with('0') || dotted.starts_with("0.")) => {
                let numbers: Vec<String> = numbers.iter().map(u64::to_string).collect();
                Ok(Self { kube_version: format!("v{}", numbers.join(".")), api_versions: &asked.api_versions })
            }
            _ => Err(Error::failed(format_args!("`{given}` is not a version of Kubernetes, such as `1.33.0`"))),
        }
    }

    pub(super) fn for_templates(&self) -> Value {
        let numbers = ["Major", "Minor"].into_iter().zip(self.kube_version[1..].split('.'));
        let fields = [("Version", self.kube_version.as_str())].into_iter().chain(numbers);
        let kube_version =
            Record { ty: &KUBE_VERSION, fields: fields.map(|(name, text)| Field::new(name, text)).collect() };
        let added = self.api_versions.iter().flat_map(|list| list.split(',')).map(Value::from);
        let known = API_VERSIONS.split(' ').map(|name| smol_str::SmolStr::new_static(name).into());
        let build = BUILD.into_iter().map(|(name, key, text)| Field::optional(name, key, text)).collect();
        let fields = vec![
            Field::new("KubeVersion", kube_version),
            Field::new("APIVersions", List::typed(&VERSION_SET, known.chain(added).collect())),
            Field::new("HelmVersion", Record { ty: &BUILD_INFO, fields: build }),
        ];
        Record { ty: &CAPABILITIES, fields }.into()
    }
}

/// Charts may test helm's version. If they print it, the bytes depend on who built helm.
pub(super) fn check_for_build_details(root: &Member, outputs: &[(String, Output)]) -> Result<()> {
    let asks = || {
        let templates = root.chart.and_subcharts().into_iter().flat_map(|chart| &chart.templates);
        templates.flat_map(|template| &template.script).any(|script| script.text().contains(".HelmVersion"))
    };
    let details = [&BUILD[0].2[1..], BUILD[1].2, BUILD[3].2].map(memchr::memmem::Finder::new);
    let prints =
        |(_, output): &(String, Output)| details.iter().any(|detail| detail.find(output.text.as_bytes()).is_some());
    if outputs.iter().any(prints) && asks() { Err(Error::unsupported("printing helm's own version")) } else { Ok(()) }
}
