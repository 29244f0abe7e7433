//! Well-known custom resources, judged without their CRDs: schemas, strings and references.

use super::repository::Repository;

const APP: &str = "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./shop, targetNamespace: default, sourceRef: {kind: GitRepository, name: flux-system}}
";
const SHOP: &str = "apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec: {gatewayClassName: mesh, listeners: [{name: web, port: 80, protocol: HTTP}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}
spec: {hostnames: [shop.example.com], parentRefs: [{name: public, sectionName: web}]}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: own}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: shop}
spec: {secretName: tls, duration: 2160h, issuerRef: {name: own}, privateKey: {algorithm: RSA}}
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata: {name: vault}
spec: {provider: {fake: {data: []}}}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: login}
spec: {secretStoreRef: {name: vault, kind: SecretStore}, dataFrom: [{extract: {key: login}}]}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: chart}
spec: {interval: 1h, url: 'oci://registry.example.com/charts/web', ref: {semver: 1.x}}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: main, image: 'web:1.0'}]}
";

fn cluster(settings: &str) -> Repository {
    let repository = Repository::empty();
    let cluster = "[[cluster]]\nflux = 'cluster'\nexternal = ['CustomResourceDefinition/*']\n";
    repository.write("krender.toml", &format!("{cluster}{settings}"));
    repository.write("cluster/shop.yaml", APP);
    repository.write("shop/all.yaml", SHOP);
    repository.commit();
    repository
}

/// Each edit, with the level and the code of the one finding that it brings.
fn assert_edits(repository: &Repository, file: &str, edits: &[(&str, &str, &str)]) {
    let original = repository.read(file);
    for (old, new, wanted) in edits {
        repository.edit(file, old, new);
        let answer = repository.run("check --format json").json();
        let findings = answer["findings"].as_array().unwrap().iter().filter(|it| it["level"] != "note");
        let found = findings.map(|it| format!("{} {}", it["level"].as_str().unwrap(), it["code"].as_str().unwrap()));
        assert_eq!(Vec::from_iter(found).join(", "), *wanted, "{new}");
        repository.write(file, &original);
    }
}

#[test]
fn an_error_is_what_every_release_refuses_or_a_near_miss() {
    let repository = cluster("");
    assert_edits(
        &repository,
        "cluster/shop.yaml",
        &[
            ("prune: true", "prune: true, ignoreMissingComponents: true", ""),
            ("prune: true", "prune: true, dependOn: []", "error unknown-field"),
            ("prune: true", "prune: true, substitute: {}", "error unknown-field"),
            ("prune: true", "prune: true, rolloutWindow: 1h", "warning unknown-field"),
            ("prune: true, ", "", "error missing-field"),
            ("10m", "1d", "error invalid-value"),
            ("fluxcd.io/v1", "fluxcd.io/v1beta1", "warning removed-api"),
            ("fluxcd.io/v1", "fluxcd.io/v1alpha7", "error unknown-api"),
            ("fluxcd.io/v1", "fluxcd.io/v2", "warning unknown-api"),
        ],
    );
    assert_edits(
        &repository,
        "shop/all.yaml",
        &[
            ("algorithm: RSA", "algorithm: rsa", "error invalid-value"),
            ("algorithm: RSA", "algorithm: Lattice", "warning invalid-value"),
            ("spec: {secretName: tls, ", "spec: {", "error missing-field"),
            (
                "{name: shop}\nspec: {secretName: tls, ",
                "{name: shop, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}\nspec: {",
                "warning missing-field",
            ),
            ("kind: OCIRepository", "kind: OciRepository", "error unknown-api"),
            ("protocol: HTTP}", "protocol: HTTP, tls: {mode: Passthrough}}", "error invalid-value"),
        ],
    );
}

#[test]
fn a_known_release_is_held_to_its_own_schema() {
    assert_edits(
        &cluster("flux-version = '2.6'"),
        "cluster/shop.yaml",
        &[
            ("prune: true", "prune: true, ignoreMissingComponents: true", "error unknown-field"),
            ("fluxcd.io/v1", "fluxcd.io/v1beta1", ""),
            ("fluxcd.io/v1", "fluxcd.io/v2", "error unknown-api"),
        ],
    );
}

