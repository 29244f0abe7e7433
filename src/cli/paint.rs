//! Text for standard output, in colour if that is a terminal.

use clap::builder::styling::{AnsiColor, Style};

use crate::diagnostic::{Result, printable};
use crate::system::write;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();

const WIDTH: usize = 80;

#[derive(Default)]
pub(super) struct Page {
    pub(super) text: String,
    is_coloured: bool,
}

impl Page {
    pub(super) fn for_stdout() -> Self {
        let is_coloured = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Page { text: String::new(), is_coloured }
    }

    /// Users' text can neither start a line of its own nor reach the terminal as an escape sequence.
    pub(super) fn put(&mut self, style: Style, text: &str) -> &mut Self {
        let style = if self.is_coloured { style } else { PLAIN };
        let text = printable::inline(text);
        self.text.push_str(&format!("{style}{text}{style:#}"));
        self
    }

    pub(super) fn line(&mut self, style: Style, text: &str) {
        self.put(style, text).text.push('\n');
    }

    /// Pieces with spaces between them, on as many lines as they need. Later lines are indented as far as `lead`.
    pub(super) fn wrapped(&mut self, style: Style, lead: &str, pieces: impl IntoIterator<Item = impl AsRef<str>>) {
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

    pub(super) fn print(&self) -> Result<()> {
        write::to_stdout([printable::without_commands(&self.text).as_str()])
    }
}
