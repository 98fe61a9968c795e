//! Joins the modules in `page/` into one expression.

use std::sync::LazyLock;

const MODULES: [&str; 9] = [
    include_str!("../../page/compilers.js"),
    include_str!("../../page/errors.js"),
    include_str!("../../page/main.js"),
    include_str!("../../page/nodes.js"),
    include_str!("../../page/react.js"),
    include_str!("../../page/sheets.js"),
    include_str!("../../page/state.js"),
    include_str!("../../page/urls.js"),
    include_str!("../../page/vue.js"),
];

/// A JavaScript expression, `async (numberOf?: (element: Element) => number) => string`, that gives JSON for
/// [`crate::Captured::read`].
///
/// Its modules share one scope, so their imports fit on one line, and their top-level names are unique.
pub fn capture_script() -> &'static str {
    static SCRIPT: LazyLock<String> = LazyLock::new(|| {
        let lines =
            MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
        let body: Vec<_> = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
        format!(
            "(async (numberOf) => {{\n\"use strict\";\n{}\nreturn capture(numberOf);\n}})",
            body.join("\n")
        )
    });
    &SCRIPT
}
