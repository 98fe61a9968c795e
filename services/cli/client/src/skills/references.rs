//! The references that are written from the catalog, so that they describe the binary that prints them.

use agentic_html_catalog::{self as catalog, ApiError, Field};
use agentic_html_proto::v1::ErrorCode;
use prost_reflect::{Kind, MessageDescriptor};

use crate::spelling::{synopsis, type_name};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn commands() -> String {
    let mut page = format!(
        "# Commands of agentic-html {VERSION}\n\nOver HTTP a command is `POST /v1/tools/<name>`, and over MCP it \
         is `agentic_html_<name>`, but `napkin_*` has no prefix. On the command line each parameter is a flag in kebab case.\n"
    );
    let mut objects = Vec::new();
    for command in catalog::commands() {
        let returned: Vec<_> =
            catalog::fields(&command.method.output()).iter().map(|field| &*field.name).collect();
        let availability = if command.profile.is_some() { "" } else { " It is not an MCP tool." };
        page += &format!("\n## {}\n\n`agentic-html {}`\n\n", command.name, synopsis(command));
        page += &format!("{}{availability}\n\n", command.description);
        page += &table(command.parameters(), &mut objects);
        page += &format!("\nReturns `{}`.\n", returned.join("`, `"));
    }
    page += "\n# Objects\n";
    // Writing one object's table may name more.
    let mut written = 0;
    while let Some(object) = objects.get(written).cloned() {
        page += &format!("\n## {}\n\n{}", object.name(), table(catalog::fields(&object), &mut objects));
        written += 1;
    }
    page
}

/// Adds to `objects` those that the fields hold.
fn table(fields: &[Field], objects: &mut Vec<MessageDescriptor>) -> String {
    let mut table = "| Name | Type | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    for field in fields {
        let default = if field.rules.required { "required" } else { &field.rules.default };
        table +=
            &format!("| `{}` | {} | {default} | {} |\n", field.name, type_name(field), field.description());
        if let Kind::Message(object) = field.descriptor.kind()
            && !objects.contains(&object)
        {
            objects.push(object);
        }
    }
    table
}

pub(super) fn error_codes() -> String {
    let mut page = "# Error codes\n\nAn error is `{code, message, details?, retryable?}`, and its message says what \
                    to do next. `agentic-html doctor` checks the set-up.\n\n| Code | HTTP | Meaning |\n|---|---|---|\n"
        .to_owned();
    for (number, name, meaning) in values_of("ErrorCode") {
        let Ok(code) = ErrorCode::try_from(number) else { continue };
        page += &format!("| `{name}` | {} | {meaning} |\n", ApiError::new(code, "").http_status());
    }
    for (heading, codes) in [("In `failed_patches`", "FailureCode"), ("In `gate.checks`", "CheckCode")] {
        page += &format!("\n## {heading}\n\n| Code | Meaning |\n|---|---|\n");
        page.extend(values_of(codes).iter().map(|(_, name, meaning)| format!("| `{name}` | {meaning} |\n")));
    }
    page
}

/// Each value's number, spelling and comment.
fn values_of(name: &str) -> Vec<(i32, String, String)> {
    let codes =
        catalog::pool().get_enum_by_name(&format!("agentic_html.v1.{name}")).expect("the protos define it");
    let described = catalog::enum_spellings(&codes).iter().filter_map(|(number, spelling)| {
        let meaning = catalog::comment(&codes.parent_file(), codes.get_value(*number)?.path());
        Some((*number, spelling.to_string(), meaning))
    });
    described.collect()
}
