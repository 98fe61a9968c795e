//! How two sketches differ.

use crate::{Item, ItemId, Kind, Sketch};

/// One item that was added, changed or deleted.
#[derive(Clone, Copy, Debug)]
pub struct ItemChange<'a> {
    pub id: ItemId,
    pub before: Option<&'a Item>,
    pub after: Option<&'a Item>,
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
