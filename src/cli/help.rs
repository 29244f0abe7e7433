//! `krender help CODE`.

use super::paint::{BOLD, PLAIN, Page};
use super::terminal;
use crate::diagnostic::code;

pub(super) fn run(topic: &str) -> ! {
    terminal::run(None, 1, |_| {
        let code =
            code::named(&topic.to_lowercase()).map_err(|error| error.hint("`krender help` lists the commands"))?;
        let mut page = Page::for_stdout();
        let when = if code.stage == code::Stage::Check { ", from `check` and `--strict`" } else { "" };
        page.put(BOLD, code.name).line(PLAIN, &format!(": a {}{when}", code.level.word()));
        page.line(PLAIN, "");
        let accept =
            format!("`# krender: allow {0}` at the line, an `[[ignore]]` in krender.toml, or `--allow {0}`", code.name);
        if let Some(explanation) = code.explanation() {
            for (lead, text) in [("Finds:  ", explanation.finds), ("Fix:    ", explanation.fix), ("Accept: ", &accept)]
            {
                page.wrapped(PLAIN, lead, text.split(' '));
            }
        }
        page.print().map(|()| 0)
    })
}
