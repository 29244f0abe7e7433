//! `.Capabilities`: what helm assumes of a cluster that it does not ask.

use super::family::Member;
use crate::helm;
use crate::options::HelmVersion;
use crate::template::Parameter::{Receiver, Str};
use crate::template::{Element, Error, Field, Function, List, Output, Record, Result, Type, Value, lacks, reads};

/// What one published build of helm tells a chart.
struct HelmBuild {
    kube_version: &'static str,
    /// What its Kubernetes client knows, whatever `kubeVersion` says.
    apis: &'static str,
    /// Each field of `.HelmVersion`, with its key in JSON and its text.
    details: &'static [(&'static str, &'static str, &'static str)],
    capabilities_type: Type,
    kube_version_type: Type,
    apis_type: Type,
}

static HELM_3: HelmBuild = HelmBuild {
    kube_version: "1.34.0",
    apis: APIS_OF_3,
    details: &[
        ("Version", "version", "v3.19.0"),
        ("GitCommit", "git_commit", "3d8990f0836691f0229297773f3524598f46bda6"),
        ("GitTreeState", "git_tree_state", "clean"),
        ("GoVersion", "go_version", "go1.24.7"),
    ],
    capabilities_type: Type::new("*chartutil.Capabilities", "ptr").with(CAPABILITIES_METHODS),
    kube_version_type: Type { copied: Some(&COPY_OF_3), ..Type::new("chartutil.KubeVersion", "struct") }
        .with(KUBE_VERSION_METHODS),
    apis_type: Type::new("chartutil.VersionSet", "slice").of(Element::String).with(APIS_METHODS),
};

static HELM_4: HelmBuild = HelmBuild {
    kube_version: "1.36.0",
    apis: APIS_OF_4,
    details: &[
        ("Version", "version", "v4.2.0"),
        ("GitCommit", "git_commit", "06468084e85c244c712834933d25ea232a4c2093"),
        ("GitTreeState", "git_tree_state", "clean"),
        ("GoVersion", "go_version", "go1.26.3"),
        ("KubeClientVersion", "kube_client_version", "v1.36"),
    ],
    capabilities_type: Type::new("*common.Capabilities", "ptr").with(CAPABILITIES_METHODS),
    kube_version_type: Type { copied: Some(&COPY_OF_4), ..Type::new("common.KubeVersion", "struct") }
        .with(KUBE_VERSION_METHODS),
    apis_type: Type::new("common.VersionSet", "slice").of(Element::String).with(APIS_METHODS),
};

const APIS_OF_3: &str = "\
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
const APIS_OF_4: &str = "\
    v1 admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 admissionregistration.k8s.io/v1beta1 \
    internal.apiserver.k8s.io/v1alpha1 apps/v1 apps/v1beta1 apps/v1beta2 authentication.k8s.io/v1 \
    authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1 authorization.k8s.io/v1 \
    authorization.k8s.io/v1beta1 autoscaling/v1 autoscaling/v2 batch/v1 batch/v1beta1 certificates.k8s.io/v1 \
    certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1 coordination.k8s.io/v1alpha2 \
    coordination.k8s.io/v1beta1 coordination.k8s.io/v1 discovery.k8s.io/v1 discovery.k8s.io/v1beta1 events.k8s.io/v1 \
    events.k8s.io/v1beta1 extensions/v1beta1 flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1 \
    flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3 networking.k8s.io/v1 \
    networking.k8s.io/v1beta1 node.k8s.io/v1 node.k8s.io/v1alpha1 node.k8s.io/v1beta1 policy/v1 policy/v1beta1 \
    rbac.authorization.k8s.io/v1 rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1 \
    resource.k8s.io/v1 resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3 \
    scheduling.k8s.io/v1alpha2 scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1 storage.k8s.io/v1beta1 \
    storage.k8s.io/v1 storage.k8s.io/v1alpha1 storagemigration.k8s.io/v1beta1 apiextensions.k8s.io/v1beta1 \
    apiextensions.k8s.io/v1";

static COPY_OF_3: Type = Type::new("chartutil.KubeVersion", "struct");
static COPY_OF_4: Type = Type::new("common.KubeVersion", "struct");
static BUILD_INFO: Type = Type::new("version.BuildInfo", "struct");

