//! Pictures: encoded, as they are kept and sent, and decoded, as they are compared.

use std::fmt;
use std::io::Cursor;

use bytes::Bytes;
use png::{ColorType, Compression, Decoder, Encoder, Transformations};

pub type Rgb = [u8; 3];

/// A PNG.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub png: Bytes,
}

impl Image {
    /// `None` unless it begins as a PNG does.
    pub fn from_png(png: Bytes) -> Option<Self> {
        let (width, height) = Decoder::new(Cursor::new(&png)).read_header_info().ok()?.size();
        Some(Self { width, height, png })
    }

    /// The picture from top to bottom in at most `count` pieces, none of them longer than `side` either
    /// way. It is scaled down as far as that takes.
    pub fn pieces(&self, side: u32, count: u32) -> Option<Vec<Image>> {
        if self.width.max(self.height) <= side {
            return Some(vec![self.clone()]);
        }
        let factor = self.width.div_ceil(side).max(self.height.div_ceil(side * count));
        let Bitmap { width, pixels, .. } = self.decode()?.shrunk(factor as usize);
        let piece =
            |rows: &[Rgb]| Bitmap { width, height: rows.len() / width, pixels: rows.to_vec() }.encode();
        Some(pixels.chunks(width * side as usize).map(piece).collect())
    }

    pub fn decode(&self) -> Option<Bitmap> {
        const MAX_PIXELS: usize = 1 << 27;
        let (width, height) = (self.width as usize, self.height as usize);
        let mut decoder = Decoder::new(Cursor::new(&self.png));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok().filter(|_| width * height <= MAX_PIXELS)?;
        let mut pixels = vec![[0; 3]; width * height];
        if reader.output_color_type().0 == ColorType::Rgb {
            reader.next_frame(pixels.as_flattened_mut()).ok()?;
        } else {
            let mut samples = vec![0; reader.output_buffer_size()?];
            let channels = reader.next_frame(&mut samples).ok()?.color_type.samples();
            for (pixel, sample) in pixels.iter_mut().zip(samples.chunks_exact(channels)) {
                *pixel = sample.first_chunk().copied().unwrap_or([sample[0]; 3]);
            }
        }
        Some(Bitmap { width, height, pixels })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({}x{}, {} bytes)", self.width, self.height, self.png.len())
    }
}

/// At least one pixel, row by row.
pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgb>,
}

impl Bitmap {
    pub fn row(&self, y: usize) -> Option<&[Rgb]> {
        self.pixels.get(y * self.width..(y + 1) * self.width)
    }

    pub fn encode(&self) -> Image {
        let (width, height) = (self.width as u32, self.height as u32);
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, width, height);
        encoder.set_color(ColorType::Rgb);
        encoder.set_compression(Compression::Fast);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()))
            .expect("a bitmap has the size that it states, and memory takes any write");
        Image { width, height, png: png.into() }
    }

    /// Each square of `factor` pixels a side becomes their mean.
    fn shrunk(self, factor: usize) -> Self {
        if factor == 1 {
            return self;
        }
        let (width, height) = (self.width.div_ceil(factor), self.height.div_ceil(factor));
        let mut pixels = Vec::with_capacity(width * height);
        for band in self.pixels.chunks(self.width * factor) {
            let mut sums = vec![([0_usize; 3], 0); width];
            for (index, pixel) in band.iter().enumerate() {
                let (sum, count) = &mut sums[index % self.width / factor];
                *sum = [0, 1, 2].map(|channel| sum[channel] + usize::from(pixel[channel]));
                *count += 1;
            }
            pixels.extend(sums.iter().map(|(sum, count)| sum.map(|total| (total / count) as u8)));
        }
        Self { width, height, pixels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tall_picture_is_cut_before_it_is_scaled() {
        let image = Bitmap { width: 40, height: 250, pixels: vec![[9, 99, 199]; 40 * 250] }.encode();
        let sizes = |count| -> Vec<_> {
            image.pieces(100, count).unwrap().iter().map(|piece| (piece.width, piece.height)).collect()
        };
        assert_eq!(sizes(3), [(40, 100), (40, 100), (40, 50)]);
        assert_eq!(sizes(2), [(20, 100), (20, 25)]);
        assert_eq!(image.pieces(100, 1).unwrap()[0].decode().unwrap().pixels[0], [9, 99, 199]);
    }
}
