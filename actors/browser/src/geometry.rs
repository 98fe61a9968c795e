use std::fmt;
use std::str::FromStr;

use agentic_html_model as model;

/// A window's size in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Viewport {
    width: u32,
    height: u32,
}

impl Viewport {
    pub const DESKTOP: Self = Self { width: 1280, height: 800 };
    pub const PHONE: Self = Self { width: 390, height: 844 };
    pub const MIN_SIDE: u32 = 100;
    pub const MAX_SIDE: u32 = 4096;

    /// `None` when a side is out of range.
    pub fn new(width: u32, height: u32) -> Option<Self> {
        let sides = Self::MIN_SIDE..=Self::MAX_SIDE;
        (sides.contains(&width) && sides.contains(&height)).then_some(Self { width, height })
    }

    /// The closest size that can be rendered.
    pub fn nearest(width: u32, height: u32) -> Self {
        let fit = |side: u32| side.clamp(Self::MIN_SIDE, Self::MAX_SIDE);
        Self { width: fit(width), height: fit(height) }
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn height(self) -> u32 {
        self.height
    }
}

impl From<Viewport> for model::Viewport {
    fn from(Viewport { width, height }: Viewport) -> Self {
        Self { width, height }
    }
}

impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Viewport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(width, height): (&str, &str)| Self::new(width.parse().ok()?, height.parse().ok()?);
        let (min, max) = (Self::MIN_SIDE, Self::MAX_SIDE);
        text.split_once('x').and_then(parse).ok_or(format!("write WIDTHxHEIGHT, each from {min} to {max}"))
    }
}

/// A box in the page's CSS pixels, from its top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl From<model::Rect> for Rect {
    fn from(model::Rect { x, y, width, height }: model::Rect) -> Self {
        Self::new(x as f32, y as f32, width as f32, height as f32)
    }
}

/// In whole pixels, as replies give it.
impl From<Rect> for model::Rect {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        let [x, y, width, height] = [x, y, width, height].map(|length| length.round().into());
        Self { x, y, width, height }
    }
}

impl Rect {
    /// Larger than any page, yet small enough that its edges add up exactly.
    pub(crate) const EVERYWHERE: Self = Self { x: -4e6, y: -4e6, width: 8e6, height: 8e6 };

    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub(crate) fn from_edges(left: f32, top: f32, right: f32, bottom: f32) -> Self {
        Self::new(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub(crate) fn area(self) -> f32 {
        self.width * self.height
    }

    pub(crate) fn is_empty(self) -> bool {
        !(self.width > 0.0 && self.height > 0.0)
    }

    pub(crate) fn intersect(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::from_edges(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    pub(crate) fn touches(self, other: Self) -> bool {
        !self.intersect(other).is_empty()
    }

    /// The smallest box around both. An empty box counts for nothing.
    pub(crate) fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::from_edges(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    pub(crate) fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::default(), Self::union)
    }

    /// Negative margins shrink it.
    pub(crate) fn grow(self, across: f32, down: f32) -> Self {
        Self::from_edges(self.x - across, self.y - down, self.right() + across, self.bottom() + down)
    }

    pub(crate) fn shift(self, across: f32, down: f32) -> Self {
        Self { x: self.x + across, y: self.y + down, ..self }
    }

    /// On whole pixels, as the browser paints a box.
    pub(crate) fn snapped(self) -> Self {
        Self::from_edges(self.x.round(), self.y.round(), self.right().round(), self.bottom().round())
    }

    pub(crate) fn same_size(self, other: Self) -> bool {
        (self.width - other.width).abs() < 0.1 && (self.height - other.height).abs() < 0.1
    }
}
