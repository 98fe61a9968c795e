//! Keeps a file and its hosted session level, as a local server would: an outside edit becomes the
//! head, and the head replaces the file only while that holds what we last saw.
//!
//! Each step is recorded after it is done and can be done again, so a process may end anywhere.

use agentic_html_files::{LocalPage, Terms, Upload};
use agentic_html_proto::v1::ErrorCode;
use agentic_html_session::Limits;
use agentic_html_store::{Hash, SessionId, SourceFile};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{
    Remote,
    link::{Link, Scanned},
    session_in,
};
use crate::{client::content, failure::Failure, server::Lock};

/// Of assets in one call.
const UPLOAD_BYTES: usize = 8 << 20;

pub(super) const BOTH_CHANGED: &str = "The file and the session had both changed. The file is now the latest version, and the history has the other.";

pub(super) struct Mirror<'a> {
    pub(super) remote: &'a Remote,
    pub(super) session: SessionId,
    /// The caller's, which lets assets be sent during their exclusive run.
    pub(super) run_token: Json,
}

/// What became of the head.
pub(super) enum Pulled {
    Skipped,
    /// If its new assets made a later version, `renamed` is its id and then that one's.
    Written {
        renamed: Option<(String, String)>,
    },
    Conflict,
    Failed(Failure),
}

