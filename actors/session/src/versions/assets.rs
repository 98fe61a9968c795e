//! Reads the assets that a version holds.

use std::ops::Range;

use agentic_html_store::{Asset, Id, Manifest, Version, VersionNo};

use crate::{Call, Result, Sessions};

impl Sessions {
    /// Parses no page, so it works whatever the limits have since been set to.
    pub async fn manifest(&self, call: &Call, id: Id<VersionNo>) -> Result<(Version, Manifest)> {
        let key = call.key(id.session);
        let version = self.node.version(&key, id.part).await?;
        let manifest = self.node.manifest(&key, &version).await?;
        Ok((version, manifest))
    }

    /// `asset` must be from a [manifest](Self::manifest) of this version.
    pub async fn asset_content(
        &self,
        call: &Call,
        id: Id<VersionNo>,
        asset: &Asset,
        range: Range<u64>,
    ) -> Result<Vec<u8>> {
        self.node.asset_content(&call.key(id.session), asset, range).await
    }
}
