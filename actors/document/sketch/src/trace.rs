//! Turns a backdrop's layout into blocks.
//!
//! The backdrop remembers each block as Trace left it. So another trace knows which part is which block,
//! and which blocks somebody has changed since. It never overwrites or deletes those.

use std::collections::HashSet;

use crate::{
    Applied, Backdrop, Coordinate, Element, Fault, FontSize, Frame, Item, ItemId, Kind, Length, Outline,
    Sketch,
};

/// Its ids are those of the blocks that it added.
pub(crate) fn trace(original: &Sketch, frame_id: ItemId) -> Result<Applied, Fault> {
    let frame = original.get::<Frame>(frame_id)?;
    let backdrop = original.backdrop_of(frame_id).ok_or_else(|| {
        Fault::new(format!("`{frame_id}` has no backdrop to trace. Capture a page behind it first"))
    })?;
    let scale = frame.width.get() / backdrop.width.get();
    let parts = backdrop.layout.iter().map(|part| scaled(part, scale));
    let parts: Vec<_> = parts.filter(|part| part.y.get() < frame.height.get()).collect();
    let (matches, stale) = pair(original, backdrop, &parts);

    let is_untouched = |record: &Element| original.get::<Element>(record.id) == Ok(record);
    let spoken_of: HashSet<_> = original.items().filter_map(Item::element_id).collect();
    let (mut sketch, mut added, mut traced) = (original.clone(), Vec::new(), Vec::new());
    for record in stale.into_iter().filter(|it| is_untouched(it) && !spoken_of.contains(&it.id)) {
        sketch.delete(record.id);
    }
    for (part, record) in parts.iter().zip(matches) {
        let block = match record {
            Some(record) if !is_untouched(&record) => {
                traced.push(record);
                continue;
            }
            Some(record) => {
                let block = Element { layer: record.layer, ..block_for(part, record.id, frame_id) };
                sketch.followers(&record, &block).into_iter().try_for_each(|item| sketch.put(item))?;
                block
            }
            None => block_for(part, *added.push_mut(sketch.new_id(Kind::Element)?), frame_id),
        };
        sketch.put(Item::Element(block.clone()))?;
        traced.push(block);
    }
    restack(&mut sketch, &mut traced, &added)?;
    sketch.put(Item::Backdrop(Backdrop { traced: traced.into(), ..backdrop.clone() }))?;
    sketch.put(Item::Frame(Frame { hide_backdrop: true, ..frame.clone() }))?;
    Ok(Applied { sketch, ids: added.into_iter().map(Some).collect() })
}

fn scaled(part: &Outline, scale: f64) -> Outline {
    Outline {
        x: Coordinate::nearest(part.x.get() * scale),
        y: Coordinate::nearest(part.y.get() * scale),
        width: Length::nearest(part.width.get() * scale),
        height: Length::nearest(part.height.get() * scale),
        font_size: part.font_size.map(|size| FontSize::nearest(size.get() * scale)),
        ..part.clone()
    }
}

fn block_for(part: &Outline, id: ItemId, frame_id: ItemId) -> Element {
    let Outline { block_type, label, x, y, width, height, font_size, align, active } = part.clone();
    Element { id, frame_id, block_type, label, x, y, width, height, font_size, align, active, layer: 0 }
}

/// For each part, the record of the block that stands for it already. Then the records that are of no part.
fn pair<'a>(
    sketch: &'a Sketch,
    backdrop: &'a Backdrop,
    parts: &[Outline],
) -> (Vec<Option<Element>>, Vec<&'a Element>) {
    let is_live = |it: &&Element| it.frame_id == backdrop.frame_id && sketch.get::<Element>(it.id).is_ok();
    let mut records: Vec<_> = backdrop.traced.iter().filter(is_live).collect();
    // These may have been traced too, from a backdrop that has been removed since.
    let recorded: HashSet<_> = records.iter().map(|record| record.id).collect();
    let mut others = sketch.elements_of(backdrop.frame_id);
    others.retain(|block| !recorded.contains(&block.id));

    let mut matches = vec![None; parts.len()];
    let mut take = |pool: &mut Vec<&'a Element>, is_alike: fn(&Outline, &Element) -> bool| {
        for (part, found) in parts.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
            let index = pool.iter().position(|it| it.block_type == part.block_type && is_alike(part, it));
            *found = index.map(|index| pool.remove(index));
        }
    };
    let is_same = |part: &Outline, it: &Element| is_in_place(part, it) && part.label == it.label;
    take(&mut records, is_same);
    take(&mut others, is_same);
    // The frame may have been resized, or the page captured again after a change.
    take(&mut records, |part, it| part.label == it.label);
    take(&mut records, |part, it| (part.x, part.y) == (it.x, it.y));
    let record_of = |part, found: &Element| match recorded.contains(&found.id) {
        true => found.clone(),
        false => block_for(part, found.id, found.frame_id),
    };
    (parts.iter().zip(matches).map(|(part, found)| Some(record_of(part, found?))).collect(), records)
}

fn is_in_place(part: &Outline, block: &Element) -> bool {
    (part.x, part.y, part.width, part.height) == (block.x, block.y, block.width, block.height)
}

/// A new block has the highest id, so it would hide the older ones that the page has in front of it.
/// `traced` goes from back to front.
fn restack(sketch: &mut Sketch, traced: &mut [Element], added: &[ItemId]) -> Result<(), Fault> {
    let mut risen = Vec::<Element>::new();
    for record in traced {
        let mut block = sketch.get::<Element>(record.id)?.clone();
        let behind = risen.iter().filter(|it| it.rect().overlap(block.rect()) > 0.0);
        let least = behind.map(|it| it.layer.saturating_add((it.id > block.id).into())).max();
        if let Some(layer) = least.filter(|least| *least > block.layer) {
            if record.layer == block.layer {
                record.layer = layer;
            }
            block.layer = layer;
            sketch.put(Item::Element(block.clone()))?;
        } else if added.binary_search(&block.id).is_err() {
            continue;
        }
        risen.push(block);
    }
    Ok(())
}
