//! A cluster's own admission rules. The second tier holds those of Kubernetes itself to a real server.

use serde_json::{Value, json};

use super::repository::Repository;

const REGISTRY: &str = "object.spec.containers.all(c, c.image.startsWith('own/'))";
const SYNC: &str = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: shop, namespace: \
    flux-system}, spec: {interval: 1m, prune: true, path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}}";

fn object(api_version: &str, kind: &str, name: &str, body: Value) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}});
    json_patch::merge(&mut object, &body);
    object
}

fn namespace(labels: Value) -> Value {
    object("v1", "Namespace", "shop", json!({"metadata": {"namespace": null, "labels": labels}}))
}

fn enforcing(level: &str) -> Value {
    namespace(json!({"pod-security.kubernetes.io/enforce": level}))
}

/// `container` is merged into its one container.
fn web(container: Value) -> Value {
    let mut main = json!({"name": "main", "image": "other/web:1"});
    json_patch::merge(&mut main, &container);
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [main]}});
    object(
        "apps/v1",
        "Deployment",
        "web",
        json!({"spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template}}),
    )
}

fn settings(data: Value) -> Value {
    object("v1", "ConfigMap", "settings", json!({"data": data}))
}

fn constraints(resource: &str, operations: &[&str]) -> Value {
    let group = if resource == "deployments" { "apps" } else { "" };
    json!({"resourceRules": [{"apiGroups": [group], "apiVersions": ["v1"], "operations": operations, "resources": [resource]}]})
}

/// A policy and its binding. `more` and `binding` are merged into their specs.
fn policy(name: &str, resource: &str, expression: &str, more: Value, binding: Value) -> [Value; 2] {
    let mut spec = json!({
        "matchConstraints": constraints(resource, &["CREATE", "UPDATE"]),
        "validations": [{"expression": expression, "message": "not so"}],
    });
    json_patch::merge(&mut spec, &more);
    let mut bound = json!({"policyName": name, "validationActions": ["Deny"]});
    json_patch::merge(&mut bound, &binding);
    [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", bound)].map(|(kind, spec)| {
        object("admissionregistration.k8s.io/v1", kind, name, json!({"metadata": {"namespace": null}, "spec": spec}))
    })
}

fn plain_policy(name: &str, resource: &str, expression: &str) -> [Value; 2] {
    policy(name, resource, expression, json!({}), json!({}))
}

fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())).collect()
}

/// The rules are in the entry, and the objects in an app.
fn cluster(rules: &[Value], objects: &[Value]) -> Repository {
    let repository = Repository::empty();
    repository.write("krender.toml", "[[cluster]]\nname = \"prod\"\nflux = \"cluster\"\n");
    repository.write("cluster/sync.yaml", SYNC);
    repository.write("cluster/rules.yaml", &stream(rules));
    if !rules.iter().any(|rule| rule["kind"] == "Namespace") {
        repository.write("cluster/namespace.yaml", &stream(&[namespace(json!({}))]));
    }
    repository.write("shop/all.yaml", &stream(objects));
    repository
}

fn findings(repository: &Repository, flags: &str) -> Vec<Value> {
    const CODES: [&str; 6] =
        ["pod-security", "policy-violation", "limit-range", "resource-quota", "not-evaluated", "refused-update"];
    let all = repository.run(format!("check --format=json {flags}").trim_end()).json()["findings"].take();
    let is_wanted = |finding: &&Value| finding["code"].as_str().is_none_or(|code| CODES.contains(&code));
    all.as_array().unwrap().iter().filter(is_wanted).cloned().collect()
}

fn said_in(repository: &Repository, flags: &str) -> Vec<String> {
    let line = |it: &Value| format!("{}: {}", it["level"].as_str().unwrap(), it["message"].as_str().unwrap());
    findings(repository, flags).iter().map(line).collect()
}

fn said(rules: &[Value], objects: &[Value]) -> Vec<String> {
    said_in(&cluster(rules, objects), "")
}

fn levels(rules: &[Value], objects: &[Value]) -> String {
    Vec::from_iter(said(rules, objects).iter().map(|line| line.split(':').next().unwrap())).join(" ")
}

