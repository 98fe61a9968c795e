//! Which edits to text or style did nothing. Each patch of a batch is judged on its own.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::Review;
use super::effect::{Sight, best_sight};
use super::excuse::Excuse;
use super::intent::{Aim, Intent, Target};
use super::scene::Scene;
use crate::error::Result;
use crate::network::Served;
use crate::render::compute;

/// The browser is asked about each.
const MAX_SUSPECTS: usize = 40;

/// How much the renders say stayed as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unchanged {
    /// Other edits may account for what changed, so only the cascade can tell.
    Nothing,
    /// The target's styles, text and size.
    Look,
    /// Its place and pixels too.
    Place,
    Page,
}

/// Targets, each with the reason.
#[derive(Default)]
pub(super) struct Futile {
    pub wholly: Vec<(Target, String)>,
    /// Their patches did something else that shows.
    pub partly: Vec<(Target, String)>,
}

impl Review<'_> {
    pub(super) async fn futile_targets(
        &self,
        intent: &Arc<Intent>,
        scenes: &[Arc<Scene>],
        is_harmless: bool,
    ) -> Result<Futile> {
        let (shared, all) = (intent.clone(), scenes.to_vec());
        let (suspects, patch_sizes) = compute(move || {
            let mut sizes: HashMap<_, usize> = HashMap::new();
            for target in shared.targets.iter().filter(|target| target.should_show()) {
                *sizes.entry(shared.patch_of(target)).or_default() += 1;
            }
            (suspects(&shared, &all, is_harmless), sizes)
        })
        .await?;
        let targets: Vec<_> = suspects.iter().map(|(target, _)| target).collect();
        let excuses = self.explain(intent, scenes, &targets).await?;

        let (mut futile, mut idle) = (Futile::default(), Vec::new());
        for ((target, unchanged), excuse) in suspects.into_iter().zip(excuses) {
            let (needed, why) = match excuse {
                Excuse::Beaten(why) => (Unchanged::Nothing, why),
                Excuse::Inert(why) => (Unchanged::Look, why),
                Excuse::PartlyBeaten(why) if unchanged < Unchanged::Place => {
                    futile.partly.push((target, why));
                    continue;
                }
                Excuse::PartlyBeaten(why) | Excuse::Overridden(why) | Excuse::Other(why) => {
                    (Unchanged::Place, why)
                }
                Excuse::NotMeantToShow | Excuse::MayShowElsewhere => continue,
            };
            if unchanged >= needed {
                idle.push((
                    intent.patch_of(&target).filter(|_| unchanged < Unchanged::Page),
                    needed,
                    target,
                    why,
                ));
            }
        }
        let patches: Vec<_> = idle.iter().map(|(patch, ..)| *patch).collect();
        for (patch, needed, target, why) in idle {
            let count = patches.iter().filter(|other| **other == patch).count();
            if patch.is_none() || patch_sizes.get(&patch) == Some(&count) {
                futile.wholly.push((target, why));
            } else if needed == Unchanged::Nothing {
                futile.partly.push((target, why));
            }
        }
        Ok(futile)
    }
}

/// The likeliest first.
fn suspects(intent: &Intent, scenes: &[Arc<Scene>], is_harmless: bool) -> Vec<(Target, Unchanged)> {
    let patches = intent.patch_count();
    let is_batch = intent.targets.iter().filter(|target| target.should_show()).count() > 1;
    let has_important = has_important(intent, scenes);
    let judge = |target: &Target, is_patch: bool| {
        let holds = |test: fn(&Scene, &Target) -> bool| scenes.iter().all(|scene| test(scene, target));
        if !target.elements.is_empty() && best_sight(scenes, target) != Sight::Seen {
            None
        } else if is_harmless && holds(Scene::shows_no_change) {
            Some(Unchanged::Page)
        } else if is_patch && holds(Scene::left_alone) {
            Some(if holds(Scene::stands_still) { Unchanged::Place } else { Unchanged::Look })
        } else {
            let may_be_beaten = match &target.aim {
                Aim::Inline(style) => {
                    has_important && (is_batch || style.after.trim_end_matches(';').contains(';'))
                }
                Aim::Picture => true,
                _ => false,
            };
            may_be_beaten.then_some(Unchanged::Nothing)
        }
    };

    let mut suspects = Vec::new();
    for target in intent.targets.iter().filter(|target| target.is_text_or_style()) {
        match (judge(target, intent.patch_of(target).is_some()), &target.aim) {
            (Some(unchanged), _) => suspects.push((target.clone(), unchanged)),
            // With more rules than patches, some patch changed several, and may show through any of them.
            (None, Aim::Rules(rules)) if patches > 1 && rules.len() <= patches => {
                let alone = rules
                    .iter()
                    .filter(|rule| rule.query.is_some())
                    .map(|rule| intent.rules_target(vec![rule.clone()]));
                suspects.extend(alone.filter_map(|target| judge(&target, true).map(|it| (target, it))));
            }
            (None, _) => {}
        }
    }
    suspects.sort_by_key(|&(_, unchanged)| Reverse(unchanged));
    suspects.truncate(MAX_SUSPECTS);
    suspects
}

/// Whether anything could beat a `style` attribute. It spares most pages one more load.
fn has_important(intent: &Intent, scenes: &[Arc<Scene>]) -> bool {
    let render = |scene: &Arc<Scene>| {
        let render = &scene.after.canvas.render;
        render.requests.keys().any(|request| !request.is_local())
            || render
                .served
                .values()
                .any(|it| matches!(it, Served::Stylesheet(text) if text.contains("important")))
    };
    intent.after.text().contains("important") || scenes.iter().any(render)
}
