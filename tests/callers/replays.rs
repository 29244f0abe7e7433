//! Each caller's sequence of calls, run once with each program as `kustomize`.

use crate::sandbox::{KRENDER, Sandbox, assert_has, succeed, text};

/// The script's output, which must be the same with both. It starts in a copy of `examples/`.
#[track_caller]
fn replay(script: &str) -> String {
    let [ours, theirs] = [true, false].map(|is_ours| {
        let sandbox = Sandbox::new();
        if is_ours {
            std::os::unix::fs::symlink(KRENDER, sandbox.path("bin/kustomize")).unwrap();
        }
        let version = text(&succeed(sandbox.command("sh").args(["-c", "kustomize version"])).stdout);
        assert_eq!(version.contains("krender"), is_ours);
        sandbox.copy_from_project("examples", "repo");
        text(&succeed(sandbox.command("sh").args(["-ec", &format!("cd repo\n{script}")])).stdout)
    });
    assert_eq!(ours, theirs);
    ours
}

#[test]
fn argo_cd() {
    let output = replay(
        r#"kustomize version --short | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1
        cd shop/overlays/staging
        kustomize edit set nameprefix -- argo-
        kustomize edit set namesuffix -- -v2
        image=$(kustomize build | sed -n 's/.*image: \([^:]*\).*/\1/p' | head -n 1)
        kustomize edit set image "$image=mirror.example.org:5000/shop:1.10" redis@sha256:abc busybox:1
        name=$(sed -n 's/^  name: //p' ../../base/deployment.yaml | head -n 1)
        kustomize edit set replicas "$name=7"
        kustomize edit add label --force tier:web enabled:yes
        if kustomize edit add label tier:other; then exit 1; fi
        kustomize edit add label --force --without-selector --include-templates owner:argo
        kustomize edit add annotation --force 'link:https://example.org/a,b' 'note:a: b'
        kustomize edit set namespace -- from-argo
        kustomize edit add component ../../components/monitoring
        cd ../../..
        kustomize build shop/overlays/staging --load-restrictor LoadRestrictionsNone
        kustomize build helm --enable-helm --helm-kube-version 1.31 --helm-api-versions policy/v1 --helm-api-versions v1"#,
    );
    assert!(output.starts_with("5.8.1\n"));
    assert_has(&output, &["replicas: 7", "5000/shop:1.10", "enabled: \"yes\"", "namespace: from-argo", "CronJob"]);
}

#[test]
fn helmfile() {
    let output = replay(
        r#"kustomize version | grep -oE 'v[0-9]+\.[0-9]+\.[0-9]+' | head -n 1
        mkdir chart patched && cd chart
        printf 'bases:\n- ../shop/base\n' >kustomization.yaml
        kustomize edit set image a=b:1 c:2
        kustomize edit set nameprefix p-
        kustomize edit set namesuffix -- -s
        kustomize edit set namespace from-helmfile
        printf 'sortOptions:\n  order: fifo\n' >>kustomization.yaml
        cd ..
        kustomize -o patched/all.yaml build --load-restrictor=LoadRestrictionsNone --enable-helm --helm-command=helm chart
        printf 'kind: ""\napiversion: ""\nresources:\n- all.yaml\n' >patched/kustomization.yaml
        kustomize --output out.yaml build --enable-alpha-plugins patched
        cat patched/all.yaml out.yaml"#,
    );
    assert!(output.starts_with("v5.8.1\n"));
    assert_has(&output, &["namespace: from-helmfile"]);
}

#[test]
fn skaffold_and_tilt() {
    let output = replay(
        r#"kustomize build --load-restrictor LoadRestrictionsNone "$PWD/shop/overlays/production"
        kustomize build shop/missing || echo "status $?""#,
    );
    assert_has(&output, &["kind: Deployment", "status 1"]);
}

#[test]
fn kubebuilder_makefile() {
    let output = replay(
        r#"mkdir -p config/manager config/default && cd config/manager
        printf 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: manager\nspec:\n  containers:\n  - image: controller:latest\n' >pod.yaml
        kustomize create --autodetect
        (cd ../default && kustomize create --resources ../manager --nameprefix project- --namespace system)
        for image in example.org/operator:v1 example.org/operator@sha256:abc; do
          kustomize edit set image "controller=$image"
          kustomize build ../default
        done
        echo "crds: $(kustomize build ../crd 2>/dev/null || true).""#,
    );
    assert_has(&output, &["operator:v1", "operator@sha256:abc", "project-manager", "crds: ."]);
}

#[test]
fn helm_post_renderer() {
    let output = replay(
        r#"mkdir post && printf 'namePrefix: post-\n' >post/kustomization.yaml
        printf '#!/bin/sh\ncd post && cat >all.yaml && kustomize edit add resource all.yaml && kustomize build .\n' >render
        chmod +x render
        helm3 template one helm/charts/ledger --post-renderer ./render
        helm3 template two helm/charts/ledger --post-renderer ./render"#,
    );
    assert_has(&output, &["name: post-one", "name: post-two"]);
}

#[test]
fn edit_fix() {
    let output = replay(
        r#"mkdir old && cd old && cp -R ../helm/charts . && echo A=1 >a.env
        printf 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: m\ndata:\n  b: at/$(SELF)\n' >map.yaml
        printf 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: m\ndata:\n  c: d\n' >patch.yaml
        echo 'varReference: [{kind: ConfigMap, path: data}]' >fields.yaml
        cat >kustomization.yaml <<END
resources: [map.yaml]
configurations: [fields.yaml]
bases: [../shop/base]
commonLabels: {a: b}
configMapGenerator: [{name: e, env: a.env}]
patchesStrategicMerge: [patch.yaml]
patchesJson6902:
- target: {version: v1, kind: ConfigMap, name: m}
  patch: '[{"op": "add", "path": "/data/f", "value": "e"}]'
helmChartInflationGenerator:
- {chartName: ledger, releaseName: old, chartHome: charts}
vars:
- {name: SELF, objref: {apiVersion: v1, kind: ConfigMap, name: m}}
END
        kustomize edit fix --vars >/dev/null
        kustomize build --enable-helm
        grep -cE 'bases|commonLabels|env:|patches[SJ]|Inflation|vars' kustomization.yaml || true"#,
    );
    assert_has(&output, &["b: at/m", "c: d", "CronJob", "\n0\n"]);
}
