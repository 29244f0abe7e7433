//! krender under the name `helm`, beside helm 3 and helm 4, and below kustomize, helmfile and Argo CD.

use std::os::unix::fs::symlink;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::chart_repository::{publish, registry};
use crate::helm::write_chart;
use crate::sandbox::{KRENDER, Sandbox, assert_has, config_map, succeed, text};
use crate::server::{Server, serve, unauthorized};

/// Makes `helm` a link to krender, with only a helm that fails behind it. Returns the folders to put first on `PATH`.
fn link(sandbox: &Sandbox) -> String {
    sandbox.script("behind/helm", &format!("echo \"$*\" >>{}; exit 99", sandbox.absolute("handed-on")));
    sandbox.write("link/.keep", "");
    symlink(KRENDER, sandbox.path("link/helm")).unwrap();
    format!("{}:{}", sandbox.absolute("link"), sandbox.absolute("behind"))
}

fn put_first(sandbox: &mut Sandbox, folders: &str) {
    sandbox.set_env("PATH", &format!("{folders}:{}", std::env::var("PATH").unwrap()));
}

/// What each line prints and how it ends, with krender as one helm or with that helm itself.
fn transcript(prepare: &(dyn Fn(&Sandbox) + Sync), lines: &[String], major: &str, is_ours: bool) -> Vec<String> {
    let mut sandbox = Sandbox::new();
    sandbox.script("real/helm3", &format!("PATH='{}' exec helm3 \"$@\"", std::env::var("PATH").unwrap()));
    prepare(&sandbox);
    if is_ours {
        let folders = link(&sandbox);
        put_first(&mut sandbox, &folders);
        sandbox.set_env("KRENDER_HELM_VERSION", major);
    } else if major == "3" {
        symlink("helm3", sandbox.path("real/helm")).unwrap();
        let folder = sandbox.absolute("real");
        put_first(&mut sandbox, &folder);
    }
    let run = |line: &String| {
        let output = sandbox.command("sh").args(["-ec", line]).output().unwrap();
        format!("$ {line}\n{}status {:?}", text(&output.stdout), output.status.code())
    };
    lines.iter().map(run).collect()
}

/// A line that starts with `!` has to fail, and any other to succeed. One that starts with `4` need only agree.
fn assert_like_helm(prepare: &(dyn Fn(&Sandbox) + Sync), script: &str) {
    let lines = Vec::from_iter(script.lines().map(str::trim).filter(|line| !line.is_empty()));
    let commands = Vec::from_iter(lines.iter().map(|line| line.trim_start_matches(['!', '4']).to_owned()));
    ["3", "4"].par_iter().for_each(|major| {
        let [ours, theirs] = [true, false].map(|is_ours| transcript(prepare, &commands, major, is_ours));
        let mut differences = Vec::new();
        for ((line, ours), theirs) in lines.iter().zip(ours).zip(theirs) {
            let is_as_meant = line.starts_with('4') || theirs.ends_with("Some(0)") != line.starts_with('!');
            if ours != theirs || !is_as_meant {
                differences.push(format!("krender: {ours}\nhelm {major}: {theirs}"));
            }
        }
        assert!(differences.is_empty(), "{}", differences.join("\n\n"));
    });
}

fn local_chart(sandbox: &Sandbox) {
    write_chart(sandbox, "demo", "1.0.0");
    sandbox.append(
        "demo/Chart.yaml",
        "description: a <b>\ndependencies:\n- {name: demo, version: 2.x, alias: inner, import-values: [a]}\n",
    );
    write_chart(sandbox, "demo/charts/demo", "2.0.0");
    sandbox.write("demo/README.md", "Read me\n");
    sandbox.write("demo/crds/two.yaml", format!("---\n{}---\n{}\n\n", config_map("one"), config_map("two")));
    let release = "data: {release: {{ toJson .Release | quote }}, kind: {{ kindOf .Values.size }}}\n\n";
    sandbox.write("demo/templates/release.yaml", format!("\n{}{release}---\n# Nothing.\n", config_map("release")));
    sandbox.write(
        "demo/templates/broken.yaml",
        "{{ if .Values.broken }}a: [{{ end }}{{ if .Values.fails }}{{ fail \"no\" }}{{ end }}",
    );
    sandbox.write("empty/Chart.yaml", "name: empty\nversion: 1.0.0\n");
    sandbox.write("empty/values.yaml", "# None.\n");
    sandbox.write("a.yaml", "size: 2\nimage: {tag: null}\ngone: null\n---\nsize: 3");
    sandbox.write("b,c.txt", "two\nlines\n");
    sandbox.write("kubeconfig", "current-context: a\ncontexts:\n- {name: a, context: {namespace: first, cluster: c}}\n- {name: b, context: {namespace: second, cluster: c}}\nclusters: [{name: c, cluster: {server: 'https://cluster.invalid'}}]\n");
}