impl Pulled {
    /// Corrects the server's reply, which knows of no file.
    pub(super) fn tell(self, data: &mut Json) {
        let write_back = match self {
            Self::Skipped => return,
            Self::Written { renamed } => {
                if let (Some((old, new)), Some(fields)) = (renamed, data.as_object_mut()) {
                    fields
                        .values_mut()
                        .filter(|value| **value == old)
                        .for_each(|id| *id = new.as_str().into());
                }
                json!({ "status": "written" })
            }
            Self::Conflict => {
                json!({ "status": "conflict", "message": "The file was saved meanwhile, and that save is now the latest version." })
            }
            Self::Failed(failure) => json!({ "status": "pending", "message": failure.message() }),
        };
        if let Some(field) = data.get_mut("write_back") {
            *field = write_back;
        }
    }
}

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Splits the assets into calls of bounded size.
fn in_calls(uploads: &[Upload]) -> Vec<Vec<Json>> {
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

impl<'a> Mirror<'a> {
    /// `arguments` are what remains of `preview_html`'s. Returns its reply.
    pub(super) async fn open(
        remote: &'a Remote,
        mut file: SourceFile,
        mut arguments: Json,
    ) -> Result<Json, Failure> {
        let page = LocalPage::new(&remote.project.root, &file, Limits::default().of_files());
        let bytes = page.read().await?;
        file.disk_hash = Hash::of(&bytes);
        arguments["html_base64"] = BASE64_STANDARD.encode(&bytes).into();
        arguments["page_path"] = page.page_path().into();
        let mut assets = page.assets(&page.parse(bytes.into())?);
        // As many as fit go with the page, so that its first version is whole as a rule.
        let mut size = 0;
        assets.uploads.retain(|upload| {
            size += upload.bytes.len();
            size <= UPLOAD_BYTES
        });
        arguments["assets"] = in_calls(&assets.uploads).concat().into();

        let mut data = remote.connection.ask("preview_html", arguments).await?;
        let session = session_in(&data)
            .ok_or_else(|| Failure::new(ErrorCode::InternalError, "The server's reply names no session."))?;
        let sent = assets.uploads.into_iter().map(|upload| (upload.path, Hash::of(&upload.bytes))).collect();
        let mut link = Link { file, version_id: text(&data["version_id"]), assets: sent, scan: None };
        remote.memory.keep(session, &link)?;
        let mirror = Self { remote, session, run_token: Json::Null };
        data["version_id"] = mirror.send_assets(&mut link).await?.unwrap_or(link.version_id).into();
        if let Some(warnings) = data["warnings"].as_array_mut() {
            warnings.splice(..0, assets.warnings.into_iter().map(Json::from));
        }
        Ok(data)
    }

    /// The reply of `preview_html` for a file that has this session. `found` is the file as it was named.
    pub(super) async fn resume(&self, terms: &Terms, found: &SourceFile) -> Result<Json, Failure> {
        let mut data = self.ask("resume_preview", json!({})).await?;
        let _alone = self.lock().await?;
        let mut link = self.remote.memory.link(self.session)?;
        let mut warnings = Vec::new();
        if terms.root.is_some() && found.root != link.file.root {
            warnings.push("The session keeps the `root` that it was opened with. Delete it to use another.");
        }
        link.file.watch = terms.watch.unwrap_or(link.file.watch);
        link.file.write_back = terms.write_back.unwrap_or(link.file.write_back);
        self.remote.memory.keep(self.session, &link)?;
        if let Pulled::Conflict = self.level(&mut link).await? {
            warnings.push(BOTH_CHANGED);
        }
        let page = self.page(&link);
        data["version_id"] = self.head().await?.into();
        data["has_errors"] = page.parse(page.read().await?.into())?.has_errors().into();
        data["warnings"] = warnings.into();
        Ok(data)
    }

    pub(super) fn is_watched(&self) -> bool {
        self.remote.memory.link(self.session).is_ok_and(|link| link.file.watch)
    }

    /// Sends what has changed on disk. If nothing has, the server is not called. `true` as for `send_page`.
    pub(super) async fn push(&self) -> Result<bool, Failure> {
        let _alone = self.lock().await?;
        let mut link = self.remote.memory.link(self.session)?;
        let displaced = self.send_page(&mut link).await?;
        self.send_assets(&mut link).await.map(|_| displaced)
    }

    pub(super) async fn pull(&self) -> Pulled {
        let pull = async {
            let _alone = self.lock().await?;
            self.level(&mut self.remote.memory.link(self.session)?).await
        };
        pull.await.unwrap_or_else(Pulled::Failed)
    }

    async fn level(&self, link: &mut Link) -> Result<Pulled, Failure> {
        if self.send_page(link).await? {
            return self.send_assets(link).await.map(|_| Pulled::Conflict);
        }
        if !link.file.write_back {
            return self.send_assets(link).await.map(|_| Pulled::Skipped);
        }
        let head = self.head().await?;
        if head == link.version_id {
            return self.send_assets(link).await.map(|_| Pulled::Skipped);
        }
        let bytes = self.export(&head).await?;
        if !self.page(link).replace(&self.session.to_string(), &bytes)? {
            return self.send_page(link).await.map(|_| Pulled::Conflict);
        }
        self.record_page(link, head.clone(), Hash::of(&bytes))?;
        // The page is written, and an asset that cannot be sent now is sent before the next change.
        let later = self.send_assets(link).await.ok().flatten();
        Ok(Pulled::Written { renamed: later.map(|later| (head, later)) })
    }

    /// Makes an outside edit the head. `true` if it took the place of a page that the file never had.
    async fn send_page(&self, link: &mut Link) -> Result<bool, Failure> {
        let bytes = self.page(link).read().await?;
        let hash = Hash::of(&bytes);
        if hash == link.file.disk_hash {
            return Ok(false);
        }
        let head = self.head().await?;
        let unseen = if head == link.version_id { None } else { Some(Hash::of(&self.export(&head).await?)) };
        // It was our own write, and went unrecorded.
        if unseen == Some(hash) {
            return self.record_page(link, head, hash).map(|()| false);
        }
        let edit = json!({ "expected_version_id": head, "html_base64": BASE64_STANDARD.encode(&bytes) });
        let synced = self.ask("sync_source", edit).await.map_err(|refusal| match refusal.code() {
            "FORBIDDEN" => Failure::new(
                ErrorCode::Forbidden,
                format!("{} was edited here, and this key may not send that. Use a key made with --may-sync-source, or undo the edit.", link.file.path),
            ),
            _ => refusal,
        })?;
        let is_conflict = unseen.is_some_and(|unseen| unseen != link.file.disk_hash);
        self.record_page(link, text(&synced["version_id"]), hash).map(|()| is_conflict)
    }

    /// Sends the assets that are new or have changed, and returns the head that they made.
    async fn send_assets(&self, link: &mut Link) -> Result<Option<String>, Failure> {
        if link.scan.as_ref().is_some_and(Scanned::still_holds) {
            return Ok(None);
        }
        let page = self.page(link);
        let mut assets = page.assets(&page.parse(page.read().await?.into())?);
        let scan = Scanned::of(assets.looked_at);
        assets.uploads.retain(|upload| link.assets.get(&upload.path) != Some(&Hash::of(&upload.bytes)));
        let mut head = None;
        for call in in_calls(&assets.uploads) {
            let made = self.ask("put_assets", json!({ "assets": call, "run_token": self.run_token })).await?;
            head = Some(text(&made["version_id"]));
        }
        link.assets.extend(assets.uploads.into_iter().map(|upload| (upload.path, Hash::of(&upload.bytes))));
        link.scan = Some(scan);
        self.remote.memory.keep(self.session, link).map(|()| head)
    }

    fn record_page(&self, link: &mut Link, version_id: String, hash: Hash) -> Result<(), Failure> {
        (link.version_id, link.file.disk_hash, link.scan) = (version_id, hash, None);
        self.remote.memory.keep(self.session, link)
    }

    fn page(&self, link: &Link) -> LocalPage {
        LocalPage::new(&self.remote.project.root, &link.file, Limits::default().of_files())
    }

    async fn lock(&self) -> Result<Lock, Failure> {
        self.remote.memory.lock(&self.session.to_string()).await
    }

    async fn ask(&self, command: &str, mut arguments: Json) -> Result<Json, Failure> {
        arguments["session_id"] = self.session.to_string().into();
        self.remote.connection.ask(command, arguments).await
    }

    async fn head(&self) -> Result<String, Failure> {
        Ok(text(&self.ask("get_branch", json!({})).await?["branch"]["latestVersionId"]))
    }

    async fn export(&self, version_id: &str) -> Result<Vec<u8>, Failure> {
        content(&self.remote.connection.ask("export_version", json!({ "version_id": version_id })).await?)
    }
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
        let piece = |asset: &Json| format!("{}@{}", text(&asset["path"]), asset["offset"]);
        let pieces: Vec<_> =
            calls.iter().map(|call| call.iter().map(piece).collect::<Vec<_>>().join(" ")).collect();
        assert_eq!(pieces, ["empty@0 small@0", "large@0", "large@8388608 last@0"]);
    }
}
