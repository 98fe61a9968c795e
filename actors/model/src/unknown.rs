use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The fields that a later release has added to a record.
///
/// During a rolling upgrade an older node reads such a record, changes it and writes it back. So each
/// record that is ever rewritten has one of these, flattened.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unknown(BTreeMap<String, serde_json::Value>);
