//! Turns the words of a command line into a command's JSON arguments.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read},
    path::Path,
};

use agentic_html_catalog::{self as catalog, ApiError, Command, Field};
use agentic_html_client::spelling::flag_name;
use base64::{Engine, prelude::BASE64_STANDARD};
use clap::ArgMatches;
use encoding_rs::{Encoding, UTF_8};
use prost_reflect::Kind;
use serde_json::{Map, Value as Json};

use super::generated::{is_named, negated_id, positional_id};

/// Past any limit that a server would be given, and short of what an endless pipe would fill.
const MOST_INPUT_BYTES: u64 = 1 << 30;

/// How a parameter is written on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Switch,
    Number,
    /// Text that is taken as it is, even when it starts with `@`.
    Word,
    Page,
    Bytes,
    /// A JSON array of strings, or else the items with commas between them.
    Words,
    Structure,
    /// JSON, or else a string.
    AnyJson,
}

impl Shape {
    pub(super) fn of(field: &Field) -> Self {
        match field.descriptor.kind() {
            _ if field.rules.raw_json => Self::AnyJson,
            Kind::String if field.descriptor.is_list() => Self::Words,
            _ if field.descriptor.is_list() => Self::Structure,
            Kind::Message(_) => Self::Structure,
            Kind::Bool => Self::Switch,
            Kind::Bytes => Self::Bytes,
            Kind::String if matches!(field.name.as_str(), "html" | "html_content" | "napkin") => Self::Page,
            Kind::String | Kind::Enum(_) => Self::Word,
            _ => Self::Number,
        }
    }

    fn reads_files(self) -> bool {
        !matches!(self, Self::Switch | Self::Number | Self::Word)
    }
}

/// Joins a flag to a value that clap would not give it: `--watch false`, and `--message "- done"`.
/// A switch takes no other word, so in `--watch page.html` the file stays a positional.
pub(super) fn attach_values(words: Vec<OsString>) -> Vec<OsString> {
    let commands = catalog::commands().iter().filter(|command| is_named(command, &words));
    let flags: Vec<_> = commands
        .flat_map(Command::parameters)
        .map(|field| (format!("--{}", flag_name(&field.name)), Shape::of(field)))
        .collect();
    let is_flag = |word: &str| {
        let name = word.strip_prefix("--").and_then(|rest| rest.split('=').next());
        word == "-h"
            || name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
    };

    let mut attached = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        if word == "--" {
            attached.push(word);
            break;
        }
        let shape = flags.iter().find(|(flag, _)| word == flag.as_str()).map(|(_, shape)| *shape);
        let belongs = |next: &OsString| match (shape, next.to_str()) {
            (Some(Shape::Switch), Some(next)) => matches!(next, "true" | "false"),
            (Some(_), Some(next)) => !is_flag(next),
            _ => false,
        };
        if let Some(value) = words.next_if(belongs) {
            word.push("=");
            word.push(value);
        }
        attached.push(word);
    }
    attached.extend(words);
    attached
}

pub(super) fn arguments(command: &Command, matches: &ArgMatches) -> Result<Json, ApiError> {
    let given = |id: &str| matches.get_one::<String>(id).map(String::as_str);
    // Positionals fill, in order, the places that no flag has filled.
    let places = command.positionals.iter().filter(|name| given(name).is_none());
    let positionals: Vec<_> =
        (0..command.positionals.len()).map_while(|place| given(&positional_id(place))).collect();
    if positionals.len() > places.clone().count()
        && let Some(twice) = command.positionals.iter().find(|name| given(name).is_some())
    {
        return Err(ApiError::invalid(twice, "is given twice, by position and as a flag"));
    }
    let placed: Vec<_> = places.zip(positionals).collect();

    let mut arguments = Map::new();
    let mut stdin_is_taken = false;
    for field in command.parameters() {
        let shape = Shape::of(field);
        let by_position = placed.iter().find(|(name, _)| **name == field.name).map(|(_, word)| *word);
        let negated = (shape == Shape::Switch && matches.get_flag(&negated_id(field))).then_some("false");
        let Some(word) = given(&field.name).or(by_position).or(negated) else { continue };
        if word == "-" && shape.reads_files() && std::mem::replace(&mut stdin_is_taken, true) {
            return Err(ApiError::invalid(
                &field.name,
                "cannot read stdin, which another parameter has read",
            ));
        }
        let value = value(shape, word).map_err(|fault| ApiError::invalid(&field.name, fault))?;
        arguments.insert(field.name.clone(), value);
    }
    Ok(arguments.into())
}

