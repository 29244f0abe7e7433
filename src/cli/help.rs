//! `krender help CODE`.

use super::terminal;
use crate::diagnostic::code;
use crate::report::page::{BOLD, PLAIN, Page};

pub(super) fn run(topic: &str) -> u8 {
    terminal::run(None, 1, |_| {
        let code =
            code::named(&topic.to_lowercase()).map_err(|error| error.hint("`krender help` lists the commands"))?;
        let mut page = Page::new(terminal::stdout_look());
        page.line(BOLD, code.name);
        page.line(PLAIN, "");
        let accept = format!(
            "`# krender: allow {0}` at the line, an `[[ignore]]` in krender.toml, or `--allow {0}`.",
            code.name
        );
        let rows = [
            ("Finds:   ", code.finds),
            ("Why:     ", code.why),
            ("Example: ", code.example),
            ("Fix:     ", code.fix),
            ("Level:   ", &code.level_in_words()),
            ("Accept:  ", &accept),
        ];
        for (lead, text) in rows {
            page.wrapped(PLAIN, lead, code::without_links(text).split(' '));
        }
        terminal::print(&page.finish()).map(|()| 0)
    })
}
