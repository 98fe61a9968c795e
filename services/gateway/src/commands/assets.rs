use agentic_html_model::{Id, Mark, VersionNo};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Limits, Upload, site,
    versions::{self, AssetChanges},
};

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
    let version = versions::put_assets(&cx.at(session), changes).await?;
    Ok(PutAssetsResponse { session_id: version.session.to_string(), version_id: version.to_string() })
}

async fn list_assets(cx: Cx, request: ListAssetsRequest) -> Result<ListAssetsResponse> {
    let version = cx.id(&request.version_id)?;
    let session = cx.at(version);
    let (snapshot, listed) = (session.snapshot(version).await?, site::listed_url(&session).await?);
    let assets =
        snapshot.files.iter().filter(|(path, _)| *path != snapshot.entry).map(|(path, file)| ListedAsset {
            path: listed(path),
            bytes: file.size,
            hash: file.digest().to_string(),
            authored: file.mark == Some(Mark::Authored),
            added: file.mark == Some(Mark::Added),
            uploaded_hash: match file.mark {
                Some(Mark::Uploaded(digest)) => Some(digest.to_string()),
                _ => None,
            },
        });
    Ok(ListAssetsResponse {
        assets: assets.collect(),
        removed: snapshot.files.removed().map(&listed).collect(),
        page_hash: snapshot.version.hash.to_string(),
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
