//! The `.napkin` file: JSON with one item on each line, in the order of their ids.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use encoding_rs::UTF_8;
use serde_json::{Map, Value as Json};

use crate::{Backdrop, Item, Kind, Sketch, Text, sketch::HIGHEST_NUMBER_FOLLOWED};

pub const MOST_FILE_BYTES: usize = 32 << 20;
/// With a third more for base64, and the items, a file stays within what can be opened.
pub const MOST_IMAGE_BYTES: usize = 20 << 20;
const FORMAT: &str = "agentic-html/napkin";
/// It adds a backdrop's `traced`. A file without one is written as version 1, which every release reads.
const VERSION: u64 = 2;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// PNGs, by the hash that a [`Backdrop`] names.
pub type Images = BTreeMap<String, Arc<[u8]>>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("it is larger than {} MiB", MOST_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it is cut short")]
    Truncated,
    #[error("it is neither UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8")]
    Encoding,
    #[error("it has several sketches, each in a code fence. Keep one of them")]
    Several,
    #[error(
        "it has other text around the sketch, which saving would lose. Put the sketch in a file of its own"
    )]
    Surrounded,
    #[error("it is not valid JSON: {0}")]
    NotJson(String),
    #[error("it is not one of our sketches, whose `format` is `{FORMAT}`")]
    Foreign,
    #[error("it is of version {0}, and this release reads up to version {VERSION}. Upgrade agentic-html")]
    Newer(u64),
    #[error("at `{place}`, {fault}")]
    Invalid { place: String, fault: String },
}

fn invalid(place: impl ToString, fault: impl ToString) -> FileError {
    FileError::Invalid { place: format!("{:.80}", place.to_string()), fault: fault.to_string() }
}

/// All that a file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Napkin {
    pub name: Text,
    pub sketch: Sketch,
    pub images: Images,
}

fn list_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Frame => "frames",
        Kind::Element => "elements",
        Kind::Note => "notes",
        Kind::Flow => "flows",
        Kind::Shape => "shapes",
        Kind::Backdrop => "backdrops",
    }
}

impl Napkin {
    /// The file may be in a Markdown code fence, as when it is copied from a chat.
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        if bytes.len() > MOST_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        let napkin = Self::read_without_needing_images(bytes)?;
        if napkin.images.values().map(|png| png.len()).sum::<usize>() > MOST_IMAGE_BYTES {
            return Err(invalid("images", format!("they pass {} MiB together", MOST_IMAGE_BYTES >> 20)));
        }
        let lacking = napkin.sketch.all::<Backdrop>().find(|it| !napkin.images.contains_key(&*it.image));
        match lacking.map(|backdrop| backdrop.id) {
            Some(id) => Err(invalid(id, "the image is not in `images`")),
            None => Ok(napkin),
        }
    }

    /// For a file that will be written again, which must then hold nothing else.
    pub fn read_to_rewrite(bytes: &[u8]) -> Result<Self, FileError> {
        let napkin = Self::read(bytes)?;
        let text = decode(bytes)?;
        let others = text.replacen(unfenced(&text)?, "", 1);
        match others.lines().all(|line| line.trim().is_empty() || is_fence(line)) {
            true => Ok(napkin),
            false => Err(FileError::Surrounded),
        }
    }

    /// Equal sketches give equal text. Images that no backdrop shows are left out.
    pub fn write(&self) -> String {
        let is_shown = |hash: &str| self.sketch.all::<Backdrop>().any(|backdrop| *backdrop.image == *hash);
        let images = self.images.iter().filter(|(hash, _)| is_shown(hash));
        let images = images.map(|(hash, png)| format!("{}: \"{}\"", json(hash), BASE64_STANDARD.encode(png)));
        let lists =
            Kind::ALL.map(|kind| member(list_of(kind), ['[', ']'], self.sketch.of_kind(kind).map(json)));
        let is_traced = self.sketch.all::<Backdrop>().any(|backdrop| !backdrop.traced.is_empty());
        let version = if is_traced { VERSION } else { 1 };
        format!(
            "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {version},\n  \"name\": {},\n{},\n{}\n}}\n",
            json(&self.name),
            lists.join(",\n"),
            member("images", ['{', '}'], images),
        )
    }

    pub(crate) fn read_without_needing_images(bytes: &[u8]) -> Result<Self, FileError> {
        let mut members = open(bytes)?;
        let name = members.remove("name").map(serde_json::from_value).transpose();
        let name = name.map_err(|error| invalid("name", error))?.unwrap_or_default();
        let images = members.remove("images").map(read_images).transpose()?.unwrap_or_default();
        let last_id = members.remove("lastId").map(serde_json::from_value::<u32>).transpose();
        let last_id = last_id.map_err(|error| invalid("lastId", error))?.unwrap_or_default();
        let mut sketch = Sketch::default();
        for kind in Kind::ALL {
            members.remove(list_of(kind)).map(|list| read_list(kind, list, &mut sketch)).transpose()?;
        }
        match members.keys().next() {
            Some(unknown) => Err(invalid(unknown, "a sketch has no such member")),
            None => {
                Ok(Self { name, sketch: sketch.with_ids_after(last_id.min(HIGHEST_NUMBER_FOLLOWED)), images })
            }
        }
    }
}

