//! What a page offers to agents. Nothing here fetches or sends anything.

use agentic_html_catalog::quoted;
use agentic_html_engine::{Document, encode_page};
use agentic_html_microformats::{self as microformats, Prepared};
use agentic_html_proto::v1::*;
use serde_json::{Map, Value as Json};

use super::{Cx, Result};
use crate::{CallError, inspection, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(inspect_page).with(prepare_action)
}

async fn read<T: Send + 'static>(
    cx: &Cx,
    (version, path): (Option<String>, Option<String>),
    html: Option<String>,
    read: impl FnOnce(&Document) -> Result<T> + Send + 'static,
) -> Result<T> {
    match (version, html) {
        (Some(version), None) => {
            let (_, page) = cx.page(&version, path.as_deref(), None).await?;
            cx.sessions().cores().run_over(page.size(), move || read(&page.document)).await?
        }
        (None, Some(html)) => {
            let limits = cx.sessions().limits();
            limits.check_text(&html)?;
            let limits = limits.of_page();
            cx.sessions()
                .cores()
                .run_over(html.len(), move || read(&inspection::parse(encode_page(&html), limits)?))
                .await?
        }
        _ => Err(CallError::invalid("version_id", "or `html` is required, but not both")),
    }
}

async fn inspect_page(cx: Cx, request: InspectPageRequest) -> Result<InspectPageResponse> {
    let view = request.view();
    let InspectPageRequest { version_id, html, intent, origin, path, .. } = request;
    origin.as_deref().map(inspection::check_origin).transpose()?;
    read(&cx, (version_id, path), html, move |page| {
        let (result, selection) = inspection::view(page, view, intent.as_deref(), origin.as_deref())?;
        let selection = selection.map(|selection| Narrowing {
            narrowed: selection.narrowed,
            reason: selection.reason,
            shown: present::count(selection.shown),
            total: present::count(selection.total),
        });
        Ok(InspectPageResponse { result: canonical(result), selection })
    })
    .await
}

async fn prepare_action(cx: Cx, request: PrepareActionRequest) -> Result<PrepareActionResponse> {
    let PrepareActionRequest { version_id, html, tool, target, args, origin, path } = request;
    inspection::check_origin(&origin)?;
    let args = args.map(|args| serde_json::from_str::<Map<_, _>>(&args)).transpose();
    let args = args.map_err(|_| CallError::invalid("args", "must be an object"))?;
    read(&cx, (version_id, path), html, move |page| {
        let graph = microformats::extract(page)?;
        let action = graph.find_action(&tool, target.as_deref()).ok_or_else(|| {
            let target = target.map(|target| format!(" for {}", quoted(&target))).unwrap_or_default();
            CallError::invalid(
                "tool",
                format!("names no action of the page{target}. inspect_page lists them"),
            )
        })?;
        let prepared =
            microformats::prepare_action(action, args.as_ref(), Some(&origin)).map_err(|error| {
                CallError::invalid("args", format!("do not fit: {}", error.message.trim_end_matches('.')))
            })?;
        let Prepared { method, url, headers, body, confirmation_required, blocked, warnings, .. } = prepared;
        let (method, headers, body) = (method.as_str().into(), canonical(headers), canonical(body));
        Ok(PrepareActionResponse { method, url, headers, body, confirmation_required, blocked, warnings })
    })
    .await
}

fn canonical(json: impl Into<Json>) -> String {
    microformats::to_json(&json.into()).expect("a JSON value can be written as JSON")
}
