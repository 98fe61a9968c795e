use std::collections::BTreeSet;

use agentic_html_engine as engine;
use agentic_html_model::{self as model, Id, Metadata, Origin, SessionId, VersionNo};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Address, edits, notes, site,
    versions::{self, Comparison, Rewrite},
};

use super::{Cx, Result, cursor, note_output};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(get_version_history)
        .with(create_version)
        .with(checkout_version)
        .with(compare_versions)
        .with(sync_source)
}

fn label(version: VersionNo) -> String {
    format!("v{version}")
}

async fn get_version_history(cx: Cx, request: GetVersionHistoryRequest) -> Result<GetVersionHistoryResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    let first = cursor(request.cursor.as_deref())?.unwrap_or(VersionNo::FIRST);
    let history = versions::history(&cx.at(session), first, request.limit()).await?;
    let versions: Vec<_> =
        history.versions.into_iter().map(|(record, notes)| version(session, record, notes)).collect();
    let edge = |child: &Version| Some(VersionEdge { from: child.parent_id.clone()?, to: child.id.clone() });
    let graph = VersionGraph {
        nodes: versions.clone(),
        edges: versions.iter().filter_map(edge).collect(),
        root_id: session.id(VersionNo::FIRST).to_string(),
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

pub(super) fn origin(origin: Origin) -> VersionOrigin {
    match origin {
        Origin::Opened => VersionOrigin::Opened,
        Origin::Patch => VersionOrigin::Patch,
        Origin::Rewrite => VersionOrigin::Rewrite,
        Origin::Checkout => VersionOrigin::Checkout,
        Origin::Revert => VersionOrigin::Revert,
        Origin::OutsideEdit => VersionOrigin::OutsideEdit,
        Origin::Assets => VersionOrigin::Assets,
        Origin::Recorded => VersionOrigin::Recorded,
        Origin::BeforeRecorded => VersionOrigin::BeforeRecorded,
        Origin::Drawing => VersionOrigin::Drawing,
        Origin::Undo => VersionOrigin::Undo,
        Origin::Redo => VersionOrigin::Redo,
    }
}

fn version(session: SessionId, record: model::Version, notes_sent: usize) -> Version {
    let model::Touched { paths, count, sources } = record.touched.unwrap_or_default();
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
        origin: origin(record.origin).into(),
        before_id: record.before.map(|before| session.id(before).to_string()),
        file_count: present::count(count + sources.len()),
        paths: [sources, paths].concat(),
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
    let rewrite = Rewrite { parent, path: request.path, html, metadata, fork: request.fork };
    let made = versions::create(&cx.at(parent), rewrite).await?;
    Ok(CreateVersionResponse {
        version_id: made.version.to_string(),
        version: label(made.version.part),
        write_back: present::write_back(&cx.call, made.write_back),
    })
}

async fn checkout_version(cx: Cx, request: CheckoutVersionRequest) -> Result<CheckoutVersionResponse> {
    let target = cx.id(&request.version_id)?;
    let made = versions::checkout(&cx.at(target), target, request.keep_annotations()).await?;
    let write_back = present::write_back(&cx.call, made.write_back);
    Ok(CheckoutVersionResponse { working_version_id: made.version.to_string(), write_back })
}

async fn compare_versions(cx: Cx, request: CompareVersionsRequest) -> Result<CompareVersionsResponse> {
    let side = async |id: &str| {
        let version = cx.id(id)?;
        let session = cx.at(version);
        let (snapshot, listing) =
            (session.snapshot(version).await?, notes::list(&session, version, false).await?);
        Ok::<_, CallError>((snapshot, note_output::annotations(&cx, listing.notes).await?))
    };
    let ((a, annotations_a), (b, annotations_b)) =
        (side(&request.version_a).await?, side(&request.version_b).await?);
    let session = cx.at(b.id);
    let Comparison { files, warnings } = versions::compare(&session, &a, &b, request.path.as_deref()).await?;
    let count = |(path, diff): &(String, engine::Diff)| {
        present::file_diff(edits::FileDiff {
            path: path.clone(),
            additions: diff.additions,
            deletions: diff.deletions,
        })
    };
    Ok(CompareVersionsResponse {
        files: files.iter().map(count).collect(),
        affected_pages: site::affected_pages(&session, &a, &b).await?,
        diff: Some(diff(files, &b.entry)),
        annotations_a,
        annotations_b,
        warnings,
    })
}

/// Past a size, the remaining files are only counted.
fn diff(files: Vec<(String, engine::Diff)>, entry: &str) -> Diff {
    const MOST_BYTES: usize = 1 << 20;
    let (mut all, is_only_entry) = (Diff::default(), matches!(&files[..], [(only, _)] if only == entry));
    for (path, diff) in files {
        all.additions += present::count(diff.additions);
        all.deletions += present::count(diff.deletions);
        if all.raw.len() < MOST_BYTES {
            let diff = if is_only_entry { diff } else { diff.named(&path) };
            all.raw += &diff.raw;
            all.hunks.extend(diff.hunks.into_iter().map(|hunk| Hunk {
                old_start: present::count(hunk.old_start),
                old_lines: present::count(hunk.old_lines),
                new_start: present::count(hunk.new_start),
                new_lines: present::count(hunk.new_lines),
                content: hunk.content,
                path: path.clone(),
            }));
        }
    }
    all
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
    let made = versions::sync_source(
        &cx.at(expected),
        expected,
        request.path,
        request.html_base64.unwrap_or_default().into(),
    )
    .await?;
    Ok(SyncSourceResponse {
        session_id: expected.session.to_string(),
        version_id: made.version.to_string(),
        write_back: present::write_back(&cx.call, made.write_back),
    })
}
