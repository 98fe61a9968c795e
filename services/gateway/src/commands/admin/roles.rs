//! The roles of keys and members, as the API and as the store have them.

use agentic_html_model as model;
use agentic_html_proto::v1::KeyRole;

use crate::CallError;

pub(super) fn shown(role: model::KeyRole) -> KeyRole {
    match role {
        model::KeyRole::Viewer => KeyRole::Viewer,
        model::KeyRole::Reviewer => KeyRole::Reviewer,
        model::KeyRole::Agent => KeyRole::Agent,
        model::KeyRole::Admin => KeyRole::Admin,
    }
}

pub(super) fn stored(role: KeyRole) -> Result<model::KeyRole, CallError> {
    match role {
        KeyRole::Viewer => Ok(model::KeyRole::Viewer),
        KeyRole::Reviewer => Ok(model::KeyRole::Reviewer),
        KeyRole::Agent => Ok(model::KeyRole::Agent),
        KeyRole::Admin => Ok(model::KeyRole::Admin),
        _ => Err(CallError::invalid("role", "is required")),
    }
}
