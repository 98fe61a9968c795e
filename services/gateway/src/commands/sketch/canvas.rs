//! The calls that only the canvas makes.

use std::sync::Arc;

use agentic_html_catalog as catalog;
use agentic_html_model::VersionNo;
use agentic_html_proto::studio::v1::*;
use agentic_html_session::sketch;
use agentic_html_sketch::{Backdrop, Item, Sketch, kit};
use serde_json::{Value, json};

use super::{Cx, Result};
use crate::{CallError, registry::Handlers};

/// Room for a selection of every item.
const LONGEST_REPORT: usize = 256 << 10;
/// The commands that are also WebMCP tools, each with the one parameter that it has there.
const TOOLS: [(&str, &str); 2] = [("napkin_describe", "frameId"), ("napkin_apply_operations", "operations")];

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_sketch_kit).with(get_sketch_items).with(cancel_capture).with(report_canvas)
}

async fn get_sketch_kit(_: Cx, _: GetSketchKitRequest) -> Result<GetSketchKitResponse> {
    let tool = |(name, parameter): (&str, &str)| {
        let command = catalog::find(name)?;
        let mut schema = catalog::input_schema(command);
        schema["properties"] = json!({ parameter: schema["properties"][parameter] });
        let hints = json!({ "readOnlyHint": !command.mutates, "untrustedContentHint": true });
        Ok(
            json!({ "name": name, "description": command.description, "inputSchema": schema, "annotations": hints }),
        )
    };
    let tools = TOOLS.into_iter().map(tool).collect::<Result<Value>>()?;
    Ok(GetSketchKitResponse { kit: kit::JSON.into(), tools: tools.to_string() })
}

async fn get_sketch_items(cx: Cx, request: GetSketchItemsRequest) -> Result<GetSketchItemsResponse> {
    let session = cx.session(None).await?;
    let (name, head) = sketch::drawing(&cx.at(session), &cx.sessions().sketches, None).await?;
    let known = match request.since.map(VersionNo) {
        Some(since) => {
            sketch::drawing(&cx.at(session), &cx.sessions().sketches, Some(since)).await?.1.sketch.clone()
        }
        None => Sketch::default(),
    };
    let list = move || {
        let changes = head.sketch.changes_since(&known).map(|change| match change.after {
            // The canvas has no use for what only Trace reads.
            Some(Item::Backdrop(backdrop)) => {
                json!([
                    change.id,
                    Backdrop { layout: Arc::default(), traced: Arc::default(), ..backdrop.clone() }
                ])
            }
            after => json!([change.id, after]),
        });
        let changes = changes.collect::<Value>().to_string();
        GetSketchItemsResponse { name, version: head.id.part.0, changes }
    };
    Ok(cx.sessions().cores().run(list).await?)
}

async fn cancel_capture(cx: Cx, request: CancelCaptureRequest) -> Result<CancelCaptureResponse> {
    let key = cx.key_of(catalog::find("capture_page")?, &request.key);
    cx.sessions().sketches.cancellations.cancel(cx.call.key(cx.session(None).await?), key);
    Ok(CancelCaptureResponse {})
}

async fn report_canvas(cx: Cx, request: ReportCanvasRequest) -> Result<ReportCanvasResponse> {
    let text = Some(request.report).filter(|text| text.len() <= LONGEST_REPORT);
    let report = text.and_then(|text| serde_json::from_str(&text).ok());
    let report = report.ok_or_else(|| CallError::invalid("report", "is not a canvas's report"))?;
    cx.sessions().sketches.studios.report(&cx.call.key(cx.session(None).await?), report);
    Ok(ReportCanvasResponse {})
}
