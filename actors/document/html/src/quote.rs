//! Words that an element is expected to hold.

use serde::{Deserialize, Serialize};

/// Some of an element's text. `prefix` and `suffix` choose among occurrences inside the element.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub exact: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suffix: Option<String>,
}
