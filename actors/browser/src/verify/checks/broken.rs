//! Files that newly fail to load, and scripts that newly throw.

use agentic_html_model::FindingKind;

use super::{Fault, MAX_FAULTS};
use crate::chromium::{Outcome, Request, Resource};
use crate::network::shorten;
use crate::render::{Node, Render, ScriptError};
use crate::verify::scene::{Scene, Side};

pub(super) fn check(scene: &Scene) -> Vec<Fault> {
    let (after, later) = (&scene.after, &scene.after.canvas.render);
    let fault = |node: usize, message| {
        let region = after.layout().extent(node);
        Fault { kind: FindingKind::Broken, node, region, message, count: 1 }
    };

    let failed = later.requests.iter().filter(|(_, outcome)| **outcome == Outcome::Failed);
    let files =
        failed.filter(|(request, _)| scene.earlier().all(|it| !lacks(it, request))).map(|(request, _)| {
            let (node, noun, url) = (loader(after, request), request.resource.noun(), &request.url);
            let message = format!(
                "The {noun} {url} for {} does not load. Correct its address, or add the file.",
                after.name(node)
            );
            fault(node, message)
        });

    let is_new = |error: &&ScriptError| {
        scene.earlier().flat_map(|it| &it.errors).all(|it| it.message != error.message)
    };
    let is_judged = !scene.intent.is_cut_off;
    let errors = later.errors.iter().filter(|_| is_judged).filter(is_new).map(|error| {
        let node = thrower(after, error);
        let script = match &after[node].address {
            Some(url) if after[node].name == "script" => format!("The script {url:.200}"),
            _ if after[node].name == "script" => format!("The script {}", after.name(node)),
            _ => format!("After the edit to {}, a script", after.name(node)),
        };
        fault(
            node,
            format!(
                "{script} now stops with \"{}\". It may need something that the edit changed.",
                error.brief()
            ),
        )
    });
    files.take(MAX_FAULTS).chain(errors.take(MAX_FAULTS)).collect()
}

fn lacks(render: &Render, request: &Request) -> bool {
    render
        .requests
        .iter()
        .any(|(other, outcome)| other.path() == request.path() && *outcome == Outcome::Failed)
}

/// The element that asked for a file.
fn loader(side: &Side, request: &Request) -> usize {
    let asks = |node: &Node| {
        request.resource == Resource::Image && node.shows_picture(&request.url)
            || node.address.as_ref().is_some_and(|url| url.starts_with(&request.url))
    };
    let askers = side.layout().indices().filter(|&node| asks(&side[node]));
    askers.min_by_key(|&node| !side.targeted[node]).unwrap_or_else(|| side.first_target())
}

fn thrower(side: &Side, error: &ScriptError) -> usize {
    let file = shorten(&error.file);
    let by_file = || side.layout().nodes.iter().position(|node| node.address.as_ref() == Some(&file));
    let script = error.element.and_then(|number| side.layout().find(number)).or_else(by_file);
    script.unwrap_or_else(|| side.first_target())
}
