//! The roles of keys and members, as the API and as the store have them.

use agentic_html_proto::v1::KeyRole;
use agentic_html_store as store;

use crate::CallError;

pub(super) fn shown(role: store::KeyRole) -> KeyRole {
    match role {
        store::KeyRole::Viewer => KeyRole::Viewer,
        store::KeyRole::Reviewer => KeyRole::Reviewer,
        store::KeyRole::Agent => KeyRole::Agent,
        store::KeyRole::Admin => KeyRole::Admin,
    }
}

pub(super) fn stored(role: KeyRole) -> Result<store::KeyRole, CallError> {
    match role {
        KeyRole::Viewer => Ok(store::KeyRole::Viewer),
        KeyRole::Reviewer => Ok(store::KeyRole::Reviewer),
        KeyRole::Agent => Ok(store::KeyRole::Agent),
        KeyRole::Admin => Ok(store::KeyRole::Admin),
        _ => Err(CallError::invalid("role", "is required")),
    }
}
