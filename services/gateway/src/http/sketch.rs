//! What the canvas needs besides the commands. These routes are its own, and change with it.

use std::{collections::HashMap, sync::Arc};

use agentic_html_session::Error;
use agentic_html_sketch::{Item, Sketch, kit};
use agentic_html_store::{DocumentKind, Hash, VersionNo};
use axum::{
    Json, Router,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    api::{enveloped, read_body},
    studio::Admitted,
};
use crate::{ApiError, catalog, gateway::Gateway};

/// Room for a selection of every item.
const LONGEST_REPORT: usize = 256 << 10;
/// The commands that are also WebMCP tools, each with the one parameter that it has there.
const TOOLS: [(&str, &str); 2] = [("napkin_describe", "frameId"), ("napkin_apply_operations", "operations")];

type Reply = Result<Json<Value>, ApiError>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/s/{session}/sketch/kit", get(kit_and_tools))
        .route("/s/{session}/sketch/items", get(items))
        .route("/s/{session}/sketch/images/{hash}", get(image))
        .route("/s/{session}/sketch/studio", post(report))
}

/// The studio's page for this session. Someone who is not admitted learns nothing of its kind.
pub(super) async fn page_for(
    gateway: &Gateway,
    session: &str,
    headers: &HeaderMap,
) -> Result<&'static str, ApiError> {
    if let Ok(session) = session.parse()
        && let Some(admitted) = Admitted::find(gateway, session, headers).await?
        && let Some(record) = gateway.store.session(&admitted.key).await?
        && let DocumentKind::Sketch(_) = record.kind
    {
        return Ok("sketch/index.html");
    }
    Ok("index.html")
}

async fn kit_and_tools(_: Admitted) -> Reply {
    let tool = |(name, parameter): (&str, &str)| {
        let command = catalog::find(name)?;
        let mut schema = catalog::input_schema(command);
        schema["properties"] = json!({ parameter: schema["properties"][parameter] });
        let hints = json!({ "readOnlyHint": !command.mutates, "untrustedContentHint": true });
        Ok(
            json!({ "name": name, "description": command.description, "inputSchema": schema, "annotations": hints }),
        )
    };
    let tools = TOOLS.into_iter().map(tool).collect::<Result<Value, ApiError>>()?;
    Ok(enveloped(
        json!({ "kit": serde_json::from_str::<Value>(kit::JSON).map_err(Error::from)?, "tools": tools }),
    ))
}

/// How the head differs from the version numbered `since`, or from an empty sketch.
async fn items(
    State(gateway): State<Arc<Gateway>>,
    Query(query): Query<HashMap<String, String>>,
    admitted: Admitted,
) -> Reply {
    let (call, session) = (admitted.context(gateway.clone()).call, admitted.key.session);
    let (name, head) = gateway.sessions.drawing(&call, session, None).await?;
    let known = match query.get("since").and_then(|number| number.parse::<VersionNo>().ok()) {
        Some(since) => gateway.sessions.drawing(&call, session, Some(since)).await?.1.sketch.clone(),
        None => Sketch::default(),
    };
    let list = move || {
        let changes = head.sketch.changes_since(&known).map(|change| match change.after {
            // The canvas has no use for a backdrop's layout.
            Some(Item::Backdrop(backdrop)) => {
                json!([
                    change.id,
                    agentic_html_sketch::Backdrop { layout: Arc::default(), ..backdrop.clone() }
                ])
            }
            after => json!([change.id, after]),
        });
        json!({ "name": name, "version": head.id.part, "changes": changes.collect::<Value>() })
    };
    Ok(enveloped(gateway.sessions.compute(list).await?))
}

async fn image(
    State(gateway): State<Arc<Gateway>>,
    Path((_, hash)): Path<(String, Hash)>,
    admitted: Admitted,
) -> Result<Response, ApiError> {
    let image = gateway
        .sessions
        .image(&admitted.context(gateway.clone()).call, admitted.key.session.id(hash))
        .await?;
    let headers = [
        (header::CONTENT_TYPE, image.media_type),
        (header::CACHE_CONTROL, "private, max-age=86400, immutable"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, image.bytes).into_response())
}

async fn report(State(gateway): State<Arc<Gateway>>, admitted: Admitted, body: Body) -> Reply {
    let report = serde_json::from_slice(&read_body(body, LONGEST_REPORT).await?);
    let report = report.map_err(|_| ApiError::invalid("arguments", "are not a canvas's report"))?;
    // Someone who may only look makes no gesture that an agent should wait for.
    if !admitted.viewer.read_only {
        gateway.sessions.report_studio(&admitted.key, report);
    }
    Ok(enveloped(json!({ "success": true })))
}
