//! Where a running app's element is written.

use agentic_html_proto::v1::{Source, SourceKind};

use super::text::Text;

pub(super) fn source(text: &mut Text, source: &Source) {
    let at = |path: &str, line: u32, column: u32, instances: u32| match instances {
        ..2 => format!("{path}:{line}:{column}"),
        _ => format!("{path}:{line}:{column} ({instances} elements)"),
    };
    let label = if source.kind() == SourceKind::Tag { "written at" } else { "made by" };
    text.field(label, &at(&source.path, source.line, source.column, source.instances));
    text.fields("words at", source.words.iter().map(|it| at(&it.path, it.line, it.column, it.instances)));
    text.fields("used from", source.used_from.iter().map(|it| at(&it.path, it.line, it.column, 1)));
}
