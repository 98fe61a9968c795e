//! The installer that a studio serves, for a machine without the binary.

use clap::ValueEnum;

use super::{PAGES, agents::Agent};

/// A shell script that holds the whole skill, and points its relay script at `origin`.
pub fn installer(origin: &str) -> String {
    let files = PAGES
        .iter()
        .map(|page| (page.path, (page.write)()))
        .chain([("scripts/origin", format!("{origin}\n"))]);
    let files = files.map(|(path, text)| format!("  printf %s {} | put {path}", quoted(&text)));
    let agents = Agent::value_variants()
        .iter()
        .map(|agent| format!("      {}) folders=\"$folders {}\" ;;", agent.name(), agent.skill_folder()));
    include_str!("../../../skill/install.sh")
        .replacen("@CLIENTS@", &agents.collect::<Vec<_>>().join("\n"), 1)
        .replacen("@FILES@", &files.collect::<Vec<_>>().join("\n"), 1)
}

/// Between single quotes, only a single quote means anything to a shell.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
