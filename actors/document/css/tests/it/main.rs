//! The crate through its public interface. What each patch does to a file is in the engine's cases.
#![cfg(test)] // So that clippy lets the helpers unwrap too.

mod edits;
mod rules;
mod source_maps;

use agentic_html_css::{Limits, Sheet};

fn sheet(css: &str) -> Sheet {
    Sheet::parse(css.to_owned(), Limits::default()).unwrap()
}

/// Each rule as `prelude[declarations]`, after a `>` for each rule around it.
fn outline(sheet: &Sheet) -> Vec<String> {
    let describe = |rule: agentic_html_css::Rule| {
        let declarations: Vec<_> = rule
            .declarations()
            .map(|it| format!("{}={}{}", it.property, it.value, if it.important { "!" } else { "" }))
            .collect();
        format!("{}{}[{}]", ">".repeat(rule.depth()), rule.prelude(), declarations.join(" "))
    };
    sheet.rules().map(describe).collect()
}