fn line_at(repository: &Repository, place: &Value) -> String {
    let text = repository.read(place["file"].as_str().unwrap());
    text.lines().nth(place["line"].as_u64().unwrap() as usize - 1).unwrap().trim_start_matches([' ', '-']).to_owned()
}

#[test]
fn a_finding_points_at_the_field_and_at_the_rule() {
    let rules = [&[enforcing("baseline")][..], &plain_policy("registry", "pods", REGISTRY)].concat();
    let repository = cluster(&rules, &[web(json!({"securityContext": {"privileged": true}}))]);
    let places =
        findings(&repository, "").into_iter().map(|it| [line_at(&repository, &it), line_at(&repository, &it["rule"])]);
    assert_eq!(
        Vec::from_iter(places),
        [
            ["privileged: true".to_owned(), "pod-security.kubernetes.io/enforce: baseline".to_owned()],
            ["image: other/web:1".to_owned(), format!("expression: {REGISTRY}")],
        ]
    );
}

#[test]
fn each_mode_and_action_has_its_level() {
    let privileged = [web(json!({"securityContext": {"privileged": true}}))];
    for (mode, action, level) in [("enforce", "Deny", "error"), ("warn", "Warn", "warning"), ("audit", "Audit", "note")]
    {
        let labels = json!({format!("pod-security.kubernetes.io/{mode}"): "baseline"});
        assert_eq!(levels(&[namespace(labels)], &privileged), level);
        let rules = policy("registry", "pods", REGISTRY, json!({}), json!({"validationActions": [action]}));
        assert_eq!(levels(&rules, &privileged), level);
    }
}

#[test]
fn argo_cd_labels_the_namespace_that_it_creates() {
    let repository = Repository::empty();
    let sync_policy = json!({
        "syncOptions": ["CreateNamespace=true"],
        "managedNamespaceMetadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}},
    });
    let spec = json!({
        "project": "default",
        "source": {"repoURL": "https://git.example.com/a", "path": "shop", "targetRevision": "HEAD"},
        "destination": {"server": "https://kubernetes.default.svc", "namespace": "shop"},
        "syncPolicy": sync_policy,
    });
    let app = object(
        "argoproj.io/v1alpha1",
        "Application",
        "shop",
        json!({"metadata": {"namespace": "argocd"}, "spec": spec}),
    );
    repository.write("cluster/app.yaml", &stream(&[app]));
    repository.write("shop/web.yaml", &stream(&[web(json!({}))]));
    let said = said_in(&repository, "--argocd=cluster --repo-url=https://git.example.com/a");
    assert!(
        said.len() == 1 && said[0].starts_with("error: Pod Security `restricted:latest` refuses the pods"),
        "{said:?}"
    );
}

#[test]
fn later_rules_see_the_defaults_of_a_limit_range() {
    let range = object(
        "v1",
        "LimitRange",
        "range",
        json!({"spec": {"limits": [{"type": "Container", "default": {"cpu": 0.5}}]}}),
    );
    let quota = |hard| object("v1", "ResourceQuota", "quota", json!({"spec": {"hard": {"limits.cpu": hard}}}));
    let pods = "the pods of Deployment `web`";
    assert_eq!(
        said(&[quota("1")], &[web(json!({}))]),
        [format!("error: ResourceQuota `quota` refuses {pods}: must specify limits.cpu for container \"main\"")]
    );
    let spelled = plain_policy("spelled", "pods", "object.spec.containers[0].resources.requests.cpu == '500m'");
    assert_eq!(levels(&[&[range.clone(), quota("1")][..], &spelled].concat(), &[web(json!({}))]), "");
    assert_eq!(
        said(std::slice::from_ref(&range), &[web(json!({"resources": {"requests": {"cpu": "1"}}}))]),
        [format!(
            "error: LimitRange `range` refuses {pods}: the cpu request has to be at most the default limit of 0.5"
        )]
    );
    let mut three = web(json!({}));
    three["spec"]["replicas"] = json!(3);
    assert_eq!(
        said(&[range, quota("1")], &[three]),
        ["warning: what is rendered needs more `limits.cpu` than the 1 of ResourceQuota `quota`"]
    );
}

