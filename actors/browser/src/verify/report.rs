//! Puts what the checks found into a verdict.

use std::collections::HashSet;
use std::sync::Arc;

use agentic_html_model::{Finding, FindingKind, Verdict, Verification, View};

use super::checks::Fault;
use super::effect::{Sight, best_sight};
use super::evidence;
use super::futile::Futile;
use super::intent::{Intent, Target};
use super::scene::Scene;
use crate::Image;

const MAX_FINDINGS: usize = 12;
/// With more of a page masked than this, too little of it is left to judge.
const MAX_NOISE: f32 = 0.5;

pub(super) struct Report {
    pub intent: Arc<Intent>,
    /// The plain ones first, then the closer looks.
    pub scenes: Vec<Arc<Scene>>,
    /// For each scene.
    pub faults: Vec<Vec<Fault>>,
    pub futile: Futile,
}

impl Report {
    pub(super) fn verification(self) -> Verification<Image> {
        let mut findings = self.harms();
        let mut told = HashSet::new();
        let futile = self.futile.wholly.iter().filter(|(target, _)| told.insert(self.selector(target)));
        findings.extend(futile.take(MAX_FINDINGS).filter_map(|(target, why)| self.no_effect(target, why)));
        let views = self.views();
        let (verdict, summary) = match (&findings[..], self.doubt()) {
            ([only], _) => (Verdict::Failed, only.message.clone()),
            ([first, ..], _) => {
                (Verdict::Failed, format!("{} findings. The first: {}", findings.len(), first.message))
            }
            ([], Some(doubt)) => (Verdict::Inconclusive, format!("Not verified: {doubt}.")),
            ([], None) => (Verdict::Passed, self.all_clear(&views)),
        };
        let changed = |faults: &Vec<Fault>| {
            faults.iter().filter(|fault| fault.kind == FindingKind::Collateral).map(|fault| fault.count).sum()
        };
        let unexpected_changes = self.faults.iter().map(changed).max().unwrap_or(0);
        Verification {
            findings,
            unexpected_changes,
            warnings: self.warnings(),
            views,
            ..Verification::new(verdict, summary)
        }
    }

    fn harms(&self) -> Vec<Finding<Image>> {
        let mut told = HashSet::new();
        let faults = self
            .scenes
            .iter()
            .zip(&self.faults)
            .flat_map(|(scene, faults)| faults.iter().map(move |it| (scene, it)));
        let named = faults.map(|(scene, fault)| (scene, fault, scene.after.selector(fault.node)));
        let mut distinct: Vec<_> =
            named.filter(|(_, fault, selector)| told.insert((fault.kind, selector.clone()))).collect();
        // Every kind gets its first word before any gets a second.
        let mut kinds = HashSet::new();
        distinct.sort_by_cached_key(|(_, fault, _)| !kinds.insert(fault.kind));
        let finding = |(scene, fault, selector): (&Arc<Scene>, &Fault, String)| Finding {
            kind: fault.kind,
            path: String::new(),
            selector,
            viewport: scene.viewport().into(),
            region: fault.region.into(),
            message: fault.message.clone(),
            crop: evidence::crop(scene, &scene.after, fault.node, fault.region),
        };
        distinct.into_iter().take(MAX_FINDINGS).map(finding).collect()
    }

    fn no_effect(&self, target: &Target, why: &str) -> Option<Finding<Image>> {
        let placed = self.scenes.iter().find_map(|scene| Some((scene, scene.place(target)?)));
        let scene = placed.map(|(scene, _)| scene).or(self.scenes.first())?;
        let (selector, subject) = match self.selector(target) {
            Some(selector) => (selector.clone(), format!("`{selector}`")),
            None => {
                let owner = self.sheet_owner(scene);
                (owner.clone(), format!("the style sheet of `{owner}`"))
            }
        };
        Some(Finding {
            kind: FindingKind::NoVisibleEffect,
            path: String::new(),
            selector,
            viewport: scene.viewport().into(),
            region: placed.map(|(_, (.., area))| area).unwrap_or_default().into(),
            message: format!("The edit to {subject} changed no pixel. {why}"),
            crop: placed.and_then(|(_, (side, node, area))| evidence::crop(scene, side, node, area)),
        })
    }

    /// The `style` or `link` element of an edited sheet. For an imported one, the page's first link.
    fn sheet_owner(&self, scene: &Scene) -> String {
        if let Some(style) = self.intent.edited_style {
            return self.intent.after.selector(style);
        }
        let (side, paths) = (&scene.after, || self.intent.sheets.iter().filter_map(|it| it.path.as_deref()));
        let address = |node: usize| side[node].address.as_deref().unwrap_or_default();
        let links = side.layout().indices().filter(|&node| address(node).contains(".css"));
        let link = links.min_by_key(|&node| !paths().any(|path| address(node).starts_with(path)));
        side.selector(link.unwrap_or_else(|| side.first_target()))
    }

