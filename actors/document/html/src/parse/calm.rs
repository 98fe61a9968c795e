//! Tells when the tree builder's whole state follows from the ancestors of the current node.
//!
//! The builder is *calm* when its stack is exactly those ancestors, none is a template, no formatting element
//! is active, and its form pointer is the form among them. Just after a tag and before `</body>`, nothing else
//! of its state can matter: the insertion mode follows from the stack, a list of markers alone acts as an empty
//! list does, and the frameset flag only counts on a page that has a `<frameset>`.

use std::cell::RefCell;

use html5ever::local_name;
use html5ever::tree_builder::{Tracer, TreeBuilder};

use super::sink::{Handle, Sink};
use crate::tree::{Namespace, NodeId, Tree};

/// Looking takes time in proportion to the depth, and real pages are far shallower.
const MAX_DEPTH: usize = 128;

/// The nodes that the builder holds: the document, its stack, active formatting, `head` and the form.
#[derive(Default)]
pub(super) struct Held(RefCell<Vec<NodeId>>);

impl Tracer for Held {
    type Handle = Handle;

    fn trace_handle(&self, handle: &Handle) {
        self.0.borrow_mut().push(handle.id);
    }
}

impl Held {
    pub(super) fn is_calm(&mut self, builder: &TreeBuilder<Handle, Sink>) -> bool {
        let (tree, current) = (builder.sink.tree(), builder.sink.current());
        if tree.depth(current) > MAX_DEPTH {
            return false;
        }
        self.0.get_mut().clear();
        builder.trace_handles(self);
        only_ancestors(&tree, self.0.get_mut(), current)
    }
}

fn only_ancestors(tree: &Tree, held: &[NodeId], current: NodeId) -> bool {
    let mut form = None;
    for (index, pair) in held.windows(2).enumerate() {
        let (id, node) = (pair[1], tree.node(pair[1]));
        if node.parent != pair[0] {
            return false;
        }
        match (node.namespace, &node.name) {
            (Namespace::Html, &local_name!("template")) => return false,
            (Namespace::Html, &local_name!("form")) => form = Some(id),
            _ => {}
        }
        if id == current {
            // `head` is set by the time that anything is open in `html`, so it is the one node before the form.
            return index > 0 && held.get(index + 3..) == Some(form.as_slice());
        }
    }
    false
}
