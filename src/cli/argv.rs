//! Two habits of kustomize's command line that clap lacks: flags before the subcommand, and `--switch=false`.

use std::ffi::OsString;

use clap::{Arg, Command};

use crate::yaml::scalar::go_bool;

pub(super) fn as_clap_expects(mut arguments: Vec<OsString>, cli: &Command) -> Vec<OsString> {
    let end =
        |arguments: &[OsString]| arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let mut at = 1;
    while let Some(flag) =
        arguments[..end(&arguments)].get(at).and_then(|argument| argument.to_str()).filter(|word| word.starts_with('-'))
    {
        at += 1 + usize::from(find_flag(cli, flag).is_some_and(takes_value));
    }
    if arguments.get(at).is_some_and(|word| cli.find_subcommand(word).is_some()) {
        arguments[1..=at].rotate_right(1);
    }
    let Some(subcommand) = arguments.get(1).and_then(|word| cli.find_subcommand(word)) else { return arguments };
    let operands = arguments.split_off(end(&arguments));
    let is_switch =
        |flag: &str| flag.starts_with('-') && find_flag(subcommand, flag).is_some_and(|it| !takes_value(it));
    let spell_switch = |argument: OsString| {
        let switch = argument.to_str().and_then(|word| word.split_once('=')).filter(|(flag, _)| is_switch(flag));
        match switch.and_then(|(flag, value)| Some((flag, go_bool(value)?))) {
            Some((flag, true)) => Some(flag.into()),
            // What `krender.toml` can turn on has a flag that turns it off.
            Some((flag, false)) => {
                Some(flag.replacen("--", "--no-", 1)).filter(|off| off != flag && is_switch(off)).map(Into::into)
            }
            None => Some(argument),
        }
    };
    arguments.into_iter().filter_map(spell_switch).chain(operands).collect()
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
