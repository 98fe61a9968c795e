//! A captured page behind a frame.

use crate::{Applied, Backdrop, Fault, Frame, FrameType, Item, ItemId, Kind, Length, Outline, Sketch, Text};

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
    let traced = original.backdrop_of(frame_id).map(|old| old.traced.clone()).unwrap_or_default();
    sketch.delete_backdrop(frame_id);
    let (id, layout) = (sketch.new_id(Kind::Backdrop)?, layout.into());
    sketch.put(Item::Backdrop(Backdrop { id, frame_id, image, source, width, height, layout, traced }))?;
    Ok(Applied { sketch, ids: vec![Some(frame_id)] })
}
