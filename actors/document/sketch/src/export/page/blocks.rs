//! The markup that each type of block stands for.

use crate::{BlockType, Element, export::escaped, kit::items};

pub(super) struct Markup {
    pub(super) tag: &'static str,
    /// Each with a space before it.
    pub(super) attributes: String,
    /// Its lines. `None` for a void element.
    pub(super) content: Option<Vec<String>>,
}

/// `heading` is the tag that a heading takes here.
pub(super) fn markup(element: &Element, heading: &'static str) -> Markup {
    use BlockType::*;
    let label = element.label.trim();
    let text = label.lines().map(escaped).collect::<Vec<_>>().join("<br>");
    let or = |otherwise| if label.is_empty() { String::from(otherwise) } else { text.clone() };
    let name = |otherwise| escaped(if label.is_empty() { otherwise } else { label });
    let entries = || items(label).into_iter().filter(|item| !item.is_empty()).map(escaped);
    let links =
        |list: &str| wrapped(list, entries().map(|item| format!("<li><a href=\"#\">{item}</a></li>")));
    let title = || Vec::from_iter((!label.is_empty()).then(|| format!("<h2>{text}</h2>")));
    let field =
        |otherwise, control: &str| vec![format!("<span>{}</span>", or(otherwise)), control.to_owned()];
    let checked = if element.active { " checked" } else { "" };
    let choice = |input: &str| vec![format!("<input {input}{checked}> {}", or("Option"))];
    let picture = |class: &str, otherwise| {
        ("div", format!(" class=\"{class}\" role=\"img\" aria-label=\"{}\"", name(otherwise)), Vec::new())
    };
    let class = |names: &str| format!(" class=\"{names}\"");

    let (tag, attributes, content) = match element.block_type {
        Heading => (heading, String::new(), vec![or("Heading")]),
        Text => ("p", String::new(), vec![text.clone()]),
        Button if element.active => {
            ("button", " type=\"button\" class=\"primary\"".into(), vec![or("Button")])
        }
        Button => ("button", " type=\"button\"".into(), vec![or("Button")]),
        Link => ("a", " href=\"#\"".into(), vec![or("Link")]),
        Image => picture("placeholder", "Image"),
        Video => picture("placeholder", "Video"),
        Chart => picture("placeholder", "Chart"),
        Map => picture("placeholder", "Map"),
        Icon => picture("placeholder icon", "Icon"),
        Avatar => picture("placeholder avatar", "Avatar"),
        Badge => ("span", class("badge"), vec![text.clone()]),
        Divider => return Markup { tag: "hr", attributes: String::new(), content: None },
        Input => ("label", class("field"), field("Text", &format!("<input type=\"{}\">", input_type(label)))),
        Search => ("label", class("field"), field("Search", "<input type=\"search\">")),
        Textarea => ("label", class("field"), field("Text", "<textarea rows=\"4\"></textarea>")),
        Slider => ("label", class("field"), field("Amount", "<input type=\"range\">")),
        Progress => ("label", class("field"), field("Progress", "<progress value=\"0.6\"></progress>")),
        Select => {
            let options = entries().map(|item| format!("<option>{item}</option>"));
            ("select", format!(" aria-label=\"{}\"", name("Choice")), options.collect())
        }
        Checkbox => ("label", String::new(), choice("type=\"checkbox\"")),
        Toggle => ("label", String::new(), choice("type=\"checkbox\" role=\"switch\"")),
        Radio => ("label", String::new(), choice("type=\"radio\" name=\"choice\"")),
        Navigation => ("nav", class("bar"), links("ul")),
        Tabs => ("nav", " class=\"tabs\" aria-label=\"Sections\"".into(), links("ul")),
        Breadcrumb => ("nav", " class=\"breadcrumb\" aria-label=\"Breadcrumb\"".into(), links("ol")),
        Pagination => ("nav", " aria-label=\"Pages\"".into(), links("ol")),
        Footer => ("footer", String::new(), links("ul")),
        List => ("ul", String::new(), entries().map(|item| format!("<li>{item}</li>")).collect()),
        Table => ("table", String::new(), table(label)),
        Alert => ("p", " class=\"alert\" role=\"status\"".into(), vec![text.clone()]),
        Card => ("article", class("card"), title()),
        Section => ("section", String::new(), title()),
        Form => ("form", String::new(), title()),
        Modal => ("dialog", format!(" class=\"card\" aria-label=\"{}\" open", name("Dialog")), title()),
    };
    Markup { tag, attributes, content: Some(content) }
}

fn input_type(label: &str) -> &'static str {
    let types = [("password", "password"), ("email", "email"), ("phone", "tel"), ("date", "date")];
    let label = label.to_lowercase();
    types
        .into_iter()
        .find(|(word, _)| label.split(' ').any(|it| it == *word))
        .map_or("text", |(_, kind)| kind)
}

fn table(label: &str) -> Vec<String> {
    let row = |line: &str, open: &str, close: &str| {
        let cells: String =
            items(line).into_iter().map(|cell| format!("{open}{}{close}", escaped(cell))).collect();
        format!("<tr>{cells}</tr>")
    };
    let head = wrapped("thead", label.lines().take(1).map(|line| row(line, "<th scope=\"col\">", "</th>")));
    [head, wrapped("tbody", label.lines().skip(1).map(|line| row(line, "<td>", "</td>")))].concat()
}

/// Nothing, if there are no lines to wrap.
pub(super) fn wrapped(opening: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.into_iter().map(|line| format!("  {line}")).collect();
    if !lines.is_empty() {
        lines.insert(0, format!("<{opening}>"));
        lines.push(format!("</{}>", opening.split(' ').next().unwrap_or(opening)));
    }
    lines
}
