//! Taking one step back, and keeping whatever has been done since.
//!
//! A note or a flow on a block is compared as it lies on that block. So to move the block is no
//! change to them, and stands in the way of nobody's undo.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::{Element, Item, ItemId, Kind, Sketch, changes::since};

/// Why a step cannot be taken back without losing later work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("`{0}` has been changed since")]
    Changed(ItemId),
    #[error("`{0}` has been deleted since")]
    Deleted(ItemId),
    #[error("later work has left no place for `{0}`")]
    Stranded(ItemId),
    #[error("the sketch has grown too large since")]
    Full,
}

pub(crate) fn revert(head: &Sketch, before: &Sketch, after: &Sketch) -> Result<Sketch, Conflict> {
    let stepped: BTreeSet<_> = since(after, before).map(|change| change.id).collect();
    let riders = head.items().filter(|item| item.element_id().is_some_and(|block| stepped.contains(&block)));
    // In the order of their kinds, so a block is back before its notes and flows are laid on it.
    let ids: BTreeSet<_> = riders.map(Item::id).chain(stepped.iter().copied()).collect();

    let (mut reverted, mut deleted) = (head.clone(), None);
    for id in ids {
        let restored = match [before, after, head].map(|sketch| carried(sketch, id, &reverted)) {
            [before, after, now] if before == after || now == before => now,
            // The later deletion of what it needs would have taken it too.
            [Some(item), None, None] => {
                let missing = item.references().map(|(_, id)| id).find(|id| !reverted.items.contains_key(id));
                deleted = missing.or(deleted);
                missing.is_none().then_some(item)
            }
            [before, after, now] if now == after => before,
            [Some(before), Some(after), Some(now)] => {
                Some(revert_fields(&before, &after, &now).ok_or(Conflict::Changed(id))?)
            }
            [_, _, None] => {
                deleted = Some(id);
                None
            }
            _ => return Err(Conflict::Changed(id)),
        };
        reverted.set(id, restored);
    }
    // What was deleted since stays so, and holds back only a step that has nothing else to it.
    if let Some(id) = deleted.filter(|_| reverted == *head) {
        return Err(Conflict::Deleted(id));
    }
    reverted.check_limits(Kind::Frame).map_err(|_| Conflict::Full)?;
    let stranded = reverted.items().find(|item| reverted.check_references(item).is_err()).map(Item::id);
    stranded.map_or(Ok(reverted), |id| Err(Conflict::Stranded(id)))
}

/// An item of the sketch `from`, taken to where `to` has its block.
fn carried(from: &Sketch, id: ItemId, to: &Sketch) -> Option<Item> {
    let item = from.items.get(&id)?;
    let block = |sketch| Sketch::get::<Element>(sketch, item.element_id()?).ok();
    Some(block(from).zip(block(to)).map_or_else(|| Item::clone(item), |(old, new)| item.following(old, new)))
}

/// `None` if a field that the step set has been set to something else since.
fn revert_fields(before: &Item, after: &Item, now: &Item) -> Option<Item> {
    let kind = now.id().kind;
    let (before, after, mut now) = (before.fields(), after.fields(), now.fields());
    for name in before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)) {
        if now.get(name) != after.get(name) && now.get(name) != before.get(name) {
            return None;
        }
        match before.get(name) {
            Some(value) => now.insert(name.clone(), value.clone()),
            None => now.remove(name),
        };
    }
    Item::from_fields(kind, Json::Object(now)).ok()
}
