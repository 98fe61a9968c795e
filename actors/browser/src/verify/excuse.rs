//! Why an edit to text or style changed no pixel.

use std::slice;
use std::sync::Arc;

use super::Review;
use super::intent::{Aim, Intent, Target, should_show};
use super::scene::Scene;
use crate::Viewport;
use crate::cascade::{Candidate, Cascade, ChangedRule, Inspector, Origin, SheetChange, is_custom};
use crate::chromium::Tab;
use crate::error::Result;
use crate::render::stamp_selector;

#[derive(Clone)]
pub(super) enum Excuse {
    NotMeantToShow,
    /// It is in a file that other pages load, and this page has no use for it.
    MayShowElsewhere,
    /// It cannot show, whatever else changed: `!important` or a `srcset` wins at every viewport.
    Beaten(String),
    /// That holds for some of its declarations.
    PartlyBeaten(String),
    /// Another declaration wins over each one that changed.
    Overridden(String),
    /// It cannot have moved anything either.
    Inert(String),
    Other(String),
}

impl Excuse {
    fn other(why: &str) -> Self {
        Self::Other(why.to_owned())
    }

    fn unread() -> Self {
        Self::Inert("The browser reads the same declarations as before: look for a typing error.".to_owned())
    }
}

impl Review<'_> {
    /// One for each target, from at most one load of the page.
    pub(super) async fn explain(
        &self,
        intent: &Intent,
        scenes: &[Arc<Scene>],
        targets: &[&Target],
    ) -> Result<Vec<Excuse>> {
        let known: Vec<_> = targets.iter().map(|target| plain_excuse(intent, scenes, target)).collect();
        if let Some(all) = known.iter().cloned().collect() {
            return Ok(all);
        }
        let (known, viewports) = (&known, self.viewports);
        let ask = |tab| async move {
            let inquiry = Inquiry { inspector: Inspector::open(&tab).await?, tab: &tab, intent, viewports };
            let mut excuses = Vec::new();
            for (target, known) in targets.iter().zip(known) {
                excuses.push(match known {
                    Some(excuse) => excuse.clone(),
                    None => inquiry.explain(target).await?,
                });
            }
            Ok(excuses)
        };
        self.backend.inspect(&self.change.after, self.backend.default_viewport(), ask).await
    }
}

/// What can be said without the cascade.
fn plain_excuse(intent: &Intent, scenes: &[Arc<Scene>], target: &Target) -> Option<Excuse> {
    Some(match &target.aim {
        Aim::Text => Excuse::Inert(
            "A script may rewrite the text, or the part that changed may be covered or cut off.".to_owned(),
        ),
        Aim::Picture => {
            let is_ignored = scenes.iter().all(|scene| scene.ignores_src(target));
            let rival = rival_of_src(intent, target).filter(|_| is_ignored);
            let why =
                |rival| Excuse::Beaten(format!("{rival} outranks `src`; change that too, or remove it."));
            rival.map_or(Excuse::NotMeantToShow, why)
        }
        Aim::Classes(added) if added.is_empty() => {
            Excuse::other("The classes that were removed did nothing here.")
        }
        Aim::Rules(rules) if rules.is_empty() => Excuse::unread(),
        Aim::Rules(rules) if rules.iter().any(|rule| rule.is_linked && rule.nodes.is_empty()) => {
            Excuse::MayShowElsewhere
        }
        Aim::Rules(rules) if rules.iter().all(|rule| rule.nodes.is_empty()) => {
            Excuse::Other(format!("The rule `{:.120}` matches no element.", rules.first()?.selector))
        }
        _ => return None,
    })
}

fn rival_of_src(intent: &Intent, target: &Target) -> Option<&'static str> {
    let (tree, image) = (intent.after.tree(), target.elements.first()?.after?);
    if tree.attribute(image, "srcset").is_some() {
        return Some("Its `srcset`");
    }
    (tree.name(tree.parent(image)?) == "picture").then_some("A `<source>` in its `<picture>`")
}

