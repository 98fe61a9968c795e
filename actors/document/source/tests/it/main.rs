#![allow(clippy::unwrap_used)]

mod capture;
mod frameworks;
mod reword;
mod style;
mod support;
mod templates;
