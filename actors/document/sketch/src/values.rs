//! Numbers and text that are in range because they were read.

use std::ops::Deref;

use serde::{Deserialize, Serialize, Serializer};

use crate::Fault;

macro_rules! bounded_number {
    ($(#[$about:meta])* $name:ident: $least:literal to $most:literal) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(f64);

        impl $name {
            pub const LEAST: f64 = $least;
            pub const MOST: f64 = $most;

            pub fn nearest(number: f64) -> Self {
                let number = if number.is_nan() { 0.0 } else { number };
                // Hundredths survive being written and read. Adding zero drops the sign of `-0`.
                Self((number.clamp($least, $most) * 100.0).round() / 100.0 + 0.0)
            }

            pub fn get(self) -> f64 {
                self.0
            }
        }

        impl TryFrom<f64> for $name {
            type Error = Fault;

            fn try_from(number: f64) -> Result<Self, Fault> {
                match ($least..=$most).contains(&number) {
                    true => Ok(Self::nearest(number)),
                    false => Err(Fault::new(format!("must be from {} to {}", Self::LEAST, Self::MOST))),
                }
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                if self.0.fract() == 0.0 { out.serialize_i64(self.0 as i64) } else { out.serialize_f64(self.0) }
            }
        }
    };
}

bounded_number!(
    /// In CSS pixels, as all measures are.
    Coordinate: -1_000_000.0 to 1_000_000.0
);
bounded_number!(Length: 1.0 to 100_000.0);
bounded_number!(FontSize: 6.0 to 400.0);

/// What somebody wrote. It is data wherever it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Text(String);

impl Text {
    pub const MOST_CHARS: usize = 4000;

    pub fn clipped(text: &str) -> Self {
        Self(text.chars().take(Self::MOST_CHARS).collect())
    }
}

impl TryFrom<String> for Text {
    type Error = Fault;

    fn try_from(text: String) -> Result<Self, Fault> {
        match text.chars().count() <= Self::MOST_CHARS {
            true => Ok(Self(text)),
            false => Err(Fault::new(format!("may have at most {} characters", Self::MOST_CHARS))),
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A box to calculate with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub(crate) fn between(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { x: left, y: top, width: (right - left).max(0.0), height: (bottom - top).max(0.0) }
    }

    pub(crate) fn around(rects: impl IntoIterator<Item = Self>) -> Option<Self> {
        rects.into_iter().reduce(|a, b| {
            Self::between(a.x.min(b.x), a.y.min(b.y), a.right().max(b.right()), a.bottom().max(b.bottom()))
        })
    }

    pub(crate) fn right(self) -> f64 {
        self.x + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub(crate) fn centre(self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub(crate) fn area(self) -> f64 {
        self.width * self.height
    }

    /// The area that the two share.
    pub(crate) fn overlap(self, other: Self) -> f64 {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom).area()
    }

    /// From coordinates inside `outer` to those that `outer` is given in.
    pub(crate) fn within(self, outer: Self) -> Self {
        Self { x: outer.x + self.x, y: outer.y + self.y, ..self }
    }
}
