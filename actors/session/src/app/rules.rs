//! Whether a session is of a running app, and what may then be asked of it.

use agentic_html_model::SessionRecord;

use crate::{Error, Result, Session};

const LONGEST_ROUTE: usize = 2048;

/// Has our own browser send these too, so that it is signed in as the reviewer is. They are never stored.
pub fn remember_cookies(session: &Session, header: &str) {
    session.disk().memory(&session.key, |memory| header.clone_into(&mut memory.sign_in.cookies));
}

/// A guest sees an app's pages in their own tab, but neither its source nor what the owner's tab showed.
pub(crate) fn refuse_guest(session: &Session, record: &SessionRecord) -> Result<()> {
    if session.call.is_guest && record.dev_server().is_some() { Err(Error::OwnerOnly) } else { Ok(()) }
}

/// For what only makes sense for a page that is a file.
pub(crate) async fn refuse(session: &Session) -> Result<()> {
    session.dev_server().await?.map_or(Ok(()), |_| Err(Error::IsAnApp))
}

/// A path with its query, that a browser of ours may be sent to.
pub(crate) fn checked_route(parameter: &str, route: &str) -> Result<String> {
    // Dev servers keep their tools and the project's files under these.
    let is_internal = ["//", "/\\", "/__", "/@fs", "/@id"].iter().any(|start| route.starts_with(start));
    let path = route.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    let is_hidden = path.contains("/.") || path.contains("/%2e") || route.contains(char::is_control);
    match route.starts_with('/') && route.len() <= LONGEST_ROUTE && !is_internal && !is_hidden {
        true => Ok(route.into()),
        false => Err(Error::invalid(parameter, "must be a page of the app, such as /pricing?plan=team")),
    }
}

#[cfg(test)]
mod tests {
    use super::checked_route;

    #[test]
    fn a_route_is_a_page_of_the_app() {
        for route in ["/", "/users/7?tab=a.b", "/@ada", "/#/settings"] {
            assert!(checked_route("path", route).is_ok(), "{route}");
        }
        for route in
            ["", "users", "//a.test/", "/\\a.test", "/.env", "/a/%2E%2E/b", "/__open-in-editor", "/@fs/a"]
        {
            assert!(checked_route("path", route).is_err(), "{route}");
        }
    }
}
