//! What an agent reads of a page. Every view is bounded and names its elements with selectors.

mod find;
mod region;
mod trees;

pub use find::Found;
pub use region::Region;
pub use trees::{Outline, OutlineNode, Snapshot, SnapshotNode};

use crate::text::abridge;
use crate::{Document, NodeId};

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

impl Document {
    /// The `body` element, or the `frameset` that stands in its place.
    pub fn body(&self) -> NodeId {
        let (tree, root) = (self.tree(), self.tree().root());
        tree.child_elements(root)
            .find(|&id| matches!(tree.html_name(id), "body" | "frameset"))
            .unwrap_or(root)
    }

    fn summary(&self, element: NodeId) -> Summary {
        Summary {
            selector: self.selector(element),
            tag: self.tree().name(element).to_owned(),
            text: abridge(&self.text_in(element), SUMMARY_CHARS),
        }
    }
}
