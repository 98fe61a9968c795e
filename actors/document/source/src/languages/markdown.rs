//! Reads Markdown as the elements that it becomes.

use std::ops::Range;

use oxc_span::SourceType;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag as Block, TagEnd};

use super::builder::{Builder, Opened};
use super::{Dialect, markup, script, statements};
use crate::outline::{Attribute, Part, Role, Tag, Value};
use crate::spelling::Spelling;

pub(super) fn read(builder: &mut Builder, body: usize, has_jsx: bool) {
    let source = builder.source;
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES;
    let dialect = if has_jsx { Dialect::Astro } else { Dialect::Template };
    let mut reader = Reader { builder, dialect, text: None, in_table_head: false, depths: Vec::new() };
    let mut events = Parser::new_ext(&source[body..], options).into_offset_iter();
    let mut read_to = body;
    while let Some((event, range)) = events.next() {
        let range = body + range.start..body + range.end;
        if matches!(event, Event::Text(_) | Event::SoftBreak) {
            // The range of an escaped character leaves out its backslash.
            let start =
                range.start - usize::from(range.start > read_to && source[..range.start].ends_with('\\'));
            reader.text.get_or_insert(start..start).end = range.end;
            read_to = range.end;
            continue;
        }
        reader.end_text();
        match event {
            Event::Start(block) => {
                let (has_content, end) = (reader.start(&block, range), Event::End(block.to_end()));
                if !has_content {
                    events.find(|(event, _)| *event == end);
                }
            }
            Event::End(end) => reader.end(end, range.end),
            Event::Code(_) => {
                let ticks = source[range.clone()].bytes().take_while(|&byte| byte == b'`').count();
                reader.open("code", range.clone());
                reader.builder.push_text(range.start + ticks..range.end - ticks, Spelling::Verbatim);
                reader.close(range.end);
            }
            Event::InlineHtml(_) => markup::read(reader.builder, range, dialect),
            Event::HardBreak => reader.add("br", Role::Element, range),
            Event::Rule => reader.add("hr", Role::Element, range),
            Event::TaskListMarker(_) => reader.add("input", Role::Element, range),
            Event::FootnoteReference(_) => reader.add("sup", Role::Generator, range),
            _ => {}
        }
    }
}

struct Reader<'a, 'b> {
    builder: &'a mut Builder<'b>,
    dialect: Dialect,
    /// The parser gives text in pieces.
    text: Option<Range<usize>>,
    in_table_head: bool,
    /// The builder's depth outside each element that Markdown has open.
    depths: Vec<usize>,
}

impl Reader<'_, '_> {
    /// Tools add attributes of their own, such as a heading's id.
    fn tag(&mut self, name: &str, role: Role, range: Range<usize>) -> usize {
        self.builder.add_tag(Tag {
            name: name.to_owned(),
            role,
            start_tag: range,
            spreads: true,
            ..Tag::default()
        })
    }

    fn open(&mut self, name: &str, range: Range<usize>) -> usize {
        let tag = self.tag(name, Role::Element, range.clone());
        self.depths.push(self.builder.depth());
        self.builder.open_statement(name, Opened::Tag(tag), range.start);
        tag
    }

    fn close(&mut self, end: usize) {
        if let Some(depth) = self.depths.pop() {
            self.builder.close_at(depth, end);
        }
    }

    fn add(&mut self, name: &str, role: Role, range: Range<usize>) {
        let tag = self.tag(name, role, range.clone());
        self.builder.outline.tags[tag]
            .parts
            .extend((role == Role::Generator).then_some(Part::Hole(range.start)));
        self.builder.push(Part::Tag(tag));
    }

