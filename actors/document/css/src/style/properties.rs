//! Which CSS properties can set the same thing.

/// Shorthands and aliases whose parts are not named `<shorthand>-…`.
const IRREGULAR: &[(&str, &[&str])] = &[
    ("block-size", &["width", "height"]),
    ("columns", &["column-width", "column-count"]),
    ("flex-flow", &["flex-direction", "flex-wrap"]),
    ("font", &["line-height"]),
    ("gap", &["row-gap", "column-gap"]),
    ("grid-area", &["grid-row", "grid-column"]),
    ("grid-column-gap", &["gap", "column-gap"]),
    ("grid-gap", &["gap", "row-gap", "column-gap"]),
    ("grid-row-gap", &["gap", "row-gap"]),
    ("inline-size", &["width", "height"]),
    ("max-block-size", &["max-width", "max-height"]),
    ("max-inline-size", &["max-width", "max-height"]),
    ("min-block-size", &["min-width", "min-height"]),
    ("min-inline-size", &["min-width", "min-height"]),
    ("page-break-after", &["break-after"]),
    ("page-break-before", &["break-before"]),
    ("page-break-inside", &["break-inside"]),
    ("place-content", &["align-content", "justify-content"]),
    ("place-items", &["align-items", "justify-items"]),
    ("place-self", &["align-self", "justify-self"]),
    ("white-space", &["text-wrap"]),
    ("word-wrap", &["overflow-wrap"]),
];

/// Properties named like a part of a shorthand that does not set them.
const INDEPENDENT: &[&str] = &[
    "border-collapse",
    "border-spacing",
    "clip-path",
    "color-scheme",
    "flex-direction",
    "flex-flow",
    "flex-wrap",
    "outline-offset",
    "overflow-wrap",
    "perspective-origin",
    "transform-origin",
    "transform-style",
];

/// Whether one of the two can override the other. When unsure it says yes, which costs at most a needless
/// `!important`.
pub(super) fn compete(a: &str, b: &str) -> bool {
    if a.starts_with("--") || b.starts_with("--") {
        return a == b;
    }
    let (a, b) = (unprefixed(a), unprefixed(b));
    match (BoxProperty::parse(a), BoxProperty::parse(b)) {
        (Some(a), Some(b)) => a.overlaps(&b),
        _ => sets(a, b) || sets(b, a),
    }
}

fn unprefixed(property: &str) -> &str {
    property.strip_prefix('-').and_then(|rest| rest.split_once('-')).map_or(property, |(_, name)| name)
}

fn sets(shorthand: &str, property: &str) -> bool {
    let is_part_of = |whole: &str| {
        let rest = property.strip_prefix(whole);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-') && !INDEPENDENT.contains(&property))
    };
    shorthand == "all"
        || is_part_of(shorthand)
        || IRREGULAR.iter().any(|(name, parts)| *name == shorthand && parts.iter().copied().any(is_part_of))
}

/// A margin, padding, inset or border property: each sets some aspects of some sides.
struct BoxProperty<'a> {
    family: &'a str,
    /// `None` for all sides, and for logical ones, which depend on the writing mode.
    side: Option<String>,
    /// `None` for width, style and colour together.
    aspect: Option<&'a str>,
}

impl<'a> BoxProperty<'a> {
    fn parse(property: &'a str) -> Option<Self> {
        const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];
        if SIDES.contains(&property) {
            return Some(Self { family: "inset", side: Some(property.to_owned()), aspect: None });
        }
        let mut words = property.split('-');
        let family = words.next().filter(|word| ["margin", "padding", "inset", "border"].contains(word))?;
        let mut parsed = Self { family, side: None, aspect: None };
        for word in words {
            match word {
                "block" | "inline" | "start" | "end" => {}
                "width" | "style" | "color" => parsed.aspect = Some(word),
                "radius" => parsed.family = word,
                _ if SIDES.contains(&word) => parsed.side.get_or_insert_default().push_str(word),
                _ => return None,
            }
        }
        Some(parsed)
    }

    fn overlaps(&self, other: &Self) -> bool {
        let agree = |a: Option<&str>, b: Option<&str>| a.zip(b).is_none_or(|(a, b)| a == b);
        self.family == other.family
            && agree(self.side.as_deref(), other.side.as_deref())
            && agree(self.aspect, other.aspect)
    }
}
