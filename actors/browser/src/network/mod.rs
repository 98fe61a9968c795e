//! All that a page can reach. The browser resolves no name and opens no connection but to a [`Proxy`].

mod allow;
mod proxy;
mod site;

pub use allow::{AllowList, InvalidAllowList};
pub(crate) use proxy::{Policy, Proxy};
pub(crate) use site::{Served, Site, shorten};
