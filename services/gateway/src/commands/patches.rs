use agentic_html_engine as engine;
use agentic_html_model::{Id, NoteNo, SessionId};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Made,
    edits::{self, Batch, NotedPatch, Operation, Recording, Report},
    verify::VerifyOptions,
};

use super::{Cx, Result, note_input};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(apply_patch).with(preview_patch).with(record_edit).with(revert_annotation)
}

/// Three replies have the report's fields under the same names.
macro_rules! with_report {
    ($reply:ident { $($field:ident: $value:expr),* }, $report:expr) => {{
        let Report { applied, failures, diff, additions, deletions, files, gate, verification, warnings } = $report;
        $reply {
            $($field: $value,)*
            applied_count: present::count(applied),
            failed_patches: failures.into_iter().map(present::failed_patch).collect(),
            diff,
            additions: present::count(additions),
            deletions: present::count(deletions),
            files: files.into_iter().map(present::file_diff).collect(),
            gate: Some(present::gate(gate)),
            verification: Some(present::verification(verification)),
            warnings,
        }
    }};
}

async fn apply_patch(cx: Cx, request: ApplyPatchRequest) -> Result<ApplyPatchResponse> {
    let ApplyPatchRequest {
        version_id,
        patches,
        atomic,
        fork,
        require_verified,
        resolve,
        expect,
        fragment,
        ..
    } = request;
    let (base, verify) = (
        cx.id(&version_id)?,
        (request.verify || require_verified).then_some(VerifyOptions {
            expect,
            fragment,
            routes: Vec::new(),
        }),
    );
    let batch =
        Batch { base, patches: noted(&cx, patches)?, atomic, fork, verify, require_verified, resolve };
    let Made { version, write_back, report } = edits::apply(&cx.at(base), cx.renderer(), batch).await?;
    let write_back = present::write_back(&cx.call, write_back);
    Ok(with_report!(
        ApplyPatchResponse { new_version_id: version.to_string(), write_back: write_back },
        report
    ))
}

async fn preview_patch(cx: Cx, request: PreviewPatchRequest) -> Result<PreviewPatchResponse> {
    let include_html = request.include_html();
    let PreviewPatchRequest { version_id, patches, verify, atomic, expect, fragment, .. } = request;
    let (base, verify) =
        (cx.id(&version_id)?, verify.then_some(VerifyOptions { expect, fragment, routes: Vec::new() }));
    let batch = Batch { atomic, verify, ..Batch::new(base, noted(&cx, patches)?) };
    let preview = edits::preview(&cx.at(base), cx.renderer(), batch, include_html).await?;
    Ok(with_report!(PreviewPatchResponse { preview_html: preview.html }, preview.report))
}

async fn record_edit(cx: Cx, request: RecordEditRequest) -> Result<RecordEditResponse> {
    if cx.gateway.settings.is_hosted() && !cx.caller.may_sync_source {
        let message = "This key may not call record_edit, whose edits bypass the gate. Use apply_patch, or a key made with --may-sync-source.";
        return Err(CallError::new(ErrorCode::Forbidden, message));
    }
    let RecordEditRequest { session_id, annotation_ids, paths, summary, verify, expect, resolve, .. } =
        request;
    let notes: Vec<Id<NoteNo>> = annotation_ids.iter().map(|id| cx.id(id)).collect::<Result<_>>()?;
    let session = match (cx.optional_id::<SessionId>(session_id.as_deref())?, notes.first()) {
        (None, Some(&note)) => cx.at(note),
        _ => cx.at(cx.session(session_id.as_deref()).await?),
    };
    let verify = verify.then_some(VerifyOptions { expect, fragment: None, routes: Vec::new() });
    let recording = Recording { notes, paths, summary, verify, resolve };
    let Made { version, report, .. } = edits::record(&session, cx.renderer(), recording).await?;
    Ok(RecordEditResponse {
        new_version_id: version.to_string(),
        files: report.files.into_iter().map(present::file_diff).collect(),
        diff: report.diff,
        verification: Some(present::verification(report.verification)),
        warnings: report.warnings,
    })
}

async fn revert_annotation(cx: Cx, request: RevertAnnotationRequest) -> Result<RevertAnnotationResponse> {
    let note = cx.id(&request.annotation_id)?;
    let Made { version, write_back, report } = edits::revert(&cx.at(note), note).await?;
    let write_back = present::write_back(&cx.call, write_back);
    Ok(with_report!(
        RevertAnnotationResponse { new_version_id: version.to_string(), write_back: write_back },
        report
    ))
}

fn noted(cx: &Cx, patches: Vec<Patch>) -> Result<Vec<NotedPatch>> {
    let noted = patches.into_iter().enumerate().map(|(index, mut patch)| {
        let (path, note) = (patch.path.take().filter(|path| !path.is_empty()), patch.annotation_id.take());
        let operation = match patch.action() {
            Action::AddFile => Operation::AddFile(cx.optional_id(patch.image_id.as_deref())?),
            _ => edit(patch, path.is_some())
                .map_err(|(field, fault)| CallError::invalid(&format!("patches[{index}].{field}"), fault))?,
        };
        Ok(NotedPatch { operation, path, note, capture: None })
    });
    noted.collect()
}

/// The error is a field, and what is wrong with it.
fn edit(patch: Patch, has_path: bool) -> std::result::Result<Operation, (&'static str, &'static str)> {
    let (action, position) =
        (action(patch.action()).ok_or(("action", "is required"))?, position(patch.position()));
    let Patch { selector, content, old_content, quote, name, destination, rule, all, count, .. } = patch;
    match (selector.is_empty(), &rule) {
        (true, None) if !has_path => {
            return Err(("selector", "is required, unless a `rule` or a stylesheet's `path` is given"));
        }
        (false, Some(_)) => return Err(("rule", "cannot go with `selector`")),
        _ => {}
    }
    let (quote, count) = (quote.map(note_input::quote), count.map(|count| count as usize));
    let patch = engine::Patch {
        content,
        old_content,
        quote,
        name,
        destination,
        position,
        all,
        count,
        ..engine::Patch::new(selector, action)
    };
    Ok(Operation::Edit(patch.into(), rule))
}

fn action(action: Action) -> Option<engine::Action> {
    Some(match action {
        Action::Replace => engine::Action::Replace,
        Action::Delete => engine::Action::Delete,
        Action::InsertBefore => engine::Action::InsertBefore,
        Action::InsertAfter => engine::Action::InsertAfter,
        Action::Prepend => engine::Action::Prepend,
        Action::Append => engine::Action::Append,
        Action::ModifyStyle => engine::Action::ModifyStyle,
        Action::SetText => engine::Action::SetText,
        Action::ReplaceText => engine::Action::ReplaceText,
        Action::SetAttribute => engine::Action::SetAttribute,
        Action::RemoveAttribute => engine::Action::RemoveAttribute,
        Action::Move => engine::Action::Move,
        _ => return None,
    })
}

fn position(position: Position) -> Option<engine::Position> {
    Some(match position {
        Position::Before => engine::Position::Before,
        Position::After => engine::Position::After,
        Position::Prepend => engine::Position::Prepend,
        Position::Append => engine::Position::Append,
        _ => return None,
    })
}
