//! One pass over a page's annotations.

mod action;
mod meta;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

pub(crate) use self::meta::meta_script;
use crate::json::key_rank;
use crate::tree::{Element, Tree};
use crate::{Action, Dom, Graph, Property, Resource, TooComplex, TypeHint, coerce};

/// Graphs are walked recursively, by serialisers and by `Drop` too.
const MAX_NESTING: usize = 32;

/// Reads what a page offers to agents.
///
/// Nothing is read from a region marked `data-agent-ignore="true"`, or whose `data-agent-trust` is other
/// than `system` or `verified`. Disabled actions are left out.
///
/// ```
/// let html = r#"
///   <button data-agent="action" data-agent-name="search" data-agent-method="get">Search</button>
///   <div data-agent-trust="untrusted"><a data-agent="action" data-agent-name="spam"></a></div>"#;
/// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
/// let graph = agentic_html_microformats::extract(&dom)?;
/// assert_eq!(
///     agentic_html_microformats::to_json(&graph.actions)?,
///     r#"[{"name":"search","method":"GET","description":"Search"}]"#
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn extract(dom: &impl Dom) -> Result<Graph, TooComplex> {
    graph_of(&Tree::new(dom))
}

/// The version of the format that a page announces in `<meta name="agent-annotations">`.
pub fn announced_version(dom: &impl Dom) -> Option<String> {
    let tree = Tree::new(dom);
    let mut metas = tree.elements().filter(|element| element.tag() == "meta");
    let announcement = metas.find(|meta| meta.attribute("name") == Some("agent-annotations"))?;
    announcement.attribute("content").map(str::to_owned)
}

pub(crate) fn graph_of(tree: &Tree) -> Result<Graph, TooComplex> {
    let mut builder =
        Builder { graph: Graph { meta: meta::read(tree), ..Graph::default() }, open: Vec::new() };
    let lookups = action::Lookups::new(tree);
    let mut ordinal = 0;
    for element in tree.elements().filter(|element| element.is_annotated()) {
        if !element.region().excluded {
            builder.close_until(|open| open.contains(element));
            if element.is_resource() {
                builder.open(element);
            } else if element.is_action() && !element.is_disabled() {
                let owner = builder.open.last().map(|open| open.element);
                builder.actions().push(action::read(element, owner, ordinal, &lookups));
            }
            if let (Some(name), Some(owner)) = (element.filled("prop"), builder.open.last_mut()) {
                owner.add_property(name, element);
            }
        }
        ordinal += usize::from(element.is_action());
    }
    builder.close_until(|_| false);
    tree.finish(builder.graph)
}

struct Builder<'t> {
    graph: Graph,
    /// The resources around the current element, outermost first.
    open: Vec<Open<'t>>,
}

struct Open<'t> {
    element: Element<'t>,
    resource: Resource,
    property_at: HashMap<&'t str, usize>,
}

impl<'t> Builder<'t> {
    fn open(&mut self, element: Element<'t>) {
        let [kind, id, version] = ["type", "id", "version"].map(|name| owned(element, name));
        let resource = Resource { kind, id, version, element: element.position(), ..Resource::default() };
        self.open.push(Open { element, resource, property_at: HashMap::new() });
    }

    fn close_until(&mut self, stays: impl Fn(Element) -> bool) {
        while let Some(Open { mut resource, .. }) = self.open.pop_if(|open| !stays(open.element)) {
            resource.properties.sort_by_key(|property| key_rank(&property.name));
            // Those lifted from below the limit were closed before their own ancestors.
            resource.children.sort_by_key(|child| child.element);
            let depth = self.open.len().min(MAX_NESTING - 1);
            match self.open[..depth].last_mut() {
                Some(parent) => parent.resource.children.push(resource),
                None => self.graph.resources.push(resource),
            }
        }
    }

    fn actions(&mut self) -> &mut Vec<Action> {
        self.open.last_mut().map_or(&mut self.graph.actions, |open| &mut open.resource.actions)
    }
}

impl<'t> Open<'t> {
    fn add_property(&mut self, name: &'t str, element: Element) {
        let (typehint, stated) = (typehint(element), element.annotation("value"));
        let raw = stated.map_or_else(|| element.text(), str::to_owned);
        let value = coerce(&raw, typehint);
        let properties = &mut self.resource.properties;
        match self.property_at.entry(name) {
            Entry::Occupied(at) => {
                let first = &mut properties[*at.get()];
                if first.values.is_empty() {
                    first.values.push(first.value.clone());
                }
                first.values.push(value);
            }
            Entry::Vacant(at) => {
                at.insert(properties.len());
                let currency = owned(element, "currency");
                let is_price = typehint == TypeHint::Currency || currency.is_some() || name == "price";
                let shown_price = (is_price && stated.is_some()).then(|| element.text());
                let (name, values) = (name.to_owned(), Vec::new());
                properties.push(Property { name, value, values, typehint, currency, raw, shown_price });
            }
        }
    }
}

fn owned(element: Element, annotation: &str) -> Option<String> {
    element.filled(annotation).map(str::to_owned)
}

fn typehint(element: Element) -> TypeHint {
    element.annotation("typehint").and_then(TypeHint::parse).unwrap_or(TypeHint::String)
}
