//! What the second tier cannot ask the server: unknown values, places, and limits.

use super::*;
use crate::diagnostic::source::Span;
use crate::kube::printed::from_json;
use crate::yaml::{Key, Node};

fn pod() -> Node {
    let text = r#"{"name": "${NAME}", "containers": [{"image": "a:1"}, {"image": "b:latest"}, {"image": "c:1"}]}"#;
    let mut pod = from_json(text, Span::NONE);
    pod.as_map_mut().unwrap().push(Key::new("class", Span::NONE), unknown_field("it needs the class"));
    pod
}

/// The verdict, and the text of the value or the name of the missing field that decided it.
fn judged(text: &str, variables: &[(&str, &str)]) -> (RuleVerdict, String) {
    let pod = pod();
    let program = compile(text).unwrap();
    let named = |&(name, text): &(&str, &str)| NamedProgram { name: name.into(), program: compile(text).unwrap() };
    let variables = Vec::from_iter(variables.iter().map(named));
    let inputs = |_: &str| Some(Binding::Subject(&pod));
    let mut budget = StepBudget::default();
    let mut evaluation = Evaluation::new(&inputs, &variables, &mut budget);
    let verdict = evaluation.judge(&program);
    (verdict, evaluation.last_read().map_or("", |read| read.missing.unwrap_or(read.node.text())).to_owned())
}

#[test]
fn an_unknown_value_matters_only_where_nothing_else_settles_the_rule() {
    let is_unknown = |text| matches!(judged(text, &[]).0, RuleVerdict::Unknown(_));
    for text in
        ["object.name == 'a'", "has(object.class)", "object.name == 'a' || object.absent", "[object.name] == []"]
    {
        assert!(is_unknown(text), "{text}");
    }
    for text in ["has(object.name)", "object.name == 'a' || true", "!(object.name == 'a' && false)"] {
        assert_eq!(judged(text, &[]).0, RuleVerdict::Holds, "{text}");
    }
    let needs = |text| judged(text, &[]).0;
    assert_eq!(needs("resource.Get('a').b.c() == 1"), needs("resource.List('a').size() == 1"));
    assert_eq!(
        needs("authorizer.path('/').check('get').allowed()"),
        RuleVerdict::Unknown("it needs the requesting user".into())
    );
}

#[test]
fn the_last_read_is_the_field_that_breaks_the_rule() {
    let variables = [("bad", "object.containers.filter(c, c.image.endsWith(':latest'))")];
    for (text, blamed) in [
        ("object.containers.all(c, !c.image.endsWith(':latest'))", "b:latest"),
        ("!object.containers.exists(c, c.image.endsWith(':latest'))", "b:latest"),
        ("size(variables.bad) == 0", "b:latest"),
        ("variables.bad.map(c, has(object.name)) == []", "b:latest"),
        ("object.containers.all(c, has(c.resources))", "resources"),
        ("object.containers[0].?resources.?limits.hasValue()", "resources"),
    ] {
        assert_eq!(judged(text, &variables), (RuleVerdict::Fails(None), blamed.to_owned()), "{text}");
    }
}

#[test]
fn no_expression_outruns_its_steps_or_its_stack() {
    let costly = RuleVerdict::Unknown(TOO_COSTLY.to_owned());
    let doubling = "cel.bind(a, a + a, ".repeat(60) + "size(a) > 0" + &")".repeat(60);
    let sharing = "cel.bind(a, [a, a], ".repeat(60) + "a == a" + &")".repeat(60);
    let all = || {
        for text in [
            "lists.range(2000).all(a, lists.range(2000).all(b, true)) || true",
            "size(lists.range(9000000000)) > 0",
            &format!("cel.bind(a, 'ab', {doubling})"),
            &format!("cel.bind(a, [1], {doubling})"),
            &format!("cel.bind(a, [1], {sharing})"),
        ] {
            assert_eq!(judged(text, &[]).0, costly, "{text}");
        }
        assert!(matches!(judged("variables.a", &[("a", "!variables.a")]).0, RuleVerdict::Unknown(_)));
    };
    crate::util::parallel::run(None, all).unwrap();
}

/// kube-apiserver 1.34 does not take these in a new CRD, so they are not among the cases that it confirms.
#[test]
fn the_newer_functions_on_lists_work() {
    for text in [
        "[3, 1, 2].sort() == [1, 2, 3] && [1, 2, 3].reverse().slice(0, 2) == [3, 2]",
        "[[1], [1, 2]].flatten().distinct() == [1, 2] && lists.range(2) == [0, 1]",
        "object.containers.sortBy(c, -size(c.image))[0].image == 'b:latest' && math.greatest(1, 2.5) == 2.5",
    ] {
        assert_eq!(judged(text, &[]).0, RuleVerdict::Holds, "{text}");
    }
}
