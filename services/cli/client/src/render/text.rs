//! Text for a terminal. Whatever goes in is shown and never obeyed: pages and comments may hold
//! escape sequences, and only a [`Style`] makes one come out.

use std::fmt::Write;

use clap::builder::styling::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(crate) const NAME: Style = AnsiColor::Cyan.on_default();

#[derive(Debug)]
pub struct Text {
    written: String,
    coloured: bool,
    indent: usize,
}

/// Control characters, and those that reorder the text around them.
pub fn is_unsafe_to_print(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl Text {
    pub fn new(coloured: bool) -> Self {
        Self { written: String::new(), coloured, indent: 0 }
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// One line, made of the parts that are not empty, two spaces apart.
    pub fn parts(&mut self, parts: &[(Style, &str)]) {
        for (index, (style, part)) in parts.iter().filter(|(_, part)| !part.is_empty()).enumerate() {
            let style = if self.coloured { *style } else { PLAIN };
            let gap = if index == 0 { self.indent } else { 2 };
            let _ = write!(self.written, "{:gap$}{style}", "");
            for letter in part.chars() {
                if is_unsafe_to_print(letter) && letter != '\t' {
                    self.written.extend(letter.escape_default());
                } else {
                    self.written.push(letter);
                }
            }
            let _ = write!(self.written, "{style:#}");
        }
        self.written.push('\n');
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.parts(&[(PLAIN, line.as_ref())]);
    }

    /// Nothing is written for an empty value.
    pub fn field(&mut self, label: &str, value: &str) {
        if !value.is_empty() {
            self.parts(&[(FAINT, &format!("{label}:")), (PLAIN, value)]);
        }
    }

    pub fn fields(&mut self, label: &str, values: impl IntoIterator<Item: AsRef<str>>) {
        values.into_iter().for_each(|value| self.field(label, value.as_ref()));
    }

    pub fn warnings(&mut self, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.parts(&[(CAUTION, "warning"), (PLAIN, warning)]));
    }

    pub fn block(&mut self, lines: &str) {
        lines.lines().for_each(|line| self.line(line));
    }

    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    /// Columns that line up, of which the first names its row.
    pub fn table<const N: usize>(&mut self, rows: impl Iterator<Item = [String; N]>) {
        /// One long cell should not push every row's next column off the screen.
        const WIDEST: usize = 48;
        let rows: Vec<_> = rows.collect();
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        });
        for row in rows {
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            let mut cells: Vec<_> = (0..last).map(|at| format!("{:1$}", row[at], widths[at])).collect();
            cells.push(row[last].clone());
            let styles = std::iter::once(NAME).chain(std::iter::repeat(PLAIN));
            self.parts(&styles.zip(cells.iter().map(String::as_str)).collect::<Vec<_>>());
        }
    }

    pub fn diff(&mut self, diff: &str) {
        let lines: Vec<_> = diff.lines().collect();
        let starts_a_file = |at: usize| {
            matches!(lines[at..], [old, new, hunk, ..]
                if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@"))
        };
        for (at, line) in lines.iter().enumerate() {
            let in_header = starts_a_file(at) || starts_a_file(at.saturating_sub(1));
            let style = match line.as_bytes().first() {
                _ if in_header => STRONG,
                Some(b'+') => GOOD,
                Some(b'-') => BAD,
                Some(b'@') => NAME,
                _ => PLAIN,
            };
            self.parts(&[(style, line)]);
        }
    }
}
