//! The computed properties that a render records.

use std::ops::Index;
use std::sync::Arc;

use super::Color;

/// What a property can change the look of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Paints {
    Text,
    Box,
    /// The colour of the border whose width is this other property.
    Edge(Property),
    /// The room inside a box, which shows only if the box does.
    Spacing,
    /// An SVG shape.
    Shape,
    /// The element and all that it holds.
    Everything,
    /// It only places things.
    Nothing,
}

macro_rules! properties {
    ($($paints:expr => { $($variant:ident $name:literal)+ })+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Property { $($($variant,)+)+ }

        impl Property {
            pub(crate) const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub(crate) fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            pub(crate) fn paints(self) -> Paints {
                match self { $($(Self::$variant)|+ => $paints,)+ }
            }
        }
    };
}

properties! {
    Paints::Text => {
        Color "color"
        TextFill "-webkit-text-fill-color"
        FontFamily "font-family"
        FontSize "font-size"
        FontStyle "font-style"
        FontWeight "font-weight"
        FontCaps "font-variant-caps"
        LetterSpacing "letter-spacing"
        WordSpacing "word-spacing"
        LineHeight "line-height"
        TextAlign "text-align"
        TextShadow "text-shadow"
        TextTransform "text-transform"
    }
    Paints::Box => {
        Background "background-color"
        BackgroundImage "background-image"
        BorderTop "border-top-width"
        BorderRight "border-right-width"
        BorderBottom "border-bottom-width"
        BorderLeft "border-left-width"
        Shadow "box-shadow"
        Outline "outline-style"
        Content "content"
    }
    Paints::Edge(Self::BorderTop) => { BorderTopColor "border-top-color" }
    Paints::Edge(Self::BorderRight) => { BorderRightColor "border-right-color" }
    Paints::Edge(Self::BorderBottom) => { BorderBottomColor "border-bottom-color" }
    Paints::Edge(Self::BorderLeft) => { BorderLeftColor "border-left-color" }
    Paints::Spacing => {
        BorderStyle "border-style"
        Radius "border-radius"
        Padding "padding"
    }
    Paints::Shape => {
        Fill "fill"
        Stroke "stroke"
    }
    Paints::Everything => {
        Opacity "opacity"
        Filter "filter"
        Decoration "text-decoration-line"
        ListStyle "list-style-type"
        ClipPath "clip-path"
    }
    Paints::Nothing => {
        Display "display"
        Visibility "visibility"
        Position "position"
        OverflowX "overflow-x"
        OverflowY "overflow-y"
        Transform "transform"
        Rotate "rotate"
        Clip "clip"
        Direction "direction"
        BackgroundClip "background-clip"
        Blend "mix-blend-mode"
    }
}

/// One value for each of [`Property::ALL`]. Nodes that look alike share one.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Style(pub(super) Box<[Arc<str>]>);

impl Index<Property> for Style {
    type Output = str;

    fn index(&self, property: Property) -> &str {
        self.0.get(property as usize).map_or("", |value| value)
    }
}

impl Style {
    /// A plain number, or a length in pixels.
    pub(crate) fn number(&self, property: Property) -> f32 {
        self[property].trim_end_matches("px").parse().unwrap_or_default()
    }

    pub(crate) fn has(&self, property: Property) -> bool {
        !matches!(&self[property], "" | "none" | "auto" | "normal" | "0px")
    }

    pub(crate) fn background_alpha(&self) -> f32 {
        Color::parse(&self[Property::Background]).map_or(1.0, |color| color.alpha)
    }

    /// Whether the box itself can be seen, whatever it holds.
    pub(crate) fn paints_box(&self) -> bool {
        use Property::*;
        let marks = [BackgroundImage, BorderTop, BorderRight, BorderBottom, BorderLeft, Shadow, Outline];
        self.background_alpha() > 0.0 || marks.into_iter().any(|property| self.has(property))
    }

    /// Whether the box is turned or cut, so that its bounds say little about where it paints.
    pub(super) fn is_irregular(&self) -> bool {
        let transform = &self[Property::Transform];
        let entries =
            transform.split(['(', ',', ')']).skip(1).filter_map(|entry| entry.trim().parse::<f32>().ok());
        let shears: &[usize] = if transform.starts_with("matrix3d") { &[1, 2, 4, 6] } else { &[1, 2] };
        entries.enumerate().any(|(index, entry)| shears.contains(&index) && entry.abs() > 0.01)
            || [Property::Rotate, Property::Clip, Property::ClipPath]
                .into_iter()
                .any(|property| self.has(property))
    }
}
