use agentic_html_source::{Kind, Served, Trace};
use serde_json::json;

use crate::support::{capture, place, sources, traces, words};

fn traced(html: &str, files: &[(&str, &str)]) -> Vec<Trace> {
    traces(&capture(html, json!({})), &Served::new(), files)
}

const BASE: (&str, &str) =
    ("base.html", "<html><body>\n<main class=\"page\">{% block body %}{% endblock %}</main>\n</body></html>");

#[test]
fn a_page_is_followed_through_its_layout_blocks_and_includes() {
    let list = "{% extends 'base.html' %}{% block body %}\n<h1>{{ _('Birds') }}</h1>\n<table>{% for bird in birds %}{% include 'row.html' %}{% endfor %}</table>{% endblock %}";
    let row = "<tr class=\"bird{% if rare %} rare{% endif %}\">\n<td>{{ bird.name }}</td>\n<td>Seen {{ bird.count }} times</td></tr>";
    let other = "{% block body %}<h1>{{ _('Fish') }}</h1>{% endblock %}";
    let rows = "<tr class='bird rare'><td>Wren<td>Seen 2 times<tr class=bird><td>Tit<td>Seen 9 times";
    let html = format!("<main class=page><h1>Birds</h1><table>{rows}</table></main>");
    let traces = traced(&html, &[BASE, ("list.html", list), ("row.html", row), ("other.html", other)]);
    let row = ["row.html:1:1", "row.html:2:1", "row.html:3:1"];
    assert_eq!(
        sources(&traces),
        [&["base.html:2:1", "list.html:2:1", "list.html:3:1", "list.html:3:1"][..], &row, &row].concat()
    );
    assert_eq!(words(&traces[1]), ["Birds at list.html:2:11"]);
    assert_eq!(words(&traces[6]), ["Seen at row.html:3:5", "times at row.html:3:27"]);
    assert_eq!((traces[6].source.as_ref().unwrap().instances, traces[6].literals[0].instances), (2, 2));
    assert!(traces[5].literals.is_empty());
}

#[test]
fn branches_that_look_alike_are_guesses() {
    let page = "<div id=\"box\">{% if a %}\n<p class=\"note\">{{ x }}</p>{% else %}\n<p class=\"note\">{{ y }}</p>{% endif %}</div>";
    let traces = traced("<div id=box><p class=note>Hi</p></div>", &[("a.njk", page)]);
    assert_eq!(sources(&traces), ["a.njk:1:1", "?"]);
    assert_eq!(traces[1].candidates.iter().map(place).collect::<Vec<_>>(), ["a.njk:2:1", "a.njk:3:1"]);
}

#[test]
fn markdown_is_found_in_a_go_template_and_not_in_its_copies() {
    let layout = "{{ define \"main\" }}\n<h1 class=\"title\">{{ .Title }}</h1>{{ with .Date }}<time>{{ . }}</time>{{ end }}{{ .Content }}{{ end }}";
    let post =
        "+++\ntitle = \"On wrens\"\n+++\nIt's a *small*\nbird.\n\n```\nsing()\n```\n\nThey nest in hedges.\n";
    let readme = "# Notes on this site\n\nThey nest in hedges.\n\nRun the server, and open the page.\n";
    let html = "<h1 class=title>On wrens</h1><p>It’s a <em>small</em> bird.</p><pre><code>sing()</code></pre><p>They nest in hedges.</p>";
    let files = [
        ("layouts/single.html", layout),
        ("content/wren.md", post),
        ("README.md", readme),
        ("hugo.toml", ""),
        ("public/index.html", html),
    ];
    let traces = traced(html, &files);
    let in_post = ["4:1", "4:8", "7:1", "7:1", "11:1"].map(|place| format!("content/wren.md:{place}"));
    assert_eq!((&*sources(&traces)[0], &sources(&traces)[1..]), ("layouts/single.html:2:1", &in_post[..]));
    assert_eq!(words(&traces[0]), ["On wrens at content/wren.md:2:10"]);
    assert_eq!(words(&traces[1]), ["It’s a at content/wren.md:4:1", "bird. at content/wren.md:5:1"]);
    assert_eq!(traces[4].source.as_ref().unwrap().kind, Kind::Component);
}

#[test]
fn posts_with_the_same_paragraphs_are_told_apart_only_by_their_titles() {
    let one = "---\ntitle: One\n---\nThe same long paragraph.\n";
    let two = "---\ntitle: Two\n---\nThe same long paragraph.\n\n<img src=\"a.png\">\n";
    for (title, expected) in [("Two", "two.md:4:1"), ("Other", "?")] {
        let html = format!("<h1>{title}</h1><p>The same long paragraph.</p><picture></picture>");
        assert_eq!(sources(&traced(&html, &[("one.md", one), ("two.md", two)]))[1], expected);
    }
}

#[test]
fn a_page_from_a_package_is_not_guessed_to_be_a_readmes_code() {
    let traces = traced("<div><div>Site administration</div></div>", &[("README.md", "```\nmake\n```\n")]);
    assert_eq!(traces, [Trace::default(), Trace::default()]);
}

#[test]
fn a_mount_point_is_known_by_its_id() {
    let shell = ("index.html", "<title>The app's name</title>\n<div id=\"app\"></div>");
    assert_eq!(sources(&traced("<div id=app></div>", &[shell])), ["index.html:2:1"]);
    assert_eq!(sources(&traced("<div id=app></div>", &[shell, ("other.html", shell.1)])), ["?"]);
}

#[test]
fn what_a_script_added_is_not_located_and_spoils_nothing() {
    let page = "<nav class=\"menu\">\n<a href=\"/a\" aria-expanded=\"false\">First</a>\n<a href=\"/b\">Second</a></nav>";
    let html = "<nav class='menu open'><a href=/a aria-expanded=true>First</a><div>Tip</div><a href=/b>Second</a></nav>";
    assert_eq!(sources(&traced(html, &[("a.html", page)])), ["a.html:1:1", "a.html:2:1", "?", "a.html:3:1"]);
}

#[test]
fn astro_is_traced_with_no_stamps() {
    let page = "---\nimport Card from '../Card.astro';\nconst names = ['Wren', 'Tit'];\n---\n<ul class=\"birds\">{names.map((name) => (\n<Card title={name} />))}</ul>";
    let card = "<li class=\"card wide\">\n<b>{Astro.props.title}</b></li>";
    let html = "<ul class=birds><li class='card wide'><b>Wren</b><li class='card wide'><b>Tit</b></ul>";
    let traces = traced(html, &[("src/pages/index.astro", page), ("src/Card.astro", card)]);
    assert_eq!(
        sources(&traces)[..3],
        ["src/pages/index.astro:5:1", "src/Card.astro:1:1", "src/Card.astro:2:1"]
    );
    assert_eq!(place(&traces[2].source.as_ref().unwrap().used_from[0]), "src/pages/index.astro:6:1");
    assert_eq!(words(&traces[4]), ["Tit at src/pages/index.astro:3:25"]);
}
