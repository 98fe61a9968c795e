//! What the cascade must know of properties, and Chromium does not tell.

use std::borrow::Cow;

use serde::Deserialize;

/// The inherited longhands. A name that ends in a hyphen stands for all that begin with it.
const INHERITED: &str = "\
    -- -webkit-border-horizontal-spacing -webkit-border-vertical-spacing -webkit-font-smoothing \
    -webkit-line-break -webkit-locale -webkit-rtl-ordering -webkit-ruby-position -webkit-tap-highlight-color \
    -webkit-text-combine -webkit-text-fill-color -webkit-text-orientation -webkit-text-security \
    -webkit-text-stroke- -webkit-user-modify -webkit-writing-mode accent-color app-region border-collapse \
    caption-side caret- clip-rule color color- cursor direction dominant-baseline dynamic-range-limit \
    empty-cells fill fill- font- forced-color-adjust hanging-punctuation hyphenate- hyphens \
    image-orientation image-rendering interactivity interpolate-size letter-spacing line-break line-height \
    list-style- marker- math- orphans overflow-wrap paint-order pointer-events print-color-adjust quotes \
    ruby- scrollbar-color shape-rendering speak stroke stroke- tab-size text-align text-align-last \
    text-anchor text-autospace text-box-edge text-combine-upright text-decoration-skip-ink text-emphasis- \
    text-indent text-justify text-orientation text-rendering text-shadow text-size-adjust text-spacing-trim \
    text-transform text-underline- text-wrap- user-select visibility white-space-collapse widows word-break \
    word-spacing writing-mode";

pub(crate) fn is_custom(name: &str) -> bool {
    name.starts_with("--")
}

/// Case matters only in a custom property's name.
pub(crate) fn normal_name(name: &str) -> String {
    if is_custom(name) { name.to_owned() } else { name.to_ascii_lowercase() }
}

pub(super) fn is_inherited(longhand: &str) -> bool {
    INHERITED.split(' ').any(|name| name == longhand || name.ends_with('-') && longhand.starts_with(name))
}

pub(super) fn is_set_by_all(longhand: &str) -> bool {
    !is_custom(longhand) && !matches!(longhand, "direction" | "unicode-bidi")
}

/// The way that an element's text runs, which gives logical properties their sides.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Flow {
    writing_mode: String,
    direction: String,
}

impl Flow {
    /// The longhand that a logical one competes with, such as `margin-left` for `margin-inline-start`.
    pub(super) fn physical<'a>(&self, longhand: &'a str) -> Cow<'a, str> {
        let is_logical = ["block", "inline", "-start-", "-end-"].iter().any(|word| longhand.contains(word));
        if is_custom(longhand) || !is_logical {
            return longhand.into();
        }
        let (block, inline) = self.sides();
        let is_upright = block[0] == "top";
        let mut swaps = Vec::new();
        for (axis, sides, is_across) in [("block", block, !is_upright), ("inline", inline, is_upright)] {
            let (size, letter) = if is_across { ("width", "x") } else { ("height", "y") };
            swaps.push((format!("{axis}-start"), sides[0].to_owned()));
            swaps.push((format!("{axis}-end"), sides[1].to_owned()));
            swaps.push((format!("{axis}-size"), size.to_owned()));
            swaps.push((axis.to_owned(), letter.to_owned()));
        }
        for (first, block) in ["start", "end"].into_iter().zip(block) {
            for (second, inline) in ["start", "end"].into_iter().zip(inline) {
                let corner =
                    if is_upright { format!("{block}-{inline}") } else { format!("{inline}-{block}") };
                swaps.push((format!("{first}-{second}"), corner));
            }
        }
        let name = longhand.strip_prefix("inset-").unwrap_or(longhand);
        let swap = swaps.iter().find(|(logical, _)| name.contains(logical));
        swap.map_or(longhand.into(), |(logical, physical)| name.replacen(logical, physical, 1).into())
    }

    /// The start and end of the block axis, and of the inline axis.
    fn sides(&self) -> ([&'static str; 2], [&'static str; 2]) {
        let (block, mut inline) = match self.writing_mode.as_str() {
            "vertical-rl" | "sideways-rl" => (["right", "left"], ["top", "bottom"]),
            "vertical-lr" => (["left", "right"], ["top", "bottom"]),
            "sideways-lr" => (["left", "right"], ["bottom", "top"]),
            _ => (["top", "bottom"], ["left", "right"]),
        };
        if self.direction == "rtl" {
            inline.reverse();
        }
        (block, inline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logical_property_follows_the_flow() {
        for (writing_mode, direction, logical, physical) in [
            ("horizontal-tb", "ltr", "margin-inline-start", "margin-left"),
            ("horizontal-tb", "rtl", "border-inline-start-color", "border-right-color"),
            ("horizontal-tb", "rtl", "border-end-start-radius", "border-bottom-right-radius"),
            ("horizontal-tb", "ltr", "overflow-inline", "overflow-x"),
            ("horizontal-tb", "ltr", "--inline-size", "--inline-size"),
            ("vertical-rl", "ltr", "inset-block-start", "right"),
            ("vertical-rl", "ltr", "max-inline-size", "max-height"),
            ("vertical-lr", "rtl", "border-start-start-radius", "border-bottom-left-radius"),
        ] {
            let flow = Flow { writing_mode: writing_mode.to_owned(), direction: direction.to_owned() };
            assert_eq!(flow.physical(logical), physical);
        }
    }
}