/// The later version, loaded and open to questions.
struct Inquiry<'a> {
    tab: &'a Tab,
    inspector: Inspector<'a>,
    intent: &'a Intent,
    viewports: &'a [Viewport],
}

impl Inquiry<'_> {
    /// The first viewport at which the edit applies speaks for all, unless it is to be called beaten.
    async fn explain(&self, target: &Target) -> Result<Excuse> {
        let first = if let Aim::Rules(rules) = &target.aim {
            speaker(rules).and_then(|it| it.viewport)
        } else {
            None
        };
        let mut viewports =
            self.viewports.iter().copied().skip_while(|&it| first.is_some_and(|first| first != it));
        let excuse = self.explain_at(target, viewports.next().unwrap_or(Viewport::DESKTOP)).await?;
        if let Excuse::Beaten(why) | Excuse::PartlyBeaten(why) = &excuse {
            for viewport in viewports {
                if !matches!(
                    self.explain_at(target, viewport).await?,
                    Excuse::Beaten(_) | Excuse::PartlyBeaten(_)
                ) {
                    return Ok(Excuse::Other(why.clone()));
                }
            }
        }
        Ok(excuse)
    }

    async fn explain_at(&self, target: &Target, viewport: Viewport) -> Result<Excuse> {
        self.tab.resize(viewport).await?;
        if let Aim::Rules(rules) = &target.aim {
            let Some(rule) = speaker(rules) else { return Ok(Excuse::unread()) };
            let cascade = self.cascade(rule.query.as_deref()).await?;
            return Ok(excuse_rule(rule, rules, &self.intent.sheets, &cascade));
        }
        let element = target.elements.first().and_then(|element| element.after);
        let cascade =
            self.cascade(element.map(|it| stamp_selector(&self.intent.after, it)).as_deref()).await?;
        Ok(match &target.aim {
            Aim::Inline(style) => excuse_inline(
                &ChangedRule::find(self.tab, slice::from_ref(style), &[viewport]).await?,
                &cascade,
            ),
            Aim::Classes(added) => excuse_classes(added, &cascade),
            Aim::Hints(properties) => {
                match blame(&cascade, properties, |_, it| matches!(it.origin, Origin::Hint)) {
                    Excuse::Beaten(why) | Excuse::Overridden(why) => Excuse::Overridden(why),
                    _ => Excuse::NotMeantToShow,
                }
            }
            _ => Excuse::NotMeantToShow,
        })
    }

    /// Empty without an element.
    async fn cascade(&self, element: Option<&str>) -> Result<Cascade> {
        let Some(element) = element else { return Ok(Cascade::default()) };
        Ok(self.inspector.cascade(element, &[]).await?.unwrap_or_default())
    }
}

/// One rule speaks for all.
fn speaker(rules: &[ChangedRule]) -> Option<&ChangedRule> {
    rules.iter().min_by_key(|rule| (rule.nodes.is_empty(), !is_shared_variable(rule)))
}

fn is_shared_variable(rule: &ChangedRule) -> bool {
    rule.is_linked && rule.properties.iter().any(|name| is_custom(name))
}

fn excuse_rule(
    rule: &ChangedRule,
    rules: &[ChangedRule],
    sheets: &[SheetChange],
    cascade: &Cascade,
) -> Excuse {
    let is_alike =
        |it: &Candidate| selector(it).is_some_and(|it| rules.iter().any(|rule| rule.selector == it));
    // Of two rules with one selector, the stronger is not ours if the edit left its text alone.
    let is_ours = |longhand: &str, winner: &Candidate| {
        let is_repeated = || cascade.rivals(longhand, 0).skip(1).any(is_alike);
        is_alike(winner) && !(is_repeated() && is_untouched(winner, sheets))
    };
    match blame(cascade, &rule.properties, is_ours) {
        Excuse::Other(_) if is_shared_variable(rule) => Excuse::MayShowElsewhere,
        excuse => excuse,
    }
}

