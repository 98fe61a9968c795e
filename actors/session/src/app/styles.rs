//! Leads from a rule in a captured page to the stylesheet, or to the utility class, that it comes from.

use std::sync::Arc;

use agentic_html_engine::NodeId;
use agentic_html_model::{Place, Position, SourceKind};
use agentic_html_source::{self as source, Project};

use super::{capture::project, shift::trace_of};
use crate::{CapturedPage, Result, Session, Snapshot};

pub(crate) struct StyleFinder {
    page: Arc<CapturedPage>,
    snapshot: Arc<Snapshot>,
    project: Arc<Project>,
}

impl StyleFinder {
    pub(crate) async fn new(
        session: &Session,
        page: &Arc<CapturedPage>,
        snapshot: &Arc<Snapshot>,
    ) -> Result<Self> {
        let project = project(session, snapshot).await?.into();
        Ok(Self { page: page.clone(), snapshot: snapshot.clone(), project })
    }

    /// `style` is the `<style>` that holds the rule.
    pub(crate) async fn place(
        &self,
        session: &Session,
        element: NodeId,
        style: NodeId,
        selector: &str,
        property: &str,
    ) -> Result<Option<Place>> {
        let position = |Position { path, line, column }| source::Position { path, line, column };
        let tag =
            trace_of(session, &self.page, element, &self.snapshot).await?.source.map(|it| source::Source {
                at: position(it.at),
                kind: if it.kind == SourceKind::Tag { source::Kind::Tag } else { source::Kind::Component },
                instances: it.instances,
                used_from: it.used_from.into_iter().map(position).collect(),
            });
        let (project, page) = (self.project.clone(), self.page.document.clone());
        let (selector, property) = (selector.to_owned(), property.to_owned());
        let find = move || source::style_position(&project, &page, style, &selector, &property, tag.as_ref());
        Ok(session.cores().run(find).await?.map(|at| Place { path: at.path, line: at.line }))
    }
}
