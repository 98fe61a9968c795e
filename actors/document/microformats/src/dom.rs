/// A parsed page, as this library needs to see it.
///
/// Wherever a result has an `element`, that is a position among the page's elements in document
/// order, with the root at 0.
///
/// ```
/// use agentic_html_microformats::{Dom, extract};
///
/// /// A page of one element.
/// struct Lone(&'static str, Vec<(&'static str, &'static str)>);
///
/// impl Dom for Lone {
///     type Node = ();
///
///     fn root(&self) {}
///
///     fn children(&self, _: ()) -> impl Iterator<Item = ()> {
///         std::iter::empty()
///     }
///
///     fn tag(&self, _: ()) -> Option<&str> {
///         Some(self.0)
///     }
///
///     fn attributes(&self, _: ()) -> impl Iterator<Item = (&str, &str)> {
///         self.1.iter().map(|&(name, value)| (name, value))
///     }
///
///     fn text(&self, _: ()) -> Option<&str> {
///         None
///     }
/// }
///
/// let page = Lone("button", vec![("data-agent", "action"), ("data-agent-name", "ring")]);
/// assert_eq!(extract(&page)?.actions[0].name, "ring");
/// # Ok::<(), agentic_html_microformats::TooComplex>(())
/// ```
pub trait Dom {
    /// A cheap handle on a node.
    type Node: Copy;

    /// The outermost element, usually `html`.
    fn root(&self) -> Self::Node;

    /// A node's children in document order. A `<template>` has none, as in a browser.
    fn children(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;

    /// An element's local name, in lower case for HTML. `None` for other nodes.
    fn tag(&self, node: Self::Node) -> Option<&str>;

    /// An element's attributes in source order: lower-case names with decoded values.
    fn attributes(&self, node: Self::Node) -> impl Iterator<Item = (&str, &str)>;

    /// A text node's decoded text. `None` for other nodes, comments included.
    fn text(&self, node: Self::Node) -> Option<&str>;
}

/// Reading the page would take many times its own size, as when a thousand nested actions each
/// repeat all the text inside them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the page's annotations repeat its content too many times to be read")]
#[non_exhaustive]
pub struct TooComplex;
