//! Serves a page under review, and its assets, from an origin that offers nothing else.
//!
//! The origin is `<grant>.localhost`. Where that cannot be reached it is a port, with the grant as
//! the path's first segment, and a cookie for the root-relative URLs that leave it out.
//! A grant alone shows the head, and `<grant>-<number>` shows that version.
//! For a running app, the origin is a proxy for its dev server.

mod content;
mod origin;
mod ports;
mod proxy;
mod range;
mod turns;

pub use self::{
    origin::{Previews, label_of_version},
    ports::{Hold, MOST_PORTS, Ports},
    proxy::Proxy,
    turns::Turns,
};
