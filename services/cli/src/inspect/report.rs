//! What `inspect` prints for people.

use agentic_html_client::render::{BAD, CAUTION, GOOD, PLAIN, Text, items, plain};
use agentic_html_gateway::CallError;
use agentic_html_microformats::{Graph, Issue, Level, announced_version, extract, to_json};
use serde_json::{Value as Json, json};

use super::source::Source;

pub(super) struct Report<'a> {
    target: &'a str,
    source: &'a Source,
    graph: Graph,
    issues: &'a [Issue],
}

impl<'a> Report<'a> {
    pub(super) fn new(target: &'a str, source: &'a Source, issues: &'a [Issue]) -> Result<Self, CallError> {
        Ok(Self { target, source, graph: extract(&source.page)?, issues })
    }

    pub(super) fn to_json(&self) -> Json {
        let issues = |level| self.issues.iter().filter(|issue| issue.level == level).collect::<Vec<_>>();
        json!({
            "target": self.target,
            "announced": { "meta": announced_version(&self.source.page), "header": self.source.announcement },
            "resources": self.graph.all_resources().count(),
            "actions": self.graph.all_actions().count(),
            "html_bytes": self.source.page.bytes().len(),
            "graph_bytes": to_json(&self.graph).map_or(0, |text| text.len()),
            "errors": issues(Level::Error),
            "warnings": issues(Level::Warning),
        })
    }

    pub(super) fn describe(&self, text: &mut Text) {
        let data = self.to_json();
        let announced = data["announced"]["meta"].as_str().or(data["announced"]["header"].as_str());
        let rows = [
            ("announced", announced.unwrap_or("no").to_owned()),
            ("resources", data["resources"].to_string()),
            ("actions", data["actions"].to_string()),
            ("size", format!("{} bytes of HTML, {} of graph", data["html_bytes"], data["graph_bytes"])),
        ];
        text.line(self.target);
        text.indented(|text| text.table(rows.into_iter().map(|(name, value)| [name.to_owned(), value])));
        issues(text, self.issues);
    }
}

pub(super) fn issues(text: &mut Text, issues: &[Issue]) {
    if issues.is_empty() {
        text.parts(&[(GOOD, "No errors or warnings")]);
    }
    for Issue { level, code, message, context, .. } in issues {
        let (style, level) = if *level == Level::Error { (BAD, "error") } else { (CAUTION, "warning") };
        let context = context.as_deref().unwrap_or_default();
        text.parts(&[(style, &format!("{level} {code}")), (PLAIN, context), (PLAIN, message)]);
    }
}

pub(super) fn tools(text: &mut Text, tools: &Json) {
    if items(tools).is_empty() {
        text.line("The page has no actions");
    }
    text.table(items(tools).iter().map(|tool| {
        let (binding, asks) = (&tool["binding"], tool["annotations"]["humanConfirmationHint"] == true);
        [
            words(&tool["name"]),
            words(&tool["resource"]),
            format!("{} {}", words(&binding["method"]), words(&binding["endpoint"])),
            words(&binding["type"]),
            if asks { "needs confirmation" } else { "" }.to_owned(),
        ]
    }));
}

pub(super) fn content(text: &mut Text, content: &Json) {
    if content["document"] == json!({}) {
        text.line("The page has no title, article or main text");
    }
    let fields = content["document"].as_object().into_iter().flatten();
    text.table(fields.map(|(name, field)| [name.clone(), words(&field["source"]), words(&field["value"])]));
    for section in items(&content["sections"]) {
        let path = items(&section["headingPath"]);
        text.line(format!("{} {}", "#".repeat(path.len()), path.last().map(words).unwrap_or_default()));
    }
    for part in items(&content["quarantined"]) {
        let label = format!("quarantined ({})", words(&part["provenance"]));
        text.parts(&[(CAUTION, &label), (PLAIN, &words(&part["text"]))]);
    }
}

fn words(value: &Json) -> String {
    match value {
        Json::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        other => plain(other),
    }
}
