//! Pictures of a page, an element or a region.

use agentic_html_engine::NodeId;

use crate::backend::Backend;
use crate::error::{RenderError, Result};
use crate::render::{Canvas, Focus, Render, Shot, compute, shortfalls};
use crate::{Image, Page, Rect, Viewport};

/// A picture of anything taller shows its top.
const MAX_HEIGHT: f32 = 16_384.0;
/// Around an element, for its shadow and its setting.
const MARGIN: f32 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subject {
    Page,
    Element(NodeId),
    Region(Rect),
    /// A region that goes where an element goes. It was marked when the element's box was `seen_at`.
    Beside {
        element: NodeId,
        seen_at: Rect,
        region: Rect,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Screenshot {
    pub image: Image,
    /// It shows only the top of its subject.
    pub truncated: bool,
    /// How it may differ from what a reader sees.
    pub warnings: Vec<String>,
}

pub(crate) async fn take(
    backend: &Backend,
    tenant: &str,
    page: &Page,
    viewport: Viewport,
    subject: Subject,
) -> Result<Screenshot> {
    let shoot = async {
        let plain = Shot::plain(viewport);
        let mut render = backend.render(tenant, page, plain).await?;
        let (mut area, focus) = locate(&render, page, subject)?;
        if focus.is_some() {
            render = backend.render(tenant, page, Shot { focus, ..plain }).await?;
            area = locate(&render, page, subject)?.0;
        }
        let (height, mut warnings) =
            (area.bottom().min(render.layout.height) - area.y, shortfalls(&[&render]));
        let area = Rect { height: area.height.min(MAX_HEIGHT), ..area };
        let image = compute(move || Canvas::new(render).crop(area)).await?.ok_or(RenderError::NotShown)?;
        let truncated = height > MAX_HEIGHT.min(image.height as f32 + 2.0 * MARGIN);
        if truncated {
            let cut = format!(
                "The picture is cut: it shows the first {} of {height:.0} px. Name an element further down to see more.",
                image.height
            );
            warnings.insert(0, cut);
        }
        Ok(Screenshot { image, truncated, warnings })
    };
    backend.admit(tenant, Box::pin(shoot)).await
}

/// Where the subject is, and what to focus on if this render misses some of it.
fn locate(render: &Render, page: &Page, subject: Subject) -> Result<(Rect, Option<Focus>)> {
    let (layout, captured) = (&render.layout, render.captured());
    let whole = Rect { height: layout.height.ceil(), ..captured };
    let is_below = |area: Rect| area.y > MAX_HEIGHT && area.bottom().min(layout.height) > captured.bottom();
    match subject {
        Subject::Page => Ok((whole, None)),
        Subject::Region(area) => Ok((area, is_below(area).then_some(Focus::Row(area.y as u32)))),
        Subject::Beside { element, seen_at, region } => {
            let node = layout.find(page.document.node_number(element)).map(|node| &layout[node]);
            let Some(node) = node.filter(|node| !node.rect.is_empty()) else {
                return locate(render, page, Subject::Region(region));
            };
            let area = region.shift(node.rect.x - seen_at.x, node.rect.y - seen_at.y);
            let is_scrolled_out = !node.rect.intersect(node.outer.port).same_size(node.rect);
            let focus = node.source.filter(|_| is_scrolled_out).map(Focus::Element);
            Ok((area, focus.or(is_below(area).then_some(Focus::Row(area.y as u32)))))
        }
        Subject::Element(element) => {
            let (tree, number) = (page.document.tree(), page.document.node_number(element));
            // An implied `body` or `tbody` has no stamp, but its content does.
            let Some(node) = layout.find(number) else {
                if tree.depth(element) <= 2 && tree.name(element) != "head" {
                    return Ok((whole, None));
                }
                let child =
                    tree.child_elements(element).find_map(|it| layout.find(page.document.node_number(it)));
                let parent = child.and_then(|child| layout[child].parent).ok_or(RenderError::NotShown)?;
                return Ok((layout.extent(parent), None));
            };
            let area =
                Some(layout.extent(node)).filter(|area| !area.is_empty()).ok_or(RenderError::NotShown)?;
            let in_port = area.intersect(layout[node].outer.port);
            let is_missed = is_below(area) || !in_port.same_size(area);
            Ok((in_port.grow(MARGIN, MARGIN), is_missed.then_some(Focus::Element(number))))
        }
    }
}
