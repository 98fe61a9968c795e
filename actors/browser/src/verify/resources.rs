//! What the two versions loaded: files that changed between them, and files that did not come.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::intent::Intent;
use crate::chromium::{Request, Resource};
use crate::network::Served;
use crate::render::Render;

const MAX_WARNINGS: usize = 8;

/// One version's loads at all viewports.
#[derive(Default)]
struct Loads<'a> {
    requests: BTreeMap<&'a Request, bool>,
    served: BTreeMap<&'a str, &'a Served>,
}

pub(super) struct Resources<'a>([Loads<'a>; 2]);

impl<'a> Resources<'a> {
    pub(super) fn of(renders: &'a [[Arc<Render>; 2]]) -> Self {
        let mut versions: [Loads; 2] = Default::default();
        for pair in renders {
            for (render, loads) in pair.iter().zip(&mut versions) {
                for (request, came) in &render.requests {
                    *loads.requests.entry(request).or_insert(true) &= came;
                }
                loads.served.extend(render.served.iter().map(|(path, served)| (path.as_str(), served)));
            }
        }
        Self(versions)
    }

    /// An edit to a linked file has targets too.
    pub(super) fn add_targets(&self, intent: &mut Intent) {
        let asks_for =
            |loads: &Loads, path| loads.requests.keys().any(|it| it.url.split('?').next() == Some(path));
        let paths: BTreeSet<_> = self.0.iter().flat_map(|loads| loads.served.keys().copied()).collect();
        for path in paths {
            let [was, is] = self.0.each_ref().map(|loads| loads.served.get(path).copied());
            if was == is || !self.0.iter().all(|loads| asks_for(loads, path)) {
                continue;
            }
            let text = |served: Option<&'a Served>| match served {
                Some(Served::Stylesheet(bytes)) => String::from_utf8_lossy(bytes),
                _ => "".into(),
            };
            match was.or(is) {
                Some(Served::Stylesheet(_)) => intent.add_sheet(&text(was), &text(is)),
                Some(Served::Picture(_)) => intent.pictures.push(path.to_owned()),
                _ => intent.add_whole_page(),
            }
        }
    }

    /// A remote file that came for one version and not for the other.
    pub(super) fn unreliable(&self) -> Option<&str> {
        let [before, after] = &self.0;
        let differs = |request, came| before.requests.get(request).is_some_and(|earlier| earlier != came);
        let mut flaky =
            after.requests.iter().filter(|(request, came)| !is_local(request) && differs(*request, *came));
        flaky.next().map(|(request, _)| request.url.as_str())
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let [before, after] = &self.0;
        let warning = |request: &Request| {
            let is_new = before.requests.get(request) != Some(&false);
            let kind = match request.resource {
                Resource::Stylesheet => "stylesheet",
                Resource::Script => "script",
                Resource::Font => "font",
                Resource::Image if is_new => "image",
                Resource::Image | Resource::Data => return None,
            };
            let when = if is_new { "the new version" } else { "both versions" };
            let remedy = match is_local(request) {
                true => "It is not among the session's assets.",
                false => "Its host is not in --render-allow, or did not serve it.",
            };
            Some(format!("The {kind} {} is missing from {when}. {remedy}", request.url))
        };
        let missing = after.requests.iter().filter(|(_, came)| !**came);
        let mut warnings: Vec<_> = missing.filter_map(|(request, _)| warning(request)).collect();
        if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
            warnings.truncate(MAX_WARNINGS);
            warnings.push(format!("{more} more are missing."));
        }
        warnings
    }
}

fn is_local(request: &Request) -> bool {
    request.url.starts_with('/')
}
