use std::fmt;

use agentic_html_picture::Rgb;

/// sRGB channels from 0 to 255, and an alpha from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Color {
    channels: [f32; 3],
    pub alpha: f32,
}

impl Color {
    /// Reads a computed colour, in the spaces that style sheets commonly use.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (space, arguments) = text.strip_suffix(')')?.split_once('(')?;
        let (space, arguments) =
            arguments.strip_prefix("srgb ").map_or((space, arguments), |rest| ("srgb", rest));
        let number = |word: &str| if word == "none" { Some(0.0) } else { word.parse::<f32>().ok() };
        let words = arguments.split([',', ' ', '/']).filter(|word| !word.is_empty());
        let numbers: Vec<f32> = words.map(number).collect::<Option<_>>()?;
        let (&[a, b, c], alpha) = numbers.split_first_chunk()?;
        let channels = match space {
            "rgb" | "rgba" => [a, b, c],
            "srgb" => [a, b, c].map(|channel| channel * 255.0),
            "oklab" => from_oklab(a, b, c),
            "oklch" => from_oklab(a, b * c.to_radians().cos(), b * c.to_radians().sin()),
            _ => return None,
        };
        let channels = channels.map(|channel| channel.clamp(0.0, 255.0));
        Some(Self { channels, alpha: alpha.first().copied().unwrap_or(1.0) })
    }

    pub(crate) fn over(self, ground: Self) -> Self {
        let mix =
            |index: usize| self.channels[index] * self.alpha + ground.channels[index] * (1.0 - self.alpha);
        Self { channels: [0, 1, 2].map(mix), alpha: 1.0 }
    }

    pub(crate) fn faded(self, opacity: f32) -> Self {
        Self { alpha: self.alpha * opacity, ..self }
    }

    /// WCAG's ratio, from 1 to 21.
    pub(crate) fn contrast(self, other: Self) -> f32 {
        let (a, b) = (self.luminance() + 0.05, other.luminance() + 0.05);
        a.max(b) / a.min(b)
    }

    fn luminance(self) -> f32 {
        let [red, green, blue] = self.channels.map(|channel| match channel / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

impl From<Rgb> for Color {
    fn from(pixel: Rgb) -> Self {
        Self { channels: pixel.map(f32::from), alpha: 1.0 }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.channels.map(|channel| channel.round() as u8);
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

fn from_oklab(lightness: f32, a: f32, b: f32) -> [f32; 3] {
    let cone = |(by_a, by_b): (f32, f32)| (lightness + by_a * a + by_b * b).powi(3);
    let [l, m, s] = [(0.396_338, 0.215_804), (-0.105_561, -0.063_854), (-0.089_484, -1.291_486)].map(cone);
    let linear = [
        4.076_742 * l - 3.307_712 * m + 0.230_970 * s,
        -1.268_438 * l + 2.609_757 * m - 0.341_319 * s,
        -0.004_196 * l - 0.703_419 * m + 1.707_615 * s,
    ];
    linear.map(|light| {
        255.0 * if light < 0.003_131 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_space_and_agrees_with_wcag() {
        let read = |text| Color::parse(text).unwrap();
        for red in ["rgb(255, 0, 0)", "color(srgb 1 0 0)", "oklch(0.62796 0.25768 29.234)"] {
            assert_eq!(read(red).to_string(), "#ff0000");
        }
        let white = Color::from([255; 3]);
        assert_eq!(read("rgba(0, 0, 0, 0.2)").over(white).to_string(), "#cccccc");
        assert!(read("rgb(118, 118, 118)").contrast(white) > 4.5);
        assert!(read("rgb(119, 119, 119)").contrast(white) < 4.5);
        assert_eq!(Color::parse("url(#paint)"), None);
    }
}
