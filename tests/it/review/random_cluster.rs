//! A random Flux cluster and a random Argo CD installation in one repository, and random edits of their text.

use fastrand::Rng;

use super::repository::Repository;

const URL: &str = "https://git.example.com/fleet.git";
const APPS: [&str; 3] = ["red", "green", "blue"];

/// Each is swapped for its partner. Most swaps keep a file valid, and change what some app gets from another.
const SWAPS: [[&str; 2]; 12] = [
    ["one", "two"],
    ["red", "green"],
    ["green", "blue"],
    ["true", "false"],
    ["v1alpha1", "v9"],
    ["type: string", "type: integer"],
    ["name: settings", "name: options"],
    ["${SIZE}", "${COLOUR}"],
    ["1.0.0", "1.1.0"],
    ["key:", "key: ["],
    ["namespace: default", "namespace: shop"],
    ["data:", "dta:"],
];

fn map(name: &str, value: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  namespace: default\ndata:\n  key: {value}\n")
}

fn write_chart(repository: &Repository, folder: &str, template: &str) {
    repository.write(&format!("{folder}/Chart.yaml"), "apiVersion: v2\nname: chart\nversion: 1.0.0\n");
    repository.write(&format!("{folder}/values.yaml"), "size: one\nserved: v1alpha1\nenabled: true\n");
    repository.write(&format!("{folder}/templates/all.yaml"), template);
}

fn write_app(repository: &Repository, rng: &mut Rng, folder: &str, name: &str, value: &str) {
    repository.write(&format!("{folder}/map.yaml"), &map(name, value));
    if rng.bool() {
        let text = format!("namePrefix: {name}-\nresources: [map.yaml, ../../lib]\n");
        repository.write(&format!("{folder}/kustomization.yaml"), &text);
    }
}

fn write_flux(repository: &Repository, rng: &mut Rng) {
    let mut parent = "cluster".to_owned();
    for (index, name) in APPS.into_iter().enumerate() {
        let depends = if index > 0 && rng.bool() { format!("{{name: {}}}", APPS[index - 1]) } else { String::new() };
        let text = format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
             spec:\n  interval: 1m\n  prune: true\n  path: ./flux/{name}\n  dependsOn: [{depends}]\n  \
             sourceRef: {{kind: GitRepository, name: flux-system}}\n  \
             postBuild: {{substituteFrom: [{{kind: ConfigMap, name: settings, optional: {}}}]}}\n",
            rng.bool()
        );
        repository.write(&format!("{parent}/{name}.yaml"), &text);
        write_app(repository, rng, &format!("flux/{name}"), name, "a${SIZE}");
        if rng.bool() && !repository.top.join(format!("flux/{name}/kustomization.yaml")).exists() {
            parent = format!("flux/{name}");
        }
    }
    let mut anywhere = || rng.choice(["cluster", parent.as_str()]).unwrap().to_owned();
    repository.write(
        "cluster/settings.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: {SIZE: one, COLOUR: red}\n",
    );
    repository.write(&format!("{}/values.yaml", anywhere()), &map("values", "'size: two'"));
    repository.write(
        &format!("{}/release.yaml", anywhere()),
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: web\n  namespace: default\nspec:\n  \
         interval: 1m\n  valuesFrom: [{kind: ConfigMap, name: values, valuesKey: key}]\n  chart:\n    spec:\n      \
         chart: ./charts/web\n      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}\n",
    );
    repository.write(
        &format!("{}/crd.yaml", anywhere()),
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crates.example.com}\nspec:\n  \
         group: example.com\n  scope: Namespaced\n  names: {kind: Crate, plural: crates}\n  versions:\n  - {name: v1alpha1, \
         served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string}}}}}\n",
    );
    let with_crate = "---\n{{ if .Capabilities.APIVersions.Has \"example.com/v1alpha1\" }}\napiVersion: example.com/v1alpha1\n\
                      kind: Crate\nmetadata: {name: web}\nsize: {{ .Values.size }}\n{{ end }}\n";
    write_chart(repository, "charts/web", &(map("web", "{{ .Values.size }}") + with_crate));
}