static CAPABILITIES_METHODS: &[Function] = &[lacks("Copy")];
static KUBE_VERSION_METHODS: &[Function] = &[
    reads("String", &[Receiver], |_, a| {
        Ok(a[0].as_record().and_then(Record::printed_field).map(|field| field.value.clone()).unwrap_or_default())
    }),
    reads("GitVersion", &[Receiver], |_, a| {
        Ok(a[0].as_record().and_then(|record| record.get("Version")).cloned().unwrap_or_default())
    }),
];
static APIS_METHODS: &[Function] = &[reads("Has", &[Receiver, Str], |_, a| {
    Ok(a[0].as_list().unwrap_or_default().iter().any(|known| known.text() == a[1].text()).into())
})];

fn build_of(helm: HelmVersion) -> &'static HelmBuild {
    match helm {
        HelmVersion::V3 => &HELM_3,
        HelmVersion::V4 => &HELM_4,
    }
}

pub(in crate::helm) fn version_of(helm: HelmVersion) -> &'static str {
    build_of(helm).details[0].2
}

pub(super) struct Capabilities<'a> {
    /// With a `v`, and without what follows the numbers.
    pub(super) kube_version: String,
    /// With a vendor's suffix, where a chart gets to see that.
    full_kube_version: String,
    asked: &'a helm::Capabilities,
    helm: HelmVersion,
}

impl<'a> Capabilities<'a> {
    pub(super) fn new(asked: &'a helm::Capabilities, helm: HelmVersion) -> Result<Self> {
        let given = asked.kube_version.as_deref().unwrap_or(build_of(helm).kube_version);
        let text = given.trim_start().strip_prefix('v').unwrap_or(given.trim_start());
        let dotted = &text[..text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len())];
        let numbers = dotted.split('.').take_while(|part| !part.is_empty()).map(|part| part.parse::<u64>().ok());
        let numbers = numbers.collect::<Option<Vec<_>>>().unwrap_or_default();
        if numbers.len() < 2 || (dotted.starts_with('0') && !dotted.starts_with("0.")) {
            return Err(Error::failed(format_args!("`{given}` is not a version of Kubernetes, such as `1.33.0`")));
        }
        let kube_version = format!("v{}", Vec::from_iter(numbers.iter().map(u64::to_string)).join("."));
        let full_kube_version = if helm == HelmVersion::V4 || asked.are_discovered {
            format!("v{}", given.strip_prefix('v').unwrap_or(given))
        } else {
            kube_version.clone()
        };
        Ok(Self { kube_version, full_kube_version, asked, helm })
    }

    pub(super) fn for_templates(&self) -> Value {
        let build = build_of(self.helm);
        let mut kube_version = vec![Field::new("Version", self.full_kube_version.as_str())];
        if self.helm == HelmVersion::V4 {
            kube_version.push(Field::new("normalizedVersion", self.kube_version.as_str()));
        }
        for (name, number) in ["Major", "Minor"].into_iter().zip(self.kube_version[1..].split('.')) {
            kube_version.push(Field::new(name, number));
        }
        let mut apis: Vec<Value> = Vec::new();
        if !self.asked.are_discovered {
            apis.extend(build.apis.split(' ').map(|name| smol_str::SmolStr::new_static(name).into()));
        }
        apis.extend(self.asked.api_versions.iter().flat_map(|list| list.split(',')).map(Value::from));
        let details = build.details.iter().map(|&(name, key, text)| Field::optional(name, key, text)).collect();
        let fields = vec![
            Field::new("KubeVersion", Record { ty: &build.kube_version_type, fields: kube_version }),
            Field::new("APIVersions", List::typed(&build.apis_type, apis)),
            Field::new("HelmVersion", Record { ty: &BUILD_INFO, fields: details }),
        ];
        Record { ty: &build.capabilities_type, fields }.into()
    }
}

/// Charts may test helm's version. If they print it, the bytes depend on who built helm.
pub(super) fn check_for_build_details(root: &Member, outputs: &[(String, Output)]) -> Result<()> {
    let asks = || {
        let templates = root.chart.and_subcharts().into_iter().flat_map(|chart| &chart.templates);
        templates.flat_map(|template| &template.script).any(|script| script.text().contains(".HelmVersion"))
    };
    let build = build_of(root.chart.helm).details;
    let details = [&build[0].2[1..], build[1].2, build[3].2].map(memchr::memmem::Finder::new);
    let prints =
        |(_, output): &(String, Output)| details.iter().any(|detail| detail.find(output.text.as_bytes()).is_some());
    if outputs.iter().any(prints) && asks() { Err(Error::unsupported("printing helm's own version")) } else { Ok(()) }
}
