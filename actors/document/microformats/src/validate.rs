//! Finding mistakes in a page's annotations.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::coerce::whole;
use crate::extract::meta_script;
use crate::origin::{objection, reach};
use crate::text::quoted;
use crate::tree::{Element, Tree};
use crate::vocabulary::{Syntax, flag, syntax_of};
use crate::{Dom, TooComplex, json};

/// A mistake in a page's annotations.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Issue {
    /// How much it matters.
    pub level: Level,
    /// The rule broken, such as `invalid-enum`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The nearest `data-agent-id` or `data-agent-name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// The element at fault: see [`Dom`].
    #[serde(skip)]
    pub element: usize,
}

/// How much an [`Issue`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Agents will misread or refuse something.
    Error,
    /// Agents will manage, but less well.
    Warning,
}

/// Checks every annotation of a page, in excluded regions too. `origin` is the page's URL or origin.
///
/// ```
/// let html = r#"<button data-agent="action" data-agent-name="pay" data-agent-risk="severe"></button>"#;
/// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
/// let issues = agentic_html_microformats::validate(&dom, None)?;
/// assert_eq!((issues[0].code, issues[0].context.as_deref()), ("invalid-enum", Some("pay")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn validate(dom: &impl Dom, origin: Option<&str>) -> Result<Vec<Issue>, TooComplex> {
    issues_of(&Tree::new(dom), origin)
}

type Finding = (Level, &'static str, String);

pub(crate) fn issues_of(tree: &Tree, origin: Option<&str>) -> Result<Vec<Issue>, TooComplex> {
    let annotated = || tree.elements().filter(|element| element.is_annotated());
    let urls = annotated().filter(|element| element.annotation("prop") == Some("url"));
    let owners = urls.filter_map(|url| url.lineage().find(|element| element.is_resource()));
    let navigable: HashSet<_> = owners.map(Element::position).collect();

    let mut issues = Vec::new();
    let mut report = |element: Element, context: Option<&str>, (level, code, message): Finding| {
        let context = context.map(|context| tree.copy(context));
        issues.push(Issue { level, code, message, context, element: element.position() });
    };
    for element in annotated() {
        let attributes = element.attributes().iter().filter_map(|&(name, value)| attribute(name, value));
        let mut findings: Vec<_> = attributes.collect();
        if element.is_action() {
            findings.extend(action(element, origin));
        } else if element.is_resource() {
            findings.extend(resource(element, navigable.contains(&element.position())));
        }
        findings.extend(bounds(element));
        if !findings.is_empty() {
            let context = element.lineage().find_map(|near| near.filled("id").or(near.filled("name")));
            findings.into_iter().for_each(|finding| report(element, context, finding));
        }
    }
    for (element, id) in repeated_ids(annotated()) {
        let message = format!("More than one resource has the id {}.", quoted(id));
        report(element, None, (Level::Warning, "duplicate-id", message));
    }
    if let Some(script) = meta_script(tree).filter(|script| json::parse(&script.source()).is_none()) {
        let message = "The data-agent-meta script is not valid JSON.".into();
        report(script, None, (Level::Error, "invalid-meta-json", message));
    }
    tree.finish(issues)
}

fn attribute(name: &str, value: &str) -> Option<Finding> {
    if !name.starts_with("data-agent") {
        return None;
    }
    let Some(syntax) = syntax_of(name) else {
        let message = format!("{} is not an attribute of the format.", quoted(name));
        return Some((Level::Error, "unknown-attribute", message));
    };
    let is_given = |word: &&str| match name {
        "data-agent-method" => word.eq_ignore_ascii_case(value),
        _ => *word == value,
    };
    let (code, wanted) = match syntax {
        Syntax::OneOf(words) if !words.iter().any(is_given) => {
            ("invalid-enum", format!("one of {}", words.join(", ")))
        }
        Syntax::Flag if flag(value).is_none() => ("invalid-boolean", "true or false".into()),
        Syntax::Object if json::parse_object(value).is_none() => ("invalid-json", "a JSON object".into()),
        _ => return None,
    };
    Some((Level::Error, code, format!("{name} must be {wanted}, not {}.", quoted(value))))
}

fn action(element: Element, origin: Option<&str>) -> impl Iterator<Item = Finding> {
    let unnamed = element.filled("name").is_none();
    let unnamed = unnamed.then(|| (Level::Warning, "action-unnamed", "The action has no name.".into()));
    let refused = element.filled("endpoint").and_then(|endpoint| {
        let objection = objection(reach(endpoint, origin), element.flag("cross-origin") == Some(true))?;
        let message = format!("Agents will refuse the endpoint {}, which {objection}.", quoted(endpoint));
        Some((Level::Error, "cross-origin-endpoint", message))
    });
    unnamed.into_iter().chain(refused)
}

fn resource(element: Element, has_url: bool) -> impl Iterator<Item = Finding> {
    let incomplete = (element.filled("type").is_none() || element.filled("id").is_none()).then(|| {
        (Level::Error, "resource-incomplete", "A resource needs data-agent-type and data-agent-id.".into())
    });
    let has_link = || element.descendants().any(|inner| inner.tag() == "a" && inner.has("href"));
    let not_navigable = (!has_url && has_link()).then(|| {
        let message = "The resource has links but no url property, so its graph leads nowhere.";
        (Level::Warning, "resource-not-navigable", message.into())
    });
    incomplete.into_iter().chain(not_navigable)
}

fn bounds(element: Element) -> impl Iterator<Item = Finding> {
    let unreadable = [("min", "invalid-min"), ("max", "invalid-max")].into_iter().filter_map(move |rule| {
        let (name, code) = rule;
        let value = element.annotation(name).filter(|value| whole(value).is_none())?;
        Some((Level::Error, code, format!("data-agent-{name} must be a number, not {}.", quoted(value))))
    });
    let [min, max] = ["min", "max"].map(|name| element.annotation(name).and_then(whole));
    let crossed = min.zip(max).filter(|(min, max)| min > max).map(|(min, max)| {
        (Level::Error, "min-gt-max", format!("The minimum, {min}, is above the maximum, {max}."))
    });
    unreadable.chain(crossed)
}

/// The first resource with each id that others have too.
fn repeated_ids<'t>(elements: impl Iterator<Item = Element<'t>>) -> Vec<(Element<'t>, &'t str)> {
    let resources = elements.filter(|element| element.is_resource());
    let mut named: Vec<_> = resources.filter_map(|element| Some((element, element.filled("id")?))).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    named.iter().for_each(|(_, id)| *uses.entry(id).or_default() += 1);
    named.retain(|(_, id)| uses.remove(id).is_some_and(|uses| uses > 1));
    named
}
