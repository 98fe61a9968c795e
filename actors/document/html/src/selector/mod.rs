//! Names elements with selectors, and finds them again.
//!
//! The `selectors` crate has the last word on what matches. The first few look-ups on a page just walk
//! it, which is all that one patch needs. Later ones, and naming, share an [`Index`].

mod dialect;
mod element;
mod grammar;
mod index;
mod naming;
#[cfg(test)]
mod tests;
mod walk;
mod work;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use self::element::is_shadow_root;
use crate::{NodeId, Tree};
use dialect::Step;
use index::Index;

pub(crate) const MAX_CANDIDATES: usize = 10;
/// About as many walks as it costs to build the index.
const WALKS_BEFORE_INDEX: usize = 16;
/// Longer paths go straight to the index, which follows them without recursion.
const MAX_WALKED_STEPS: usize = 32;
/// Matching recurses once for each combinator.
const MAX_MATCHED_BYTES: usize = 2048;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ResolveError {
    /// Not CSS at all, or too costly to match.
    #[error("{reason}")]
    Invalid { reason: String },
    /// No match, or CSS outside the dialect. `candidates` are our selectors for what that CSS matches.
    #[error("{reason}")]
    NotFound { reason: String, candidates: Vec<String> },
    #[error("the selector matches {total} elements; use one of the candidates, or find_elements to list all")]
    Ambiguous { total: usize, candidates: Vec<String> },
}

impl ResolveError {
    fn invalid(why: &str) -> Self {
        let remedy = "take one from get_document_outline, get_region or find_elements";
        Self::Invalid { reason: format!("the selector cannot be used: {why}; {remedy}") }
    }
}

/// What a page keeps between look-ups.
#[derive(Default)]
pub(crate) struct Cache {
    index: OnceLock<Index>,
    walks: AtomicUsize,
}

/// The ids and classes that a selector names, unescaped.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct SelectorKeys {
    pub(crate) ids: Vec<String>,
    pub(crate) classes: Vec<String>,
}

impl SelectorKeys {
    /// `None` for a selector outside the dialect.
    pub(crate) fn of(selector: &str) -> Option<Self> {
        let list = grammar::parse(selector).ok()?;
        let mut keys = Self::default();
        for step in dialect::steps(&list)? {
            keys.ids.extend(step.ids.into_iter().map(str::to_owned));
            keys.classes.extend(step.classes.into_iter().map(str::to_owned));
        }
        Some(keys)
    }
}

/// Looks elements up in one page.
pub(crate) struct Lookup<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) cache: &'a Cache,
}

impl Lookup<'_> {
    pub(crate) fn resolve(&self, selector: &str) -> Result<NodeId, ResolveError> {
        let (found, in_dialect) = self.query(selector)?;
        let candidates =
            || found.iter().take(MAX_CANDIDATES).map(|&element| self.selector(element)).collect();
        match found[..] {
            // The dialect cannot name a few oddities, so their own selectors count too.
            [only] if in_dialect || self.selector(only) == selector => Ok(only),
            [] if in_dialect => Err(ResolveError::NotFound {
                reason: "no element matches the selector; take a current one from get_document_outline or \
                         find_elements"
                    .to_owned(),
                candidates: Vec::new(),
            }),
            _ if in_dialect => Err(ResolveError::Ambiguous { total: found.len(), candidates: candidates() }),
            _ => Err(ResolveError::NotFound {
                reason: format!(
                    "a target is named with type, #id, .class, :nth-of-type(k), `>` and spaces only; {}",
                    match found.len() {
                        0 => "as CSS this matches nothing either, so look with find_elements".to_owned(),
                        count => format!("as CSS this matches {count}, so use one of the candidates"),
                    }
                ),
                candidates: candidates(),
            }),
        }
    }

    pub(crate) fn selector(&self, element: NodeId) -> String {
        naming::selector(self.tree, self.index(), element)
    }

    pub(crate) fn has_index(&self) -> bool {
        self.cache.index.get().is_some()
    }

    /// The element whose own selector is `css`, if the index is built and leads to it.
    pub(crate) fn indexed_element(&self, css: &str) -> Option<NodeId> {
        let index = self.cache.index.get().filter(|_| css.len() <= MAX_MATCHED_BYTES)?;
        let list = grammar::parse(css).ok()?;
        let steps = dialect::steps(&list).filter(|steps| index.has_one_origin(steps))?;
        index.narrow(&steps).first().copied().filter(|&element| self.selector(element) == css)
    }

    pub(crate) fn select(&self, css: &str) -> Result<Vec<NodeId>, ResolveError> {
        Ok(self.query(css)?.0)
    }

    /// The matches, and whether `css` is in the dialect.
    fn query(&self, css: &str) -> Result<(Vec<NodeId>, bool), ResolveError> {
        let list = grammar::parse(css).map_err(ResolveError::invalid)?;
        let steps = dialect::steps(&list);
        let is_long = css.len() > MAX_MATCHED_BYTES;
        let narrowed = steps.as_deref().filter(|steps| is_long || self.wants_index(steps));
        let narrowed = narrowed.map(|steps| self.index().narrow(steps));
        let found = match narrowed {
            // Our own selector is known to match, and confirming it would count the siblings again.
            Some(few) if few.len() == 1 && self.selector(few[0]) == css => Some(few),
            Some(few) if few.is_empty() => Some(few),
            _ if is_long => return Err(ResolveError::invalid("it is too long")),
            Some(few) => element::matching(self.tree, &list, few.into_iter()),
            None => match &steps {
                Some(steps) => {
                    element::matching(self.tree, &list, walk::narrow(self.tree, steps).into_iter())
                }
                None => element::matching(self.tree, &list, self.tree.elements()),
            },
        };
        let found = found.ok_or_else(|| ResolveError::invalid("matching it on this page takes too long"))?;
        Ok((found, steps.is_some()))
    }

    fn wants_index(&self, steps: &[Step]) -> bool {
        self.cache.index.get().is_some()
            || steps.len() > MAX_WALKED_STEPS
            || self.cache.walks.fetch_add(1, Ordering::Relaxed) >= WALKS_BEFORE_INDEX
    }

    fn index(&self) -> &Index {
        self.cache.index.get_or_init(|| Index::new(self.tree))
    }
}
