//! An app has two origins: the one that the browser sees, and its dev server's own.

use agentic_html_model::DevServer;
use axum::http::{header, request::Parts, uri::Authority};
use url::Url;

/// A server that was called by one of these may call itself by another.
const LOOPBACK: [&str; 4] = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

#[derive(Clone)]
pub(super) struct Origins {
    /// As the browser named it.
    pub(super) preview: Authority,
    pub(super) server: DevServer,
    /// Such as `/<label>`, if the request's path began with it.
    prefix: String,
}

impl Origins {
    /// With the path and query that the dev server is asked for. A host in the request's target is ignored.
    pub(super) fn of(request: &Parts, server: &DevServer, is_under_label: bool) -> Option<(Self, String)> {
        let host = || Authority::try_from(request.headers.get(header::HOST)?.as_bytes()).ok();
        let preview = request.uri.authority().cloned().or_else(host)?;
        let path = request.uri.path();
        let rest = path.strip_prefix('/')?;
        let (prefix, path) = path.split_at(if is_under_label { rest.find('/')? + 1 } else { 0 });
        let query = request.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Some((Self { preview, server: server.clone(), prefix: prefix.into() }, format!("{path}{query}")))
    }

    /// What follows the origin in a URL of the preview.
    pub(super) fn in_preview<'a>(&self, url: &'a str) -> Option<&'a str> {
        after_host(url.split_once("://")?.1, self.preview.as_str())
    }

    /// What follows the origin in a URL of the dev server.
    fn in_server<'a>(&self, url: &'a str) -> Option<&'a str> {
        let url = url.strip_prefix("http:").unwrap_or(url).strip_prefix("//")?;
        let (DevServer { host, port, .. }, mut hosts) = (&self.server, LOOPBACK.to_vec());
        hosts.push(host);
        hosts.into_iter().find_map(|host| {
            after_host(url, &format!("{host}:{port}"))
                .or_else(|| after_host(url, host).filter(|_| *port == 80))
        })
    }

    /// Where a redirect must lead for the browser to stay in the preview. `None` if it does as it is.
    pub(super) fn redirect(&self, location: &str) -> Option<String> {
        let is_from_root = location.starts_with('/') && !location[1..].starts_with(['/', '\\']);
        let rest = self.in_server(location).or(is_from_root.then_some(location))?;
        let rest = rest.strip_prefix('/').unwrap_or(rest);
        // Two slashes would begin another host.
        let dot = if rest.starts_with(['/', '\\']) { "/." } else { "" };
        Some(format!("{}{dot}/{rest}", self.prefix))
    }

    /// A tag, with the preview in place of each mention of the dev server.
    pub(super) fn rebased(&self, tag: &str) -> String {
        let (mut rebased, mut rest) = (String::new(), tag);
        while let Some(slashes) = rest.find("//") {
            let (before, url) = rest.split_at(slashes);
            match self.in_server(url).filter(|_| !before.ends_with("https:")) {
                Some(after) => {
                    rebased.extend([
                        before.strip_suffix("http:").unwrap_or(before),
                        "//",
                        self.preview.as_str(),
                    ]);
                    rest = after;
                }
                None => {
                    rebased.extend([before, "//"]);
                    rest = &url[2..];
                }
            }
        }
        rebased + rest
    }

    /// What the relative URLs in a response are resolved against.
    pub(super) fn url_of(&self, target: &str) -> Option<Url> {
        Url::parse(&format!("http://{}{target}", self.preview)).ok()
    }
}

fn after_host<'a>(url: &'a str, host: &str) -> Option<&'a str> {
    let (start, rest) = url.split_at_checked(host.len())?;
    let has_ended = rest.is_empty() || rest.starts_with(['/', '?', '#', '"', '\'', ' ', '>']);
    (start.eq_ignore_ascii_case(host) && has_ended).then_some(rest)
}

#[cfg(test)]
pub(super) mod tests {
    use axum::http::Request;

    use super::*;

    fn read(target: &str, is_under_label: bool) -> Option<(Origins, String)> {
        let request = Request::get(target).header("host", "grant.localhost:4000").body(()).ok()?;
        let server = DevServer { host: "127.0.0.1".into(), port: 5173, route: "/".into(), fragment: None };
        Origins::of(&request.into_parts().0, &server, is_under_label)
    }

    pub(in crate::proxy) fn origins() -> Origins {
        read("/", false).expect("it has a host and a path").0
    }

    #[test]
    fn only_a_redirect_to_the_dev_server_is_rewritten() {
        for (location, wanted) in [
            ("http://localhost:5173/login?next=%2F", Some("/login?next=%2F")),
            ("http://127.0.0.1:5173", Some("/")),
            ("//127.0.0.1:5173?a", Some("/?a")),
            ("http://127.0.0.1:5173//a.test/", Some("/.//a.test/")),
            ("http://127.0.0.1:51730/", None),
            ("http://127.0.0.1:5173@a.test/", None),
            ("//a.test/", None),
            ("next", None),
        ] {
            assert_eq!(origins().redirect(location).as_deref(), wanted, "{location}");
        }
    }

    #[test]
    fn a_label_is_taken_off_the_request_and_put_back_on_its_redirect() {
        let (origins, target) = read("/label/users?tab=2", true).expect("it has a label");
        assert_eq!(target, "/users?tab=2");
        assert_eq!(origins.redirect("/login").as_deref(), Some("/label/login"));
    }
}
