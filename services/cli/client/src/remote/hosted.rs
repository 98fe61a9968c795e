//! A session on a hosted server, as a working copy needs it.

use std::{collections::HashMap, str::FromStr, time::Duration};

use agentic_html_files::model::{Id, SessionId, VersionNo};
use agentic_html_files::{FileId, FileKind, Limits, Listed, Listing, PageLimits, Upload};
use agentic_html_proto::v1::*;

use super::connection::Connection;
use crate::failure::Failure;

/// Of files in one call.
pub(crate) const UPLOAD_BYTES: usize = 8 << 20;
const DOWNLOAD_BYTES: u64 = 32 << 20;
/// Of waiting for the tenant's rate to allow a download.
const MOST_PAUSES: usize = 5;
const LONGEST_PAUSE_S: u32 = 10;

pub(crate) struct Hosted<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) session: SessionId,
    /// The caller's, which lets files be sent during their exclusive run.
    pub(crate) run_token: Option<String>,
}

impl Connection {
    pub(crate) async fn limits(&self) -> Result<Limits, Failure> {
        let GetLimitsResponse { page_bytes, depth, nodes, asset_bytes } =
            self.ask(&GetLimitsRequest {}).await?;
        let [max_bytes, max_depth, max_nodes] =
            [page_bytes, depth, nodes].map(|limit| limit.try_into().unwrap_or(usize::MAX));
        Ok(Limits { page: PageLimits { max_bytes, max_depth, max_nodes }, asset_bytes })
    }
}

impl Hosted<'_> {
    fn id(&self) -> Option<String> {
        Some(self.session.to_string())
    }

    pub(crate) async fn resume(&self) -> Result<ResumePreviewResponse, Failure> {
        self.connection.ask(&ResumePreviewRequest { session_id: self.id(), ..Default::default() }).await
    }

    pub(crate) async fn head(&self) -> Result<String, Failure> {
        let reply: GetBranchResponse =
            self.connection.ask(&GetBranchRequest { session_id: self.id() }).await?;
        Ok(reply.branch.unwrap_or_default().latest_version_id)
    }

    pub(crate) async fn list(&self, version_id: &str) -> Result<Listing, Failure> {
        let ListAssetsResponse { assets, removed, page_hash } =
            self.connection.ask(&ListAssetsRequest { version_id: version_id.into() }).await?;
        let listed = |ListedAsset { path, bytes, hash, authored, added, uploaded_hash }| {
            let uploaded_hash = uploaded_hash.as_deref().map(parse).transpose()?;
            Ok((path, Listed { bytes, hash: parse(&hash)?, authored, added, uploaded_hash }))
        };
        Ok(Listing {
            page_hash: parse(&page_hash)?,
            assets: assets.into_iter().map(listed).collect::<Result<_, Failure>>()?,
            removed: removed.into_iter().collect(),
        })
    }

    /// Each with the version that undid it.
    pub(crate) async fn undone_notes(&self, head: &str) -> Result<HashMap<String, Id<VersionNo>>, Failure> {
        let mut request = GetAnnotationsRequest { version_id: head.into(), all: true, ..Default::default() };
        let mut undone = HashMap::new();
        loop {
            let page: GetAnnotationsResponse = self.connection.ask(&request).await?;
            for Annotation { id, reverted_in, .. } in page.annotations {
                undone.extend(reverted_in.as_deref().map(parse).transpose()?.map(|version| (id, version)));
            }
            request.cursor = page.next_cursor;
            if request.cursor.is_none() {
                return Ok(undone);
            }
        }
    }

    pub(crate) async fn download(&self, version_id: &str, file: &FileId) -> Result<Vec<u8>, Failure> {
        let mut request = ExportVersionRequest {
            version_id: version_id.into(),
            max_bytes: Some(DOWNLOAD_BYTES),
            asset: if let FileId::Held(path) = file { Some(path.clone()) } else { None },
            ..Default::default()
        };
        let mut bytes = Vec::new();
        loop {
            let piece = self.export(&request).await?;
            bytes.extend(piece.content_base64);
            let Some(next) = piece.next_offset else { return Ok(bytes) };
            request.offset = next;
        }
    }

    /// A patch to every page takes a call for each. Giving up at the rate would only start them all again.
    async fn export(&self, request: &ExportVersionRequest) -> Result<ExportVersionResponse, Failure> {
        for _ in 0..MOST_PAUSES {
            let outcome = self.connection.ask(request).await;
            match outcome.as_ref().err().and_then(|refusal| refusal.details().retry_after_s) {
                Some(seconds @ ..=LONGEST_PAUSE_S) => {
                    tokio::time::sleep(Duration::from_secs(seconds.into())).await;
                }
                _ => return outcome,
            }
        }
        self.connection.ask(request).await
    }

    /// Builds on `head`, and returns the new one.
    pub(crate) async fn send_page(&self, head: String, bytes: &[u8]) -> Result<String, Failure> {
        let edit = SyncSourceRequest {
            expected_version_id: head,
            html_base64: Some(bytes.into()),
            ..Default::default()
        };
        self.connection.ask(&edit).await.map(|made: SyncSourceResponse| made.version_id)
    }

    /// Builds on `head`, and returns the new one.
    pub(crate) async fn send_assets(
        &self,
        mut head: String,
        removals: &[String],
        uploads: &[Upload],
    ) -> Result<String, Failure> {
        for assets in change_calls(removals, uploads) {
            head = self.put_assets(head, assets).await?;
        }
        Ok(head)
    }

    /// One call, which builds on `head` and returns the new one.
    pub(crate) async fn put_assets(&self, head: String, assets: Vec<Asset>) -> Result<String, Failure> {
        let put = PutAssetsRequest {
            session_id: self.id(),
            assets,
            expected_version_id: Some(head),
            run_token: self.run_token.clone(),
            ..Default::default()
        };
        self.connection.ask(&put).await.map(|made: PutAssetsResponse| made.version_id)
    }
}

