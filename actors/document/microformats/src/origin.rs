//! Where an endpoint leads, as a browser would resolve it.

use url::Url;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    SameOrigin,
    CrossOrigin,
    /// Not an HTTP URL.
    Nowhere,
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// `page` is the page's URL or origin.
pub(crate) fn reach(endpoint: &str, page: Option<&str>) -> Reach {
    let from = |page: &str| {
        let page = Url::parse(page).ok().filter(is_http)?;
        Some(match page.join(endpoint).ok().filter(is_http) {
            Some(url) if url.origin() == page.origin() => Reach::SameOrigin,
            Some(_) => Reach::CrossOrigin,
            None => Reach::Nowhere,
        })
    };
    // With no page to go by, only what is relative to any page stays at home.
    page.and_then(from).unwrap_or_else(|| match [from("http://a.invalid"), from("https://b.invalid")] {
        [Some(one), Some(other)] if one == other => one,
        _ => Reach::CrossOrigin,
    })
}

/// Why the endpoint must not be called, if it must not.
pub(crate) fn objection(reach: Reach, may_cross: bool) -> Option<&'static str> {
    match reach {
        Reach::Nowhere => Some("is not an HTTP URL"),
        Reach::CrossOrigin if !may_cross => {
            Some("is not on the page's origin, and data-agent-cross-origin is not \"true\"")
        }
        _ => None,
    }
}
