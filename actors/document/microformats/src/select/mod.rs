//! Narrowing a graph to the resources that a task is about.

mod intent;
mod score;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::intent::Intent;
use crate::json::serialize_number;
use crate::{Graph, compact};

/// How readily [`select_tools`] leaves resources out.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SelectOptions {
    /// The most resources to keep. 10 by default.
    pub max_resources: usize,
    /// Pages with fewer resources are left whole. 4 by default.
    pub min_collection_size: usize,
    /// The share of the best score that a resource must reach. 0.5 by default.
    pub relative_threshold: f64,
    /// Whether to narrow at all.
    pub narrow: Narrow,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self { max_resources: 10, min_collection_size: 4, relative_threshold: 0.5, narrow: Narrow::Auto }
    }
}

/// When to narrow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Narrow {
    /// Unless the task ranges over the whole collection.
    Auto,
    /// Even then.
    Always,
    /// Keep everything.
    Never,
}

/// A graph for one task, and how it was chosen.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The resources kept, with the page's metadata and its own actions.
    pub result: Graph,
    /// Whether any resource was left out.
    pub narrowed: bool,
    /// Why, or why not.
    pub reason: String,
    /// How the task was read.
    pub intent: Intent,
    /// The top-level resources kept.
    pub shown: usize,
    /// The top-level resources of the page.
    pub total: usize,
    /// Every resource, best first. Empty unless narrowed.
    pub trace: Vec<Ranked>,
}

/// One resource's match with a task.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// `type#id`.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Higher is better.
    #[serde(serialize_with = "serialize_number")]
    pub score: f64,
    /// Whether it is in the result.
    pub kept: bool,
}

impl Selection {
    /// The result's compact graph. If narrowed, it tells its reader that it is a part of the page.
    pub fn compact(&self) -> Value {
        let Self { shown, total, .. } = self;
        let mut graph = compact::of(&self.result);
        if self.narrowed {
            let note = format!(
                "Only {shown} of the page's {total} resources are shown, chosen for the task. \
                 Read the page without an intent to see the rest."
            );
            graph["selection"] =
                json!({"narrowed": true, "resourcesShown": shown, "resourcesTotal": total, "note": note});
        }
        graph
    }
}

/// Keeps the resources that a task names. When in doubt it keeps them all, and says why.
///
/// ```
/// use agentic_html_microformats::{extract, select_tools};
///
/// let html = ["fern", "ivy", "moss", "palm"].map(|id| format!("<p data-agent=resource data-agent-id={id}>"));
/// # let dom = agentic_html_engine::Document::parse(html.concat().as_bytes().into(), Default::default())?;
/// let graph = extract(&dom)?;
/// assert_eq!(select_tools(&graph, "water the ferns", Default::default()).shown, 1);
/// assert_eq!(select_tools(&graph, "the cheapest fern", Default::default()).shown, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn select_tools(graph: &Graph, intent: &str, options: SelectOptions) -> Selection {
    let (intent, total) = (Intent::read(intent), graph.resources.len());
    let ranking = match rank(graph, &intent, options) {
        Ok(ranking) => ranking,
        Err(why) => {
            let (result, reason) = (graph.clone(), format!("Nothing was left out: {why}."));
            return Selection { result, narrowed: false, reason, intent, shown: total, total, trace: vec![] };
        }
    };
    let mut kept: Vec<_> = ranking.iter().filter(|(_, ranked)| ranked.kept).map(|&(at, _)| at).collect();
    kept.sort_unstable();
    let resources = kept.iter().map(|&at| graph.resources[at].clone()).collect();
    Selection {
        result: Graph { meta: graph.meta.clone(), resources, actions: graph.actions.clone() },
        narrowed: true,
        reason: format!("Kept the {} of {total} resources that best match the intent.", kept.len()),
        intent,
        shown: kept.len(),
        total,
        trace: ranking.into_iter().map(|(_, ranked)| ranked).collect(),
    }
}

/// The resources by falling score, each with its place in the page; or the reason to keep them all.
fn rank(graph: &Graph, intent: &Intent, options: SelectOptions) -> Result<Vec<(usize, Ranked)>, String> {
    if options.narrow == Narrow::Never {
        return Err("narrowing is off".into());
    }
    if intent.tokens.is_empty() {
        return Err("the intent has no words to rank by".into());
    }
    if graph.resources.len() < options.min_collection_size {
        return Err(format!("the page has fewer than {} resources", options.min_collection_size));
    }
    if let (Narrow::Auto, Some(cue)) = (options.narrow, &intent.aggregate_cue) {
        return Err(format!("\"{cue}\" ranges over the whole collection"));
    }
    let mut scores: Vec<_> = score::scores(&graph.resources, intent).into_iter().enumerate().collect();
    scores.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let best = scores.first().map_or(0.0, |&(_, score)| score);
    if best == 0.0 {
        return Err("no word of the intent tells the resources apart".into());
    }
    let matching = scores.partition_point(|&(_, score)| score >= best * options.relative_threshold);
    if matching == scores.len() {
        return Err("every resource matches about as well as the best".into());
    }
    let ranked = scores.into_iter().enumerate().map(|(place, (at, score))| {
        let kept = place < matching.min(options.max_resources);
        (at, Ranked { reference: graph.resources[at].reference(), score, kept })
    });
    Ok(ranked.collect())
}