fn application(api_version: &str, name: &str, source: &str) -> String {
    format!(
        "apiVersion: {api_version}\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\nspec:\n  project: default\n  \
         destination: {{name: in-cluster, namespace: default}}\n  syncPolicy: {{automated: {{prune: true}}}}\n  {source}\n"
    )
}

fn write_argocd(repository: &Repository, rng: &mut Rng) {
    let source = |path: &str| format!("source: {{repoURL: '{URL}', path: {path}}}");
    repository.write("root/root.yaml", &application("argoproj.io/v1alpha1", "root", &source("charts/apps")));
    // No word in this chart's files shows that it defines an app.
    let with_values = format!(
        "sources: [{{repoURL: '{URL}', ref: own}}, {{repoURL: '{URL}', path: charts/site, helm: {{valueFiles: [$own/site.yaml]}}}}]"
    );
    let child = application("{{ print \"argo\" \"proj.io\" }}/{{ .Values.served }}", "site", &with_values);
    write_chart(repository, "charts/apps", &format!("{{{{ if .Values.enabled }}}}\n{child}{{{{ end }}}}\n"));
    write_chart(repository, "charts/site", &map("site", "{{ .Values.size }}"));
    repository.write("site.yaml", "size: two\n");
    for name in APPS {
        write_app(repository, rng, &format!("argo/{name}"), name, "one");
        repository.write(&format!("list/{name}.yaml"), &format!("app: {name}\n"));
    }
    let (generator, name) = if rng.bool() {
        ("directories: [{path: argo/*}]", "{{path.basename}}")
    } else {
        ("files: [{path: list/*.yaml}]", "{{app}}")
    };
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all, namespace: argocd}}\nspec:\n  \
         generators: [{{git: {{repoURL: '{URL}', revision: HEAD, {generator}}}}}]\n  template:\n    metadata: {{name: '{name}'}}\n    \
         spec:\n      project: default\n      destination: {{name: in-cluster, namespace: default}}\n      {}\n",
        source(&format!("'argo/{name}'"))
    );
    repository.write("root/set.yaml", &set);
}

pub fn write(repository: &Repository, rng: &mut Rng) {
    let settings = format!(
        "[[cluster]]\nname = \"flux\"\nflux = \"cluster\"\n[[cluster]]\nname = \"argo\"\nargocd = \"root\"\nrepo-urls = [\"{URL}\"]\n"
    );
    repository.write("krender.toml", &settings);
    repository.write("lib/kustomization.yaml", "resources: [map.yaml]\n");
    repository.write("lib/map.yaml", &map("lib", "one"));
    write_flux(repository, rng);
    write_argocd(repository, rng);
}

/// Every file but the settings, as a path from the top.
pub fn files(repository: &Repository) -> Vec<String> {
    let walk = walkdir::WalkDir::new(&repository.top).sort_by_file_name().into_iter();
    let entries =
        walk.filter_entry(|it| it.file_name() != ".git" && it.file_name() != "krender.toml").map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(&repository.top).unwrap().to_str().unwrap().to_owned()).collect()
}

pub fn edited(text: &str, rng: &mut Rng) -> String {
    let swaps = SWAPS.into_iter().flat_map(|[one, other]| [(one, other), (other, one)]);
    match rng.choice(Vec::from_iter(swaps.filter(|(old, _)| text.contains(old)))) {
        Some((old, new)) if rng.u8(..8) > 0 => text.replacen(old, new, 1),
        _ => format!("# a line that moves the others\n{text}"),
    }
}

/// Changes the disk, and gives the files that it has written or removed.
pub fn edit(repository: &Repository, rng: &mut Rng) -> Vec<String> {
    let files = files(repository);
    let file = rng.choice(&files).unwrap().clone();
    let text = repository.read(&file);
    let (folder, _) = rng.choice(&files).unwrap().rsplit_once('/').unwrap_or(("argo/new", ""));
    let elsewhere = format!("{folder}/{}", file.rsplit('/').next().unwrap());
    let way = rng.u8(..10);
    if way > 2 {
        repository.write(&file, &edited(&text, rng));
        return vec![file];
    }
    if way < 2 {
        std::fs::remove_file(repository.top.join(&file)).unwrap();
    }
    if way > 0 {
        repository.write(&elsewhere, &text);
    }
    vec![file, elsewhere]
}
