//! What the two versions loaded: files that changed between them, and files that did not come.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::intent::Intent;
use crate::chromium::{Outcome, Request, Resource};
use crate::network::Served;
use crate::render::{Node, Render, ScriptError, shortfalls};

/// One version's loads at all viewports.
#[derive(Default)]
struct Loads<'a> {
    requests: BTreeMap<&'a Request, Outcome>,
    served: BTreeMap<&'a str, &'a Served>,
    renders: Vec<&'a Render>,
}

impl Loads<'_> {
    fn asks_for(&self, path: &str) -> bool {
        self.requests.keys().any(|request| request.path() == path)
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.renders.iter().flat_map(|render| &render.layout.nodes)
    }

    fn errors(&self) -> impl Iterator<Item = &ScriptError> {
        self.renders.iter().flat_map(|render| &render.errors)
    }
}

pub(super) struct Resources<'a>([Loads<'a>; 2]);

impl<'a> Resources<'a> {
    pub(super) fn of(renders: &'a [[Arc<Render>; 2]]) -> Self {
        let mut versions: [Loads; 2] = Default::default();
        for pair in renders {
            for (render, loads) in pair.iter().zip(&mut versions) {
                for (request, &outcome) in &render.requests {
                    let worst = loads.requests.entry(request).or_insert(outcome);
                    *worst = outcome.min(*worst);
                }
                loads.renders.push(render);
                loads.served.extend(render.served.iter().map(|(path, served)| (path.as_str(), served)));
            }
        }
        Self(versions)
    }

    /// An edit to a linked file has targets too.
    pub(super) fn add_targets(&self, intent: &mut Intent) {
        let changed = self.changed();
        if changed.is_empty() {
            intent.silence = Some("this page loads none of the files that changed".to_owned());
        }
        for (path, [was, is]) in changed {
            let text = |served: Option<&'a Served>| match served {
                Some(Served::Stylesheet(text)) => &**text,
                _ => "",
            };
            let is_shown = || self.0.iter().flat_map(Loads::nodes).any(|node| node.shows_picture(path));
            match was.or(is) {
                Some(Served::Stylesheet(_)) => {
                    intent.add_sheet(Some(path), text(was), text(is));
                    continue;
                }
                Some(Served::Picture(_)) if is_shown() => intent.pictures.push(path.to_owned()),
                // It may be a mask, a sprite's symbol, or drawn on a canvas.
                Some(Served::Picture(_)) => intent.add_whole_page(),
                _ => intent.has_new_code = true,
            }
            intent.silence = Some(format!("this page loads {path:.200}, but at rest it looks as it did"));
        }
    }

    /// A file that only one version asks for is left to the edit that made it do so.
    fn changed(&self) -> Vec<(&'a str, [Option<&'a Served>; 2])> {
        let paths: BTreeSet<_> = self.0.iter().flat_map(|loads| loads.served.keys().copied()).collect();
        let is_wanted = |path| self.0.iter().all(|it| it.served.contains_key(path) || it.asks_for(path));
        let versions = |path| (path, self.0.each_ref().map(|loads| loads.served.get(path).copied()));
        paths
            .into_iter()
            .filter(|path| is_wanted(*path))
            .map(versions)
            .filter(|(_, [was, is])| was != is)
            .collect()
    }

    /// What a script throws in the later version alone.
    pub(super) fn new_error(&self) -> Option<String> {
        let [before, after] = &self.0;
        after
            .errors()
            .find(|error| before.errors().all(|old| old.message != error.message))
            .map(ScriptError::brief)
    }

    /// Whether the later version alone asks for a script or data that cannot be reached from here.
    pub(super) fn is_cut_off(&self) -> bool {
        let [before, after] = &self.0;
        after.requests.iter().any(|(request, outcome)| {
            matches!(request.resource, Resource::Script | Resource::Data)
                && matches!(outcome, Outcome::Unreachable | Outcome::Pending)
                && !before.requests.contains_key(request)
        })
    }

    /// A file that came for one version, and for the other was late or out of reach.
    pub(super) fn unreliable(&self) -> Option<&str> {
        let [before, after] = &self.0;
        let came = |outcome: &Outcome| *outcome == Outcome::Loaded;
        let is_chance = |request: &Request| {
            !request.is_local() || self.0.iter().any(|it| it.requests.get(request) == Some(&Outcome::Pending))
        };
        let differs = |request, now| before.requests.get(request).is_some_and(|then| came(then) != came(now));
        let mut flaky =
            after.requests.iter().filter(|(request, now)| is_chance(request) && differs(*request, *now));
        flaky.next().map(|(request, _)| request.url.as_str())
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        shortfalls(&self.0[1].renders)
    }
}
