//! What a render lacks: files that did not come, and the work of scripts that threw.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::Render;
use crate::chromium::{Outcome, Request};
use crate::network::shorten;

const MAX_FILES: usize = 8;
const MAX_ERRORS: usize = 3;

/// What a script threw and did not catch, as `page/freeze.js` reports it.
#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct ScriptError {
    pub message: String,
    /// The URL of the file that threw, or nothing.
    pub file: String,
    /// The number of the `script` element that was running.
    pub element: Option<u32>,
}

impl ScriptError {
    pub(crate) fn brief(&self) -> String {
        format!("{:.200}", shorten(&self.message))
    }
}

/// Warnings for whoever looks at these renders of one version.
pub(crate) fn shortfalls(renders: &[&Render]) -> Vec<String> {
    let requests = renders.iter().flat_map(|render| &render.requests);
    let missing: BTreeSet<_> = requests.filter(|(_, outcome)| **outcome != Outcome::Loaded).collect();
    let mut warnings: Vec<_> =
        missing.iter().take(MAX_FILES).map(|&(request, &outcome)| missing_file(request, outcome)).collect();
    if missing.len() > MAX_FILES {
        warnings.push(format!("{} more are missing.", missing.len() - MAX_FILES));
    }
    let errors: BTreeSet<_> =
        renders.iter().flat_map(|render| &render.errors).map(ScriptError::brief).collect();
    warnings.extend(errors.iter().take(MAX_ERRORS).map(|error| format!("A script stops with \"{error}\".")));
    warnings
}

fn missing_file(request: &Request, outcome: Outcome) -> String {
    let why = match outcome {
        Outcome::Pending => "It did not arrive in time.",
        _ if request.is_local() => "It is not among the session's assets.",
        Outcome::Failed => "Its host does not have it.",
        _ => "Its host is not in --render-allow, or did not serve it.",
    };
    format!("The {} {} is missing. {why}", request.resource.noun(), request.url)
}
