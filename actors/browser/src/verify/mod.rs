//! Judges an edit: did it do what was meant, and did it break anything else?

mod chance;
mod checks;
mod effect;
mod evidence;
mod excuse;
mod futile;
mod intent;
mod matching;
mod noise;
mod patches;
mod report;
mod resources;
mod scene;
mod whereabouts;

use std::sync::Arc;
use std::time::Instant;

use agentic_html_engine::Edit;
use agentic_html_model::{Verdict, Verification};
use agentic_html_picture::Bitmap;
use futures_util::FutureExt;
use futures_util::future::{try_join, try_join_all};

use crate::backend::Backend;
use crate::cascade::ChangedRule;
use crate::error::Result;
use crate::render::{Focus, Render, Shot, Tile, compute};
use crate::{Image, Page, Viewport};
use effect::Sight;
use intent::Intent;
use report::Report;
use resources::Resources;
use scene::Scene;

/// Each costs more renders, so a large batch gets only so many.
const MAX_CLOSER_LOOKS: usize = 4;

/// Two versions of a page.
#[derive(Clone)]
pub struct Comparison {
    pub before: Page,
    pub after: Page,
    /// How the one became the other. Without it, they are compared as text.
    pub edit: Option<Edit>,
    /// CSS selectors for what else is meant to change.
    pub expect: Vec<String>,
}

pub(crate) async fn judge(
    backend: &Backend,
    tenant: &str,
    change: &Comparison,
    viewports: &[Viewport],
) -> Verification<Image> {
    backend
        .admit(tenant, Review { backend, tenant, change, viewports, began: Instant::now() }.run().boxed())
        .await
        .unwrap_or_else(Verification::from)
}

struct Review<'a> {
    backend: &'a Backend,
    tenant: &'a str,
    change: &'a Comparison,
    viewports: &'a [Viewport],
    began: Instant,
}

impl Review<'_> {
    async fn run(self) -> Result<Verification<Image>> {
        let Comparison { before, after, .. } = self.change;
        let viewports = self.viewports;
        let change = self.change.clone();
        let renders = try_join_all(viewports.iter().map(|&viewport| self.render_both(viewport, [None; 2])));
        let (mut intent, renders) = try_join(compute(move || Intent::of(&change)), renders).await?;
        let (renders, _decoded): (Vec<_>, Vec<_>) = renders.into_iter().unzip();

        let resources = Resources::of(&renders);
        if let Some(url) = resources.unreliable() {
            [before, after].into_iter().for_each(|page| self.backend.renders.forget(self.tenant, page));
            let summary = format!("Not verified: {url} loaded for only one of the two versions. Try again.");
            return Ok(Verification::new(Verdict::Inconclusive, summary));
        }
        if before.assets.fingerprint() != after.assets.fingerprint() {
            resources.add_targets(&mut intent);
        }
        (intent.new_error, intent.is_cut_off) = (resources.new_error(), resources.is_cut_off());
        // What a script draws is its edit, but not what goes missing because it broke.
        if intent.has_new_code && intent.new_error.is_none() {
            intent.add_whole_page();
        }
        intent.warnings.extend(resources.warnings());
        if !intent.sheets.is_empty() {
            let sheets = &intent.sheets;
            let find = |tab| async move { ChangedRule::find(&tab, sheets, viewports).await };
            intent.add_rules(self.backend.inspect(after, self.backend.default_viewport(), find).await?);
        }
        if !intent.strays.is_empty() {
            let strays = &intent.strays;
            let find = |tab| async move { ChangedRule::find(&tab, strays, viewports).await };
            let rules = self.backend.inspect(after, self.backend.default_viewport(), find).await?;
            intent.add_stray_rules(rules);
        }

        let intent = Arc::new(intent);
        let mut scenes = try_join_all(renders.into_iter().map(|pair| scene(&intent, pair))).await?;
        self.look_closer(&intent, &mut scenes).await?;
        let faults = try_join_all(scenes.iter().map(|scene| chance::faults(&self, scene))).await?;
        let futile = self.futile_targets(&intent, &scenes, faults.iter().all(Vec::is_empty)).await?;
        compute(move || Report { intent, scenes, faults, futile }.verification()).await
    }

    /// With the pixels of their first tiles, each decoded while the browsers are still at work on the others.
    async fn render_both(
        &self,
        viewport: Viewport,
        focus: [Option<Focus>; 2],
    ) -> Result<([Arc<Render>; 2], [Option<Arc<Bitmap>>; 2])> {
        let render = |page, focus| async move {
            let render =
                self.backend.render(self.tenant, page, Shot { focus, ..Shot::plain(viewport) }).await?;
            compute(move || (render.tiles.first().and_then(Tile::pixels), render)).await
        };
        let both = try_join(render(&self.change.before, focus[0]), render(&self.change.after, focus[1]));
        let ((earlier_pixels, earlier), (later_pixels, later)) = both.await?;
        Ok(([earlier, later], [earlier_pixels, later_pixels]))
    }

    /// Adds scenes for the targets that the plain renders miss.
    async fn look_closer(&self, intent: &Arc<Intent>, scenes: &mut Vec<Arc<Scene>>) -> Result<()> {
        let plain = scenes.clone();
        let shared = plain.clone();
        let missed =
            compute(move || shared.iter().find_map(|scene| whereabouts::missed_change(scene))).await?;
        for target in intent.targets.iter().filter(|target| target.should_show()).chain(&missed) {
            let is_missed = |scene: &&Arc<Scene>| {
                let alike = scenes.iter().filter(|other| other.viewport() == scene.viewport());
                alike.map(|other| other.sight(target)).max() == Some(Sight::Missed)
            };
            let looks =
                plain.iter().filter(is_missed).filter_map(|it| Some((it.viewport(), it.focus_on(target)?)));
            let looks = looks.take(plain.len() + MAX_CLOSER_LOOKS - scenes.len()).map(
                |(viewport, focus)| async move {
                    let (renders, _decoded) = self.render_both(viewport, focus.map(Some)).await?;
                    scene(intent, renders).await
                },
            );
            let closer = try_join_all(looks).await?;
            scenes.extend(closer);
        }
        Ok(())
    }
}

async fn scene(intent: &Arc<Intent>, renders: [Arc<Render>; 2]) -> Result<Arc<Scene>> {
    let intent = intent.clone();
    compute(move || Arc::new(Scene::new(intent, renders))).await
}