    /// Returns whether the block's content is still to be read.
    fn start(&mut self, block: &Block, range: Range<usize>) -> bool {
        let source = self.builder.source;
        let written = source[range.clone()].trim();
        let is_code = |start: &str, end: &str| written.starts_with(start) && written.ends_with(end);
        let name = match block {
            Block::Paragraph
                if self.dialect == Dialect::Astro && (is_code("import ", "") || is_code("export ", "")) =>
            {
                script::read(&mut self.builder.outline, source, range, SourceType::tsx(), "");
                return false;
            }
            // A shortcode or a component on its own makes what it likes, in a paragraph or not.
            Block::Paragraph
                if is_code("{", "}") || (self.dialect == Dialect::Astro && is_code("<", ">")) =>
            {
                self.builder.push(Part::Hole(range.start));
                return false;
            }
            Block::HtmlBlock => {
                markup::read(self.builder, range, self.dialect);
                return false;
            }
            Block::CodeBlock(_) => {
                self.add_one_of(&["pre", "div", "figure"].map(|name| (name, Role::Generator)), range);
                return false;
            }
            Block::Image { .. } => {
                self.add_one_of(&[("img", Role::Element), ("picture", Role::Generator)], range);
                return false;
            }
            Block::FootnoteDefinition(_) => {
                self.builder.push(Part::Hole(range.start));
                return false;
            }
            Block::Paragraph => "p",
            Block::Heading { level, .. } => &level.to_string(),
            Block::BlockQuote(_) => "blockquote",
            Block::List(Some(_)) => "ol",
            Block::List(None) => "ul",
            Block::Item => "li",
            Block::Table(_) => "table",
            Block::TableHead => {
                self.in_table_head = true;
                self.open("thead", range.clone());
                "tr"
            }
            Block::TableRow => "tr",
            Block::TableCell if self.in_table_head => "th",
            Block::TableCell => "td",
            Block::Emphasis => "em",
            Block::Strong => "strong",
            Block::Strikethrough => "del",
            Block::Link { .. } => "a",
            _ => "span",
        };
        let tag = self.open(name, range.clone());
        match block {
            Block::Link { link_type: LinkType::Inline, dest_url, .. } => {
                let href = Attribute { name: "href".to_owned(), value: Value::Fixed(dest_url.to_string()) };
                self.builder.outline.tags[tag].attributes.push(href);
            }
            // Tools put a link to the heading in it, or around its text.
            Block::Heading { .. } => self.builder.push(Part::Hole(range.start)),
            _ => {}
        }
        true
    }

    fn end(&mut self, block: TagEnd, end: usize) {
        match block {
            TagEnd::TableHead => {
                self.in_table_head = false;
                self.close(end);
            }
            TagEnd::Heading(_) => self.builder.push(Part::Hole(end)),
            _ => {}
        }
        self.close(end);
    }

    /// One element, which a tool may have wrapped and filled with its own, as highlighters do.
    fn add_one_of(&mut self, elements: &[(&str, Role)], range: Range<usize>) {
        self.builder.open_statement("one of", Opened::Choice, range.start);
        for (index, &(name, role)) in elements.iter().enumerate() {
            if index > 0 {
                self.builder.branch(true, range.start);
            }
            self.add(name, role, range.clone());
        }
        self.builder.close_statement("one of", range.end);
    }

    fn end_text(&mut self) {
        let Some(range) = self.text.take() else { return };
        let source = &self.builder.source[..range.end];
        let (mut start, mut at) = (range.start, range.start);
        while let Some(found) = source[at..].find('{') {
            at += found;
            let end = match self.dialect {
                Dialect::Astro => source[at..].find('}').map(|length| at + length + 1),
                _ => statements::statement_at(source, at).map(|statement| statement.span.end),
            };
            if let Some(end) = end.filter(|_| !source[..at].ends_with('\\')) {
                self.builder.push_text(start..at, Spelling::Markdown);
                self.builder.push(Part::Hole(at));
                (start, at) = (end, end);
            } else {
                at += 1;
            }
        }
        self.builder.push_text(start..range.end, Spelling::Markdown);
    }
}
