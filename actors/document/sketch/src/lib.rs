//! Wireframe sketches. It knows no I/O, runtime, protobuf or tenant.
//!
//! A [`Sketch`] is a value: an edit gives a new one or a refusal, and every one that exists is within
//! the limits and has no dangling reference.

mod backdrop;
mod changes;
pub mod export;
mod fault;
mod file;
mod id;
mod item;
pub mod kit;
mod methods;
mod operations;
mod pairing;
mod revert;
mod sketch;
mod trace;
mod values;

pub use self::{
    backdrop::Capture,
    changes::ItemChange,
    fault::Fault,
    file::{FileError, Images, MOST_FILE_BYTES, MOST_IMAGE_BYTES, Napkin},
    id::{ItemId, Kind},
    item::*,
    kit::BlockType,
    operations::{Applied, MOST_OPERATIONS, Refusal, operations_schema},
    revert::Conflict,
    sketch::Sketch,
    values::{Coordinate, FontSize, Length, Rect, Text},
};
