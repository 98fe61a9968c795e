//! Turns a backdrop's layout into blocks.
//!
//! The backdrop remembers each block as Trace left it. So another trace knows which part is which block,
//! and which blocks somebody has changed since. It never overwrites or deletes those.

use std::collections::HashSet;

use crate::{
    Applied, Backdrop, Coordinate, Element, Fault, FontSize, Frame, Item, ItemId, Kind, Length, Outline,
    Sketch,
    pairing::{Match, is_as_traced, pair},
};

/// Its ids are those of the blocks that it added.
pub(crate) fn trace(original: &Sketch, frame_id: ItemId) -> Result<Applied, Fault> {
    let frame = original.get::<Frame>(frame_id)?;
    let backdrop = original.backdrop_of(frame_id).ok_or_else(|| {
        Fault::new(format!("`{frame_id}` has no backdrop to trace. Capture a page behind it first"))
    })?;
    let scale = frame.width.get() / backdrop.width.get();
    let parts: Vec<_> = backdrop.layout.iter().map(|part| scaled(part, scale)).collect();
    let (matches, stale) = pair(original, backdrop, &parts);
    let is_live = |record: &Element| original.get::<Element>(record.id).is_ok();
    let paired =
        parts.iter().zip(matches).map(|(part, it)| (part, it.map(|it| record_of(part, it)).filter(is_live)));
    let (shown, below): (Vec<_>, Vec<_>) = paired.partition(|(part, _)| part.y.get() < frame.height.get());
    let stale = stale
        .into_iter()
        .filter(|record| is_live(record))
        .cloned()
        .chain(below.into_iter().filter_map(|(_, record)| record));

    let is_untouched = |record: &Element| original.get::<Element>(record.id) == Ok(record);
    let spoken_of: HashSet<_> = original.items().filter_map(Item::element_id).collect();
    let (lost, kept): (Vec<_>, Vec<_>) =
        stale.partition(|it| is_untouched(it) && !spoken_of.contains(&it.id));
    let (mut sketch, mut added, mut traced) = (original.clone(), Vec::new(), Vec::new());
    for record in lost {
        sketch.delete(record.id);
    }
    for (part, record) in shown {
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
    // Their parts may come back.
    traced.extend(kept);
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

/// How Trace left a block, or would have.
fn record_of(part: &Outline, found: Match) -> Element {
    match found {
        Match::Record(record) => record.clone(),
        Match::Block(block) if is_as_traced(part, block) => Element { layer: 0, ..block.clone() },
        Match::Block(block) => block_for(part, block.id, block.frame_id),
    }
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
