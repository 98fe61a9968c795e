//! A captured page behind a frame, and tracing it into blocks.

use crate::{
    Applied, Backdrop, Coordinate, Element, Fault, FontSize, Frame, FrameType, Item, ItemId, Kind, Length,
    Outline, Sketch, Text,
};

/// A page as it was rendered.
#[derive(Clone, Debug)]
pub struct Capture {
    pub title: Text,
    pub source: Text,
    /// The BLAKE3 hash of its picture.
    pub image: Text,
    pub width: Length,
    pub height: Length,
    pub layout: Vec<Outline>,
}

pub(crate) fn capture(original: &Sketch, frame: Option<ItemId>, capture: Capture) -> Result<Applied, Fault> {
    let Capture { title, source, image, width, height, layout } = capture;
    let mut sketch = original.clone();
    let frame = match frame {
        Some(id) => Frame { hide_backdrop: false, ..original.get::<Frame>(id)?.clone() },
        None => {
            let (x, y) = original.free_place();
            let (id, frame_type) = (sketch.new_id(Kind::Frame)?, FrameType::for_width(width.get()));
            Frame { id, name: title, frame_type, x, y, width, height, hide_backdrop: false }
        }
    };
    let frame_id = frame.id;
    sketch.put(Item::Frame(frame))?;
    sketch.delete_backdrop(frame_id);
    let (id, layout) = (sketch.new_id(Kind::Backdrop)?, layout.into());
    sketch.put(Item::Backdrop(Backdrop { id, frame_id, image, source, width, height, layout }))?;
    Ok(Applied { sketch, ids: vec![Some(frame_id)] })
}

pub(crate) fn trace(original: &Sketch, frame_id: ItemId) -> Result<Applied, Fault> {
    let frame = original.get::<Frame>(frame_id)?;
    let backdrop = original.backdrop_of(frame_id).ok_or_else(|| {
        Fault::new(format!("`{frame_id}` has no backdrop to trace. Capture a page behind it first"))
    })?;
    let scale = frame.width.get() / backdrop.width.get();
    let (mut sketch, mut ids) = (original.clone(), Vec::new());
    for part in backdrop.layout.iter().filter(|part| part.y.get() * scale < frame.height.get()) {
        let id = sketch.new_id(Kind::Element)?;
        sketch.put(Item::Element(Element {
            id,
            frame_id,
            block_type: part.block_type,
            label: part.label.clone(),
            x: Coordinate::nearest(part.x.get() * scale),
            y: Coordinate::nearest(part.y.get() * scale),
            width: Length::nearest(part.width.get() * scale),
            height: Length::nearest(part.height.get() * scale),
            font_size: part.font_size.map(|size| FontSize::nearest(size.get() * scale)),
            align: part.align,
            active: part.active,
            layer: 0,
        }))?;
        ids.push(Some(id));
    }
    sketch.put(Item::Frame(Frame { hide_backdrop: true, ..frame.clone() }))?;
    Ok(Applied { sketch, ids })
}
