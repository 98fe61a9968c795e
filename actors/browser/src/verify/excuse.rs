//! Why an edit to text or style changed no pixel.

use std::slice;

use super::Review;
use super::intent::{Aim, Intent, Target, should_show};
use crate::cascade::{Candidate, Cascade, ChangedRule, Inspector, Origin, SheetChange, is_custom};
use crate::chromium::Tab;
use crate::error::Result;
use crate::render::stamp_selector;

pub(super) enum Excuse {
    NotMeantToShow,
    /// It is in a file that other pages load, and this page has no use for it.
    MayShowElsewhere,
    /// Another declaration wins over each one that changed.
    Overridden(String),
    Other(String),
}

impl Excuse {
    fn other(why: &str) -> Self {
        Self::Other(why.to_owned())
    }

    fn unread() -> Self {
        Self::other("The browser reads the same declarations as before: look for a typing error.")
    }
}

impl Review<'_> {
    pub(super) async fn explain(&self, intent: &Intent, target: &Target) -> Result<Excuse> {
        let (page, viewport) = (&self.change.after, self.backend.default_viewport());
        let element = target.elements.first().and_then(|element| element.after);
        let element = element.map(|element| stamp_selector(&page.document, element));
        let element = element.as_deref();
        match &target.aim {
            Aim::Rules(rules) => self.explain_rules(rules, &intent.sheets).await,
            Aim::Inline(style) => {
                let ask = |tab| async move {
                    let rules = ChangedRule::find(&tab, slice::from_ref(style), &[viewport]).await?;
                    Ok(excuse_inline(&rules, &cascade(&tab, element).await?))
                };
                self.backend.inspect(page, viewport, ask).await
            }
            Aim::Classes(added) if added.is_empty() => {
                Ok(Excuse::other("The classes that were removed did nothing here."))
            }
            Aim::Classes(added) => {
                let ask = |tab| async move { Ok(excuse_classes(added, &cascade(&tab, element).await?)) };
                self.backend.inspect(page, viewport, ask).await
            }
            _ => Ok(Excuse::other(
                "A script may rewrite the text, or the part that changed may be covered or cut off.",
            )),
        }
    }

    /// One rule speaks for all, at a viewport where it applies.
    async fn explain_rules(&self, rules: &[ChangedRule], sheets: &[SheetChange]) -> Result<Excuse> {
        if rules.iter().any(|rule| rule.is_linked && rule.nodes.is_empty()) {
            return Ok(Excuse::MayShowElsewhere);
        }
        let is_shared_variable =
            |rule: &ChangedRule| rule.is_linked && rule.properties.iter().any(|name| is_custom(name));
        let Some(rule) = rules.iter().min_by_key(|rule| (rule.nodes.is_empty(), !is_shared_variable(rule)))
        else {
            return Ok(Excuse::unread());
        };
        if rule.nodes.is_empty() {
            return Ok(Excuse::Other(format!("The rule `{:.120}` matches no element.", rule.selector)));
        }
        let viewport = rule.viewport.unwrap_or(self.backend.default_viewport());
        let ask = |tab| async move { cascade(&tab, rule.query.as_deref()).await };
        let cascade = self.backend.inspect(&self.change.after, viewport, ask).await?;

        let is_alike =
            |it: &Candidate| selector(it).is_some_and(|it| rules.iter().any(|rule| rule.selector == it));
        // Of two rules with one selector, the stronger is not ours if the edit left its text alone.
        let is_ours = |longhand: &str, winner: &Candidate| {
            let is_repeated = || cascade.rivals(longhand, 0).skip(1).any(is_alike);
            is_alike(winner) && !(is_repeated() && is_untouched(winner, sheets))
        };
        Ok(match blame(&cascade, &rule.properties, is_ours) {
            Excuse::Other(_) if is_shared_variable(rule) => Excuse::MayShowElsewhere,
            excuse => excuse,
        })
    }
}

/// Empty without an element.
async fn cascade(tab: &Tab, element: Option<&str>) -> Result<Cascade> {
    let Some(element) = element else { return Ok(Cascade::default()) };
    Ok(Inspector::open(tab).await?.cascade(element, &[]).await?.unwrap_or_default())
}

fn excuse_inline(rules: &[ChangedRule], cascade: &Cascade) -> Excuse {
    match rules {
        [] => Excuse::unread(),
        _ if !rules.iter().any(should_show) => Excuse::NotMeantToShow,
        _ => {
            let longhands = rules.iter().flat_map(|rule| &rule.properties);
            blame(cascade, longhands, |_, winner| matches!(winner.origin, Origin::Inline))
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
    let rival =
        |name: &String| cascade.rivals(name, 0).next().filter(|it| it.is_authored() && !is_ours(name, it));
    let rivals: Vec<_> = longhands.into_iter().map(rival).collect();
    let Some(rival) = rivals.iter().flatten().next() else {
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
    if rivals.iter().all(Option::is_some) { Excuse::Overridden(why) } else { Excuse::Other(why) }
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
