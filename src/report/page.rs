//! Text for people, in colour if it goes to a terminal.

use clap::builder::styling::{AnsiColor, Style};

use super::Look;
use crate::diagnostic::{Report, printable};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();

const WIDTH: usize = 80;

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) text: String,
    is_coloured: bool,
}

impl Page {
    pub(crate) fn new(look: Look) -> Self {
        Page { text: String::new(), is_coloured: look.is_coloured }
    }

    /// Users' text can neither start a line of its own nor reach the terminal as an escape sequence.
    pub(crate) fn put(&mut self, style: Style, text: &str) -> &mut Self {
        let style = if self.is_coloured { style } else { PLAIN };
        let text = printable::inline(text);
        self.text.push_str(&format!("{style}{text}{style:#}"));
        self
    }

    pub(crate) fn line(&mut self, style: Style, text: &str) {
        self.put(style, text).text.push('\n');
    }

    /// Pieces with spaces between them, on as many lines as they need. Later lines are indented as far as `lead`.
    pub(crate) fn wrapped(&mut self, style: Style, lead: &str, pieces: impl IntoIterator<Item = impl AsRef<str>>) {
        let (mut line, mut is_bare) = (lead.to_owned(), true);
        for piece in pieces {
            if !is_bare && line.chars().count() + 1 + piece.as_ref().chars().count() > WIDTH {
                self.line(style, &std::mem::replace(&mut line, " ".repeat(lead.len())));
            } else if !is_bare {
                line.push(' ');
            }
            line.push_str(piece.as_ref());
            is_bare = false;
        }
        self.line(style, &line);
    }

    pub(crate) fn finish(self) -> String {
        printable::without_commands(&self.text).to_string()
    }
}

/// Messages and plain lines, as standard error gets them.
pub(crate) struct Transcript {
    pub(crate) text: String,
    is_coloured: bool,
}

impl Transcript {
    pub(crate) fn new(look: Look) -> Self {
        Transcript { text: String::new(), is_coloured: look.is_coloured }
    }

    pub(crate) fn line(&mut self, line: &str) {
        self.text.push_str(&printable::without_commands(&printable::lines(line)));
        self.text.push('\n');
    }

    /// With an empty line between each two.
    pub(crate) fn reports(&mut self, reports: &[Report]) {
        for (index, report) in reports.iter().enumerate() {
            if index > 0 {
                self.text.push('\n');
            }
            self.text.push_str(&if self.is_coloured { report.styled() } else { report.to_string() });
            self.text.push('\n');
        }
    }
}
