//! The API as the generated references show it: commands, the fields that they take and return, and errors.

use std::collections::BTreeSet;

use agentic_html_catalog::{self as catalog, ApiError, Command};
use agentic_html_proto::v1::ErrorCode;
use prost_reflect::{EnumDescriptor, Kind, MessageDescriptor, MethodDescriptor};

pub(super) fn facts() -> Vec<String> {
    let service = catalog::pool().get_service_by_name(catalog::SERVICE).unwrap();
    let error = catalog::pool().get_message_by_name("agentic_html.v1.Error").unwrap();
    let messages = service.methods().flat_map(|method| [method.input(), method.output()]);

    let mut facts: Vec<_> = service.methods().map(|method| of_rpc(&method)).collect();
    facts.extend(catalog::commands().iter().flat_map(of_command));
    facts.extend(of_all_within(messages.chain([error]).collect()));
    facts.extend(error_statuses());
    facts
}

fn of_rpc(method: &MethodDescriptor) -> String {
    format!("rpc {}({}) {}", method.name(), method.input().name(), method.output().name())
}

fn of_command(command: &Command) -> Vec<String> {
    let role = format!("command {} needs {}", command.name, command.role.as_str_name());
    let tool = |profile| format!("command {} tool {} in {profile}", command.name, command.tool_name());
    command.profile.iter().map(tool).chain([role]).collect()
}

/// These messages and the types that they hold. A type that no call carries is internal.
fn of_all_within(mut pending: Vec<MessageDescriptor>) -> Vec<String> {
    let (mut facts, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(message) = pending.pop() {
        if !seen.insert(message.full_name().to_owned()) {
            continue;
        }
        facts.extend(of_message(&message));
        for field in catalog::fields(&message) {
            match field.descriptor.kind() {
                Kind::Message(inner) => pending.push(inner),
                Kind::Enum(values) => facts.extend(of_enum(&values)),
                _ => {}
            }
        }
    }
    facts
}

/// A field's number is part of it, since gRPC clients send that and not its name.
fn of_message(message: &MessageDescriptor) -> Vec<String> {
    let mut facts = Vec::new();
    for field in catalog::fields(message) {
        let (proto, rules) = (field.descriptor.field_descriptor_proto(), &field.rules);
        let kind = proto
            .type_name
            .as_deref()
            .and_then(|name| name.rsplit('.').next())
            .unwrap_or(proto.r#type().as_str_name());
        let count = [("repeated ", field.descriptor.is_list()), ("optional ", proto.proto3_optional())];
        let count: String = count.iter().filter(|(_, holds)| *holds).map(|(word, _)| *word).collect();
        let subject = format!("message {} field {}", message.name(), field.name);
        facts.push(format!("{subject} is {count}{kind} {} = {}", proto.name(), proto.number()));
        facts.extend((!rules.alias.is_empty()).then(|| format!("{subject} alias {}", rules.alias)));
        facts.extend(field.default().map(|default| format!("{subject} default {default}")));
        facts.extend(rules.min.map(|min| format!("{subject} takes {min} or more")));
        facts.extend(rules.max.map(|max| format!("{subject} takes {max} or less")));
        facts.extend(rules.required.then(|| format!("{subject} required")));
    }
    facts
}

fn of_enum(values: &EnumDescriptor) -> Vec<String> {
    let spellings = catalog::enum_spellings(values).iter();
    spellings.map(|(number, spelling)| format!("enum {} {spelling} = {number}", values.name())).collect()
}

fn error_statuses() -> Vec<String> {
    let codes = catalog::pool().get_enum_by_name("agentic_html.v1.ErrorCode").unwrap();
    let statuses = catalog::enum_spellings(&codes).iter().map(|(number, spelling)| {
        let error = ApiError::new(ErrorCode::try_from(*number).unwrap(), "");
        let http = error.http_status();
        format!("error {spelling} is HTTP {http} and gRPC {:?}", tonic::Status::from(error).code())
    });
    statuses.collect()
}
