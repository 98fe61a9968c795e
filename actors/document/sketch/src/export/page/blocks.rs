//! The markup that each type of block stands for.

use super::{
    lines::wrapped,
    nesting::Piece,
    ways::Click,
    words::{entries_of, is_bar, is_panel, rows_of, words_of},
};
use crate::{BlockType, Element, export::escaped};

pub(super) struct Markup {
    pub(super) tag: &'static str,
    pub(super) classes: Vec<&'static str>,
    /// Each with a space before it.
    pub(super) attributes: String,
    /// Its lines. `None` for a void element.
    pub(super) content: Option<Vec<String>>,
}

/// What a block's markup depends on, besides the block.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) is_title: bool,
    pub(super) is_in_form: bool,
}

impl Markup {
    fn new(tag: &'static str, class: &'static str, content: Vec<String>) -> Self {
        Self {
            tag,
            classes: class.split_whitespace().collect(),
            attributes: String::new(),
            content: Some(content),
        }
    }

    fn void(tag: &'static str) -> Self {
        Self { content: None, ..Self::new(tag, "", Vec::new()) }
    }

    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        self.attributes += &format!(" {name}=\"{}\"", escaped(value));
        self
    }

    pub(super) fn lines(self, id: Option<&str>) -> Vec<String> {
        let Self { tag, classes, attributes, content } = self;
        let id = id.map(|id| format!(" id=\"{id}\"")).unwrap_or_default();
        let class =
            if classes.is_empty() { String::new() } else { format!(" class=\"{}\"", classes.join(" ")) };
        let opening = format!("{tag}{id}{class}{attributes}");
        match content {
            None => vec![format!("<{opening}>")],
            Some(lines) if lines.len() <= 1 => vec![format!("<{opening}>{}</{tag}>", lines.concat())],
            Some(lines) => wrapped(&opening, lines),
        }
    }
}

pub(super) fn is_picture(block_type: BlockType) -> bool {
    use BlockType::{Avatar, Chart, Icon, Image, Map, Video};
    matches!(block_type, Avatar | Chart | Icon | Image | Map | Video)
}

/// Without the pieces that it holds. A `click` comes with the names of the frames that it leads to.
pub(super) fn markup(piece: &Piece, setting: Setting, click: Option<(Click, &str)>) -> Markup {
    match (piece.is_label, click) {
        (true, Some((Click::Go(file), _))) => label(piece.element, file),
        (true, _) => label(piece.element, "#"),
        (false, Some((click, names))) => linked(piece, block(piece, setting), &click, names),
        (false, None) => block(piece, setting),
    }
}

fn label(element: &Element, href: &str) -> Markup {
    let links = entries_of(element).map(|item| format!("<li><a href=\"{href}\">{}</a></li>", escaped(item)));
    match element.block_type {
        BlockType::Breadcrumb | BlockType::Pagination => Markup::new("ol", "links", links.collect()),
        kind if is_bar(kind) => Markup::new("ul", "links", links.collect()),
        _ => Markup::new("h2", "", vec![text_of(element)]),
    }
}