fn json(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).expect("items have only string keys")
}

fn member(name: &str, [open, close]: [char; 2], lines: impl Iterator<Item = String>) -> String {
    match lines.collect::<Vec<_>>().join(",\n    ") {
        lines if lines.is_empty() => format!("  \"{name}\": {open}{close}"),
        lines => format!("  \"{name}\": {open}\n    {lines}\n  {close}"),
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FileError> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        // It ends in the middle of a character.
        (text, _, true) if text.find('\u{fffd}').is_some_and(|at| &text[at..] == "\u{fffd}") => {
            Err(FileError::Truncated)
        }
        _ => Err(FileError::Encoding),
    }
}

/// No line of JSON starts so.
fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// The text itself, or what its one code fence with a sketch holds.
fn unfenced(text: &str) -> Result<&str, FileError> {
    let (mut stretches, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if is_fence(line) {
            stretches.push(&text[start..end]);
            start = end + line.len();
        }
        end += line.len();
    }
    stretches.push(&text[start..]);
    let is_sketch = |stretch: &&str| stretch.trim_start().starts_with('{') && stretch.contains(FORMAT);
    let mut sketches = stretches.into_iter().filter(is_sketch);
    match (sketches.next(), sketches.next()) {
        (only, None) => Ok(only.unwrap_or(text)),
        _ => Err(FileError::Several),
    }
}

/// The members after `format` and `version`.
fn open(bytes: &[u8]) -> Result<Map<String, Json>, FileError> {
    let text = decode(bytes)?;
    let text = unfenced(&text)?;
    if text.trim_start().starts_with(|first| first != '{') && !text.contains(FORMAT) {
        return Err(FileError::Foreign);
    }
    let mut members: Map<_, _> = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => FileError::Truncated,
        false => FileError::NotJson(error.to_string()),
    })?;
    if members.remove("format").is_none_or(|format| format != FORMAT) {
        return Err(FileError::Foreign);
    }
    let version = members.remove("version").as_ref().and_then(Json::as_f64);
    match version.filter(|version| version.fract() == 0.0).map(|version| version as u64) {
        Some(1..=VERSION) => Ok(members),
        Some(newer) if newer > VERSION => Err(FileError::Newer(newer)),
        _ => Err(invalid("version", "a whole number from 1 is needed")),
    }
}

fn read_list(kind: Kind, list: Json, sketch: &mut Sketch) -> Result<(), FileError> {
    let Json::Array(list) = list else { return Err(invalid(list_of(kind), "an array is needed")) };
    for (index, fields) in list.into_iter().enumerate() {
        let at = |fault: String| invalid(format!("{}[{index}]", list_of(kind)), fault);
        let item = Item::from_fields(kind, fields).map_err(|fault| at(fault.to_string()))?;
        match item.id() {
            id if id.kind != kind => return Err(at(format!("`{id}` is not the id of a {kind}"))),
            id if sketch.items.contains_key(&id) => return Err(at(format!("`{id}` is used twice"))),
            _ => sketch.put(item).map_err(|fault| at(fault.to_string()))?,
        }
    }
    Ok(())
}

fn read_images(images: Json) -> Result<Images, FileError> {
    let Json::Object(images) = images else { return Err(invalid("images", "an object is needed")) };
    let read = |(hash, text): (String, Json)| {
        let png = text.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        match png.filter(|png| png.starts_with(PNG_SIGNATURE) && *blake3::hash(png).to_hex() == *hash) {
            Some(png) => Ok((hash, png.into())),
            None => Err(invalid(format!("images.{hash}"), "this is not the base64 of a PNG with that hash")),
        }
    };
    images.into_iter().map(read).collect()
}
