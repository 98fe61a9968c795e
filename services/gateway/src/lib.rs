//! The command registry, and the doors through which calls reach it.

pub mod catalog;
mod error;

pub use error::ApiError;
