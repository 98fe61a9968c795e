//! The set of items, and what must hold of it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Backdrop, Coordinate, Element, Fault, Flow, Frame, Item, ItemId, Kind, Note, Part};

const MOST_FRAMES: usize = 500;
const MOST_ITEMS: usize = 10_000;
/// A description of this much still fits in the 4 MB that gRPC clients accept by default.
const MOST_WEIGHT: usize = 3 << 20;
/// A file may give an item any number. New ids do not go on from one above this, or too few might be left.
pub(crate) const HIGHEST_NUMBER_FOLLOWED: u32 = u32::MAX / 2;

/// Cheap to clone. Two are equal when their items are.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub(crate) items: BTreeMap<ItemId, Arc<Item>>,
    last_id: u32,
    weight: usize,
}

impl PartialEq for Sketch {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Sketch {
    /// By kind, and then oldest first.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.values().map(Arc::as_ref)
    }

    /// Oldest first.
    pub fn all<P: Part>(&self) -> impl Iterator<Item = &P> {
        self.of_kind(P::KIND).filter_map(P::of)
    }

    pub fn get<P: Part>(&self, id: ItemId) -> Result<&P, Fault> {
        self.item(P::KIND, id).map(|item| P::of(item).expect("an item is of its id's kind"))
    }

    /// The frame whose id is `text`.
    pub fn frame(&self, text: &str) -> Result<&Frame, Fault> {
        self.get(text.parse()?)
    }

    /// From back to front.
    pub fn elements_of(&self, frame: ItemId) -> Vec<&Element> {
        let mut elements: Vec<_> = self.all::<Element>().filter(|it| it.frame_id == frame).collect();
        elements.sort_by_key(|element| element.layer);
        elements
    }

    pub fn backdrop_of(&self, frame: ItemId) -> Option<&Backdrop> {
        self.all::<Backdrop>().find(|backdrop| backdrop.frame_id == frame)
    }

    /// Each with the number that it is shown with.
    pub(crate) fn notes_of(&self, frame: ItemId) -> impl Iterator<Item = (usize, &Note)> {
        (1..).zip(self.all::<Note>()).filter(move |(_, note)| note.frame_id == frame)
    }

    pub(crate) fn flows_from(&self, frame: ItemId) -> impl Iterator<Item = &Flow> {
        self.all::<Flow>().filter(move |flow| flow.from_frame_id == frame)
    }

    /// The number that new ids come after.
    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    /// New ids then come after `last_id` and after its items' own, so none of a deleted item's is given out again.
    pub fn with_ids_after(mut self, last_id: u32) -> Self {
        self.last_id = last_id.max(self.highest_number());
        self
    }

    /// Trace's records count, or a new block could be taken for a traced one that was deleted.
    fn highest_number(&self) -> u32 {
        let recorded = self.all::<Backdrop>().flat_map(|backdrop| backdrop.traced.iter().map(|it| &it.id));
        let numbers = self.items.keys().chain(recorded).map(|id| id.number);
        numbers.filter(|number| *number <= HIGHEST_NUMBER_FOLLOWED).max().unwrap_or(0)
    }

