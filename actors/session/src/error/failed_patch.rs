use agentic_html_engine::FailureCode;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedPatch {
    pub index: usize,
    pub code: FailureCode,
    pub reason: String,
    #[serde(default)]
    pub path: String,
    pub selector: String,
    pub note: Option<String>,
    pub candidates: Vec<String>,
}
