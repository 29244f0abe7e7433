//! The builtin engine beside helm 3.19 and 4.2.
//!
//! `KRENDER_SEEDS=0..20000 scripts/test-tier2 charts` runs more than the usual sample, and `KRENDER_RECORD=1` writes
//! helm's results into the files of `testdata/charts`.

#[path = "../chart_cases/mod.rs"]
mod chart_cases;
mod random_charts;
mod random_templates;

use std::ops::Range;

use chart_cases::{
    Engine, MAJORS, Major, Outcome, RESULT, RESULT_OF_4, build, evaluate, expression, path, sections, split_case,
};
use rayon::prelude::*;

fn seeds(share: u64) -> Range<u64> {
    let range = std::env::var("KRENDER_SEEDS").unwrap_or_else(|_| "0..600".to_owned());
    let (start, end) = range.split_once("..").expect("KRENDER_SEEDS is a range, such as 0..20000");
    start.parse::<u64>().unwrap() / share..end.parse::<u64>().unwrap() / share
}

/// helm is slow to start, so it gets many templates at once, and halves of them only if one fails.
fn ask_helm(templates: &[&str], major: Major) -> Vec<Outcome> {
    let outcomes = evaluate(templates, Engine::Helm(major));
    if templates.len() < 2 || outcomes[0] != Outcome::Refused {
        return outcomes;
    }
    let (first, second) = templates.split_at(templates.len() / 2);
    [ask_helm(first, major), ask_helm(second, major)].concat()
}

/// Each template with our outcome and helm's.
fn both(templates: &[String], major: Major) -> Vec<(&str, Outcome, Outcome)> {
    let ours =
        templates.par_iter().map(|template| (&**template, evaluate(&[template], Engine::Builtin(major)).remove(0)));
    let (printed, others): (Vec<_>, Vec<_>) = ours.partition(|(_, ours)| matches!(ours, Outcome::Printed(_)));
    let batches: Vec<_> = printed.chunks(200).chain(others.chunks(1)).collect();
    let asked = batches.into_par_iter().flat_map_iter(|batch| {
        let theirs = ask_helm(&batch.iter().map(|(template, _)| *template).collect::<Vec<_>>(), major);
        batch.iter().cloned().zip(theirs).map(|((template, ours), theirs)| (template, ours, theirs))
    });
    asked.collect()
}

fn assert_alike<T: std::fmt::Display>(results: &[(T, Outcome, Outcome)]) {
    let count = |wanted: fn(&Outcome) -> bool| results.iter().filter(|(_, ours, _)| wanted(ours)).count();
    let (printed, declined) =
        (count(|ours| matches!(ours, Outcome::Printed(_))), count(|ours| *ours == Outcome::Declined));
    let differing = results.iter().filter(|(_, ours, theirs)| ours != theirs && *ours != Outcome::Declined);
    let differences: Vec<_> =
        differing.map(|(case, ours, theirs)| format!("{case}\n  ours {ours:?}\n  helm {theirs:?}")).collect();
    println!("{} cases: {printed} printed, {declined} declined, {} differ", results.len(), differences.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(printed * 2 >= results.len() && declined * 20 <= results.len(), "too few cases were compared");
}

#[test]
fn random_templates_print_as_in_helm() {
    // The two helms share their functions, so each gets half of the seeds.
    for (first, major) in MAJORS.into_iter().enumerate() {
        let templates = Vec::from_iter(seeds(1).skip(first).step_by(2).map(random_templates::template));
        assert_alike(&both(&templates, major));
    }
}

#[test]
fn random_charts_get_their_values_as_in_helm() {
    for major in MAJORS {
        let compare = |seed| {
            let files = random_charts::chart(seed);
            let ours = build(&files, Engine::Builtin(major));
            (format!("{seed}, {major:?}: {files:?}"), ours, build(&files, Engine::Helm(major)))
        };
        assert_alike(&seeds(10).into_par_iter().map(compare).collect::<Vec<_>>());
    }
}

fn assert_recorded(name: &str, text: &str, expected: &str) {
    if std::env::var_os("KRENDER_RECORD").is_some() {
        return std::fs::write(path(name), expected).unwrap();
    }
    let difference = text.lines().zip(expected.lines()).find(|(recorded, helms)| recorded != helms);
    assert!(text == expected, "{name} is not what helm gives: {difference:?}");
}

#[test]
fn the_recorded_templates_are_helms() {
    let text = std::fs::read_to_string(path("templates.txt")).unwrap();
    let templates: Vec<String> = text.lines().filter_map(expression).map(|(template, _)| template).collect();
    let results = both(&templates, Major::Three);
    let lines = text.lines().map(|line| match expression(line) {
        Some((template, recorded)) if recorded != Outcome::Declined.spelled() => {
            let (_, _, helms) = results.iter().find(|(asked, ..)| *asked == template).unwrap();
            format!("{template} => {}", helms.spelled()).replace('\n', "¶") + "\n"
        }
        _ => format!("{line}\n"),
    });
    assert_recorded("templates.txt", &text, &lines.collect::<String>());
}

#[test]
fn the_recorded_charts_are_helms() {
    let text = std::fs::read_to_string(path("charts.txt")).unwrap();
    let cases = sections(&text, "==== ", "").into_par_iter().map(|(name, case)| {
        let [of_3, of_4] = MAJORS.map(|major| match split_case(&case, major) {
            (_, recorded) if recorded == Outcome::Declined.spelled() => recorded.to_owned(),
            (inputs, _) => build(&sections(inputs, "-- ", " --"), Engine::Helm(major)).spelled().trim_end().to_owned(),
        });
        let other = if of_4 == of_3 { String::new() } else { format!("{RESULT_OF_4}{of_4}\n") };
        format!("==== {name}\n{}{RESULT}{of_3}\n{other}", split_case(&case, Major::Three).0)
    });
    assert_recorded("charts.txt", &text, &cases.collect::<String>());
}
