use std::{collections::BTreeSet, ops::Range};

use agentic_html_engine as engine;
use agentic_html_proto::v1::*;
use agentic_html_session::{Address, Error as Refusal};
use agentic_html_store::{self as store, Id, Metadata, Origin, SessionId, VersionNo};

use super::{Cx, Result, cursor, note_output};
use crate::{CallError, present, registry::Handlers};

const FIRST: VersionNo = VersionNo(1);

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(get_version_history)
        .with(create_version)
        .with(checkout_version)
        .with(compare_versions)
        .with(export_version)
        .with(sync_source)
}

fn label(version: VersionNo) -> String {
    format!("v{version}")
}

async fn get_version_history(cx: Cx, request: GetVersionHistoryRequest) -> Result<GetVersionHistoryResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    let first = cursor(request.cursor.as_deref())?.unwrap_or(FIRST);
    let history = cx.sessions().history(&cx.call, session, first, request.limit()).await?;
    let versions: Vec<_> =
        history.versions.into_iter().map(|(record, notes)| version(session, record, notes)).collect();
    let edge = |child: &Version| Some(VersionEdge { from: child.parent_id.clone()?, to: child.id.clone() });
    let graph = VersionGraph {
        nodes: versions.clone(),
        edges: versions.iter().filter_map(edge).collect(),
        root_id: session.id(FIRST).to_string(),
        current_id: session.id(history.head).to_string(),
    };
    let next_cursor = history.next.map(|next| next.to_string());
    Ok(GetVersionHistoryResponse {
        versions,
        graph: Some(graph),
        session_id: session.to_string(),
        next_cursor,
    })
}

fn version(session: SessionId, record: store::Version, notes_sent: usize) -> Version {
    let origin = match record.origin {
        Origin::Opened => VersionOrigin::Opened,
        Origin::Patch => VersionOrigin::Patch,
        Origin::Rewrite => VersionOrigin::Rewrite,
        Origin::Checkout => VersionOrigin::Checkout,
        Origin::Revert => VersionOrigin::Revert,
        Origin::OutsideEdit => VersionOrigin::OutsideEdit,
        Origin::Assets => VersionOrigin::Assets,
        Origin::Drawing => VersionOrigin::Drawing,
        Origin::Undo => VersionOrigin::Undo,
        Origin::Redo => VersionOrigin::Redo,
    };
    let notes_named: BTreeSet<_> = record.notes.into_values().collect();
    Version {
        id: session.id(record.number).to_string(),
        version: label(record.number),
        timestamp: present::time(record.created_at),
        annotation_count: present::count(notes_sent),
        sealed: notes_sent > 0,
        html_size: record.size,
        parent_id: record.parent.map(|parent| session.id(parent).to_string()),
        author: present::author(&record.author),
        run_id: record.run.map(|run| session.id(run).to_string()),
        origin: origin.into(),
        fork: record.fork,
        annotation_ids: notes_named.into_iter().map(|note| session.id(note).to_string()).collect(),
        metadata: record
            .metadata
            .map(|Metadata { agent, prompt_summary }| VersionMetadata { agent, prompt_summary }),
    }
}

async fn create_version(cx: Cx, request: CreateVersionRequest) -> Result<CreateVersionResponse> {
    let (parent, html) = (cx.id(&request.parent_id)?, request.html_content.unwrap_or_default());
    let metadata =
        request.metadata.map(|VersionMetadata { agent, prompt_summary }| Metadata { agent, prompt_summary });
    let made = cx.sessions().create_version(&cx.call, parent, html, metadata, request.fork).await?;
    Ok(CreateVersionResponse {
        version_id: made.version.to_string(),
        version: label(made.version.part),
        write_back: present::write_back(&cx.call, made.write_back),
    })
}

async fn checkout_version(cx: Cx, request: CheckoutVersionRequest) -> Result<CheckoutVersionResponse> {
    let made =
        cx.sessions().checkout(&cx.call, cx.id(&request.version_id)?, request.keep_annotations()).await?;
    let write_back = present::write_back(&cx.call, made.write_back);
    Ok(CheckoutVersionResponse { working_version_id: made.version.to_string(), write_back })
}