/// An id or a hash in a reply.
pub(crate) fn parse<T: FromStr>(text: &str) -> Result<T, Failure> {
    text.parse().map_err(|_| Failure::unreadable(format!("{text:?} is not an id or a hash.")))
}

/// The calls that make these changes. Removals go early, so that the room which they leave can be used.
///
/// The server looks for a note's change in the stylesheet that comes in the same call as its own goes, as
/// `site-3c4d.css` does for `site-1a2b.css`. So stylesheets come first, and each goes as the closest name comes.
pub(crate) fn change_calls<'a>(
    removals: &[String],
    uploads: impl IntoIterator<Item = &'a Upload>,
) -> Vec<Vec<Asset>> {
    let is_sheet = |path: &str| FileKind::of(path) == FileKind::Stylesheet;
    let (sheets, others): (Vec<_>, Vec<_>) = uploads.into_iter().partition(|file| is_sheet(&file.path));
    let mut calls = in_calls(sheets.into_iter().chain(others));
    let mut arrivals = Vec::new();
    for (call, assets) in calls.iter().enumerate() {
        let sheets = assets.iter().filter(|asset| asset.offset == 0 && is_sheet(&asset.path));
        arrivals.extend(sheets.map(|sheet| (call, sheet.path.clone())));
    }
    for path in removals {
        let shared = |other: &str| path.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let successors = if is_sheet(path) { &arrivals[..] } else { &[] };
        let call = successors.iter().max_by_key(|(_, other)| shared(other)).map_or(0, |(call, _)| *call);
        calls.resize_with(calls.len().max(1), Vec::new);
        calls[call].push(Asset { path: path.clone(), remove: true, ..Default::default() });
    }
    calls
}

/// Splits the files into calls of bounded size.
pub(crate) fn in_calls<'a>(uploads: impl IntoIterator<Item = &'a Upload>) -> Vec<Vec<Asset>> {
    let (mut calls, mut room) = (Vec::<Vec<Asset>>::new(), 0);
    for Upload { path, bytes, .. } in uploads {
        for offset in (0..bytes.len().max(1)).step_by(UPLOAD_BYTES) {
            let piece = &bytes[offset..bytes.len().min(offset + UPLOAD_BYTES)];
            let asset = Asset {
                path: path.clone(),
                content_base64: piece.into(),
                offset: offset as u64,
                remove: false,
            };
            match calls.last_mut().filter(|_| piece.len() <= room) {
                Some(call) => call.push(asset),
                None => {
                    calls.push(vec![asset]);
                    room = UPLOAD_BYTES;
                }
            }
            room -= piece.len();
        }
    }
    calls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assets_go_in_calls_of_bounded_size_and_an_empty_one_goes_too() {
        let upload = |path: &str, size| Upload { path: path.into(), bytes: vec![0; size], offset: 0 };
        let calls = in_calls(&[
            upload("empty", 0),
            upload("small", 9),
            upload("large", UPLOAD_BYTES + 1),
            upload("last", 9),
        ]);
        let piece = |asset: &Asset| format!("{}@{}", asset.path, asset.offset);
        let pieces: Vec<_> =
            calls.iter().map(|call| call.iter().map(piece).collect::<Vec<_>>().join(" ")).collect();
        assert_eq!(pieces, ["empty@0 small@0", "large@0", "large@8388608 last@0"]);
    }

    #[test]
    fn a_stylesheet_goes_in_the_call_that_brings_its_successor() {
        let upload = |path: &str| Upload { path: path.into(), bytes: vec![0; UPLOAD_BYTES], offset: 0 };
        let removals = ["a-1.js", "b-1.css", "c-1.css"].map(String::from);
        let calls = change_calls(&removals, &["a-2.js", "b-2.css", "c-2.css"].map(upload));
        let paths = |call: &Vec<Asset>| call.iter().map(|it| &*it.path).collect::<Vec<_>>().join(" ");
        let calls: Vec<_> = calls.iter().map(paths).collect();
        assert_eq!(calls, ["b-2.css a-1.js b-1.css", "c-2.css c-1.css", "a-2.js"]);
        assert_eq!(change_calls(&removals, &[]).concat().len(), 3);
    }
}
