//! Renders pages in pooled Chromium workers and judges what an edit did to them.
//!
//! [`Renderer`] is the way in. Beneath it, `backend` admits calls, `pool` lends browsers, `chromium` drives
//! one, `network` is all that a page can reach, `render` records what a page looks like, and `verify`
//! compares two such records.
//! `cascade` reads a page's style sheets, and `styles` leads from an element to the rules that style it.

mod app;
mod backend;
mod cache;
mod cascade;
mod chromium;
mod dev_server;
mod error;
mod geometry;
mod live;
mod network;
mod page;
mod pool;
mod render;
mod renderer;
mod screenshot;
mod self_test;
mod settings;
mod styles;
mod survey;
mod user;
mod verify;

pub use agentic_html_picture::Image;
pub use app::{AppPage, AppVisit, SignIn};
pub use chromium::Clock;
pub use dev_server::{Fetched, connect, fetch};
pub use error::RenderError;
pub use geometry::{Rect, Viewport};
pub use live::LivePage;
pub use network::{AllowList, InvalidAllowList};
pub use page::{Assets, Page};
pub use pool::Usage;
pub use renderer::Renderer;
pub use screenshot::{Screenshot, Subject};
pub use self_test::self_test;
pub use settings::Settings;
pub use styles::{Declaration, DeclaredIn, Position, Properties, RuleSource, Sheet, Variable};
pub use survey::Survey;
pub use verify::Comparison;
