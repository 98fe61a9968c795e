//! Finds an element of one capture in a later one.

use std::sync::Arc;

use agentic_html_engine::{Edit, NodeId};
use agentic_html_model::Position;

use super::shift::trace_of;
use crate::{CapturedPage, Result, Session};

/// The element that `selector` names in `old`. `None` in any doubt.
pub(super) async fn find_again(
    session: &Session,
    old: &Arc<CapturedPage>,
    selector: &str,
    new: &Arc<CapturedPage>,
) -> Result<Option<NodeId>> {
    let Ok(element) = old.document.resolve(selector) else { return Ok(None) };
    let files = session.snapshot(session.id().id(new.capture.version)).await?;
    let now_at = trace_of(session, old, element, &files).await?.source.map(|source| source.at);
    let (old, new) = (old.clone(), new.clone());
    let find = move || {
        let (was, is) = (&old.document, &new.document);
        let by_content = || {
            let moved =
                was.reanchor(&was.anchor(element, None).ok()?, &Edit::between(was.bytes(), is.bytes()), is)?;
            is.resolve(&moved.selector).ok()
        };
        let by_order = |then: Vec<NodeId>, now: Vec<NodeId>| {
            let is_as_many = then.len() == now.len();
            then.into_iter().zip(now).find(|(it, _)| is_as_many && *it == element).map(|(_, found)| found)
        };
        let by_source =
            || by_order(written_at(&old, &old.trace(element).source?.at), written_at(&new, now_at.as_ref()?));
        let by_shape = || {
            let [then, now] = [&old, &new].map(|page| in_body(page));
            let is_alike = then.iter().zip(&now).all(|(&a, &b)| was.tree().name(a) == is.tree().name(b));
            by_order(then, now).filter(|_| is_alike)
        };
        by_content().or_else(by_source).or_else(by_shape)
    };
    session.cores().run(find).await
}

fn in_body(page: &CapturedPage) -> Vec<NodeId> {
    let tree = page.document.tree();
    tree.subtree(page.document.body()).filter(|&node| tree.is_element(node)).collect()
}

fn written_at(page: &CapturedPage, at: &Position) -> Vec<NodeId> {
    let traces =
        page.capture.traces.iter().filter(|(_, it)| it.source.as_ref().is_some_and(|it| it.at == *at));
    traces.filter_map(|(&number, _)| page.document.element_numbered(number)).collect()
}