#[test]
fn template_takes_helms_flags_and_prints_its_bytes() {
    assert_like_helm(
        &local_chart,
        r#"
        helm template demo
        helm template web ./demo -n shop --include-crds --is-upgrade --kube-version 1.30.1-gke -a a/v1,c/v1 --api-versions=b/v1
        helm template demo --name-template web --skip-tests --include-crds=false --api-versions= --kube-version= --namespace=
        helm template demo -g --no-hooks --include-crds=true --skip-crds --create-namespace
        helm template empty
        echo 'size: 4' | helm template web -f a.yaml,demo/values-large.yaml demo --values - -s templates/map.yaml
        helm template demo -f a.yaml -s 'templates/*e*.yaml' -s charts/inner/templates/map.yaml -s crds/two.yaml --include-crds
        helm template demo -s templates/map.yaml -s templates/release.yaml --set-literal 'l[1].a,b=x,y\=z' --set-file 'f\.g=b\,c.txt' --set-string size=5,s={1,2} --set size=6,n=null,ports[2]=07,e= --set-json 'j={"a": [1, 2.5]} ,k=,size=7'
        helm template demo -s templates/release.yaml --set-json size=7 --set 'l[0]=a,l[0].b=c'
        4 helm template demo -s templates/map.yaml --set-json '{"image": {"tag": "new"}}'
        helm --kubeconfig kubeconfig template demo -s templates/release.yaml
        KUBECONFIG=missing:kubeconfig helm --kube-context b template demo -s templates/release.yaml
        HELM_NAMESPACE=set helm template demo -s templates/release.yaml
        helm template web demo --output-dir out --include-crds; helm template web demo --output-dir out/ --release-name --include-crds; helm template web demo --output-dir out; find out -type f | sort | xargs tail -n +1
        tar -czf demo.tgz demo; helm template demo.tgz --include-crds
        mv demo/charts/demo linked; ln -s ../../linked demo/charts/demo; helm template demo
        for part in all chart values readme crds; do helm show $part demo; helm show $part empty; done
        ! helm template demo -s templates/missing.yaml
        ! helm template demo --set broken=true
        ! helm template demo --set fails=true
        ! helm template demo -f a.yaml --set gone.a=1
        ! helm template demo --set-json a=b
        ! helm template demo -f missing.yaml
        ! helm template Web demo
        ! helm template web demo --name-template web
        ! helm template ./missing
        4 helm version -c >/dev/null
        rm demo/charts/demo; helm template demo 2>&1 | grep -o 'found in Chart.yaml, but missing in charts/ directory'
        "#,
    );
}

