//! Reads HTML with code in it: server-side templates, Vue, Svelte and Astro.

use std::ops::Range;

use oxc_span::SourceType;

use super::attributes::{Meaning, StartTag, meaning};
use super::builder::{Builder, Opened};
use super::expression::{add_strings, braces_end, skip_string_or_comment};
use super::{Dialect, script, statements};
use crate::outline::{Part, Role, Tag, Usage, is_plumbing, is_void};
use crate::spelling::Spelling;

pub(super) fn read(builder: &mut Builder, range: Range<usize>, dialect: Dialect) {
    let source = &builder.source[..range.end];
    Reader { builder, source, dialect }.read_content(range.start, None);
}

struct Reader<'a, 'b> {
    builder: &'a mut Builder<'b>,
    /// Up to the end of what is to be read.
    source: &'b str,
    dialect: Dialect,
}

impl Reader<'_, '_> {
    /// Reads to the end, or until the builder is back at the depth `until`.
    fn read_content(&mut self, start: usize, until: Option<usize>) -> usize {
        let (mut text_start, mut at) = (start, start);
        while let Some(found) = memchr::memchr3(b'<', b'{', b'%', &self.source.as_bytes()[at..]) {
            at += found;
            if !self.begins_markup(at) {
                at += 1;
                continue;
            }
            self.builder.push_text(text_start..at, Spelling::Markup { quote: None });
            let Some(end) = self.read_markup(at) else {
                self.builder.outline.faults += 1;
                return self.source.len();
            };
            (text_start, at) = (end, end);
            if until.is_some_and(|depth| self.builder.depth() <= depth) {
                return at;
            }
        }
        self.builder.push_text(text_start..self.source.len(), Spelling::Markup { quote: None });
        self.source.len()
    }

    fn begins_markup(&self, at: usize) -> bool {
        match (&self.source.as_bytes()[at..], self.dialect) {
            ([b'<', b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'!' | b'?', ..], _)
            | ([b'<', b'>', ..], Dialect::Astro) => true,
            ([b'{', b'{', ..], Dialect::Vue) | ([b'{', ..], Dialect::Svelte | Dialect::Astro) => true,
            (_, Dialect::Template) => statements::statement_at(self.source, at).is_some(),
            _ => false,
        }
    }

    fn past(&self, from: usize, end: &str) -> Option<usize> {
        self.source[from..].find(end).map(|found| from + found + end.len())
    }

    /// Returns where the tag, comment or code at `at` ends, if it does.
    fn read_markup(&mut self, at: usize) -> Option<usize> {
        match (&self.source.as_bytes()[at..], self.dialect) {
            ([b'<', b'!', b'-', b'-', ..], _) => self.past(at + 2, "-->"),
            ([b'<', b'!' | b'?', ..], _) => self.past(at, ">"),
            ([b'<', b'/', ..], _) => {
                let end = self.past(at, ">")?;
                self.builder.close_tag(self.source[at + 2..end - 1].trim(), end);
                Some(end)
            }
            ([b'{' | b'%', ..] | [b'<', b'%', ..], Dialect::Template) => {
                let end = statements::read(self.builder, &statements::statement_at(self.source, at)?);
                Some(end.min(self.source.len()))
            }
            ([b'<', ..], _) => self.read_element(at),
            (_, Dialect::Vue) => {
                let end = self.past(at + 2, "}}")?;
                self.add_strings(at + 2..end - 2, self.builder.current_tag(), "<}");
                self.builder.push(Part::Text);
                Some(end)
            }
            (_, Dialect::Svelte) => self.read_svelte_braces(at),
            _ => self.read_astro_braces(at),
        }
    }

    fn add_strings(&mut self, code: Range<usize>, tag: Option<usize>, reserved: &'static str) {
        add_strings(self.builder, code, tag, |quote| Spelling::String { quote, reserved });
    }

