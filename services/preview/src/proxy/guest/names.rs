//! The URLs that a page or a script loads.
//!
//! A page may repeat what a guest typed, so only places that escaped text cannot reach are read.

use memchr::{memchr, memmem};

use crate::proxy::{body::Media, tags};

const MOST_READ: usize = 32 << 20;
const LONGEST_URL: usize = 1024;
const IMPORTS: [&str; 4] = ["import", "from", "URL", "url"];
/// The last is how Astro names an island's code.
const ATTRIBUTES: [&str; 3] = ["src=", "href=", "-url="];

pub(super) struct Names {
    is_page: bool,
    unread: Vec<u8>,
}

impl Names {
    pub(super) fn of(media: Media) -> Self {
        Self { is_page: media == Media::Page, unread: Vec::new() }
    }

    /// A browser acts on a page as it arrives, and on a script only when it is whole.
    pub(super) fn read(&mut self, chunk: &[u8], is_last: bool) -> Vec<String> {
        if self.unread.len() < MOST_READ {
            self.unread.extend(chunk);
        }
        let mut urls = Vec::new();
        if self.is_page {
            let mut rest = &self.unread[..];
            loop {
                rest = &rest[memchr(b'<', rest).unwrap_or(rest.len())..];
                let Some(length) = read_element(rest, &mut urls) else { break };
                rest = &rest[length..];
            }
            self.unread.drain(..self.unread.len() - rest.len());
        } else if is_last {
            urls.extend(quoted_after(&IMPORTS, &self.unread, b"\"'"));
        }
        urls
    }
}

/// How much was read, or `None` if more must arrive first.
fn read_element(markup: &[u8], urls: &mut Vec<String>) -> Option<usize> {
    let name = tags::name(markup)?;
    if !["script", "link", "astro-island"].contains(&&*name) {
        return Some(1);
    }
    let (tag, rest) = markup.split_at(tags::length(markup)?);
    urls.extend(quoted_after(&ATTRIBUTES, tag, b"\"'"));
    let code = if name == "script" { &rest[..memmem::find(rest, b"</")?] } else { &[] };
    // Data in a script is JSON, which escapes only this quote.
    urls.extend(quoted_after(&IMPORTS, code, b"\""));
    Some(tag.len() + code.len())
}

fn quoted_after<'a>(
    words: &'a [&str],
    text: &'a [u8],
    quotes: &'a [u8],
) -> impl Iterator<Item = String> + 'a {
    let ends =
        words.iter().flat_map(move |word| memmem::find_iter(text, word).map(move |at| at + word.len()));
    ends.filter_map(move |end| {
        let rest = text[end..].trim_ascii_start();
        let (quote, rest) = rest.strip_prefix(b"(").unwrap_or(rest).trim_ascii_start().split_first()?;
        let length =
            memchr(*quote, &rest[..rest.len().min(LONGEST_URL)]).filter(|_| quotes.contains(quote))?;
        str::from_utf8(&rest[..length]).ok().map(String::from)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_names_what_it_loads_and_not_what_it_repeats() {
        let page = br#"<link href='/a.css'><p>import("/typed.js") <a href="/linked.js"></a>
            <script src="/b.js"></script><script>import("/c.js"); q = "import(\"/d.js\") from '/e.js'"</script>"#;
        for size in [1, 1000] {
            let mut names = Names::of(Media::Page);
            let mut urls: Vec<_> = page.chunks(size).flat_map(|chunk| names.read(chunk, false)).collect();
            urls.dedup();
            assert_eq!(urls, ["/a.css", "/b.js", "/c.js"]);
        }
    }
}
