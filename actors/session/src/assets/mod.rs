//! The files that a page loads. Each version records its own, by hash.

mod bundle;
mod dropped;
mod resource;
mod staged;
mod upload;

use agentic_html_files::Site;
use agentic_html_store::{SessionKey, SessionRecord};

pub(crate) use self::bundle::{store_bundle, with_uploads};
pub use self::{
    dropped::Dropped,
    resource::{OpenAsset, Requester, Resource},
    upload::AssetChanges,
};
use crate::{Call, Result, Sessions};

/// The URL path of a page that has no file. Its assets' paths start from the same folder.
const UPLOADED_PAGE: &str = "index.html";

impl Sessions {
    /// The page's own URL path: decoded, with no leading slash, as all URL paths here.
    pub async fn page_path(&self, key: &SessionKey) -> Result<String> {
        let record = self.record(&Call::internal(&key.tenant), key.session).await?;
        let site = record.file.as_ref().map(|file| Site::of(&self.node.project, file));
        Ok(page_path(&record, site.as_ref()).to_owned())
    }
}

fn page_path<'a>(record: &'a SessionRecord, site: Option<&'a Site>) -> &'a str {
    site.map(|site| &*site.page_path).or(record.page_path.as_deref()).unwrap_or(UPLOADED_PAGE)
}