#[test]
fn a_policy_sees_what_the_server_and_the_controllers_add() {
    for expression in [
        "object.spec.serviceAccountName == 'default' && object.spec.volumes.exists(v, has(v.projected))",
        "object.metadata.ownerReferences[0].kind == 'ReplicaSet' && object.metadata.name.startsWith('web-')",
        "'pod-template-hash' in object.metadata.labels && size(object.spec.tolerations) == 2",
    ] {
        assert_eq!(levels(&plain_policy("sees", "pods", expression), &[web(json!({}))]), "", "{expression}");
    }
    let no_tolerations = plain_policy("none", "pods", "!has(object.spec.tolerations)");
    assert_eq!(levels(&no_tolerations, &[web(json!({}))]), "warning");
}

#[test]
fn a_role_without_rules_has_null_and_an_empty_one_a_list() {
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["roles"]});
    let rules =
        policy("roles", "", "object.rules == null", json!({"matchConstraints": {"resourceRules": [rule]}}), json!({}));
    let role = |body| [object("rbac.authorization.k8s.io/v1", "Role", "reader", body)];
    assert_eq!(levels(&rules, &role(json!({}))), "");
    assert_eq!(levels(&rules, &role(json!({"rules": []}))), "error");
}

#[test]
fn what_may_change_the_field_first_leaves_a_warning() {
    let webhook = |selector: Value| {
        let hook = json!({
            "name": "mirror.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": "https://example.com"}, "namespaceSelector": {"matchLabels": selector},
            "rules": constraints("pods", &["CREATE"])["resourceRules"],
        });
        object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mirror", json!({"webhooks": [hook]}))
    };
    let kyverno = |patch: Value| {
        let rule =
            json!({"name": "a", "match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"patchStrategicMerge": patch}});
        object("kyverno.io/v1", "ClusterPolicy", "mirror", json!({"spec": {"rules": [rule]}}))
    };
    for (mutator, level) in [
        (webhook(json!({"kubernetes.io/metadata.name": "shop"})), "warning"),
        (webhook(json!({"mirrored": "yes"})), "error"),
        (kyverno(json!({"spec": {"containers": [{"(name)": "*", "image": "own/web"}]}})), "warning"),
        (kyverno(json!({"metadata": {"labels": {"team": "a"}}})), "error"),
    ] {
        let rules = [&[mutator][..], &plain_policy("registry", "pods", REGISTRY)].concat();
        assert_eq!(levels(&rules, &[web(json!({}))]), level, "{}", rules[0]);
    }
}

#[test]
fn what_cannot_be_known_is_named_and_fails_nothing() {
    for (expression, why) in [
        ("request.userInfo.username == 'admin'", "it needs the requesting user"),
        ("object.metadata.uid == ''", "it needs the live cluster"),
        ("object.data.host == 'a'", "it reads a value that is not known yet"),
    ] {
        let repository =
            cluster(&plain_policy("blind", "configmaps", expression), &[settings(json!({"host": "${HOST}"}))]);
        assert_eq!(
            said_in(&repository, ""),
            [format!("note: ValidatingAdmissionPolicy `blind` is not evaluated: {why}")]
        );
        repository.run("check --strict").exits(0).says("Not evaluated: 1 policy: ValidatingAdmissionPolicy `blind`");
    }
    let settled =
        plain_policy("settled", "configmaps", "request.userInfo.username == 'admin' || has(object.data.host)");
    assert_eq!(levels(&settled, &[settings(json!({"host": "${HOST}"}))]), "");

    let selector = json!({"matchResources": {"namespaceSelector": {"matchLabels": {"tier": "prod"}}}});
    let elsewhere = object("v1", "ConfigMap", "settings", json!({"metadata": {"namespace": "default"}}));
    assert_eq!(levels(&policy("tiered", "configmaps", "false", json!({}), selector), &[elsewhere]), "note");
}

#[test]
fn a_costly_policy_is_stopped_and_told() {
    let rules = plain_policy("costly", "configmaps", "lists.range(9999).all(a, lists.range(9999).all(b, a + b >= 0))");
    assert_eq!(
        said(&rules, &[settings(json!({}))]),
        ["warning: ValidatingAdmissionPolicy `costly` is not evaluated: it takes too many steps"]
    );
}

#[test]
fn a_message_tells_no_secret_however_it_spells_it() {
    let secret = object("v1", "Secret", "login", json!({"stringData": {"password": "hunter-two-2"}}));
    let copy = settings(json!({"password": "hunter-two-2"}));
    let leaky = json!({"validations": [{"expression": "false", "messageExpression": "'is ' + object.data.password.upperAscii()"}]});
    for resource in ["secrets", "configmaps"] {
        let said = said(&policy("leaky", resource, "", leaky.clone(), json!({})), &[secret.clone(), copy.clone()]);
        assert!(said.len() == 1 && said[0].ends_with(": is ***"), "{said:?}");
    }
}

#[test]
fn a_new_policy_shows_no_secret_of_an_app_that_the_change_leaves_alone() {
    let secret = object("v1", "Secret", "login", json!({"stringData": {"password": "hunter-two-2"}}));
    let repository = cluster(&[], &[secret, settings(json!({"password": "hunter-two-2"}))]);
    repository.commit();
    for resource in ["secrets", "configmaps"] {
        let leaky = json!({"validations": [{"expression": "object.data.password == ''", "messageExpression": "object.data.password.upperAscii()"}]});
        repository.write("cluster/rules.yaml", &stream(&policy("leaky", resource, "", leaky, json!({}))));
        for command in ["check --since=HEAD", "diff --base=HEAD"] {
            repository.run(command).says("`leaky` refuses").never_says("hunter").never_says("HUNTER");
        }
    }
}

#[test]
fn parameters_come_from_any_app() {
    let reference = json!({"paramRef": {"name": "settings", "parameterNotFoundAction": "Deny"}});
    let kind = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}});
    let rules = policy("few", "deployments", "object.spec.replicas <= int(params.data.most)", kind, reference);
    assert_eq!(levels(&rules, &[web(json!({})), settings(json!({"most": "1"}))]), "");
    assert_eq!(levels(&rules, &[web(json!({})), settings(json!({"most": "0"}))]), "error");
    assert_eq!(levels(&rules, &[web(json!({}))]), "warning");
}

