//! A session on a hosted server, as a working copy needs it.

use agentic_html_files::{FileId, Limits, Listing, Upload};
use agentic_html_model::SessionId;
use agentic_html_proto::v1::ErrorCode;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};

use super::connection::Connection;
use crate::{endpoint::content, failure::Failure};

/// Of assets in one call.
pub(super) const UPLOAD_BYTES: usize = 8 << 20;
const DOWNLOAD_BYTES: usize = 32 << 20;

pub(super) struct Hosted<'a> {
    pub(super) connection: &'a Connection,
    pub(super) session: SessionId,
    /// The caller's, which lets assets be sent during their exclusive run.
    pub(super) run_token: Json,
}

impl Connection {
    pub(super) async fn limits(&self) -> Result<Limits, Failure> {
        #[derive(Deserialize)]
        struct Reply {
            page_bytes: usize,
            depth: usize,
            nodes: usize,
            asset_bytes: u64,
        }
        let Reply { page_bytes, depth, nodes, asset_bytes } = read(self.ask("get_limits", json!({})).await?)?;
        let page = agentic_html_engine::Limits { max_bytes: page_bytes, max_depth: depth, max_nodes: nodes };
        Ok(Limits { page, asset_bytes })
    }
}

impl Hosted<'_> {
    pub(super) async fn ask(&self, command: &str, mut arguments: Json) -> Result<Json, Failure> {
        arguments["session_id"] = self.session.to_string().into();
        self.connection.ask(command, arguments).await
    }

    pub(super) async fn head(&self) -> Result<String, Failure> {
        read(self.ask("get_branch", json!({})).await?["branch"]["latestVersionId"].take())
    }

    pub(super) async fn list(&self, version_id: &str) -> Result<Listing, Failure> {
        read(self.connection.ask("list_assets", json!({ "version_id": version_id })).await?)
    }

    pub(super) async fn download(&self, version_id: &str, file: &FileId) -> Result<Vec<u8>, Failure> {
        let mut arguments = json!({ "version_id": version_id, "max_bytes": DOWNLOAD_BYTES });
        if let FileId::Held(path) = file {
            arguments["asset"] = path.as_str().into();
        }
        let mut bytes = Vec::new();
        loop {
            arguments["offset"] = bytes.len().into();
            let piece = self.connection.ask("export_version", arguments.clone()).await?;
            bytes.extend(content(&piece)?);
            if piece["next_offset"].is_null() {
                return Ok(bytes);
            }
        }
    }

    /// Builds on `head`, and returns the new one.
    pub(super) async fn send_page(&self, head: &str, bytes: &[u8]) -> Result<String, Failure> {
        let edit = json!({ "expected_version_id": head, "html_base64": BASE64_STANDARD.encode(bytes) });
        read(self.ask("sync_source", edit).await?["version_id"].take())
    }

    /// Builds on `head`, and returns the new one.
    pub(super) async fn send_assets(
        &self,
        mut head: String,
        removals: &[String],
        uploads: &[Upload],
    ) -> Result<String, Failure> {
        let mut calls = in_calls(uploads);
        if !removals.is_empty() {
            // With the first call, so that the room which they leave can be used.
            calls.resize_with(calls.len().max(1), Vec::new);
            calls[0].extend(removals.iter().map(|path| json!({ "path": path, "remove": true })));
        }
        for assets in calls {
            let put = json!({ "assets": assets, "expected_version_id": head, "run_token": self.run_token });
            head = read(self.ask("put_assets", put).await?["version_id"].take())?;
        }
        Ok(head)
    }
}

pub(super) fn read<T: DeserializeOwned>(reply: Json) -> Result<T, Failure> {
    serde_json::from_value(reply).map_err(|error| {
        Failure::new(ErrorCode::InternalError, format!("The server's reply cannot be read: {error}."))
    })
}

/// Splits the assets into calls of bounded size.
pub(super) fn in_calls(uploads: &[Upload]) -> Vec<Vec<Json>> {
    let (mut calls, mut room) = (Vec::<Vec<Json>>::new(), 0);
    for Upload { path, bytes, .. } in uploads {
        for offset in (0..bytes.len().max(1)).step_by(UPLOAD_BYTES) {
            let piece = &bytes[offset..bytes.len().min(offset + UPLOAD_BYTES)];
            let asset =
                json!({ "path": path, "content_base64": BASE64_STANDARD.encode(piece), "offset": offset });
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
        let piece = |asset: &Json| format!("{}@{}", asset["path"].as_str().unwrap(), asset["offset"]);
        let pieces: Vec<_> =
            calls.iter().map(|call| call.iter().map(piece).collect::<Vec<_>>().join(" ")).collect();
        assert_eq!(pieces, ["empty@0 small@0", "large@0", "large@8388608 last@0"]);
    }
}
