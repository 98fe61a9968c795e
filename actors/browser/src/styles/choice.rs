//! Which declarations answer a question.

use super::Properties;
use crate::cascade::{Cascade, Winner, is_custom, normal_name};

const TELLING: [&str; 8] =
    ["color", "background", "font-size", "font-weight", "font-family", "padding", "margin", "border-radius"];

pub(super) struct Choice<'a> {
    pub property: String,
    pub winner: Option<Winner<'a>>,
}

impl Properties {
    /// Those that the browser must explain, declared or not.
    pub(super) fn names(&self) -> Vec<String> {
        match self {
            Self::All => Vec::new(),
            Self::Named(names) => names.iter().map(|name| normal_name(name.trim())).collect(),
            Self::MostTelling => TELLING.map(str::to_owned).into(),
        }
    }
}

pub(super) fn choose<'a>(cascade: &'a Cascade, properties: &Properties) -> Vec<Choice<'a>> {
    match properties {
        Properties::All => {
            let declared = cascade.all().filter(|it| it.is_authored() && !is_custom(&it.name));
            as_written(authored_winners(cascade, declared.flat_map(|it| cascade.longhands(&it.name))))
        }
        Properties::Named(_) => {
            properties.names().into_iter().flat_map(|name| named(cascade, name)).collect()
        }
        Properties::MostTelling => {
            let winners = |name| authored_winners(cascade, cascade.longhands(name)).into_iter().enumerate();
            let mut winners: Vec<_> = TELLING.into_iter().flat_map(winners).collect();
            // Each subject gets its first word before any gets a second.
            winners.sort_by_key(|&(turn, _)| turn);
            let winners = distinct(winners.into_iter().map(|(_, winner)| winner));
            as_written(winners.into_iter().take(TELLING.len()))
        }
    }
}

fn named(cascade: &Cascade, property: String) -> Vec<Choice<'_>> {
    let longhands = cascade.longhands(&property);
    if let [winner] = distinct(longhands.iter().map(|longhand| cascade.winner(longhand, 0)))[..] {
        return vec![Choice { property, winner }];
    }
    let parts = authored_winners(cascade, longhands);
    if parts.is_empty() { vec![Choice { property, winner: None }] } else { as_written(parts) }
}

fn authored_winners<'a, 'b>(
    cascade: &'a Cascade,
    longhands: impl IntoIterator<Item = &'b String>,
) -> Vec<Winner<'a>> {
    let winners = distinct(longhands).into_iter().filter_map(|longhand| cascade.winner(longhand, 0));
    distinct(winners.filter(|winner| winner.declaration.is_authored()))
}

fn as_written<'a>(winners: impl IntoIterator<Item = Winner<'a>>) -> Vec<Choice<'a>> {
    winners.into_iter().map(|it| Choice { property: it.declaration.name.clone(), winner: Some(it) }).collect()
}

/// CSS has only some hundreds of longhands, so a list will do.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