fn excuse_inline(rules: &[ChangedRule], cascade: &Cascade) -> Excuse {
    let is_inline = |it: &Candidate| matches!(it.origin, Origin::Inline);
    // `background: navy` is meant to set a colour, though it resets much else.
    let is_incidental = |longhand: &String| {
        let is_plain = |it: &Candidate| {
            it.name == "background" && !["url(", "gradient("].iter().any(|kind| it.value.contains(kind))
        };
        longhand != "background-color"
            && cascade.rivals(longhand, 0).find(|it| is_inline(it)).is_some_and(is_plain)
    };
    match rules {
        [] => Excuse::unread(),
        _ if !rules.iter().any(should_show) => Excuse::NotMeantToShow,
        _ => {
            let longhands = rules.iter().flat_map(|rule| &rule.properties).filter(|it| !is_incidental(it));
            blame(cascade, longhands, |_, winner| is_inline(winner))
        }
    }
}

fn excuse_classes(added: &[String], cascade: &Cascade) -> Excuse {
    let is_ours =
        |it: &Candidate| selector(it).is_some_and(|it| added.iter().any(|class| names_class(it, class)));
    let ours = cascade.own().iter().filter(|it| is_ours(it));
    let longhands: Vec<_> = ours.flat_map(|it| cascade.longhands(&it.name)).collect();
    if longhands.is_empty() {
        return Excuse::Other(format!("No rule for the class `{:.80}` applies to it.", added.join(" ")));
    }
    blame(cascade, longhands, |_, winner| is_ours(winner))
}

/// Names a declaration that wins one of the changed longhands, and is not the edit's own.
fn blame<'a>(
    cascade: &Cascade,
    longhands: impl IntoIterator<Item = &'a String>,
    is_ours: impl Fn(&str, &Candidate) -> bool,
) -> Excuse {
    let rival = |name: &String| {
        let mut ranks = cascade.rivals(name, 0);
        let winner = ranks.next().filter(|it| it.is_authored() && !is_ours(name, it))?;
        // What the edit took away was not beaten.
        Some((winner, winner.important && ranks.any(|it| is_ours(name, it))))
    };
    let rivals: Vec<_> = longhands.into_iter().map(rival).collect();
    let Some(&(rival, is_beaten)) = rivals.iter().flatten().min_by_key(|(_, is_beaten)| !is_beaten) else {
        return Excuse::other(
            "It had that look already, the property does not apply to it, or its children set their own.",
        );
    };
    let source = match (selector(rival), &rival.origin) {
        (Some(selector), _) => format!("The rule `{selector:.120}`"),
        (None, Origin::Hint) => "One of its attributes".to_owned(),
        (None, _) => "Its style attribute".to_owned(),
    };
    let Candidate { name, value, important, .. } = rival;
    let weight = if *important { " !important" } else { "" };
    let why = format!("{source} wins, with `{name:.80}: {value:.80}{weight}`; change that instead.");
    if rivals.iter().all(|rival| matches!(rival, Some((_, true)))) {
        Excuse::Beaten(why)
    } else if rivals.iter().all(Option::is_some) {
        Excuse::Overridden(why)
    } else if is_beaten {
        Excuse::PartlyBeaten(why)
    } else {
        Excuse::Other(why)
    }
}

fn selector(declaration: &Candidate) -> Option<&str> {
    declaration.rule().map(|rule| rule.selector_list.text.as_str())
}

fn is_untouched(declaration: &Candidate, sheets: &[SheetChange]) -> bool {
    let block = declaration.rule().and_then(|rule| rule.style.css_text.as_deref());
    block.is_some_and(|it| {
        sheets.iter().all(|sheet| sheet.after.matches(it).count() <= sheet.before.matches(it).count())
    })
}

fn names_class(selector: &str, class: &str) -> bool {
    let unescaped = selector.replace('\\', "");
    let continues = |rest: &str| rest.starts_with(|next: char| next.is_alphanumeric() || "-_".contains(next));
    unescaped.split(&format!(".{class}")).skip(1).any(|rest| !continues(rest))
}
