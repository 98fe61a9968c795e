//! Standard output and standard error: JSON for programs, or text for people.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use clap::builder::StyledStr;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value as Json, json};
use tokio::time::sleep;

use crate::{
    failure::Failure,
    render::{self, Text, is_unsafe_to_print},
};

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Prints `data` under `--json`, and otherwise what `describe` writes of it.
    pub fn data(self, data: &Json, describe: impl FnOnce(&mut Text)) -> Result<(), Failure> {
        if self.json {
            return print(json_line(data).as_bytes());
        }
        let mut text = Text::new(wants_colour(&io::stdout()));
        describe(&mut text);
        print(text.as_str().as_bytes())
    }

    /// Prints a document: exactly, unless a terminal would obey what is in it.
    pub fn document(self, bytes: &[u8]) -> Result<(), Failure> {
        if !io::stdout().is_terminal() {
            return print(bytes);
        }
        let mut text = Text::new(false);
        text.block(&String::from_utf8_lossy(bytes));
        print(text.as_str().as_bytes())
    }

    pub fn styled(self, text: &StyledStr) -> Result<(), Failure> {
        let text = if wants_colour(&io::stdout()) { text.ansi().to_string() } else { text.to_string() };
        print(text.as_bytes())
    }

    /// A line about progress. It goes to stderr, so that stdout holds the result alone.
    pub fn status(self, line: &str) {
        let _ = writeln!(io::stderr(), "{line}");
    }

    /// At a terminal, shows a spinner once `work` has taken a while.
    pub async fn with_progress<T>(self, what: &str, work: impl Future<Output = T>) -> T {
        let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("the template is valid");
        let spinner = ProgressBar::new_spinner().with_style(style).with_message(what.to_owned());
        let spin = async {
            sleep(Duration::from_secs(1)).await;
            loop {
                spinner.tick();
                sleep(Duration::from_millis(100)).await;
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = spin => never };
        spinner.finish_and_clear();
        outcome
    }

    pub fn failure(self, failure: &Failure) {
        let report = if self.json {
            json_line(&json!({ "error": failure.0 }))
        } else {
            let mut text = Text::new(wants_colour(&io::stderr()));
            render::failure(&mut text, failure);
            text.as_str().to_owned()
        };
        // If stderr is gone too, the exit status is all that is left to say it.
        let _ = io::stderr().write_all(report.as_bytes());
    }
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || (stream.is_terminal() && !is_dumb))
}

fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|error| Failure::io("write the output", &error)),
    }
}

/// JSON allows some control characters in strings as they are. Escaped, they mean the same.
fn json_line(value: &Json) -> String {
    let json = value.to_string();
    let (mut line, mut copied) = (String::with_capacity(json.len() + 1), 0);
    for (at, letter) in json.char_indices().filter(|(_, letter)| is_unsafe_to_print(*letter)) {
        line += &json[copied..at];
        line += &format!("\\u{:04x}", u32::from(letter));
        copied = at + letter.len_utf8();
    }
    line + &json[copied..] + "\n"
}
