//! Batches of operations. A batch works on a copy, so a refusal has nothing to undo.

mod parse;
mod schema;
mod table;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

pub use self::schema::operations_schema;
use self::{
    parse::{Fields, Parsed},
    table::Verb,
};
use crate::{BlockType, Fault, Frame, FrameType, Item, ItemId, Kind, ShapeKind, Sketch};

/// In an agent's batch.
pub const MOST_OPERATIONS: usize = 100;

#[derive(Clone, Debug)]
pub struct Applied {
    pub sketch: Sketch,
    /// What each operation created.
    pub ids: Vec<Option<ItemId>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{error}")]
pub struct Refusal {
    pub error: String,
    /// `None` when there is no operation to blame.
    pub failed_index: Option<usize>,
}

pub(crate) fn apply(sketch: &Sketch, operations: &Json, most: usize) -> Result<Applied, Refusal> {
    let Some(operations) = operations.as_array().filter(|all| (1..=most).contains(&all.len())) else {
        return Err(Refusal {
            error: format!("`operations` must be an array of 1 to {most} operations."),
            failed_index: operations.get(most).map(|_| most),
        });
    };
    let (mut edited, mut ids) = (sketch.clone(), Vec::new());
    for (index, operation) in operations.iter().enumerate() {
        let created = Parsed::read(operation, &ids).and_then(|parsed| perform(&mut edited, parsed));
        ids.push(created.map_err(|fault| Refusal {
            error: format!("Operation {index} was refused, and nothing was changed: {fault}."),
            failed_index: Some(index),
        })?);
    }
    Ok(Applied { sketch: edited, ids })
}

fn perform(
    sketch: &mut Sketch,
    Parsed { verb, kind, target, frame, fields }: Parsed,
) -> Result<Option<ItemId>, Fault> {
    let Some(target) = target else { return add(sketch, kind, fields).map(Some) };
    let old = sketch.item(kind, target)?.clone();
    if let (Some(named), Some((_, own))) = (frame, old.references().next())
        && named != own
    {
        return Err(Fault::new(format!("`{target}` is in `{own}`, not in `{named}`")));
    }
    match verb {
        Verb::Delete => sketch.delete(target),
        _ => change(sketch, &old, fields)?,
    }
    Ok(None)
}

fn add(sketch: &mut Sketch, kind: Kind, mut given: Fields) -> Result<ItemId, Fault> {
    if has_blank_name(&given) {
        given.remove("name");
    }
    let mut fields = defaults(sketch, kind, &given);
    let id = sketch.new_id(kind)?;
    fields.insert("id".into(), json!(id));
    fields.extend(given);
    sketch.put(Item::from_fields(kind, fields.into())?)?;
    Ok(id)
}

/// A frame is picked, and led to, by its name. Only a file can give it none.
fn has_blank_name(fields: &Fields) -> bool {
    fields.get("name").and_then(Json::as_str).is_some_and(|name| name.trim().is_empty())
}

fn unused_name(sketch: &Sketch) -> Option<String> {
    let taken: HashSet<&str> = sketch.all::<Frame>().map(|frame| &*frame.name).collect();
    let numbers = sketch.all::<Frame>().count() + 1..;
    numbers.map(|number| format!("Frame {number}")).find(|name| !taken.contains(name.as_str()))
}

/// A choice that cannot be read gets some default here, and is refused with the other fields.
fn defaults(sketch: &Sketch, kind: Kind, given: &Fields) -> Fields {
    fn choice<T: for<'de> Deserialize<'de>>(given: &Fields, name: &str, otherwise: T) -> T {
        given.get(name).and_then(|json| T::deserialize(json).ok()).unwrap_or(otherwise)
    }
    let mut fields = Map::new();
    let [width, height] = match kind {
        Kind::Frame => {
            let (frame_type, (x, y)) = (choice(given, "frameType", FrameType::Custom), sketch.free_place());
            let name = unused_name(sketch);
            let own =
                [("name", json!(name)), ("frameType", json!(frame_type)), ("x", json!(x)), ("y", json!(y))];
            fields.extend(own.map(|(name, value)| (name.to_owned(), value)));
            frame_type.size()
        }
        Kind::Element => choice(given, "blockType", BlockType::Text).recipe().size,
        Kind::Shape => choice(given, "kind", ShapeKind::Text).recipe().size,
        Kind::Note | Kind::Flow | Kind::Backdrop => return fields,
    };
    fields.extend([("width".into(), json!(width)), ("height".into(), json!(height))]);
    fields
}

fn change(sketch: &mut Sketch, old: &Item, mut patch: Fields) -> Result<(), Fault> {
    if has_blank_name(&patch) {
        return Err(Fault::new("a frame's `name` cannot be empty"));
    }
    match patch.remove("backdrop") {
        Some(Json::Null) => sketch.delete_backdrop(old.id()),
        Some(_) => return Err(Fault::new("`backdrop` can only be set to null, which removes it")),
        None => {}
    }
    let mut fields = old.fields();
    for (name, value) in patch {
        if value.is_null() {
            fields.remove(&name)
        } else {
            fields.insert(name, value)
        };
    }
    let new = Item::from_fields(old.id().kind, fields.into())?;
    sketch.put(new.clone())?;
    match (old, &new) {
        (Item::Element(old), Item::Element(new)) => {
            sketch.followers(old, new).into_iter().try_for_each(|item| sketch.put(item))
        }
        _ => Ok(()),
    }
}
