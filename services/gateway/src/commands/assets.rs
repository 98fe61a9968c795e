use agentic_html_proto::v1::*;
use agentic_html_session::{AssetChanges, Limits, Upload};
use agentic_html_store::{Id, VersionNo};

use super::{Cx, Result};
use crate::registry::Handlers;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(put_assets).with(list_assets).with(get_limits)
}

pub(super) fn uploads(assets: Vec<Asset>) -> Vec<Upload> {
    let upload = |Asset { path, content_base64, offset, .. }| Upload { path, bytes: content_base64, offset };
    assets.into_iter().filter(|asset| !asset.remove).map(upload).collect()
}

async fn put_assets(cx: Cx, request: PutAssetsRequest) -> Result<PutAssetsResponse> {
    let expected: Option<Id<VersionNo>> = cx.optional_id(request.expected_version_id.as_deref())?;
    let session = match (&request.session_id, expected) {
        (None, Some(expected)) => expected.session,
        (named, _) => cx.session(named.as_deref()).await?,
    };
    let removals =
        request.assets.iter().filter(|asset| asset.remove).map(|asset| asset.path.clone()).collect();
    let changes = AssetChanges {
        removals,
        uploads: uploads(request.assets),
        expected,
        by_author: cx.caller.may_sync_source,
    };
    let version = cx.sessions().put_assets(&cx.call, session, changes).await?;
    Ok(PutAssetsResponse { session_id: version.session.to_string(), version_id: version.to_string() })
}

async fn list_assets(cx: Cx, request: ListAssetsRequest) -> Result<ListAssetsResponse> {
    let (version, manifest) = cx.sessions().manifest(&cx.call, cx.id(&request.version_id)?).await?;
    let assets = manifest.assets.into_iter().map(|(path, asset)| ListedAsset {
        bytes: asset.size,
        hash: asset.digest().to_string(),
        authored: manifest.authored.contains(&path),
        path,
    });
    Ok(ListAssetsResponse {
        assets: assets.collect(),
        removed: manifest.removed.into_iter().collect(),
        page_hash: version.hash.to_string(),
    })
}

async fn get_limits(cx: Cx, _: GetLimitsRequest) -> Result<GetLimitsResponse> {
    let Limits { page_bytes, depth, nodes, asset_bytes, .. } = *cx.sessions().limits();
    Ok(GetLimitsResponse {
        page_bytes: page_bytes as u64,
        depth: depth as u64,
        nodes: nodes as u64,
        asset_bytes,
    })
}
