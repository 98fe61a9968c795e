//! Reads of a version's pages.

use std::sync::Arc;

use agentic_html_engine::{self as engine, Document, NodeId, ResolveError};
use agentic_html_proto::v1::*;
use agentic_html_session::{Error as Refusal, Session, app, site};

use super::{Cx, Result, apps, cursor};
use crate::{CallError, present, registry::Handlers};

/// On a larger page even a view that needs no search could hold up an async thread.
const INDEXED_BYTES: usize = 2 << 20;
/// A project may be someone's whole home folder.
const BYTES_SEARCHED_ON_DISK: u64 = 64 << 20;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_document_outline).with(get_region).with(get_dom_snapshot).with(find_elements)
}

/// A short view of an element that the indexes name is over before another thread could be woken for it.
async fn short_view<T: Send + 'static>(
    session: &Session,
    document: Arc<Document>,
    selector: Option<String>,
    view: impl FnOnce(&Document, NodeId) -> T + Send + 'static,
) -> Result<T> {
    let size = document.bytes().len();
    if size <= INDEXED_BYTES
        && let Some(element) = document.indexed_element(selector.as_deref())
    {
        return Ok(view(&document, element));
    }
    let view = move || {
        let element = selector.map(|selector| resolve(&document, &selector)).transpose()?;
        Ok(view(&document, element.unwrap_or_else(|| document.body())))
    };
    session.cores().run_in_place(size, view).await?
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
    let max_depth = request.max_depth() as usize;
    let (session, site::Page { path, document, .. }) =
        cx.page(&request.version_id, request.path.as_deref(), request.selector.as_deref()).await?;
    let outline = move |document: &Document, from| document.outline(from, max_depth);
    let engine::Outline { root, truncated } =
        short_view(&session, document, request.selector, outline).await?;
    Ok(GetDocumentOutlineResponse {
        version_id: request.version_id,
        path,
        truncated,
        outline: Some(outline_node(root)),
    })
}

fn outline_node(engine::OutlineNode { tag, selector, text, children }: engine::OutlineNode) -> OutlineNode {
    OutlineNode { tag, selector, text, children: children.into_iter().map(outline_node).collect() }
}

async fn get_region(cx: Cx, request: GetRegionRequest) -> Result<GetRegionResponse> {
    let max_chars = request.max_chars() as usize;
    let (session, page) =
        cx.page(&request.version_id, request.path.as_deref(), Some(&request.selector)).await?;
    let site::Page { snapshot, path, document, capture } = page;
    let region = move |document: &Document, element| (element, document.region(element, max_chars));
    let (element, region) = short_view(&session, document, Some(request.selector), region).await?;
    let (source, source_candidates) = match &capture {
        Some(capture) => apps::source(app::trace_of(&session, capture, element, &snapshot).await?),
        None => Default::default(),
    };
    Ok(GetRegionResponse {
        version_id: request.version_id,
        path,
        selector: region.selector,
        tag: region.tag,
        attributes: attributes(region.attributes),
        outer_html: region.outer_html,
        text: region.text,
        parent: region.parent.map(|parent| ElementSummary { text: None, ..summary(parent) }),
        previous_sibling: region.previous_sibling.map(summary),
        next_sibling: region.next_sibling.map(summary),
        truncated: region.truncated,
        source,
        source_candidates,
    })
}

fn attributes(pairs: Vec<(String, String)>) -> Vec<Attribute> {
    pairs.into_iter().map(|(name, value)| Attribute { name, value }).collect()
}

fn summary(engine::Summary { selector, tag, text }: engine::Summary) -> ElementSummary {
    ElementSummary { selector, tag, text: Some(text), path: None }
}

async fn get_dom_snapshot(cx: Cx, request: GetDomSnapshotRequest) -> Result<GetDomSnapshotResponse> {
    let (session, site::Page { path, document, .. }) =
        cx.page(&request.version_id, request.path.as_deref(), request.selector.as_deref()).await?;
    let size = document.bytes().len();
    let snapshot = move || {
        let element = request.selector.map(|selector| document.resolve(&selector)).transpose();
        element.map(|element| document.snapshot(element))
    };
    let engine::Snapshot { html, root, truncated } =
        session.cores().run_in_place(size, snapshot).await?.map_err(|cause| {
            let code = match cause {
                ResolveError::Invalid { .. } => ErrorCode::SnapshotSelectorInvalid,
                ResolveError::NotFound { .. } => ErrorCode::SnapshotElementNotFound,
                ResolveError::Ambiguous { .. } => ErrorCode::AnchorAmbiguous,
            };
            refusal("selector", cause).recode(code)
        })?;
    Ok(GetDomSnapshotResponse { html, tree: Some(snapshot_node(root)), truncated, path })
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
    let version = cx.id(&request.version_id)?;
    let session = cx.at(version);
    let (mut lone_page, is_app) = (None, session.dev_server().await?.is_some());
    let globbed = match request.path.as_deref() {
        Some(pattern) if !is_app => site::pages_matching(&session, version, pattern).await?,
        _ => None,
    };
    let (snapshot, paths, mut left_out) = match globbed {
        Some((snapshot, paths)) => (snapshot, paths, 0),
        None => {
            let page = site::page(&session, version, request.path.as_deref(), None).await?;
            lone_page = Some(page.document);
            let left_out =
                if is_app || request.path.is_some() { 0 } else { page.snapshot.pages().count() - 1 };
            (page.snapshot, vec![page.path], left_out)
        }
    };
    if paths.is_empty() {
        return Err(CallError::invalid("path", "matches no page of this session. list_files has the paths"));
    }

    let (mut matches, mut total, mut budget) = (Vec::new(), 0, BYTES_SEARCHED_ON_DISK);
    for path in paths {
        let page = match lone_page.take() {
            None => site::look_at(&session, &snapshot, &path, &mut budget).await?,
            page => page,
        };
        let Some(page) = page else {
            left_out += 1;
            continue;
        };
        let (text, css, skipped, room) =
            (text.clone(), css.clone(), usize::saturating_sub(offset, total), limit - matches.len());
        let found = session.cores().run_in_place(page.bytes().len(), move || {
            page.find(text.as_deref(), css.as_deref(), skipped, room)
        });
        let found =
            found.await?.map_err(|cause| refusal("css", cause).recode(ErrorCode::SnapshotSelectorInvalid))?;
        total += found.total;
        matches.extend(
            found
                .matches
                .into_iter()
                .map(|found| ElementSummary { path: Some(path.clone()), ..summary(found) }),
        );
    }
    let elsewhere = match text.filter(|_| offset == 0) {
        Some(text) => site::find_text(&session, &snapshot, &text).await?,
        None => Vec::new(),
    };
    let next = offset.saturating_add(matches.len());
    Ok(FindElementsResponse {
        next_cursor: (next < total).then(|| next.to_string()),
        total: present::count(total),
        matches,
        elsewhere: elsewhere.into_iter().map(present::place).collect(),
        pages_not_searched: (left_out > 0).then(|| present::count(left_out)),
    })
}
