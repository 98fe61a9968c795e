//! Reads names, comments and our options out of the protobuf descriptors, once.

use std::{collections::HashMap, sync::LazyLock};

use agentic_html_proto::v1::{EnumRules, FieldRules};
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, FieldDescriptor, FileDescriptor, MessageDescriptor,
};

pub(crate) const TIMESTAMP: &str = "google.protobuf.Timestamp";

pub fn pool() -> &'static DescriptorPool {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        const VALID: &str = "the build wrote valid descriptors";
        let mut pool = DescriptorPool::decode(agentic_html_proto::FILE_DESCRIPTOR_SET).expect(VALID);
        pool.decode_file_descriptor_set(agentic_html_proto::studio::FILE_DESCRIPTOR_SET).expect(VALID);
        pool
    });
    &POOL
}

#[derive(Debug)]
pub struct Field {
    /// The name in JSON.
    pub name: String,
    pub descriptor: FieldDescriptor,
    pub rules: FieldRules,
}

impl Field {
    fn of(descriptor: FieldDescriptor) -> Self {
        let rules: FieldRules = option(&descriptor.options(), "field").unwrap_or_default();
        let name = if rules.name.is_empty() { descriptor.name() } else { &rules.name }.to_owned();
        Self { name, descriptor, rules }
    }

    pub fn description(&self) -> String {
        comment(&self.descriptor.parent_message().parent_file(), self.descriptor.path())
    }

    pub fn default(&self) -> Option<serde_json::Value> {
        serde_json::from_str(&self.rules.default).ok()
    }

    /// A plain number that is left out is zero, which its range may not allow.
    pub(crate) fn must_be_given(&self) -> bool {
        self.rules.required || (self.rules.min > Some(0) && !self.descriptor.supports_presence())
    }

    /// The databases' integers are signed.
    pub(crate) fn max(&self) -> i64 {
        self.rules.max.unwrap_or(i64::MAX)
    }

    pub(crate) fn is_called(&self, key: &str) -> bool {
        key == self.name || (!key.is_empty() && key == self.rules.alias)
    }
}

/// A message's fields, in the order of their numbers.
pub fn fields(message: &MessageDescriptor) -> &'static [Field] {
    static FIELDS: LazyLock<HashMap<String, Vec<Field>>> = LazyLock::new(|| {
        let ours =
            pool().all_messages().filter(|message| message.package_name().starts_with("agentic_html."));
        ours.map(|message| (message.full_name().to_owned(), message.fields().map(Field::of).collect()))
            .collect()
    });
    FIELDS.get(message.full_name()).map_or(&[], Vec::as_slice)
}

/// An enum's values, each with its spelling in JSON. The unspecified value has none.
pub fn enum_spellings(enumeration: &EnumDescriptor) -> &'static [(i32, String)] {
    static SPELLINGS: LazyLock<HashMap<String, Vec<(i32, String)>>> = LazyLock::new(|| {
        pool()
            .all_enums()
            .map(|enumeration| (enumeration.full_name().to_owned(), spell(&enumeration)))
            .collect()
    });
    SPELLINGS.get(enumeration.full_name()).map_or(&[], Vec::as_slice)
}

/// How JSON spells the enum value with this name in the protos. Empty for an unspecified one.
pub fn spelling(name: &str) -> &'static str {
    let spelled = |enumeration: EnumDescriptor| {
        let number = enumeration.get_value_by_name(name)?.number();
        enum_spellings(&enumeration).iter().find(|(known, _)| *known == number)
    };
    pool().all_enums().find_map(spelled).map_or("", |(_, spelling)| spelling)
}

fn spell(enumeration: &EnumDescriptor) -> Vec<(i32, String)> {
    let prefix = format!("{}_", snake_case(enumeration.name()).to_uppercase());
    let upper_case = enum_rules(enumeration).upper_case;
    let named = enumeration.values().filter(|value| value.number() != 0).map(|value| {
        let name = value.name().strip_prefix(&prefix).unwrap_or(value.name());
        (value.number(), if upper_case { name.to_owned() } else { name.to_lowercase() })
    });
    named.collect()
}

pub(crate) fn enum_rules(enumeration: &EnumDescriptor) -> EnumRules {
    option(&enumeration.options(), "spelling").unwrap_or_default()
}

/// One of the options in `options.proto`, where it is set.
pub(crate) fn option<T: prost::Message + Default>(options: &DynamicMessage, name: &str) -> Option<T> {
    let (_, value) = options.extensions().find(|(extension, _)| extension.name() == name)?;
    value.as_message()?.transcode_to().ok()
}

/// The comment above the item at `path`, as one line.
pub fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let mut locations = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let text = locations.find(|location| location.path == path).map(|location| location.leading_comments());
    text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub(crate) fn descriptor_of<T: prost::Name>() -> MessageDescriptor {
    pool().get_message_by_name(&T::full_name()).expect("the type comes from our protos")
}
