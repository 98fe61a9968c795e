//! A generated site: articles of 15 to 30 KB, all different, that share two stylesheets and some pictures.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use rand::prelude::*;

const PICTURES: usize = 20;
const SYLLABLES: [&str; 24] = [
    "a", "ble", "clay", "con", "de", "er", "fire", "gar", "glaze", "in", "ing", "kiln", "ly", "ment", "o",
    "per", "pot", "re", "sill", "ster", "the", "tion", "un", "wheel",
];

/// Its first page is `index.html`. The others lie in folders, `part-0` and so on.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub pages: usize,
    pub pages_per_part: usize,
}

impl Site {
    pub(crate) fn files(self) -> usize {
        self.pages + 2 + PICTURES
    }

    pub(crate) fn path(self, page: usize) -> String {
        match page.checked_sub(1) {
            None => "index.html".into(),
            Some(rank) => format!("part-{}/page-{page}.html", rank / self.pages_per_part),
        }
    }

    pub(crate) fn pages_of(self, part: usize) -> impl Iterator<Item = usize> {
        (1..=self.pages_per_part).map(move |rank| part * self.pages_per_part + rank)
    }

    /// Writes these pages, and all that pages share.
    pub(crate) fn write(self, folder: &Path, pages: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut writer = Writer::new();
        for name in ["site", "print"] {
            write(folder.join(format!("css/{name}.css")), writer.stylesheet())?;
        }
        for picture in 0..PICTURES {
            write(folder.join(format!("img/{picture}.jpg")), noise(picture, 40_000))?;
        }
        for page in pages {
            write(folder.join(self.path(page)), writer.page(self, page))?;
        }
        flush(folder)
    }
}

/// Bytes that do not compress, as a picture's or a video's do not.
pub(crate) fn noise(seed: usize, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

pub(crate) fn write(file: PathBuf, content: impl AsRef<[u8]>) -> Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(file, content)?)
}

/// So that no later sync, which is timed, has to wait for what was written here.
#[cfg(target_os = "linux")]
pub(crate) fn flush(folder: &Path) -> Result<()> {
    Ok(rustix::fs::syncfs(fs::File::open(folder)?)?)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn flush(folder: &Path) -> Result<()> {
    anyhow::bail!("this benchmark needs Linux, to flush the disk that holds {}", folder.display())
}

struct Writer {
    rng: SmallRng,
    vocabulary: Vec<String>,
}

impl Writer {
    fn new() -> Self {
        let mut rng = SmallRng::seed_from_u64(0);
        let word =
            |rank: usize| SYLLABLES.sample(&mut rng, 1 + rank.max(1).ilog10() as usize).copied().collect();
        Self { vocabulary: (0..3000).map(word).collect(), rng }
    }

    /// As in prose, a few words make up most of the text.
    fn words(&mut self, count: usize) -> String {
        let size = self.vocabulary.len() as f64;
        let word = |_| &*self.vocabulary[size.powf(self.rng.random()) as usize - 1];
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    }

    fn stylesheet(&mut self) -> String {
        let rule = |n| {
            format!(".c{n} {{\n  color: #{:06x};\n  margin: {n}px 0;\n}}\n", self.rng.random::<u32>() >> 8)
        };
        (0..400).map(rule).collect()
    }

    fn page(&mut self, site: Site, page: usize) -> String {
        self.rng = SmallRng::seed_from_u64(page as u64);
        let (up, title, length) =
            (if page == 0 { "" } else { "../" }, self.words(5), self.rng.random_range(14_500..29_000));
        let item = |n| format!("  <li class=\"item\"><a href=\"{up}{}\">Topic {n}</a></li>\n", site.path(n));
        let menu: String = (0..site.pages.min(12)).map(item).collect();
        let mut html = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>{title}</title>\n\
             <link rel=\"stylesheet\" href=\"{up}css/site.css\">\n\
             <link rel=\"stylesheet\" href=\"{up}css/print.css\" media=\"print\">\n</head>\n<body>\n\
             <header class=\"top\"><nav><ul id=\"menu\">\n{menu}</ul></nav></header>\n<main>\n<h1>{title}</h1>\n"
        );
        for number in 0.. {
            if html.len() > length {
                break;
            }
            html += &self.section(site, up, number, (page + number) % PICTURES);
        }
        html + "</main>\n<footer><p class=\"small\">Pots &amp; Planters</p></footer>\n</body>\n</html>\n"
    }

    fn section(&mut self, site: Site, up: &str, number: usize, picture: usize) -> String {
        let [heading, start, link, rest, stress, caption, first, second] =
            [4, 30, 3, 25, 2, 6, 7, 7].map(|n| self.words(n));
        let (class, other) = (self.rng.random_range(0..400), site.path(self.rng.random_range(0..site.pages)));
        format!(
            "<section class=\"card c{class}\">\n  <h2 id=\"h{number}\">{heading}</h2>\n  <div class=\"row\">\n    \
             <p>{start} <a href=\"{up}{other}\">{link}</a>, {rest} <em>{stress}</em>.</p>\n    \
             <figure><img src=\"{up}img/{picture}.jpg\" alt=\"{stress}\" width=\"320\" height=\"200\">\
             <figcaption>{caption}</figcaption></figure>\n    \
             <ul class=\"facts\"><li>{first}</li><li><span class=\"tag\">{number}</span> {second}</li></ul>\n  \
             </div>\n</section>\n"
        )
    }
}
