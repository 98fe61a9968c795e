//! Reads one operation: its type, the names of its fields, and its ids. The values are judged when
//! they become an item.

use serde_json::{Map, Value as Json, json};

use super::table::{ID_FIELDS, OPERATIONS, Operation, Verb};
use crate::{Fault, ItemId, Kind};

pub(super) type Fields = Map<String, Json>;

pub(super) struct Parsed {
    pub(super) verb: Verb,
    pub(super) kind: Kind,
    /// `None` for an item to add.
    pub(super) target: Option<ItemId>,
    /// The frame that the caller takes the target to be in.
    pub(super) frame: Option<ItemId>,
    /// What to set, by the item's own names. In a patch, null resets a field.
    pub(super) fields: Fields,
}

impl Parsed {
    /// `created` has an entry for each operation before this one.
    pub(super) fn read(json: &Json, created: &[Option<ItemId>]) -> Result<Self, Fault> {
        let mut fields = json.as_object().cloned().ok_or_else(|| Fault::new("an operation is an object"))?;
        let &Operation { name, verb, kind, required, optional } = named(fields.remove("type"))?;
        check_names(&fields, &[required, optional].concat(), name)?;
        fields.retain(|_, value| !value.is_null());
        if let Some(missing) = required.iter().find(|field| !fields.contains_key(**field)) {
            return Err(Fault::new(format!("{name} needs `{missing}`")));
        }
        resolve_ids(&mut fields, created)?;
        if verb == Verb::Add {
            return Ok(Self { verb, kind, target: None, frame: None, fields });
        }

        let mut take_id = |wanted: Kind| {
            let (name, _) = ID_FIELDS.iter().find(|(_, kind)| *kind == wanted)?;
            fields.remove(*name)?.as_str()?.parse().ok()
        };
        let (target, frame) = (take_id(kind), take_id(Kind::Frame));
        if let Some(destination) = fields.remove("toFrameId") {
            fields.insert("frameId".into(), destination);
        }
        if let Verb::Update(allowed) = verb {
            fields = read_patch(fields.remove("patch"), allowed)?;
            resolve_ids(&mut fields, created)?;
        }
        Ok(Self { verb, kind, target, frame, fields })
    }
}

fn named(name: Option<Json>) -> Result<&'static Operation, Fault> {
    let all: &[Operation] = &OPERATIONS;
    all.iter().find(|operation| name.as_ref().is_some_and(|name| name == operation.name)).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|operation| operation.name).collect();
        Fault::new(format!("`type` must be one of: {}", names.join(", ")))
    })
}

fn check_names(fields: &Fields, allowed: &[&str], owner: &str) -> Result<(), Fault> {
    match fields.keys().find(|name| !allowed.contains(&name.as_str())) {
        Some(name) => {
            Err(Fault::new(format!("{owner} has no `{name:.40}`. It takes: {}", allowed.join(", "))))
        }
        None => Ok(()),
    }
}

fn read_patch(patch: Option<Json>, allowed: &[&str]) -> Result<Fields, Fault> {
    let Some(Json::Object(patch)) = patch else { return Err(Fault::new("`patch` must be an object")) };
    if let Some(identity) = ["id", "frameId", "kind"].into_iter().find(|name| patch.contains_key(*name)) {
        return Err(Fault::new(format!("a patch cannot change `{identity}`, which is part of an identity")));
    }
    check_names(&patch, allowed, "this patch").map(|()| patch)
}

/// Replaces each `$N`, and checks that every id is of the kind that its field needs.
fn resolve_ids(fields: &mut Fields, created: &[Option<ItemId>]) -> Result<(), Fault> {
    for (name, kind) in ID_FIELDS {
        let Some(value) = fields.get_mut(name).filter(|value| !value.is_null()) else { continue };
        let at = |fault: String| Fault::new(format!("`{name}`: {fault}"));
        let text = value.as_str().ok_or_else(|| at("must be a string".into()))?;
        let id: ItemId = match text.strip_prefix('$') {
            Some(index) => {
                index.parse().ok().and_then(|index: usize| *created.get(index)?).ok_or_else(|| {
                    at(format!("`{text:.20}` names no earlier operation that adds something"))
                })?
            }
            None => text.parse().map_err(|fault: Fault| at(fault.to_string()))?,
        };
        if id.kind != kind {
            return Err(at(format!("`{text}` is the id of a {}, and a {kind} is needed", id.kind)));
        }
        *value = json!(id);
    }
    Ok(())
}
