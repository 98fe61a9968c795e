//! A version's exact bytes: one file, or all of them as a zip.

use std::ops::Range;

use agentic_html_proto::v1::*;
use agentic_html_session::{Error as Refusal, FileKind, Session, Snapshot, site};

use super::{Cx, Result};
use crate::{CallError, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(export_version)
}

async fn export_version(cx: Cx, request: ExportVersionRequest) -> Result<ExportVersionResponse> {
    let version = cx.id(&request.version_id)?;
    let session = cx.at(version);
    let (snapshot, mut path) = site::file(&session, version, request.path.as_deref()).await?;
    let session_name = session.record().await?.name;
    if request.format() == VersionFormat::Zip {
        let zip = site::zip(&session, &snapshot).await?;
        let (size, stem) = (zip.len() as u64, session_name.strip_suffix(".html").unwrap_or(&session_name));
        let piece = piece(&request, size)?;
        return Ok(exported(
            format!("{stem}.zip"),
            "",
            zip[piece.start as usize..piece.end as usize].into(),
            piece,
            size,
        ));
    }
    if let Some(asset) = &request.asset {
        let listed = site::listed_url(&session).await?;
        let absent =
            || CallError::invalid("asset", "is none of this version's assets. list_assets has their paths");
        path = snapshot.files.paths().find(|path| listed(path) == *asset).ok_or_else(absent)?.into();
    }

    let encoding = if request.asset.is_some() { "" } else { encoding(&session, &snapshot, &path).await? };
    let file = site::open_file(&session, &snapshot, &path).await?;
    let (size, piece) = (file.size, piece(&request, file.size)?);
    let name = request.asset.unwrap_or(if path == snapshot.entry && snapshot.pages().nth(1).is_none() {
        session_name
    } else {
        path
    });
    Ok(exported(name, encoding, file.read(piece.clone()).await?, piece, size))
}

async fn encoding(session: &Session, snapshot: &Snapshot, path: &str) -> Result<&'static str> {
    if snapshot.kind_of(path) != FileKind::Page {
        return Ok("");
    }
    match session.document(snapshot, path).await {
        // Limits that were lowered must not keep anyone from their own page.
        Err(Refusal::Page(_)) => Ok("unknown"),
        page => Ok(page?.encoding()),
    }
}

fn piece(request: &ExportVersionRequest, total_bytes: u64) -> Result<Range<u64>> {
    if request.offset > total_bytes {
        return Err(CallError::invalid("offset", format!("is past the end, which is at {total_bytes}")));
    }
    Ok(request.offset..request.offset.saturating_add(request.max_bytes.unwrap_or(u64::MAX)).min(total_bytes))
}

fn exported(
    name: String,
    encoding: &str,
    bytes: Vec<u8>,
    piece: Range<u64>,
    total_bytes: u64,
) -> ExportVersionResponse {
    let next_offset = (piece.end < total_bytes).then_some(piece.end);
    ExportVersionResponse { content_base64: bytes, encoding: encoding.into(), name, total_bytes, next_offset }
}
