//! Opens links for a person at a terminal.

use std::io::{self, IsTerminal};

use crate::output::Output;

/// The link has been printed, so a failure here costs only a click. `BROWSER` names the program, or is `none`.
pub fn offer(url: &str, output: Output) {
    // A hosted server chooses the link, and only a web page is safe to hand to the desktop.
    let is_web = url.starts_with("http://") || url.starts_with("https://");
    if output.json || !io::stdout().is_terminal() || !is_web {
        return;
    }
    let _ = match std::env::var("BROWSER").ok().filter(|browser| !browser.is_empty()) {
        Some(browser) if browser == "none" => Ok(()),
        Some(browser) => open::with_detached(url, browser),
        None => open::that_detached(url),
    };
}
