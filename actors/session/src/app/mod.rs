//! A running app under review.
//!
//! Its versions hold the project's source files. A rendered page is no file: it is *captured*, in a reviewer's
//! tab or in our own browser, and each of its elements is *traced* to those files.

mod capture;
mod choose;
mod identity;
mod picture;
mod rules;
mod shift;
mod stage;
mod styles;

pub use agentic_html_browser::connect;

pub use self::{
    capture::{FromTab, capture_from_tab},
    rules::remember_cookies,
    shift::{trace_in, trace_of},
};
pub(crate) use self::{
    capture::{capture_again, in_our_browser, listed, load, prepare_verdicts},
    choose::{address, address_of, note_for, showing},
    picture::picturing,
    rules::{checked_route, refuse, refuse_guest},
    stage::staged,
    styles::StyleFinder,
};
