//! Two habits of kustomize's command line that clap lacks: flags before the subcommand, and `--switch=false`.

use std::cell::LazyCell;
use std::ffi::{OsStr, OsString};

use clap::{Arg, Command};

use crate::yaml::scalar::go_bool;

pub(super) fn as_clap_expects(mut arguments: Vec<OsString>, cli: &Command) -> Vec<OsString> {
    // Building the flags of every subcommand takes long, and few command lines need a look at them.
    let whole = LazyCell::new(|| {
        let mut whole = cli.clone();
        whole.build();
        whole
    });
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let operands = arguments.split_off(end);

    let mut at = 1;
    while let Some(flag) = arguments.get(at).and_then(|word| word.to_str()).filter(|word| word.starts_with('-')) {
        at += 1 + usize::from(find_flag(&whole, flag).is_some_and(takes_value));
    }
    if arguments.get(at).is_some_and(|word| cli.find_subcommand(word).is_some()) {
        arguments[1..=at].rotate_right(1);
    }
    if arguments.iter().any(|argument| as_switch(argument).is_some())
        && let Some(subcommand) = arguments.get(1).and_then(|word| whole.find_subcommand(word))
    {
        arguments = arguments.into_iter().filter_map(|argument| spell_switch(argument, subcommand)).collect();
    }
    arguments.extend(operands);
    arguments
}

/// The flag and the value of an argument such as `--enable-helm=true`.
fn as_switch(argument: &OsStr) -> Option<(&str, bool)> {
    let (flag, value) = argument.to_str()?.split_once('=')?;
    Some((flag, go_bool(value)?))
}

/// `None` for a switch that is off anyway.
fn spell_switch(argument: OsString, subcommand: &Command) -> Option<OsString> {
    let is_switch =
        |flag: &str| flag.starts_with('-') && find_flag(subcommand, flag).is_some_and(|it| !takes_value(it));
    match as_switch(&argument) {
        Some((flag, true)) if is_switch(flag) => Some(flag.into()),
        Some((flag, false)) if is_switch(flag) => {
            // What `krender.toml` can turn on has a flag that turns it off.
            let opposite = format!("--no-{}", flag.strip_prefix("--")?);
            is_switch(&opposite).then(|| opposite.into())
        }
        _ => Some(argument),
    }
}

fn takes_value(flag: &Arg) -> bool {
    flag.get_action().takes_values()
}

/// A flag of this command or of any below it.
fn find_flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    let is_named = |flag: &&Arg| match word.strip_prefix("--") {
        Some(long) => flag.get_long() == Some(long),
        None => flag.get_short().is_some_and(|short| word.chars().eq(['-', short])),
    };
    command
        .get_arguments()
        .find(is_named)
        .or_else(|| command.get_subcommands().find_map(|below| find_flag(below, word)))
}
