//! Regular expressions in Go's syntax.

use std::sync::Arc;

use regex::{Captures, Regex};

use crate::go::pattern;
use crate::template::Parameter::{Int, Str};
use crate::template::budget::check_length;
use crate::template::value::go;
use crate::template::{Error, Function, List, Result, Runner, Value, converts, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    reads("regexMatch", &[Str, Str], |run, a| {
        Ok(compile(run, a)?.is_ok_and(|regex| regex.is_match(a[1].text())).into())
    }),
    reads("mustRegexMatch", &[Str, Str], |run, a| Ok(compile(run, a)??.is_match(a[1].text()).into())),
    converts("regexFind", &[Str, Str], |run, a| {
        Ok(compile(run, a)??.find(a[1].text()).map_or("", |found| found.as_str()).into())
    }),
    reads("regexFindAll", &[Str, Str, Int], |run, a| {
        let regex = compile(run, a)??;
        let found = regex.find_iter(a[1].text()).take(most(&a[2]));
        let found = found.map(|found| run.budget.items(1).map(|()| found.as_str().into())).collect::<Result<_>>()?;
        Ok(List::nil_if_empty(&go::STRINGS, found).into())
    }),
    reads("regexReplaceAll", &[Str, Str, Str], |run, a| replace(run, a, a[2].text().contains('$'))),
    reads("regexReplaceAllLiteral", &[Str, Str, Str], |run, a| replace(run, a, false)),
    reads("regexSplit", &[Str, Str, Int], split),
    converts("regexQuoteMeta", &[Str], |_, a| {
        let escaped =
            a[0].text().chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]));
        Ok(escaped.collect::<String>().into())
    }),
];

/// Words of the complaints that Go makes too. Any other may be a gap between the two syntaxes.
const SHARED_COMPLAINTS: [&str; 8] =
    ["look-around", "backreferences", "unclosed", "unopened", "repetition", "class range", "incomplete", "escape"];

/// The inner error says that Go cannot compile the pattern either.
fn compile(run: &mut Runner, arguments: &[Value]) -> Result<Result<Arc<Regex>>> {
    let pattern = arguments[0].text();
    // Compiling is dear and is cached. Matching may take a step for each pair of a character and a part of the pattern.
    let is_new = run.patterns.insert(pattern.into());
    run.budget.spend(
        usize::from(is_new) * (10_000 + 100 * pattern.len()) + arguments[1].text().len() * pattern.len() / 256,
    )?;
    match pattern::compile(pattern) {
        Ok(regex) => Ok(Ok(regex)),
        Err(why) if SHARED_COMPLAINTS.iter().any(|word| why.contains(word)) => {
            Ok(Err(Error::failed(format_args!("this is not a valid regular expression: {why}"))))
        }
        Err(why) => Err(Error::unsupported(format_args!("a regular expression that cannot be compiled ({why})"))),
    }
}

fn most(count: &Value) -> usize {
    usize::try_from(count.integer()).unwrap_or(usize::MAX)
}

fn replace(run: &mut Runner, arguments: &[Value], expands: bool) -> Result<Value> {
    let (regex, text, replacement) = (compile(run, arguments)??, arguments[1].text(), arguments[2].text());
    let (mut out, mut done) = (String::new(), 0);
    for found in regex.find_iter(text) {
        run.budget.spend(2 + replacement.len() / 8)?;
        out.push_str(&text[done..found.start()]);
        match expands.then(|| regex.captures_at(text, found.start())).flatten() {
            Some(groups) => expand(&mut out, replacement, &groups)?,
            None => out.push_str(replacement),
        }
        check_length(out.len())?;
        done = found.end();
    }
    Ok(Value::from(out + &text[done..]).set_at(arguments[1].origin))
}

/// `$1`, `${1}` and `$name` stand for groups. A name takes all the letters that follow, so `$1a` is no group.
fn expand(out: &mut String, mut replacement: &str, groups: &Captures) -> Result<()> {
    while let Some((before, after)) = replacement.split_once('$') {
        check_length(out.len())?;
        out.push_str(before);
        let inner = after.strip_prefix('{').unwrap_or(after);
        let (name, rest) =
            inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
        let rest = if after.starts_with('{') { rest.strip_prefix('}') } else { Some(rest) };
        let Some(rest) = rest.filter(|_| !name.is_empty()) else {
            out.push('$');
            replacement = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
        out.extend(number.map_or_else(|| groups.name(name), |number| groups.get(number)).map(|group| group.as_str()));
        replacement = rest;
    }
    out.push_str(replacement);
    Ok(())
}

/// An empty match at either end of the text makes no empty piece.
fn split(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (regex, text, most) = (compile(run, arguments)??, arguments[1].text(), most(&arguments[2]));
    if most == 0 {
        return Ok(List::nil_if_empty(&go::STRINGS, Vec::new()).into());
    }
    let (mut pieces, mut start, mut ends_on_empty_match) = (Vec::new(), 0, false);
    for found in regex.find_iter(text).filter(|found| found.end() > 0).take(most - 1) {
        run.budget.items(1)?;
        pieces.push(&text[start..found.start()]);
        (start, ends_on_empty_match) = (found.end(), found.start() == text.len());
    }
    let is_all_empty = text.is_empty() && arguments[0].text().is_empty();
    if !ends_on_empty_match && !is_all_empty {
        pieces.push(&text[start..]);
    }
    Ok(Value::strings(pieces))
}