#[test]
fn kyverno_generates_rules_for_workloads_and_honours_exceptions() {
    let spec = json!({"matchConstraints": constraints("pods", &["CREATE"]), "validations": [{"expression": REGISTRY, "message": "not so"}]});
    let policy = object("policies.kyverno.io/v1", "ValidatingPolicy", "registry", json!({"spec": spec}));
    let exception = |expression| {
        let spec = json!({
            "policyRefs": [{"name": "registry", "kind": "ValidatingPolicy"}],
            "matchConditions": [{"name": "a", "expression": expression}],
        });
        object("policies.kyverno.io/v1", "PolicyException", "web", json!({"spec": spec}))
    };
    let web = [web(json!({}))];
    assert_eq!(
        said(std::slice::from_ref(&policy), &web),
        ["error: ValidatingPolicy `registry` refuses Deployment `web`: not so"]
    );
    assert_eq!(levels(&[policy.clone(), exception("object.metadata.name.startsWith('web')")], &web), "");
    assert_eq!(
        said(&[policy, exception("object.kind == 'Deployment'")], &web),
        ["error: ValidatingPolicy `registry` refuses the pods of Deployment `web`: not so"]
    );
}

#[test]
fn an_older_kyverno_policy_runs_as_far_as_it_is_cel() {
    let policy = |more: Value| {
        let validate = json!({"failureAction": "Enforce", "cel": {"expressions": [{"expression": REGISTRY}]}});
        let mut rule =
            json!({"name": "own", "match": {"any": [{"resources": {"kinds": ["Pod"]}}]}, "validate": validate});
        json_patch::merge(&mut rule, &more);
        object("kyverno.io/v1", "ClusterPolicy", "registry", json!({"spec": {"rules": [rule]}}))
    };
    let web = [web(json!({}))];
    for (more, level) in [
        (json!({}), "error"),
        (json!({"exclude": {"any": [{"resources": {"namespaces": ["sh?*"]}}]}}), ""),
        (json!({"exclude": {"any": [{"clusterRoles": ["admin"]}]}}), "note"),
        (json!({"validate": {"failureActionOverrides": [{"action": "Audit", "namespaces": ["shop"]}]}}), "note"),
        (json!({"validate": {"cel": null, "pattern": {"spec": {}}}}), "note"),
    ] {
        assert_eq!(levels(&[policy(more.clone())], &web), level, "{more}");
    }
    let spec = json!({
        "exceptions": [{"policyName": "registry", "ruleNames": ["own", "autogen-own"]}],
        "match": {"any": [{"resources": {"kinds": ["Pod", "Deployment"], "names": ["web*"]}}]},
    });
    assert_eq!(
        levels(&[policy(json!({})), object("kyverno.io/v2", "PolicyException", "web", json!({"spec": spec}))], &web),
        ""
    );
    let config = object("v1", "ConfigMap", "kyverno", json!({"data": {"resourceFilters": "[Event,*,*] [*/*,shop,*]"}}));
    assert_eq!(levels(&[policy(json!({})), config], &web), "");
}

