//! The nineteen operations. Both the parser and the tools' schema are read from this table.

use crate::Kind::{self, Element, Flow, Frame, Note, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Add,
    /// Sets its own fields on the item.
    Set,
    /// Sets the fields of its `patch`, which may be these.
    Update(&'static [&'static str]),
    Delete,
}

pub(super) struct Operation {
    pub(super) name: &'static str,
    pub(super) verb: Verb,
    pub(super) kind: Kind,
    pub(super) required: &'static [&'static str],
    pub(super) optional: &'static [&'static str],
}

const fn operation(
    name: &'static str,
    verb: Verb,
    kind: Kind,
    required: &'static [&'static str],
    optional: &'static [&'static str],
) -> Operation {
    Operation { name, verb, kind, required, optional }
}

const OF_FRAME: Verb =
    Verb::Update(&["name", "frameType", "x", "y", "width", "height", "hideBackdrop", "backdrop"]);
const OF_ELEMENT: Verb = Verb::Update(&[
    "label",
    "blockType",
    "x",
    "y",
    "width",
    "height",
    "fontSize",
    "align",
    "active",
    "layer",
]);
const OF_NOTE: Verb = Verb::Update(&["note", "intent", "bounds", "elementId"]);
const OF_FLOW: Verb = Verb::Update(&["intent", "fromFrameId", "elementId", "toFrameId"]);
const OF_SHAPE: Verb = Verb::Update(&["text", "x", "y", "width", "height", "fontSize"]);

#[rustfmt::skip]
pub(super) const OPERATIONS: [Operation; 19] = [
    operation("addFrame", Verb::Add, Frame, &[], &["name", "frameType", "x", "y", "width", "height"]),
    operation("moveFrame", Verb::Set, Frame, &["frameId", "x", "y"], &[]),
    operation("resizeFrame", Verb::Set, Frame, &["frameId", "width", "height"], &[]),
    operation("updateFrame", OF_FRAME, Frame, &["frameId", "patch"], &[]),
    operation("deleteFrame", Verb::Delete, Frame, &["frameId"], &[]),
    operation("addElement", Verb::Add, Element, &["frameId", "blockType", "x", "y"], &["label", "width", "height", "fontSize", "align", "active", "layer"]),
    operation("moveElement", Verb::Set, Element, &["frameId", "elementId", "x", "y"], &["toFrameId"]),
    operation("resizeElement", Verb::Set, Element, &["frameId", "elementId", "width", "height"], &[]),
    operation("updateElement", OF_ELEMENT, Element, &["frameId", "elementId", "patch"], &[]),
    operation("deleteElement", Verb::Delete, Element, &["frameId", "elementId"], &[]),
    operation("addNote", Verb::Add, Note, &["frameId", "bounds"], &["elementId", "intent", "note"]),
    operation("updateNote", OF_NOTE, Note, &["noteId", "patch"], &["frameId"]),
    operation("deleteNote", Verb::Delete, Note, &["noteId"], &["frameId"]),
    operation("addFlow", Verb::Add, Flow, &["fromFrameId", "toFrameId"], &["elementId", "intent"]),
    operation("updateFlow", OF_FLOW, Flow, &["flowId", "patch"], &[]),
    operation("deleteFlow", Verb::Delete, Flow, &["flowId"], &[]),
    operation("addCanvasItem", Verb::Add, Shape, &["kind", "x", "y"], &["width", "height", "text", "fontSize"]),
    operation("updateCanvasItem", OF_SHAPE, Shape, &["itemId", "patch"], &[]),
    operation("deleteCanvasItem", Verb::Delete, Shape, &["itemId"], &[]),
];

/// The fields that hold an id. The first for a kind is the one that names an operation's target.
pub(super) const ID_FIELDS: [(&str, Kind); 7] = [
    ("frameId", Frame),
    ("elementId", Element),
    ("noteId", Note),
    ("flowId", Flow),
    ("itemId", Shape),
    ("fromFrameId", Frame),
    ("toFrameId", Frame),
];
