//! Puts our script in an app's page as it streams, and leaves alone all that hydration compares.

use memchr::{memchr, memmem};

use super::{origins::Origins, tags};

/// A tag or a preamble that is longer than this is not waited for.
const MOST_HELD: usize = 64 << 10;
const BOM: &[u8] = b"\xEF\xBB\xBF";
/// The browser would fetch these from the dev server itself. The overlay sees to links.
const FETCHING: [&str; 8] = ["audio", "base", "form", "iframe", "img", "script", "source", "video"];
const POLICY: &str = "content-security-policy";

pub(super) struct Markup {
    /// Until it has been written.
    script: Option<String>,
    origins: Origins,
    held: Vec<u8>,
}

impl Markup {
    pub(super) fn new(script: String, origins: Origins) -> Self {
        Self { script: Some(script), origins, held: Vec::new() }
    }

    /// Holds back only a tag that is not complete. `None` is the end.
    pub(super) fn rewrite(&mut self, chunk: Option<&[u8]>) -> Vec<u8> {
        self.held.extend(chunk.unwrap_or_default());
        let may_wait_for = |rest: &[u8]| chunk.is_some() && rest.len() < MOST_HELD;
        let (mut out, mut rest) = (Vec::with_capacity(self.held.len()), &self.held[..]);
        if let Some(script) = &self.script {
            let (preamble, is_complete) = preamble(rest);
            if !is_complete && may_wait_for(rest) {
                return out;
            }
            out.extend(&rest[..preamble]);
            out.extend(script.as_bytes());
            (rest, self.script) = (&rest[preamble..], None);
        }
        while !rest.is_empty() {
            let text = memchr(b'<', rest).unwrap_or(rest.len());
            out.extend(&rest[..text]);
            rest = &rest[text..];
            match self.write_tag(rest, &mut out) {
                Some(length) => rest = &rest[length..],
                None if may_wait_for(rest) => break,
                None => out.extend(std::mem::take(&mut rest)),
            }
        }
        self.held = rest.to_vec();
        out
    }

    /// How much of `markup` was used.
    fn write_tag(&self, markup: &[u8], out: &mut Vec<u8>) -> Option<usize> {
        let name = tags::name(markup)?;
        if !FETCHING.contains(&&*name) && name != "link" && name != "meta" {
            out.push(b'<');
            return Some(1);
        }
        let tag = &markup[..tags::length(markup)?];
        let rewritten = str::from_utf8(tag).ok().and_then(|tag| self.rewritten(&name, tag));
        out.extend(rewritten.as_ref().map_or(tag, String::as_bytes));
        Some(tag.len())
    }

    fn rewritten(&self, name: &str, tag: &str) -> Option<String> {
        let lower = tag.to_ascii_lowercase();
        match name {
            "meta" => {
                let at = lower.find(POLICY).filter(|_| lower.contains("http-equiv"))?;
                Some(format!("{}x-{}", &tag[..at], &tag[at..]))
            }
            "link" if !lower.contains("stylesheet") && !lower.contains("preload") => None,
            _ => Some(self.origins.rebased(tag)),
        }
    }
}

/// How much must come before our script, and whether that is certain yet.
fn preamble(page: &[u8]) -> (usize, bool) {
    let mut length = if page.starts_with(BOM) { BOM.len() } else { 0 };
    loop {
        let rest = page[length..].trim_ascii_start();
        if !rest.starts_with(b"<") {
            return (length, !BOM.starts_with(rest));
        }
        let Some(name) = tags::name(rest) else { return (length, false) };
        let tag = match &*name {
            "!doctype" | "?xml" | "html" | "head" => tags::length(rest),
            _ if rest.starts_with(b"<!--") => memmem::find(rest, b"-->").map(|end| end + 3),
            _ => return (length, true),
        };
        let Some(tag) = tag else { return (length, false) };
        length = page.len() - rest.len() + tag;
        if name == "head" {
            return (length, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::origins::tests::origins, *};

    fn rewritten(page: &str, chunk_size: usize) -> String {
        let mut markup = Markup::new("[ours]".into(), origins());
        let chunks = page.as_bytes().chunks(chunk_size).map(Some).chain([None]);
        String::from_utf8_lossy(&chunks.flat_map(|chunk| markup.rewrite(chunk)).collect::<Vec<_>>()).into()
    }

    #[test]
    fn a_page_comes_out_the_same_however_it_is_cut() {
        for (page, wanted) in [
            ("", "[ours]"),
            ("\u{feff}<!DOCTYPE html>\n<p>a < b", "\u{feff}<!DOCTYPE html>[ours]\n<p>a < b"),
            (
                "<!-- <head> --><html class='[&>*]:x'><HEAD>\n",
                "<!-- <head> --><html class='[&>*]:x'><HEAD>[ours]\n",
            ),
            ("<html><header><img src='", "<html>[ours]<header><img src='"),
            (
                "<script src=\"http://localhost:5173/a.js\"></script><a href=\"http://localhost:5173/\">",
                "[ours]<script src=\"//grant.localhost:4000/a.js\"></script><a href=\"http://localhost:5173/\">",
            ),
            (
                "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">",
                "[ours]<meta http-equiv=x-Content-Security-Policy content=\"default-src 'none'\">",
            ),
        ] {
            for chunk_size in [1, 2, 7, 1000] {
                assert_eq!(rewritten(page, chunk_size), wanted, "in chunks of {chunk_size}");
            }
        }
    }

    #[test]
    fn what_has_arrived_is_passed_on_at_once() {
        let mut markup = Markup::new("[ours]".into(), origins());
        assert_eq!(markup.rewrite(Some(b"<head><p>Loading")), b"<head>[ours]<p>Loading");
    }
}
