//! What the protos say about each command. Every transport and the command line are built from this, and
//! none of it needs a running server.
//!
//! Messages have one mapping to JSON. It is not ProtoJSON: 64-bit integers are numbers, enum values lose
//! their prefix, zero values are written out, and the rules in `options.proto` rename or reshape single fields.

mod command;
mod descriptors;
mod error;
mod openapi;
mod parse;
mod render;
mod reply;
mod schema;
mod status;
mod validate;
mod wording;

pub use self::{
    command::{Command, SERVICE, commands, find, find_for_studio, studio_commands, taking},
    descriptors::{Field, comment, enum_spellings, fields, pool, spelling},
    error::ApiError,
    openapi::{openapi, studio_openapi},
    parse::{from_json, parse_arguments, typed_from_json},
    render::{to_json, typed_to_json},
    reply::read_reply,
    schema::input_schema,
    validate::complete,
    wording::quoted,
};

/// The header by which a client that shares a credential makes itself a principal of its own.
pub const CLIENT_HEADER: &str = "x-agentic-html-client";
