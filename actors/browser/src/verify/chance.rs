//! Keeps what differs from render to render from being blamed on the edit.

use std::collections::HashSet;
use std::sync::Arc;

use agentic_html_model::FindingKind;
use futures_util::future::try_join;

use super::Review;
use super::checks::{self, Fault};
use super::noise::Noise;
use super::scene::{Scene, Side};
use crate::Page;
use crate::chromium::Resource;
use crate::error::Result;
use crate::render::{Render, Shot, compute};

/// A page that comes out in one of two ways shows the same false fault in all of these once in 256 times.
const MAX_RETAKES: u8 = 3;

/// Where chance could account for what is found, renders the earlier version again and looks once more.
pub(super) async fn faults(review: &Review<'_>, scene: &Arc<Scene>) -> Result<Vec<Fault>> {
    let shared = scene.clone();
    let (faults, is_doubtful) = compute(move || {
        let faults = checks::run(&shared);
        let is_unexplained = shared.has_same_layout() && !shared.has_same_pixels();
        let is_doubtful = is_unexplained || faults.iter().any(|fault| !shared.after.targeted[fault.node]);
        (faults, is_doubtful)
    })
    .await?;
    if !is_doubtful {
        return Ok(faults);
    }
    let (again, shared) = (retake(review, &review.change.before, &scene.before, 1).await?, scene.clone());
    let faults = compute(move || run_masked(&shared, again)).await?;
    confirm(review, scene, faults).await
}

/// Two renders of a page that loads data may agree by luck, so its faults must show in several more.
async fn confirm(review: &Review<'_>, scene: &Arc<Scene>, mut faults: Vec<Fault>) -> Result<Vec<Fault>> {
    let loads_data = scene.after.canvas.render.requests.keys().any(|it| it.resource == Resource::Data);
    let is_unsure = |fault: &Fault| loads_data && !scene.after.targeted[fault.node];
    for take in 1..=MAX_RETAKES {
        let has_time = review.began.elapsed() < review.backend.settings.call_timeout / 2;
        if !has_time || !faults.iter().any(is_unsure) {
            break;
        }
        let before = retake(review, &review.change.before, &scene.before, take + 1);
        let (before, after) =
            try_join(before, retake(review, &review.change.after, &scene.after, take)).await?;
        let [first_before, first_after] = [&scene.before, &scene.after].map(|it| it.canvas.render.clone());
        let trials = [([before.clone(), first_after], first_before.clone()), ([first_before, after], before)];
        for (renders, retake) in trials {
            let intent = scene.intent.clone();
            let found = compute(move || {
                let trial = Scene::new(intent, renders);
                run_masked(&trial, retake).iter().map(|fault| identity(&trial, fault)).collect::<HashSet<_>>()
            });
            let found = found.await?;
            faults.retain(|fault| !is_unsure(fault) || found.contains(&identity(scene, fault)));
        }
    }
    Ok(faults)
}

async fn retake(review: &Review<'_>, page: &Page, side: &Side, take: u8) -> Result<Arc<Render>> {
    let Render { viewport, focus, .. } = *side.canvas.render;
    review.backend.render(review.tenant, page, Shot { viewport, focus, take }).await
}

fn run_masked(scene: &Scene, retake: Arc<Render>) -> Vec<Fault> {
    scene.noise.get_or_init(|| Noise::between(&scene.before.canvas, retake));
    checks::run(scene)
}

fn identity(scene: &Scene, fault: &Fault) -> (FindingKind, String) {
    (fault.kind, scene.after.selector(fault.node))
}