/// A word that is not of its parameter's type becomes a string, for the server to refuse.
fn value(shape: Shape, word: &str) -> Result<Json, String> {
    let contents = if shape.reads_files() { read(word)? } else { None };
    if contents.is_none() && is_meant_as_a_file(shape, word) {
        return Err(format!("takes the content itself. To read it from that file, write @{word}"));
    }
    match (shape, contents) {
        (Shape::Switch, _) => Ok(word.parse::<bool>().map_or_else(|_| word.into(), Json::Bool)),
        (Shape::Number, _) => Ok(word.parse().map_or_else(|_| word.into(), Json::Number)),
        (Shape::Bytes, Some(bytes)) => Ok(BASE64_STANDARD.encode(bytes).into()),
        (Shape::Page, Some(bytes)) => decode(bytes).map(Json::String),
        (Shape::Word | Shape::Bytes | Shape::Page, _) => Ok(word.into()),
        (Shape::Words, None) if !looks_like_json(word) => items(word).map(Json::from),
        (Shape::Words | Shape::Structure | Shape::AnyJson, contents) => {
            let is_inline = contents.is_none();
            let text = contents.map_or_else(|| Ok(word.to_owned()), decode)?;
            let text = text.trim_start_matches('\u{feff}');
            let may_be_a_string = shape == Shape::AnyJson || (is_inline && !looks_like_json(text));
            match serde_json::from_str(text) {
                Ok(json) => Ok(json),
                Err(_) if may_be_a_string => Ok(text.into()),
                Err(error) if is_inline => Err(format!(
                    "is not valid JSON: {error}. If the shell has changed its quotes, put it in a file and give @file"
                )),
                Err(error) => Err(format!("is not valid JSON: {error}")),
            }
        }
    }
}

/// cmd.exe passes single quotes on, and both it and PowerShell take double ones away.
fn looks_like_json(text: &str) -> bool {
    text.trim_start().trim_start_matches('\'').starts_with(['[', '{'])
}

/// Splits at commas, but for those in brackets, which belong to a selector such as `:is(h1, h2)`.
fn items(list: &str) -> Result<Vec<&str>, String> {
    let mut depth = 0_usize;
    let separates = |letter| {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && depth == 0
    };
    let items: Vec<_> = list.split(separates).map(str::trim).collect();
    if items.contains(&"") {
        return Err("has an empty item. Write the items as a,b or as a JSON array".to_owned());
    }
    Ok(items)
}

/// With its `@` forgotten, a file's name would become the page.
fn is_meant_as_a_file(shape: Shape, word: &str) -> bool {
    let path = Path::new(word);
    let has_extension = |known: &[&str]| {
        known.iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    match shape {
        Shape::Switch | Shape::Number | Shape::Word | Shape::Words => false,
        Shape::AnyJson => path.is_file() && has_extension(&["json"]),
        _ => {
            path.is_file()
                || (!word.contains(['<', ' ']) && has_extension(&["html", "htm", "json", "napkin"]))
        }
    }
}

/// What `@file` or `-` holds. `None` for any other word.
fn read(word: &str) -> Result<Option<Vec<u8>>, String> {
    let read_all = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(MOST_INPUT_BYTES).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == MOST_INPUT_BYTES {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            Ok(bytes)
        }
    };
    let (source, contents): (_, io::Result<_>) = match (word, word.strip_prefix('@')) {
        ("-", _) => ("stdin", read_all(&mut io::stdin())),
        (_, Some(path)) => (path, File::open(path).and_then(|mut file| read_all(&mut file))),
        _ => return Ok(None),
    };
    contents.map(Some).map_err(|error| format!("could not be read from {source}: {error}"))
}

/// UTF-8, or the UTF-16 that PowerShell's `>` writes.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let text = match Encoding::for_bom(&bytes).filter(|(encoding, _)| *encoding != UTF_8) {
        Some((utf16, mark)) => {
            utf16.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).map(String::from)
        }
        None => String::from_utf8(bytes).ok(),
    };
    text.ok_or_else(|| "is not UTF-8 text. Save it as UTF-8, or open a page with `preview <file>`".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_of_strings_is_json_or_items_between_commas() {
        let parameters = catalog::find("record_edit").unwrap().parameters();
        let shape = Shape::of(parameters.iter().find(|field| field.name == "paths").unwrap());
        for (word, list) in [
            ("color", json!(["color"])),
            ("42", json!(["42"])),
            ("Cargo.toml, a b.html", json!(["Cargo.toml", "a b.html"])),
            (":is(h1, h2),p", json!([":is(h1, h2)", "p"])),
            (r#"["a,b", "c"]"#, json!(["a,b", "c"])),
        ] {
            assert_eq!(value(shape, word), Ok(list));
        }
        for bad in ["", "a,,b", "[a]", "@absent.json"] {
            assert!(value(shape, bad).is_err(), "{bad}");
        }
    }
}
