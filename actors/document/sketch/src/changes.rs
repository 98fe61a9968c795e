//! How two sketches differ, and taking a difference back.

use serde_json::Value as Json;

use crate::{Item, ItemId, Kind, Sketch};

/// One item that was added, changed or deleted.
#[derive(Clone, Copy, Debug)]
pub struct ItemChange<'a> {
    pub id: ItemId,
    pub before: Option<&'a Item>,
    pub after: Option<&'a Item>,
}

/// Why a step cannot be taken back without losing later work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("`{0}` has been changed since")]
    Changed(ItemId),
    #[error("later work has left no place for `{0}`")]
    Stranded(ItemId),
    #[error("the sketch has grown too large since")]
    Full,
}

pub(crate) fn since<'a>(sketch: &'a Sketch, earlier: &'a Sketch) -> impl Iterator<Item = ItemChange<'a>> {
    let ids = sketch.items.keys().chain(earlier.items.keys().filter(|id| !sketch.items.contains_key(id)));
    let change = |&id| ItemChange {
        id,
        before: earlier.items.get(&id).map(AsRef::as_ref),
        after: sketch.items.get(&id).map(AsRef::as_ref),
    };
    ids.map(change).filter(|change| change.before != change.after)
}

pub(crate) fn summary_since(sketch: &Sketch, earlier: &Sketch) -> String {
    let changes: Vec<_> = since(sketch, earlier).collect();
    let verbs = [("added", (false, true)), ("changed", (true, true)), ("deleted", (true, false))];
    let clauses = verbs.into_iter().filter_map(|(verb, exists)| {
        let done = || changes.iter().filter(|it| (it.before.is_some(), it.after.is_some()) == exists);
        let counted = |kind: Kind| match done().filter(|it| it.id.kind == kind).count() {
            0 => None,
            1 => Some(format!("1 {kind}")),
            count => Some(format!("{count} {kind}s")),
        };
        let counts: Vec<_> = Kind::ALL.into_iter().filter_map(counted).collect();
        Some(match counts.split_last()? {
            (only, []) => format!("{verb} {only}"),
            (last, others) => format!("{verb} {} and {last}", others.join(", ")),
        })
    });
    let summary = clauses.collect::<Vec<_>>().join(", ");
    if summary.is_empty() { "changed nothing".into() } else { summary }
}

pub(crate) fn revert(head: &Sketch, before: &Sketch, after: &Sketch) -> Result<Sketch, Conflict> {
    let mut reverted = head.clone();
    for ItemChange { id, before, after } in since(after, before) {
        let now = head.items.get(&id).map(AsRef::as_ref);
        let restored = match (before, after, now) {
            _ if now == after || now == before => before.cloned(),
            (Some(before), Some(after), Some(now)) => {
                Some(revert_fields(before, after, now).ok_or(Conflict::Changed(id))?)
            }
            _ => return Err(Conflict::Changed(id)),
        };
        reverted.set(id, restored);
    }
    bring_latecomers(&mut reverted, head, [before, after]);
    reverted.check_limits(Kind::Frame).map_err(|_| Conflict::Full)?;
    let stranded = reverted.items().find(|item| reverted.check_references(item).is_err()).map(Item::id);
    stranded.map_or(Ok(reverted), |id| Err(Conflict::Stranded(id)))
}

/// A step knows nothing of the notes and flows that were put on its blocks later. They follow the
/// blocks from where `head` has them.
fn bring_latecomers(sketch: &mut Sketch, head: &Sketch, step: [&Sketch; 2]) {
    let followers = since(sketch, head).flat_map(|change| match (change.before, change.after) {
        (Some(Item::Element(old)), Some(Item::Element(new))) => sketch.followers(old, new),
        _ => Vec::new(),
    });
    let is_latecomer = |item: &Item| {
        let mut earlier = step.iter().filter_map(|sketch| sketch.items.get(&item.id()));
        earlier.all(|earlier| earlier.element_id() != item.element_id())
    };
    for item in followers.filter(is_latecomer).collect::<Vec<_>>() {
        sketch.set(item.id(), Some(item));
    }
}

/// `None` if a field that the step set has been set again.
fn revert_fields(before: &Item, after: &Item, now: &Item) -> Option<Item> {
    let kind = now.id().kind;
    let (before, after, mut now) = (before.fields(), after.fields(), now.fields());
    let changed: Vec<_> =
        before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).collect();
    if changed.iter().any(|name| now.get(*name) != after.get(*name)) {
        return None;
    }
    for name in changed {
        match before.get(name) {
            Some(value) => now.insert(name.clone(), value.clone()),
            None => now.remove(name),
        };
    }
    Item::from_fields(kind, Json::Object(now)).ok()
}