#[test]
fn a_gatekeeper_constraint_runs_if_its_template_has_cel() {
    let rules = |engine: &str, more: Value| {
        let validation = json!({"expression": "variables.params.key in variables.anyObject.data", "messageExpression": "'no ' + variables.params.key"});
        let target = json!({"target": "admission.k8s.gatekeeper.sh", "code": [{"engine": engine, "source": {"validations": [validation]}}]});
        let template = json!({"spec": {"crd": {"spec": {"names": {"kind": "Keyed"}}}, "targets": [target]}});
        let mut spec =
            json!({"match": {"kinds": [{"apiGroups": [""], "kinds": ["ConfigMap"]}]}, "parameters": {"key": "owner"}});
        json_patch::merge(&mut spec, &more);
        [
            object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "keyed", template),
            object("constraints.gatekeeper.sh/v1beta1", "Keyed", "owner", json!({"spec": spec})),
        ]
    };
    let objects = [settings(json!({"a": "b"}))];
    let cel = "K8sNativeValidation";
    assert_eq!(said(&rules(cel, json!({})), &objects), ["error: Keyed `owner` refuses ConfigMap `settings`: no owner"]);
    assert_eq!(said(&rules("Rego", json!({})), &objects), ["note: Keyed `owner` is not evaluated: it needs Rego"]);
    assert_eq!(levels(&rules(cel, json!({"enforcementAction": "warn"})), &objects), "warning");
    assert_eq!(levels(&rules(cel, json!({"match": {"excludedNamespaces": ["sh*"]}})), &objects), "");
}

#[test]
fn a_new_label_or_policy_reaches_what_it_governs() {
    let repository = cluster(&[enforcing("baseline")], &[web(json!({})), settings(json!({"a": "b"}))]);
    repository.commit();
    repository.write("cluster/rules.yaml", &stream(&[enforcing("restricted")]));
    repository
        .run("check --since=HEAD --new-only")
        .exits(1)
        .says("refuses the pods of Deployment `web`")
        .never_says("refused-later");
    repository.run("diff --base=HEAD").says("when its pods next start, Pod Security `restricted:latest` refuses");
    repository.commit();

    // A second rule on a line that a first refuses already is new.
    for name in ["first", "second"] {
        repository
            .write(&format!("cluster/{name}.yaml"), &stream(&plain_policy(name, "configmaps", "object.data.a == 'c'")));
        let message = format!("ValidatingAdmissionPolicy `{name}` refuses ConfigMap `settings`: not so");
        assert_eq!(said_in(&repository, "--since=HEAD --new-only"), [format!("error: {message}")]);
        repository
            .run("diff --base=HEAD --format=json")
            .says(&format!("on its next apply, {message}"))
            .never_says("Pod Security");
        repository.commit();
    }
}

