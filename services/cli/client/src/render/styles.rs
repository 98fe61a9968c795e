//! The declarations that win for an element, under the rules that hold them.

use agentic_html_proto::v1::{Declaration, GetStylesResponse, Variable};

use super::{
    text::{FAINT, NAME, PLAIN, STRONG, Text},
    words::{counted, place},
};

pub(super) fn list(text: &mut Text, reply: &GetStylesResponse) {
    if reply.declarations.is_empty() {
        text.line("The site sets no property of this element.");
    }
    declarations(text, &reply.declarations);
}

pub(super) fn declarations(text: &mut Text, declarations: &[Declaration]) {
    let mut rules = Vec::<Vec<&Declaration>>::new();
    for next in declarations {
        let is_its_rule = |first: &Declaration| {
            (&first.rule, &first.rule_selector, &first.path) == (&next.rule, &next.rule_selector, &next.path)
        };
        match rules.iter_mut().find(|rule| is_its_rule(rule[0])) {
            Some(rule) => rule.push(next),
            None => rules.push(vec![next]),
        }
    }
    for rule in rules {
        heading(text, rule[0]);
        text.indented(|text| rule.iter().for_each(|one| declaration(text, one)));
    }
}

fn heading(text: &mut Text, first: &Declaration) {
    let conditions = first.conditions.join(" ");
    let matches = first.matches.map(|count| format!("matches {}", counted(count, "element", "elements")));
    let selector = first.rule_selector.as_deref().unwrap_or("No rule").lines().collect::<Vec<_>>().join(" ");
    text.parts(&[(PLAIN, &conditions), (STRONG, &selector), (FAINT, &matches.unwrap_or_default())]);
    text.indented(|text| text.field("rule", first.rule()));
}

fn declaration(text: &mut Text, one: &Declaration) {
    let value = if one.value.is_empty() { &one.computed } else { &one.value };
    let important = if one.important { " !important" } else { "" };
    let computed =
        (*value != one.computed && !one.computed.is_empty()).then(|| format!("= {}", one.computed));
    let built_from = one.built_from.as_ref().map(|source| format!("built from {}", place(source)));
    text.parts(&[
        (PLAIN, &format!("{}: {value}{important}", one.property)),
        (FAINT, &computed.unwrap_or_default()),
        (FAINT, if one.inherited { "inherited" } else { "" }),
        (NAME, &line_of(one.path(), one.line)),
        (NAME, &built_from.unwrap_or_default()),
    ]);
    text.indented(|text| one.variables.iter().for_each(|used| variable(text, used)));
}

fn variable(text: &mut Text, used: &Variable) {
    text.parts(&[
        (PLAIN, &format!("{}: {}", used.name, used.value)),
        (NAME, &line_of(used.path(), used.line)),
        (FAINT, &used.rule.as_ref().map(|rule| format!("rule: {rule}")).unwrap_or_default()),
    ]);
}

fn line_of(path: &str, line: Option<u32>) -> String {
    line.map_or_else(|| path.into(), |line| format!("{path}:{line}"))
}
