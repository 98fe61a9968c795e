use agentic_html_engine as engine;
use agentic_html_proto::v1::*;
use agentic_html_session::{Batch, Made, NotedPatch, Report, VerifyOptions};

use super::{Cx, Result, note_input};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(apply_patch).with(preview_patch).with(revert_annotation)
}

/// Three replies have the report's fields under the same names.
macro_rules! with_report {
    ($reply:ident { $($field:ident: $value:expr),* }, $report:expr) => {{
        let Report { applied, failures, diff, additions, deletions, gate, verification, warnings } = $report;
        $reply {
            $($field: $value,)*
            applied_count: present::count(applied),
            failed_patches: failures.into_iter().map(present::failed_patch).collect(),
            diff,
            additions: present::count(additions),
            deletions: present::count(deletions),
            gate: Some(present::gate(gate)),
            verification: Some(present::verification(verification)),
            warnings,
        }
    }};
}

async fn apply_patch(cx: Cx, request: ApplyPatchRequest) -> Result<ApplyPatchResponse> {
    let ApplyPatchRequest { version_id, patches, atomic, fork, require_verified, expect, fragment, .. } =
        request;
    let verify = (request.verify || require_verified).then_some(VerifyOptions { expect, fragment });
    let batch =
        Batch { base: cx.id(&version_id)?, patches: noted(patches)?, atomic, fork, verify, require_verified };
    let Made { version, write_back, report } = cx.sessions().apply_patch(&cx.call, batch).await?;
    Ok(with_report!(
        ApplyPatchResponse {
            new_version_id: version.to_string(),
            write_back: present::write_back(&cx.call, write_back)
        },
        report
    ))
}

async fn preview_patch(cx: Cx, request: PreviewPatchRequest) -> Result<PreviewPatchResponse> {
    let include_html = request.include_html();
    let PreviewPatchRequest { version_id, patches, verify, atomic, expect, fragment, .. } = request;
    let verify = verify.then_some(VerifyOptions { expect, fragment });
    let (base, patches) = (cx.id(&version_id)?, noted(patches)?);
    let batch = Batch { base, patches, atomic, fork: false, verify, require_verified: false };
    let preview = cx.sessions().preview_patch(&cx.call, batch).await?;
    let html = preview.document.filter(|_| include_html).map(|document| document.text().to_owned());
    Ok(with_report!(PreviewPatchResponse { preview_html: html }, preview.report))
}

async fn revert_annotation(cx: Cx, request: RevertAnnotationRequest) -> Result<RevertAnnotationResponse> {
    let Made { version, write_back, report } =
        cx.sessions().revert_note(&cx.call, cx.id(&request.annotation_id)?).await?;
    Ok(with_report!(
        RevertAnnotationResponse {
            new_version_id: version.to_string(),
            write_back: present::write_back(&cx.call, write_back)
        },
        report
    ))
}

fn noted(patches: Vec<Patch>) -> Result<Vec<NotedPatch>> {
    let noted = patches.into_iter().enumerate().map(|(index, patch)| {
        let unknown = || CallError::invalid(&format!("patches[{index}].action"), "is required");
        let (action, position) = (action(patch.action()).ok_or_else(unknown)?, position(patch.position()));
        let Patch { selector, content, old_content, quote, annotation_id, name, destination, .. } = patch;
        let quote = quote.map(note_input::quote);
        let patch =
            engine::Patch { selector, action, content, old_content, quote, name, destination, position };
        Ok(NotedPatch { patch, note: annotation_id })
    });
    noted.collect()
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
