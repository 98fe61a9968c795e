//! What an agent reads of a page. Every view is bounded and names its elements with selectors.

mod find;
mod region;
mod trees;

pub use find::Found;
pub(crate) use find::find;
pub use region::Region;
pub(crate) use region::region;
pub use trees::{Outline, OutlineNode, Snapshot, SnapshotNode};
pub(crate) use trees::{outline, snapshot};

use crate::text::abridge;
use crate::{Document, NodeId, lookup};

const SUMMARY_CHARS: usize = 120;
/// A path can be as long as the page is deep, so a count of elements alone does not bound a view.
const MAX_SELECTOR_BYTES: usize = 16 << 20;

/// Enough of an element to recognise it and ask for more.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Summary {
    pub selector: String,
    pub tag: String,
    /// The start of its text; empty when it has none.
    pub text: String,
}

/// See [`Document::body`].
pub(crate) fn body(page: &Document) -> NodeId {
    let (tree, root) = (page.tree(), page.tree().root());
    tree.child_elements(root).find(|&id| matches!(tree.html_name(id), "body" | "frameset")).unwrap_or(root)
}

fn summary(page: &Document, element: NodeId) -> Summary {
    Summary {
        selector: lookup::selector(page, element),
        tag: page.tree().name(element).to_owned(),
        text: abridge(&lookup::text_in(page, element), SUMMARY_CHARS),
    }
}