async fn compare_versions(cx: Cx, request: CompareVersionsRequest) -> Result<CompareVersionsResponse> {
    let side = async |id: &str| {
        let page = cx.sessions().page(&cx.call, cx.id(id)?).await?;
        let notes = cx.sessions().notes(&cx.call, page.id, false).await?.notes;
        Ok::<_, CallError>((page, note_output::annotations(&cx, notes).await?))
    };
    let ((a, annotations_a), (b, annotations_b)) =
        (side(&request.version_a).await?, side(&request.version_b).await?);
    let (size, a, b) = (a.size().max(b.size()), a.document.clone(), b.document.clone());
    let compare = move || (diff(engine::Diff::between(&a, &b)), a.agent_warnings(&b));
    let (diff, warnings) = cx.sessions().compute_over(size, compare).await?;
    Ok(CompareVersionsResponse { diff: Some(diff), annotations_a, annotations_b, warnings })
}

fn diff(diff: engine::Diff) -> Diff {
    let hunks = diff.hunks.into_iter().map(|hunk| Hunk {
        old_start: present::count(hunk.old_start),
        old_lines: present::count(hunk.old_lines),
        new_start: present::count(hunk.new_start),
        new_lines: present::count(hunk.new_lines),
        content: hunk.content,
    });
    let (additions, deletions) = (present::count(diff.additions), present::count(diff.deletions));
    Diff { additions, deletions, hunks: hunks.collect(), raw: diff.raw }
}

async fn export_version(cx: Cx, request: ExportVersionRequest) -> Result<ExportVersionResponse> {
    let id: Id<VersionNo> = cx.id(&request.version_id)?;
    if let Some(path) = &request.asset {
        return export_asset(&cx, id, path, &request).await;
    }
    let name = cx.sessions().branch(&cx.call, id).await?.name;
    let (bytes, encoding) = match cx.sessions().page(&cx.call, id).await {
        Ok(page) => (page.document.bytes().clone(), page.document.encoding()),
        // Limits that were lowered must not keep anyone from their own page.
        Err(Refusal::Page(_)) => (cx.sessions().content(&cx.call, id).await?.into(), "unknown"),
        Err(refusal) => return Err(refusal.into()),
    };
    let piece = piece(&request, bytes.len() as u64)?;
    let content_base64 = bytes[piece.start as usize..piece.end as usize].to_vec();
    Ok(exported(name, encoding, content_base64, piece, bytes.len() as u64))
}

async fn export_asset(
    cx: &Cx,
    id: Id<VersionNo>,
    path: &str,
    request: &ExportVersionRequest,
) -> Result<ExportVersionResponse> {
    let (_, manifest) = cx.sessions().manifest(&cx.call, id).await?;
    let absent =
        || CallError::invalid("asset", "is none of this version's assets. list_assets has their paths");
    let asset = manifest.assets.get(path).ok_or_else(absent)?;
    let piece = piece(request, asset.size)?;
    let bytes = cx.sessions().asset_content(&cx.call, id, asset, piece.clone()).await?;
    Ok(exported(path.into(), "", bytes, piece, asset.size))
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

async fn sync_source(cx: Cx, request: SyncSourceRequest) -> Result<SyncSourceResponse> {
    if !cx.caller.may_sync_source {
        let message =
            "This key may not call sync_source, which bypasses the gate. Use apply_patch or create_version.";
        return Err(CallError::new(ErrorCode::Forbidden, message));
    }
    let expected: Id<VersionNo> = cx.id(&request.expected_version_id)?;
    if cx
        .optional_id(request.session_id.as_deref())?
        .is_some_and(|named: SessionId| named != expected.session())
    {
        return Err(CallError::invalid("expected_version_id", "is a version of another session"));
    }
    let made =
        cx.sessions().sync_source(&cx.call, expected, request.html_base64.unwrap_or_default().into()).await?;
    Ok(SyncSourceResponse {
        session_id: expected.session.to_string(),
        version_id: made.version.to_string(),
        write_back: present::write_back(&cx.call, made.write_back),
    })
}