fn block(piece: &Piece, setting: Setting) -> Markup {
    use BlockType::*;
    let (element, label) = (piece.element, piece.element.label.trim());
    let name = |otherwise| if label.is_empty() { otherwise } else { label };
    let words = |tag, class| Markup::new(tag, class, vec![text_of(element)]);
    let holder = |tag, class| Markup::new(tag, class, Vec::new());
    let picture = |class, otherwise| {
        let role = if piece.inside.is_empty() { "img" } else { "group" };
        holder("div", class).with("role", role).with("aria-label", name(otherwise))
    };
    let field =
        |markup: Markup, otherwise| markup.with("placeholder", label).with("aria-label", name(otherwise));
    // A control, its label if it has one, and else a name for it.
    let labelled = |class, control: Markup, otherwise| {
        let control = if label.is_empty() { control.with("aria-label", otherwise) } else { control };
        let span = (!label.is_empty()).then(|| format!("<span>{}</span>", text_of(element)));
        let mut parts = [control.lines(None), Vec::from_iter(span)];
        if class == "gauge" {
            parts.reverse();
        }
        Markup::new("label", class, parts.concat())
    };
    let input = |kind| Markup::void("input").with("type", kind);
    let choice = |mut control: Markup| {
        control.attributes += if element.active { " checked" } else { "" };
        labelled("choice", control, "Option")
    };
    let listed =
        |tag: &str| entries_of(element).map(|item| format!("<{tag}>{}</{tag}>", escaped(item))).collect();

    match element.block_type {
        Heading => words(if setting.is_title { "h1" } else { "h2" }, ""),
        Text => words("p", ""),
        Button => {
            words("button", if element.active { "button primary" } else { "button" }).with("type", "button")
        }
        Link => words("a", "").with("href", "#"),
        Image => picture("placeholder", "Image"),
        Video => picture("placeholder", "Video"),
        Chart => picture("placeholder", "Chart"),
        Map => picture("placeholder", "Map"),
        Icon => picture("icon", "Icon"),
        Avatar => picture("avatar", "Avatar"),
        Badge => words("span", "badge"),
        Divider => Markup::void("hr"),
        Input => field(input(input_type(label)), "Text"),
        Search => field(input("search"), "Search"),
        Textarea => field(holder("textarea", "").with("rows", "1"), "Text"),
        Slider => labelled("gauge", input("range"), "Amount"),
        Progress => labelled("gauge", holder("progress", "").with("value", "0.6"), "Progress"),
        Select => Markup::new("select", "", listed("option")).with("aria-label", name("Choice")),
        Checkbox => choice(input("checkbox")),
        Toggle => choice(input("checkbox").with("role", "switch")),
        Radio => choice(input("radio").with("name", "choice")),
        Navigation => holder("nav", "bar"),
        Tabs => holder("nav", "tabs").with("aria-label", "Sections"),
        Breadcrumb => holder("nav", "breadcrumb").with("aria-label", "Breadcrumb"),
        Pagination => holder("nav", "pagination").with("aria-label", "Pages"),
        Footer => holder("footer", ""),
        List => Markup::new("ul", "list", listed("li")),
        Table => Markup::new("div", "table", table(&rows_of(element))),
        Alert => words("p", "alert").with("role", "status"),
        Card => holder("article", "card"),
        Section => holder("section", ""),
        // A parser drops a form that is in another.
        Form if setting.is_in_form => holder("div", "fields").with("role", "group"),
        Form => holder("form", "fields"),
        Modal => holder("dialog", "card").with("aria-label", name("Dialog")).with("open", ""),
    }
}

/// The block takes the click, or its words do. Failing that, a link or a button covers it.
fn linked(piece: &Piece, mut plain: Markup, click: &Click, names: &str) -> Markup {
    use BlockType::{Alert, Badge, Button, Heading, Link, Text};
    let (kind, label) = (piece.element.block_type, piece.element.label.trim());
    let clickable = |like: Markup| match click {
        Click::Go(file) => Markup { tag: "a", attributes: String::new(), ..like }.with("href", file),
        Click::Ask(popover) => Markup { tag: "button", attributes: String::new(), ..like }
            .with("type", "button")
            .with("popovertarget", popover),
    };
    let cover = clickable(Markup::new("a", "cover", Vec::new())).with("aria-label", names).lines(None);
    match (kind, click) {
        (Button, _) | (Link | Badge, Click::Go(_)) => clickable(plain),
        (Heading | Text | Alert, Click::Go(_)) if !label.is_empty() => {
            let words = clickable(Markup::new("a", "", vec![text_of(piece.element)]));
            Markup { content: Some(words.lines(None)), ..plain }
        }
        _ if is_bar(kind) || is_panel(kind) || !piece.inside.is_empty() => {
            plain.classes.push("linked");
            Markup { content: Some(cover), ..plain }
        }
        (_, Click::Go(_)) if is_picture(kind) => {
            clickable(plain).with("aria-label", if label.is_empty() { names } else { label })
        }
        _ => Markup::new("div", "linked whole", [plain.lines(None), cover].concat()),
    }
}

fn text_of(element: &Element) -> String {
    words_of(element).lines().map(escaped).collect::<Vec<_>>().join("<br>")
}

fn input_type(label: &str) -> &'static str {
    let types = [("password", "password"), ("email", "email"), ("phone", "tel")];
    let label = label.to_lowercase();
    types
        .into_iter()
        .find(|(word, _)| label.split(' ').any(|it| it == *word))
        .map_or("text", |(_, kind)| kind)
}

fn table(rows: &[Vec<&str>]) -> Vec<String> {
    let row = |cells: &[&str], open: &str, close: &str| {
        let cells: String = cells.iter().map(|cell| format!("{open}{}{close}", escaped(cell))).collect();
        format!("<tr>{cells}</tr>")
    };
    let head = wrapped("thead", rows.iter().take(1).map(|cells| row(cells, "<th scope=\"col\">", "</th>")));
    let body = wrapped("tbody", rows.iter().skip(1).map(|cells| row(cells, "<td>", "</td>")));
    wrapped("table", [head, body].concat())
}