    fn read_svelte_braces(&mut self, start: usize) -> Option<usize> {
        let is_end =
            self.source[start + 1..].starts_with('/') && !self.source[start + 2..].starts_with(['*', '/']);
        let end = if is_end { self.past(start, "}") } else { braces_end(self.source, start) }?;
        let mut words = self.source[start + 1..end - 1].split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            word @ ("#if" | "#await") => self.builder.open_statement(&word[1..], Opened::Choice, start),
            "#each" => self.builder.open_statement("each", Opened::Repeat, start),
            "#snippet" => self.builder.open_statement("snippet", Opened::Definition, start),
            ":else" | ":then" | ":catch" => self.builder.branch(words.next().is_none(), start),
            word if is_end => self.builder.close_statement(&word[1..], end),
            "@html" | "@render" => self.builder.push(Part::Hole(start)),
            "#key" | "@const" | "@debug" => {}
            _ => self.builder.push(Part::Text),
        }
        self.add_strings(start + 1..end - 1, self.builder.current_tag(), "");
        Some(end)
    }

    /// The markup in an expression may be shown any number of times, in any order.
    fn read_astro_braces(&mut self, start: usize) -> Option<usize> {
        if self.builder.is_full() {
            return None;
        }
        let (depth, tags, tag) =
            (self.builder.depth(), self.builder.outline.tags.len(), self.builder.current_tag());
        self.builder.open_statement("expression", Opened::Repeat, start);
        let (mut braces, mut code_start, mut at) = (0_usize, start + 1, start + 1);
        loop {
            match self.source.as_bytes().get(at)? {
                b'{' => braces += 1,
                b'}' if braces == 0 => break,
                b'}' => braces -= 1,
                b'<' if self.begins_markup(at) && expects_operand(&self.source[start..at]) => {
                    self.add_strings(code_start..at, tag, "");
                    at = self.read_content(at, Some(depth + 1));
                    self.builder.branch(false, at);
                    code_start = at;
                    continue;
                }
                _ => {}
            }
            at = skip_string_or_comment(self.source, at).unwrap_or(at + 1);
        }
        self.add_strings(code_start..at, tag, "");
        let has_markup = self.builder.outline.tags.len() > tags;
        self.builder.push(if has_markup { Part::Text } else { Part::Hole(start) });
        self.builder.close_at(depth, at + 1);
        Some(at + 1)
    }

    fn read_element(&mut self, start: usize) -> Option<usize> {
        let head = StartTag::read(self.source, start, self.dialect)?;
        let (name, end) = (head.name, head.span.end);
        let is_custom_block = self.dialect == Dialect::Vue && self.builder.depth() == 0 && name != "template";
        if (matches!(name, "script" | "style") || is_custom_block) && !head.closes_itself {
            return self.read_raw_text(&head);
        }
        while self.dialect == Dialect::Template
            && self.builder.innermost_name().is_some_and(|open| is_ended_by(open, name))
        {
            self.builder.close_at(self.builder.depth() - 1, start);
        }
        let depth = self.builder.depth();
        if self.dialect == Dialect::Vue {
            self.open_vue_directives(&head);
        }
        let opened = self.content_of(&head);
        // Astro's named slots are shown apart from the rest of a component's content.
        if self.dialect == Dialect::Astro && head.get("slot").is_some() {
            self.builder.open_tag(name, Opened::Definition, start);
        }
        let wrappers = self.builder.depth() - depth;
        self.builder.open_tag(name, opened, start);
        self.builder.close_together(wrappers);
        let sets_content =
            ["v-html", "v-text", "set:html", "set:text"].iter().any(|name| head.get(name).is_some());
        // Tools add to the head, and the parser adds a head.
        if sets_content || matches!(name, "head" | "html") {
            self.builder.push(Part::Hole(start));
        }
        if head.closes_itself || is_void(name) {
            self.builder.close_at(depth + wrappers, end);
        }
        Some(end)
    }

    fn read_raw_text(&mut self, head: &StartTag) -> Option<usize> {
        let closer = format!("</{}", head.name);
        let content = head.span.end..self.past(head.span.end, &closer)? - closer.len();
        if head.name == "style" {
            self.builder.outline.styles.push(content.clone());
        } else if head.name == "script" && matches!(self.dialect, Dialect::Vue | Dialect::Svelte) {
            let has_jsx = head.get("lang").is_some_and(|lang| self.source[lang.value.clone()].ends_with('x'));
            let kind = if has_jsx { SourceType::tsx() } else { SourceType::ts() };
            script::read(&mut self.builder.outline, self.source, content.clone(), kind, "<");
        }
        self.past(content.end, ">")
    }

    fn open_vue_directives(&mut self, head: &StartTag) {
        let has = |name| head.get(name).is_some();
        let opened = [
            (has("v-if"), Opened::Choice),
            (has("v-else-if"), Opened::Alternative { is_last: false }),
            (has("v-else"), Opened::Alternative { is_last: true }),
            (has("v-for"), Opened::Repeat),
        ];
        for (_, opened) in opened.into_iter().filter(|(applies, _)| *applies) {
            self.builder.open_tag(head.name, opened, head.span.start);
        }
    }

    /// Adds the tag, if it is one that makes anything.
    fn content_of(&mut self, head: &StartTag) -> Opened {
        let is_capital = head.name.starts_with(|c: char| c.is_ascii_uppercase());
        let is_slot = |name: &str| name.starts_with('#') || name.starts_with("v-slot");
        let role = match (self.dialect, head.name) {
            (Dialect::Vue, "template") if self.builder.depth() == 0 => Role::Fragment,
            (Dialect::Vue, "template") if head.written.iter().any(|written| is_slot(written.name)) => {
                return Opened::Repeat;
            }
            (Dialect::Vue, "template" | "Teleport" | "teleport" | "Suspense" | "suspense") => {
                return Opened::Inline;
            }
            (Dialect::Vue, "slot") => return Opened::Fallback,
            (Dialect::Vue, "component" | "Component") | (Dialect::Svelte, "svelte:element") => Role::Dynamic,
            (Dialect::Svelte | Dialect::Astro, "slot") | (Dialect::Svelte, "svelte:fragment") => {
                return Opened::Block;
            }
            (Dialect::Svelte, "svelte:component" | "svelte:self") => Role::Component,
            (Dialect::Svelte, "svelte:head") => return Opened::Definition,
            (Dialect::Svelte, name) if name.starts_with("svelte:") => return Opened::Inline,
            (Dialect::Astro, "" | "Fragment") => return Opened::Inline,
            (_, name) if is_plumbing(name) => return Opened::Dropped,
            (Dialect::Template, _) if head.name == head.name.to_ascii_uppercase() => Role::Element,
            (_, name) if is_capital || name.contains('.') => Role::Component,
            (Dialect::Vue, name) if name.contains('-') => Role::Component,
            _ => Role::Element,
        };
        let (attributes, spreads) = head.attributes(self.source, self.dialect);
        let (name, start_tag) = (head.name.to_owned(), head.span.clone());
        let tag = self.builder.add_tag(Tag { name, role, start_tag, attributes, spreads, ..Tag::default() });
        if role != Role::Element {
            self.add_props(head, tag);
        }
        if role == Role::Component && self.dialect != Dialect::Vue {
            Opened::Slotted(tag)
        } else {
            Opened::Tag(tag)
        }
    }

    /// A component may show what it is given.
    fn add_props(&mut self, head: &StartTag, tag: usize) {
        for written in head.written.iter().filter(|written| !written.name.ends_with("class")) {
            let (first, value) = (self.builder.outline.phrases.len(), written.value.clone());
            let key = match (meaning(written.name, self.dialect), written.quote) {
                (Meaning::Bound(name), quote) => {
                    self.add_strings(value, Some(tag), if quote == Some('"') { "\"&" } else { "'&" });
                    name
                }
                (Meaning::Plain, None) if written.has_code => {
                    self.add_strings(value, Some(tag), "");
                    written.name
                }
                (Meaning::Plain, quote @ Some(_)) if !written.has_code => {
                    let spelling = Spelling::Markup { quote };
                    self.builder.outline.add_phrase(self.source, value, spelling, Usage::Value, Some(tag));
                    written.name
                }
                _ => continue,
            };
            for phrase in &mut self.builder.outline.phrases[first..] {
                phrase.key = Some(key.to_owned());
            }
        }
    }
}

/// Whether a `<` after this code begins a tag, and is no comparison or type argument.
fn expects_operand(code: &str) -> bool {
    let code = code.trim_end();
    code.ends_with(['(', '{', '[', ',', '?', ':', '&', '|', '>', '=', ';', '/']) || code.ends_with("return")
}

/// The end tags that HTML lets an author leave out.
fn is_ended_by(open: &str, next: &str) -> bool {
    matches!(
        (open, next),
        ("li", "li")
            | ("option", "option")
            | ("dt" | "dd", "dt" | "dd")
            | ("td" | "th", "td" | "th" | "tr")
            | ("tr", "tr")
            | ("head", "body")
            | ("p", "p" | "div" | "ul" | "ol" | "table" | "h1" | "h2" | "h3" | "h4" | "section" | "form")
    )
}
