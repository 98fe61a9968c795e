//! An app's page as a static document, with what its framework says of each element.

pub(crate) mod claims;
mod html;
mod script;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use agentic_html_engine::{Document, Limits, NodeId, ParseError};
use serde::Deserialize;

use self::claims::Claims;
pub use self::script::capture_script;
use crate::served::{MapOf, Served, map_of};

const MAX_MODULES: usize = 500;
const MAX_ERROR_LEN: usize = 4000;

#[derive(Clone)]
pub struct Captured {
    pub document: Arc<Document>,
    /// From the number that `numberOf` gave an element to its number in the document.
    pub numbers: BTreeMap<u32, u32>,
    /// Why the app did not build, if its dev server says so.
    pub build_error: Option<String>,
    pub(crate) claims: Arc<Claims>,
    /// By the index that claims name them with.
    pub(crate) elements: Arc<HashMap<usize, NodeId>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CaptureError {
    #[error("the capture is not what the capture script gives: {0}")]
    Malformed(String),
    #[error(transparent)]
    Page(#[from] ParseError),
}

#[derive(Deserialize)]
struct Answer {
    nodes: Vec<html::Node>,
    #[serde(default)]
    quirks: bool,
    #[serde(default)]
    claims: Claims,
    error: Option<String>,
}

impl Captured {
    /// Reads the answer of [`capture_script`], which a page can make whatever it likes.
    pub fn read(json: &str, limits: Limits) -> Result<Self, CaptureError> {
        // Claims and JSON's own syntax take more room than the page.
        let limit = limits.max_bytes.saturating_mul(4);
        if json.len() > limit {
            return Err(ParseError::TooLarge { size: json.len(), limit }.into());
        }
        let answer: Answer =
            serde_json::from_str(json).map_err(|error| CaptureError::Malformed(error.to_string()))?;
        if answer.nodes.len() > limits.max_nodes {
            return Err(ParseError::TooManyNodes { limit: limits.max_nodes }.into());
        }
        let (text, starts) = html::write(&answer.nodes, answer.quirks);
        let document = Document::parse(text.into_bytes().into(), limits)?;
        let tree = document.tree();
        if !html::is_static(tree) {
            return Err(CaptureError::Malformed("it would run a script".to_owned()));
        }
        let indexed = |element| Some((*starts.get(&tree.start_tag(element)?.start)?, element));
        let elements: HashMap<usize, NodeId> = tree.elements().filter_map(indexed).collect();
        let numbered = |(index, node): (usize, &html::Node)| {
            Some((node.number?, document.node_number(*elements.get(&index)?)))
        };
        let numbers = answer.nodes.iter().enumerate().filter_map(numbered).collect();
        let build_error = answer.error.map(|error| error.chars().take(MAX_ERROR_LEN).collect());
        let (claims, elements) = (Arc::new(answer.claims), Arc::new(elements));
        Ok(Self { document: Arc::new(document), numbers, build_error, claims, elements })
    }

    /// The paths, with their queries, that [`crate::trace`] still needs from the app's origin: modules, and
    /// then their source maps. Fetch them, and ask again until there are none.
    pub fn wants(&self, served: &Served) -> Vec<String> {
        let modules: BTreeSet<&str> =
            self.claims.react.iter().filter_map(|claim| Some(&*claim.frame.as_ref()?.module)).collect();
        let wanted = |module| match map_of(module, served) {
            MapOf::Wants(path) => Some(path),
            _ => None,
        };
        let paths: BTreeSet<String> = modules.into_iter().take(MAX_MODULES).filter_map(wanted).collect();
        paths.into_iter().collect()
    }
}

impl fmt::Debug for Captured {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Captured");
        fields
            .field("elements", &self.elements.len())
            .field("build_error", &self.build_error)
            .finish_non_exhaustive()
    }
}