#[test]
fn charts_are_pulled_and_vendored_as_helm_does() {
    let published = Sandbox::new();
    publish(&published, &["1.0.0", "1.1.0", "2.0.0-rc.1"]);
    let root = published.path("www");
    let open = Server::files(&published);
    let closed =
        Server::new(move |request| if request.is_authorized() { serve(&root, request) } else { unauthorized() });
    let oci = Server::new(registry(std::fs::read(published.path("www/charts/demo-1.0.0.tgz")).unwrap()));
    let (open, closed, oci) =
        (format!("{}/charts", open.url), format!("{}/charts", closed.url), format!("oci://{}", oci.address));
    let prepare = |sandbox: &Sandbox| {
        let stored = format!(
            "repositories:\n- {{name: open, url: '{open}'}}\n- {{name: closed, url: '{closed}', username: user, password: hunter2}}\n"
        );
        sandbox.write("home/.config/helm/repositories.yaml", stored);
        succeed(sandbox.command("helm").args(["repo", "update"]));
        let dependency = format!("dependencies: [{{name: demo, version: ^1, repository: '{oci}/public'}}]");
        sandbox.write("old/Chart.yaml", "name: old\nversion: 1.0.0\n");
        sandbox.write("old/requirements.yaml", dependency);
        write_chart(sandbox, "library", "3.0.0");
        sandbox.write("library/Chart.yaml", "apiVersion: v2\nname: library\nversion: 3.0.0\n");
        sandbox.write("top/Chart.yaml", format!(
            "apiVersion: v2\nname: top\nversion: 1.0.0\ndependencies:\n\
             - {{name: demo, version: '>=1 <2', repository: '@closed', condition: a.b, tags: [c], import-values: [d]}}\n\
             - {{name: demo, version: 1.0.0, repository: '@closed', alias: other}}\n\
             - {{name: library, version: 3.x, repository: 'file://../library'}}\n"
        ));
    };
    let script = format!(
        "helm template demo --repo {open} -s templates/map.yaml
        helm template web demo --repo {open} --devel -s templates/map.yaml
        helm template open/demo --version '~1.0' -s templates/map.yaml
        helm template {open}/demo-1.0.0.tgz -s templates/map.yaml
        helm show chart closed/demo
        helm show values demo --repo {closed} --username user --password hunter2
        helm pull open/demo --version 1.0.0; cksum demo-1.0.0.tgz
        mkdir to; helm pull {oci}/private/demo --version 1.0.0 --plain-http --username user --password hunter2 -d to >&2; cksum to/*
        helm pull --untar --untardir a/b --repo {open} demo; find a -type f | sort | xargs cksum
        ! helm pull --untar --untardir a/b --repo {open} demo
        ! helm pull demo --repo {closed}
        ! helm pull unknown/demo
        ! helm pull open/demo --version 9.0.0
        mkdir top/charts; tar -czf top/charts/old.tgz library; helm dependency build top --plain-http >&2; ls top/charts; grep -v generated top/Chart.lock
        rm -r top/charts; cp top/Chart.lock lock; helm dep build top --skip-refresh --plain-http >&2; cmp lock top/Chart.lock; helm template top | grep Source | sort
        helm dependency build old --plain-http >&2; ls old/charts; grep -v generated old/requirements.lock
        ! perl -pi -e 's/>=1 <2/~1.0/' top/Chart.yaml; helm dependency build top --plain-http >&2
        helm dependency update top --plain-http >&2; ls top/charts; grep -v generated top/Chart.lock"
    );
    assert_like_helm(&prepare, &script);
}

/// What a program prints with the real helm, which it has to print with krender too, and with no help from helm.
fn assert_renders_through(prepare: impl Fn(&Sandbox), words: &[&str]) -> String {
    let [ours, theirs] = [true, false].map(|is_ours| {
        let mut sandbox = Sandbox::new();
        prepare(&sandbox);
        if is_ours {
            let folders = link(&sandbox);
            put_first(&mut sandbox, &folders);
        }
        let printed = text(&succeed(sandbox.command(words[0]).args(&words[1..])).stdout);
        assert!(!sandbox.path("handed-on").exists(), "{}", sandbox.read("handed-on"));
        printed
    });
    assert_eq!(ours, theirs);
    ours
}

#[test]
fn kustomize_renders_through_it() {
    let published = Sandbox::new();
    publish(&published, &["1.0.0"]);
    let url = Server::files(&published).url;
    let entry =
        format!("{{name: demo, repo: '{url}/charts', version: 1.0.0, includeCRDs: true, valuesInline: {{size: 5}}}}");
    let prepare = |sandbox: &Sandbox| sandbox.kustomization(&format!("helmCharts: [{entry}]"));
    assert_has(&assert_renders_through(prepare, &["kustomize", "build", "--enable-helm", "app"]), &["size\":5"]);
}

#[test]
fn helmfile_renders_through_it() {
    let prepare = |sandbox: &Sandbox| {
        write_chart(sandbox, "demo", "1.0.0");
        sandbox.append(
            "demo/Chart.yaml",
            "dependencies: [{name: library, version: 1.0.0, repository: 'file://../library'}]\n",
        );
        sandbox.write("library/Chart.yaml", "apiVersion: v2\nname: library\nversion: 1.0.0\n");
        sandbox.write("library/templates/map.yaml", config_map("of-library"));
        let release =
            "{name: web, namespace: shop, chart: ./demo, values: [{size: 5}], set: [{name: image.tag, value: new}]}";
        sandbox.write("helmfile.yaml", format!("releases: [{release}]\n"));
    };
    let printed = assert_renders_through(prepare, &["helmfile", "template", "--include-crds", "--skip-tests"]);
    assert_has(&printed, &["of-library", "namespace: \"shop\"", "new"]);
}

/// The recorder runs Argo CD's own servers, in a network of their own. Its cases hold what they gave with helm.
#[test]
fn argo_cds_repo_server_renders_through_it() {
    let (sandbox, top) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let recorded = std::fs::read_to_string(top.join("testdata/apps/argocd/helm-options.json")).unwrap();
    sandbox.write("case.json", &recorded);
    symlink(top.join("testdata/apps/argocd/helm-options"), sandbox.path("case")).unwrap();
    let mut record = std::process::Command::new(top.join("scripts/record-apps"));
    succeed(record.arg(sandbox.path("case.json")).env("RECORD_PATH_FIRST", link(&sandbox)));
    let apps = |text: &str| {
        let mut apps = serde_json::from_str::<Value>(text).unwrap()["apps"].take();
        for app in apps.as_object_mut().unwrap().values_mut().filter(|app| app.get("error").is_some()) {
            *app = "fails".into();
        }
        apps
    };
    assert_eq!(apps(&sandbox.read("case.json")), apps(&recorded));
    assert!(!sandbox.path("handed-on").exists(), "{}", sandbox.read("handed-on"));
}

#[test]
fn verify_compares_each_chart_and_shows_no_value() {
    let sandbox = Sandbox::new();
    write_chart(&sandbox, "charts/demo", "1.0.0");
    write_chart(&sandbox, "charts/random", "1.0.0");
    sandbox.write("charts/random/templates/drawn.yaml", config_map("{{ randAlpha 20 | lower }}"));
    let verify = |flags: &[&str]| {
        let output = sandbox.command(KRENDER).args(["verify", "--charts", "charts"]).args(flags).output().unwrap();
        (output.status.code().unwrap(), text(&output.stdout))
    };
    for flags in [&[][..], &["--helm-command=helm3"]] {
        let (status, said) = verify(flags);
        assert_has(&said, &["4 cases: 2 identical, 0 different, 0 failing in both, 2 not compared in full"]);
        assert_eq!(status, 0);
    }
    let (status, said) = verify(&["--helm-version=3"]);
    assert!(status == 1 && said.contains("4 different") && !said.contains("answer"), "{said}");
}