    fn selector(&self, target: &Target) -> Option<String> {
        let element = target.elements.first()?;
        let later = element.after.map(|it| self.intent.after.selector(it));
        later.or_else(|| element.before.map(|it| self.intent.before.selector(it)))
    }

    /// Why the lack of findings is not enough.
    fn doubt(&self) -> Option<String> {
        if self.noise() > MAX_NOISE {
            return Some("most of the page differs between two renders of the same version".to_owned());
        }
        if let Some(error) = self.intent.new_error.as_ref().filter(|_| self.intent.is_cut_off) {
            return Some(format!(
                "a script now stops with \"{error}\", perhaps for want of a file from a host that is not in --render-allow"
            ));
        }
        self.hidden_target().filter(|_| !self.shows_as_a_whole()).or_else(|| self.silence())
    }

    /// Each patch must be seen, but of a file that was saved whole, it is enough that some of it is.
    fn shows_as_a_whole(&self) -> bool {
        self.intent.patch_count() == 0 && !self.scenes.iter().all(|scene| scene.has_same_pixels())
    }

    /// Only other files changed, and this page does not show it.
    fn silence(&self) -> Option<String> {
        let Intent { before, after, silence, .. } = &*self.intent;
        let why = silence.as_ref().filter(|_| before.bytes() == after.bytes())?;
        let looks_the_same = self.scenes.iter().all(|scene| scene.has_same_pixels());
        looks_the_same.then(|| format!("{why}. Another page or state may show the change"))
    }

    fn hidden_target(&self) -> Option<String> {
        self.intent.targets.iter().filter(|target| target.should_show()).find_map(|target| {
            let why = match best_sight(&self.scenes, target) {
                Sight::Hidden => {
                    "is hidden in both versions, as in a closed dialog or on another slide; name a note that \
                     was made there, or give the URL's fragment"
                }
                Sight::Missed => "could not be brought into view",
                Sight::Spoken | Sight::Seen => return None,
            };
            Some(format!("`{}` {why}", self.selector(target)?))
        })
    }

    fn noise(&self) -> f32 {
        self.scenes.iter().filter_map(|scene| scene.noise.get()).map(|noise| noise.share).fold(0.0, f32::max)
    }

    fn all_clear(&self, views: &[View<Image>]) -> String {
        let viewports = views
            .iter()
            .map(|view| format!("{}x{}", view.viewport.width, view.viewport.height))
            .collect::<Vec<_>>()
            .join(" and ");
        match self.scenes.iter().all(|scene| scene.has_same_pixels()) {
            true => format!("The two versions look the same at {viewports}."),
            false => format!("Only the targets changed their look at {viewports}, and nothing broke."),
        }
    }

    fn warnings(&self) -> Vec<String> {
        let partly = self.futile.partly.iter().take(MAX_FINDINGS).filter_map(|(target, why)| {
            Some(format!("Part of the edit to `{}` does not show. {why}", self.selector(target)?))
        });
        let mut warnings: Vec<_> = partly.chain(self.intent.warnings.iter().cloned()).collect();
        warnings
            .extend(self.hidden_target().filter(|_| self.shows_as_a_whole()).map(|why| format!("{why}.")));
        if self.noise() > 0.0 {
            let percent = (self.noise() * 100.0).ceil();
            warnings.push(format!("{percent}% of the page differs from render to render, and was left out."));
        }
        let is_cut = |scene: &&Arc<Scene>| {
            scene.after.canvas.render.focus.is_none()
                && scene.after.canvas.captured.bottom() < scene.after.layout().height
        };
        if let Some(scene) = self.scenes.iter().find(is_cut) {
            warnings.push(format!(
                "At {} the page is {:.0} px tall. Below {} px, contrast was checked only around the edit.",
                scene.viewport(),
                scene.after.layout().height,
                scene.after.canvas.captured.bottom(),
            ));
        }
        warnings
    }

    /// For each viewport, from its first closer look if it had one.
    fn views(&self) -> Vec<View<Image>> {
        let is_plain = |scene: &Scene| scene.after.canvas.render.focus.is_none();
        let view = |(plain, faults): (&Arc<Scene>, &Vec<Fault>)| {
            let closer =
                self.scenes.iter().find(|scene| !is_plain(scene) && scene.viewport() == plain.viewport());
            evidence::view(closer.unwrap_or(plain), faults.first().map(|fault| fault.region))
        };
        self.scenes.iter().zip(&self.faults).filter(|(scene, _)| is_plain(scene)).filter_map(view).collect()
    }
}