#[test]
fn a_rule_that_comes_with_the_write_or_governs_only_updates_is_told() {
    let repository = cluster(&[], &[settings(json!({"a": "b"}))]);
    repository.commit();
    let frozen = json!({"matchConstraints": constraints("configmaps", &["UPDATE"])});
    repository.write("cluster/rules.yaml", &stream(&policy("frozen", "", "false", frozen, json!({}))));
    let refusal = "ValidatingAdmissionPolicy `frozen` refuses ConfigMap `settings`: not so";
    assert_eq!(said_in(&repository, "--since=HEAD"), [format!("error: on its next apply, {refusal}")]);
    repository.write("shop/all.yaml", &stream(&[settings(json!({"a": "c"}))]));
    assert_eq!(said_in(&repository, "--since=HEAD"), [format!("error: on this apply or the next, {refusal}")]);
    assert!(!fates(&repository).contains("refused"));
}

fn fates(repository: &Repository) -> String {
    let text = repository.run("diff --base=HEAD --format=json").json().to_string();
    Vec::from_iter(text.split("\"fate\":\"").skip(1).map(|rest| rest.split('"').next().unwrap())).join(" ")
}

#[test]
fn the_plan_asks_the_policies_about_each_write() {
    let fixed = "oldObject == null || object.data.a == oldObject.data.a";
    let kept = policy(
        "kept",
        "",
        "oldObject.data.a != 'b'",
        json!({"matchConstraints": constraints("configmaps", &["DELETE"])}),
        json!({}),
    );
    let rules = [plain_policy("fixed", "configmaps", fixed), plain_policy("registry", "pods", REGISTRY), kept].concat();
    let own = web(json!({"image": "own/web:1"}));
    let repository = cluster(&rules, &[own.clone(), settings(json!({"a": "b"}))]);
    repository.commit();
    let change = |objects: &[Value]| {
        repository.write("shop/all.yaml", &stream(objects));
        (fates(&repository), said_in(&repository, "--since=HEAD").concat())
    };
    assert_eq!(change(&[own.clone(), settings(json!({"a": "b", "c": "d"}))]), ("updated".into(), String::new()));
    assert_eq!(
        change(&[own.clone(), settings(json!({"a": "c"}))]),
        ("refused".into(), "error: ValidatingAdmissionPolicy `fixed` refuses ConfigMap `settings`: not so".into())
    );
    assert_eq!(
        change(&[own]),
        (
            "deleted".into(),
            "error: ValidatingAdmissionPolicy `kept` refuses the deletion of ConfigMap `settings`: not so".into()
        )
    );
    assert_eq!(change(&[web(json!({})), settings(json!({"a": "b"}))]).0, "updated");
    repository
        .run("diff --base=HEAD")
        .says("once this is applied, ValidatingAdmissionPolicy `registry` refuses the pods");
}

#[test]
fn house_rules_serve_roots_and_a_change_cannot_drop_them() {
    let repository = Repository::empty();
    repository.write("shop/kustomization.yaml", "resources: [web.yaml]");
    repository.write("shop/web.yaml", &stream(&[web(json!({}))]));
    repository.commit();
    repository.run("check --policies=rules").exits(1).says("`--policies` cannot read");

    let [policy, binding] = plain_policy("registry", "pods", REGISTRY);
    repository.write("rules/policy.yaml", &stream(&[policy]));
    repository.run("check --policies=rules").exits(0).says("no binding names it");
    repository.write("rules/binding.yaml", &stream(&[binding]));
    repository.run("check --policies=rules --since=HEAD --new-only").exits(1).says("policy-violation");
    repository.run("build shop --policies=rules --strict").exits(1).says("policy-violation");

    repository.edit("rules/policy.yaml", "validations:", "validation:");
    repository.run("check --policies=rules").exits(1).says("did you mean `validations`");
    repository.edit("rules/policy.yaml", "validation:", "validations:");

    repository.write("krender.toml", "policies = [\"rules\"]\n");
    repository.write("shop/web.yaml", &stream(&[web(json!({"image": "own/web:1"}))]));
    repository.commit();
    repository.edit("rules/policy.yaml", "own/", "ours/");
    repository.run("check --since=HEAD").exits(1).says("the change edits ValidatingAdmissionPolicy `registry`");
    repository.edit("rules/policy.yaml", "ours/", "own/");
    repository.write("krender.toml", "");
    repository.edit("shop/web.yaml", "own/", "other/");
    repository.run("check --since=HEAD").exits(1).says("policy-violation").says("takes `rules` out of `policies`");
}
