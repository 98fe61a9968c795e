//! All that a page can reach. The browser resolves no name and opens no connection but to a [`Proxy`].

mod allow;
mod proxy;
mod site;

use url::Url;

use crate::error::{RenderError, Result};
pub use allow::{AllowList, InvalidAllowList};
pub(crate) use proxy::{Credentials, Policy, Proxy};
pub(crate) use site::{Served, Site, asset_path, decode_sheet, shorten};

/// For a URL that a caller chose. No proxy stands between the browser and a `file:` URL.
pub(crate) fn check_scheme(url: &Url) -> Result<()> {
    match url.scheme() {
        "http" | "https" => Ok(()),
        _ => Err(RenderError::Page("only http and https URLs can be opened".to_owned())),
    }
}