#[test]
fn a_crd_in_the_repository_wins() {
    let repository = cluster("");
    repository.write(
        "vendor/crd.yaml",
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificates.cert-manager.io}
spec:
  group: cert-manager.io
  names: {kind: Certificate, plural: certificates}
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]",
    );
    assert_edits(&repository, "shop/all.yaml", &[("algorithm: RSA", "algorithm: rsa", "")]);
}

#[test]
fn strings_are_read_as_their_controllers_read_them() {
    assert_edits(
        &cluster(""),
        "shop/all.yaml",
        &[
            ("2160h", "90d", "error unusable-value"),
            ("prune: disabled", "prune: Disabled", ""),
            ("prune: disabled", "prune: disable", "error unusable-value"),
            ("prune: disabled", "prune: 'false'", "warning unusable-value"),
            ("charts/web'", "charts/web:1.0.0'", "error unusable-value"),
            ("1.x", "latest", "error unusable-value"),
            ("web:1.0", "web:", "error invalid-image"),
            ("shop.example.com", "'shop.${DOMAIN}'", "error unrendered-template"),
        ],
    );
    assert_edits(
        &Repository::example("argocd"),
        "argocd/shop.yaml",
        &[
            (
                "CreateNamespace=true",
                "CreateNamespace=true, ServerSideAply=true",
                "error unusable-value, error unusable-value",
            ),
            ("CreateNamespace=true", "CreateNamespace=true, Validate=false", ""),
        ],
    );
}

#[test]
fn references_between_custom_resources_are_followed() {
    let missing = "warning missing-reference";
    assert_edits(
        &cluster(""),
        "shop/all.yaml",
        &[
            ("sectionName: web", "sectionName: https", missing),
            ("[{name: public", "[{name: pubilc", missing),
            ("issuerRef: {name: own}", "issuerRef: {name: own, kind: ClusterIssuer}", missing),
            ("issuerRef: {name: own}", "issuerRef: {name: other, group: issuers.example.com}", ""),
            ("kind: SecretStore}", "kind: ClusterSecretStore}", missing),
            ("gatewayClassName: mesh", "gatewayClassName: other", ""),
        ],
    );
    let check = "prune: true, healthChecks: [{kind: Deployment, name: web, namespace: default}]";
    assert_edits(&cluster(""), "cluster/shop.yaml", &[("prune: true", check, missing)]);
}

#[test]
fn what_a_list_lacks_is_reported_in_the_change_that_leaves_it_out() {
    let repository = cluster("");
    repository.write("cluster/kustomization.yaml", "resources: [shop.yaml]");
    repository.write("shop/kustomization.yaml", "resources: [all.yaml, more.yaml]");
    repository.write("shop/more.yaml", &super::repository::config_map("more", "one"));
    repository.commit();
    let gate = || repository.run("check --since HEAD --new-only --strict");
    repository.write("shop/kustomization.yaml", "resources: [all.yaml]");
    gate().exits(1).says("nothing includes `shop/more.yaml`");
    repository.git("checkout -q .");
    repository.write("cluster/till/app.yaml", &APP.replace("name: shop", "name: till"));
    repository.root("shop/extra", "one");
    gate().exits(1).says("nothing includes `cluster/till/app.yaml`").says("nothing includes `shop/extra`");
    repository.commit();
    repository.append("shop/kustomization.yaml", "\n# A remark.");
    gate().exits(0);
}

#[test]
fn a_reference_that_worked_is_not_left_to_a_skipped_app() {
    let repository = cluster("");
    repository.write("cluster/far.yaml", &APP.replace("name: shop", "name: far").replace("GitRepository", "Bucket"));
    repository.commit();
    repository.edit("shop/all.yaml", "issuerRef: {name: own}", "issuerRef: {name: public-authority}");
    repository
        .run("check --since HEAD --new-only --strict")
        .exits(1)
        .says("broken-reference")
        .says("it named `own` before");
    repository.edit("cluster/far.yaml", "./shop", "./issuers");
    repository.run("check --since HEAD --new-only").never_says("broken-reference");
}
