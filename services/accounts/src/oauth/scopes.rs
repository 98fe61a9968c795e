use agentic_html_model::KeyRole;

/// A scope is a role. None manages the team, so an admin's agent is only an agent.
pub const SCOPES: [(&str, KeyRole); 3] =
    [("viewer", KeyRole::Viewer), ("reviewer", KeyRole::Reviewer), ("agent", KeyRole::Agent)];

pub fn scope_of(role: KeyRole) -> &'static str {
    SCOPES.iter().rfind(|(_, known)| *known <= role).map_or("", |(scope, _)| scope)
}
