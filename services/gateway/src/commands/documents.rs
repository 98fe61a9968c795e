//! Reads of one version's page.

use agentic_html_engine::{self as engine, Document, NodeId, ResolveError};
use agentic_html_proto::v1::*;
use agentic_html_session::Error as Refusal;

use super::{Cx, Result, cursor};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_document_outline).with(get_region).with(get_dom_snapshot).with(find_elements)
}

async fn read<T: Send + 'static>(
    cx: &Cx,
    version: &str,
    read: impl FnOnce(&Document) -> Result<T> + Send + 'static,
) -> Result<T> {
    let page = cx.sessions().page(&cx.call, cx.id(version)?).await?;
    cx.sessions().compute_over(page.size(), move || read(&page.document)).await?
}

fn refusal(parameter: &str, cause: ResolveError) -> CallError {
    Refusal::Anchor { parameter: parameter.into(), cause }.into()
}

fn resolve(document: &Document, selector: &str) -> Result<NodeId> {
    document.resolve(selector).map_err(|cause| refusal("selector", cause))
}

async fn get_document_outline(
    cx: Cx,
    request: GetDocumentOutlineRequest,
) -> Result<GetDocumentOutlineResponse> {
    let (max_depth, selector) = (request.max_depth() as usize, request.selector);
    let outline = read(&cx, &request.version_id, move |document| {
        let from = selector.map(|selector| resolve(document, &selector)).transpose()?;
        Ok(document.outline(from.unwrap_or_else(|| document.body()), max_depth))
    });
    let engine::Outline { root, truncated } = outline.await?;
    Ok(GetDocumentOutlineResponse {
        version_id: request.version_id,
        truncated,
        outline: Some(outline_node(root)),
    })
}

fn outline_node(engine::OutlineNode { tag, selector, text, children }: engine::OutlineNode) -> OutlineNode {
    OutlineNode { tag, selector, text, children: children.into_iter().map(outline_node).collect() }
}

async fn get_region(cx: Cx, request: GetRegionRequest) -> Result<GetRegionResponse> {
    let (max_chars, selector) = (request.max_chars() as usize, request.selector);
    let region = move |document: &Document| Ok(document.region(resolve(document, &selector)?, max_chars));
    let region = read(&cx, &request.version_id, region).await?;
    Ok(GetRegionResponse {
        version_id: request.version_id,
        selector: region.selector,
        tag: region.tag,
        attributes: attributes(region.attributes),
        outer_html: region.outer_html,
        text: region.text,
        parent: region.parent.map(|parent| ElementSummary { text: None, ..summary(parent) }),
        previous_sibling: region.previous_sibling.map(summary),
        next_sibling: region.next_sibling.map(summary),
        truncated: region.truncated,
    })
}

fn attributes(pairs: Vec<(String, String)>) -> Vec<Attribute> {
    pairs.into_iter().map(|(name, value)| Attribute { name, value }).collect()
}

fn summary(engine::Summary { selector, tag, text }: engine::Summary) -> ElementSummary {
    ElementSummary { selector, tag, text: Some(text) }
}

async fn get_dom_snapshot(cx: Cx, request: GetDomSnapshotRequest) -> Result<GetDomSnapshotResponse> {
    read(&cx, &request.version_id, move |document| {
        let element =
            request.selector.map(|selector| document.resolve(&selector)).transpose().map_err(|cause| {
                let code = match cause {
                    ResolveError::Invalid { .. } => ErrorCode::SnapshotSelectorInvalid,
                    ResolveError::NotFound { .. } => ErrorCode::SnapshotElementNotFound,
                    ResolveError::Ambiguous { .. } => ErrorCode::AnchorAmbiguous,
                };
                refusal("selector", cause).recode(code)
            })?;
        let engine::Snapshot { html, root, truncated } = document.snapshot(element);
        Ok(GetDomSnapshotResponse { html, tree: Some(snapshot_node(root)), truncated })
    })
    .await
}

fn snapshot_node(node: engine::SnapshotNode) -> SnapshotNode {
    SnapshotNode {
        tag: node.tag,
        selector: node.selector,
        attributes: attributes(node.attributes),
        text_content: node.text_content,
        children: node.children.into_iter().map(snapshot_node).collect(),
    }
}

async fn find_elements(cx: Cx, request: FindElementsRequest) -> Result<FindElementsResponse> {
    let (offset, limit) = (cursor(request.cursor.as_deref())?.unwrap_or(0), request.limit() as usize);
    let [text, css] = [request.text, request.css].map(|given| given.filter(|given| !given.trim().is_empty()));
    if text.is_none() && css.is_none() {
        return Err(CallError::invalid("text", "or `css` is required"));
    }
    read(&cx, &request.version_id, move |document| {
        let found = document.find(text.as_deref(), css.as_deref(), offset, limit);
        let found =
            found.map_err(|cause| refusal("css", cause).recode(ErrorCode::SnapshotSelectorInvalid))?;
        let next = offset.saturating_add(found.matches.len());
        Ok(FindElementsResponse {
            next_cursor: (next < found.total).then(|| next.to_string()),
            total: present::count(found.total),
            matches: found.matches.into_iter().map(summary).collect(),
        })
    })
    .await
}