    /// Roughly the bytes that it takes.
    pub fn weight(&self) -> usize {
        self.weight
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Item> {
        let ids = ItemId { kind, number: 0 }..=ItemId { kind, number: u32::MAX };
        self.items.range(ids).map(|(_, item)| item.as_ref())
    }

    pub(crate) fn item(&self, kind: Kind, id: ItemId) -> Result<&Item, Fault> {
        if id.kind != kind {
            return Err(Fault::new(format!("`{id}` is the id of a {}, and a {kind} is needed", id.kind)));
        }
        self.items.get(&id).map(Arc::as_ref).ok_or_else(|| Fault::new(format!("there is no `{id}`")))
    }

    pub(crate) fn new_id(&mut self, kind: Kind) -> Result<ItemId, Fault> {
        let mut later = (self.last_id..=u32::MAX).skip(1).map(|number| ItemId { kind, number });
        let free = later.find(|id| !self.items.contains_key(id));
        let id = free.ok_or_else(|| Fault::new("the sketch has used up its ids"))?;
        self.last_id = id.number;
        Ok(id)
    }

    /// Adds or replaces an item whose references hold.
    pub(crate) fn put(&mut self, item: Item) -> Result<(), Fault> {
        self.check_references(&item)?;
        let kind = item.id().kind;
        self.set(item.id(), Some(item));
        self.check_limits(kind)
    }

    /// Removes an item with all that depends on it.
    pub(crate) fn delete(&mut self, id: ItemId) {
        let later = self.items.range(ItemId { number: u32::MAX, ..id }..);
        let dependants = later.filter(|(_, item)| item.references().any(|(_, needed)| needed == id));
        // What depends on a block also names the block's frame, so one step finds everything.
        for gone in dependants.map(|(id, _)| *id).chain([id]).collect::<Vec<_>>() {
            self.set(gone, None);
        }
    }

    pub(crate) fn delete_backdrop(&mut self, frame: ItemId) {
        if let Some(id) = self.backdrop_of(frame).map(|backdrop| backdrop.id) {
            self.delete(id);
        }
    }

    /// To the right of every frame, level with the last of them.
    pub(crate) fn free_place(&self) -> (Coordinate, Coordinate) {
        const GAP: f64 = 120.0;
        let last = self.all::<Frame>().map(Frame::rect).max_by(|a, b| a.right().total_cmp(&b.right()));
        let (x, y) = last.map_or((0.0, 0.0), |last| (last.right() + GAP, last.y));
        (Coordinate::nearest(x), Coordinate::nearest(y))
    }

    /// A block's notes and flows, taken along as it goes from `old` to `new`.
    pub(crate) fn followers(&self, old: &Element, new: &Element) -> Vec<Item> {
        let on_it = self.of_kind(Kind::Note).chain(self.of_kind(Kind::Flow));
        on_it.filter(|item| item.element_id() == Some(new.id)).map(|item| item.following(old, new)).collect()
    }

    /// The caller must then check the references and the limits.
    pub(crate) fn set(&mut self, id: ItemId, item: Option<Item>) {
        if id.number <= HIGHEST_NUMBER_FOLLOWED {
            self.last_id = self.last_id.max(id.number);
        }
        self.weight += item.as_ref().map_or(0, Item::weight);
        let old = match item {
            Some(item) => self.items.insert(id, Arc::new(item)),
            None => self.items.remove(&id),
        };
        self.weight -= old.map_or(0, |old| old.weight());
    }

    pub(crate) fn check_references(&self, item: &Item) -> Result<(), Fault> {
        let own_frame = item.references().next().map(|(_, frame)| frame);
        for (kind, id) in item.references() {
            if let Item::Element(element) = self.item(kind, id)?
                && Some(element.frame_id) != own_frame
            {
                return Err(Fault::new(format!("`{id}` is in another frame, `{}`", element.frame_id)));
            }
        }
        match item {
            Item::Backdrop(new) if self.backdrop_of(new.frame_id).is_some_and(|old| old.id != new.id) => {
                Err(Fault::new(format!("`{}` already has a backdrop", new.frame_id)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_limits(&self, added: Kind) -> Result<(), Fault> {
        let passed = if added == Kind::Frame && self.of_kind(added).count() > MOST_FRAMES {
            format!("{MOST_FRAMES} frames")
        } else if self.items.len() > MOST_ITEMS {
            format!("{MOST_ITEMS} items")
        } else if self.weight > MOST_WEIGHT {
            format!("{} MiB of items and their text", MOST_WEIGHT >> 20)
        } else {
            return Ok(());
        };
        Err(Fault::new(format!("a sketch may hold at most {passed}")))
    }
}
