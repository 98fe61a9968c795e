//! What a sketch is made of. These are also the lines of a `.napkin` file, so a field's name and
//! default never change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::{BlockType, Coordinate, Fault, FontSize, ItemId, Kind, Length, Rect, Text};

/// One screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Frame {
    pub id: ItemId,
    pub name: Text,
    pub frame_type: FrameType,
    pub x: Coordinate,
    pub y: Coordinate,
    pub width: Length,
    pub height: Length,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hide_backdrop: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameType {
    Phone,
    Tablet,
    Desktop,
    Custom,
}

/// A block, placed from its frame's corner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Element {
    pub id: ItemId,
    pub frame_id: ItemId,
    pub block_type: BlockType,
    #[serde(default)]
    pub label: Text,
    pub x: Coordinate,
    pub y: Coordinate,
    pub width: Length,
    pub height: Length,
    #[serde(default, skip_serializing_if = "is_default")]
    pub font_size: Option<FontSize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub align: Option<Align>,
    /// A button is filled, a box ticked, a toggle on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub active: bool,
    /// Higher is in front. Within a layer, later ids are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

/// A remark on an area of a frame. With a block, it moves when the block does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Note {
    pub id: ItemId,
    pub frame_id: ItemId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub element_id: Option<ItemId>,
    pub bounds: Bounds,
    #[serde(default, skip_serializing_if = "is_default")]
    pub intent: Text,
    #[serde(default)]
    pub note: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub x: Coordinate,
    pub y: Coordinate,
    pub width: Length,
    pub height: Length,
}

/// A way from a frame, or from one of its blocks, to a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Flow {
    pub id: ItemId,
    pub from_frame_id: ItemId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub element_id: Option<ItemId>,
    pub to_frame_id: ItemId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub intent: Text,
}

/// A box or some text on the canvas, in no frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Shape {
    pub id: ItemId,
    pub kind: ShapeKind,
    #[serde(default)]
    pub text: Text,
    pub x: Coordinate,
    pub y: Coordinate,
    pub width: Length,
    pub height: Length,
    #[serde(default, skip_serializing_if = "is_default")]
    pub font_size: Option<FontSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShapeKind {
    Container,
    Text,
}

/// A captured page behind a frame's blocks. It is shown as wide as the frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Backdrop {
    pub id: ItemId,
    pub frame_id: ItemId,
    /// The BLAKE3 hash of a PNG, in hex.
    pub image: Text,
    pub source: Text,
    pub width: Length,
    pub height: Length,
    /// What Trace turns into blocks.
    #[serde(default)]
    pub layout: Arc<[Outline]>,
    /// The blocks that Trace made, as it left them. They may have been changed or deleted since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub traced: Arc<[Element]>,
}

/// One part of a captured page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Outline {
    pub block_type: BlockType,
    #[serde(default)]
    pub label: Text,
    pub x: Coordinate,
    pub y: Coordinate,
    pub width: Length,
    pub height: Length,
    #[serde(default, skip_serializing_if = "is_default")]
    pub font_size: Option<FontSize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub align: Option<Align>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub active: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! boxes {
    ($($name:ident),*) => {$(
        impl $name {
            pub fn rect(&self) -> Rect {
                Rect { x: self.x.get(), y: self.y.get(), width: self.width.get(), height: self.height.get() }
            }
        }
    )*};
}

boxes!(Frame, Element, Bounds, Shape, Outline);

/// One of the kinds of [`Item`].
pub trait Part: 'static {
    const KIND: Kind;

    fn of(item: &Item) -> Option<&Self>;
}

macro_rules! items {
    ($($name:ident),*) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Item {
            $($name($name)),*
        }

        impl Item {
            pub fn id(&self) -> ItemId {
                match self {
                    $(Self::$name(item) => item.id),*
                }
            }

            pub(crate) fn from_fields(kind: Kind, fields: Json) -> Result<Self, Fault> {
                match kind {
                    $(Kind::$name => serde_path_to_error::deserialize(fields).map(Self::$name)),*
                }
                .map_err(|error| match error.path().iter().next() {
                    Some(_) => Fault::new(format!("`{:.60}`: {:.500}", error.path().to_string(), error.inner().to_string())),
                    None => Fault::new(format!("{:.500}", error.inner().to_string())),
                })
            }
        }

        $(impl Part for $name {
            const KIND: Kind = Kind::$name;

            fn of(item: &Item) -> Option<&Self> {
                if let Item::$name(part) = item { Some(part) } else { None }
            }
        })*
    };
}

items!(Frame, Element, Note, Flow, Shape, Backdrop);

impl Item {
    pub(crate) fn fields(&self) -> Map<String, Json> {
        match serde_json::to_value(self) {
            Ok(Json::Object(fields)) => fields,
            _ => unreachable!("an item is a struct of plain values"),
        }
    }

    /// The block that a note or a flow is on.
    pub(crate) fn element_id(&self) -> Option<ItemId> {
        self.references().find_map(|(kind, id)| (kind == Kind::Element).then_some(id))
    }

    /// A note or a flow, taken along as its block goes from `old` to `new`.
    pub(crate) fn following(&self, old: &Element, new: &Element) -> Self {
        let shifted = |at: Coordinate, from: Coordinate, to: Coordinate| {
            Coordinate::nearest(at.get() + to.get() - from.get())
        };
        match self {
            Self::Note(note) => {
                let (x, y) = (shifted(note.bounds.x, old.x, new.x), shifted(note.bounds.y, old.y, new.y));
                let fitted = Bounds { x, y, width: new.width, height: new.height };
                let bounds =
                    if note.bounds.rect() == old.rect() { fitted } else { Bounds { x, y, ..note.bounds } };
                Self::Note(Note { frame_id: new.frame_id, bounds, ..note.clone() })
            }
            Self::Flow(flow) => Self::Flow(Flow { from_frame_id: new.frame_id, ..flow.clone() }),
            other => other.clone(),
        }
    }

    /// What it cannot exist without, each with the kind that it must be. Its own frame comes first.
    pub(crate) fn references(&self) -> impl Iterator<Item = (Kind, ItemId)> + use<> {
        let (frame, element, target) = match self {
            Self::Frame(_) | Self::Shape(_) => (None, None, None),
            Self::Element(Element { frame_id, .. }) | Self::Backdrop(Backdrop { frame_id, .. }) => {
                (Some(*frame_id), None, None)
            }
            Self::Note(note) => (Some(note.frame_id), note.element_id, None),
            Self::Flow(flow) => (Some(flow.from_frame_id), flow.element_id, Some(flow.to_frame_id)),
        };
        [(Kind::Frame, frame), (Kind::Element, element), (Kind::Frame, target)]
            .into_iter()
            .filter_map(|(kind, id)| Some((kind, id?)))
    }

    /// Roughly the bytes that it takes.
    pub(crate) fn weight(&self) -> usize {
        const FIXED: usize = 150;
        FIXED
            + match self {
                Self::Frame(frame) => frame.name.len(),
                Self::Element(element) => element.label.len(),
                Self::Note(note) => note.intent.len() + note.note.len(),
                Self::Flow(flow) => flow.intent.len(),
                Self::Shape(shape) => shape.text.len(),
                Self::Backdrop(Backdrop { source, layout, traced, .. }) => {
                    let labels = layout.iter().map(|it| &it.label).chain(traced.iter().map(|it| &it.label));
                    source.len() + labels.map(|label| FIXED + label.len()).sum::<usize>()
                }
            }
    }
}
