//! Which declaration wins for an element, and where it is written.

use std::{collections::HashMap, fmt, str::FromStr, sync::Arc};

use agentic_html_browser::{self as browser, DeclaredIn, Properties, Renderer, RuleSource, Sheet};
use agentic_html_engine::{Document, NodeId, RuleInfo};
use agentic_html_model::{Hash, Place, Viewport};

use super::{Page, source_map::SourceMap, window};
use crate::{Error, Limit, Result, Session, app, render::Rendition};

const PROPERTIES: Limit = Limit::new("properties", 200, "properties");

/// What a patch calls a rule. It stops being good when its file changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleName {
    pub(crate) path: String,
    pub(crate) offset: usize,
    check: String,
}

impl RuleName {
    fn new(path: &str, offset: usize, digest: Hash) -> Self {
        Self { path: path.into(), offset, check: format!("{:.6}", digest.to_string()) }
    }

    pub(crate) fn is_for(&self, digest: Hash) -> bool {
        *self == Self::new(&self.path, self.offset, digest)
    }
}

impl fmt::Display for RuleName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}.{}", self.path, self.offset, self.check)
    }
}

impl FromStr for RuleName {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (path, rest) = text.rsplit_once('@').ok_or(())?;
        let (offset, check) = rest.split_once('.').ok_or(())?;
        Ok(Self { path: path.into(), offset: offset.parse().map_err(drop)?, check: check.into() })
    }
}

pub struct StyleQuery {
    pub selector: String,
    /// By default, all that the author sets.
    pub properties: Vec<String>,
    pub viewport: Option<Viewport>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub property: String,
    pub value: String,
    pub computed: String,
    pub important: bool,
    pub inherited: bool,
    /// `None` if it is the browser's own.
    pub rule: Option<Rule>,
    /// How many elements of the whole site the rule matches, if they were counted.
    pub matches: Option<usize>,
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: String,
    pub rule: Option<Rule>,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// `None` if no patch can name it: it is a `style` attribute, or a script made it.
    pub name: Option<String>,
    pub selector: String,
    pub conditions: Vec<String>,
    /// Of the declaration.
    pub place: Option<Place>,
    pub built_from: Option<Place>,
    /// A selector for counting its elements.
    matching: Option<String>,
}

pub async fn styles(
    session: &Session,
    renderer: &Renderer,
    page: Page,
    query: StyleQuery,
) -> Result<Vec<Declaration>> {
    let StyleQuery { selector, properties, viewport } = query;
    PROPERTIES.check(properties.len())?;
    let document = page.document.clone();
    let element = session.cores().run(move || document.resolve(&selector)).await?;
    let element = element.map_err(|cause| Error::Anchor { parameter: "selector".into(), cause })?;
    let properties = if properties.is_empty() { Properties::All } else { Properties::Named(properties) };
    let found =
        of_elements(session, renderer, &page, &[element], window(renderer, viewport)?, properties).await?;
    let mut declarations = found.into_iter().next().unwrap_or_default();
    count_matches(session, &page, &mut declarations).await?;
    Ok(declarations)
}

/// One list for each element, from one load of the page.
pub(super) async fn of_elements(
    session: &Session,
    renderer: &Renderer,
    page: &Page,
    elements: &[NodeId],
    viewport: browser::Viewport,
    properties: Properties,
) -> Result<Vec<Vec<Declaration>>> {
    let rendition = Rendition::of(session, page.snapshot.clone()).await?;
    let staged = page.staged(session, "").await?;
    let found =
        Box::pin(renderer.styles(session.key.tenant.as_str(), &staged, viewport, elements, properties))
            .await?;
    let mut tracer = Tracer { session, page, rendition, maps: HashMap::new() };
    let finder = match &page.capture {
        Some(capture) => Some(app::StyleFinder::new(session, capture, &page.snapshot).await?),
        None => None,
    };

    let mut lists = Vec::new();
    for (declarations, &element) in found.into_iter().zip(elements) {
        let list = lists.push_mut(Vec::new());
        for browser::Declaration {
            property,
            value,
            computed,
            important,
            inherited,
            origin,
            variables: used,
        } in declarations
        {
            let (rule, mut variables) =
                (tracer.trace(origin, finder.as_ref(), element, &property).await?, Vec::new());
            for browser::Variable { name, value, origin } in used {
                let rule = tracer.trace(origin, finder.as_ref(), element, &name).await?;
                variables.push(Variable { name, value, rule });
            }
            list.push(Declaration {
                property,
                value,
                computed,
                important,
                inherited,
                rule,
                matches: None,
                variables,
            });
        }
    }
    Ok(lists)
}

async fn count_matches(session: &Session, page: &Page, declarations: &mut [Declaration]) -> Result<()> {
    let selector = |declaration: &Declaration| declaration.rule.as_ref()?.matching.clone();
    let mut counts: HashMap<_, usize> =
        declarations.iter().filter_map(|it| Some((selector(it)?, 0))).collect();
    // A rule in a page's own `<style>` reaches no other page.
    let is_shared = |it: &&Declaration| {
        it.rule.as_ref().and_then(|it| it.place.as_ref()).is_some_and(|it| it.path != page.path)
    };
    let shared: Arc<[_]> = declarations.iter().filter(is_shared).filter_map(selector).collect();
    let has_others = !shared.is_empty() && page.capture.is_none();
    let others = page.snapshot.pages().filter(|path| has_others && *path != page.path);
    for path in others.chain([page.path.as_str()]).collect::<Vec<_>>() {
        let document = match path == page.path {
            true => Some(page.document.clone()),
            false => session.usable_document(&page.snapshot, path).await?,
        };
        let Some(document) = document else { continue };
        let (is_own, shared) = (path == page.path, shared.clone());
        let count = move || {
            for (selector, count) in
                counts.iter_mut().filter(|(selector, _)| is_own || shared.contains(selector))
            {
                *count += document.select(selector).map_or(0, |found| found.len());
            }
            counts
        };
        counts = session.cores().run(count).await?;
    }
    declarations
        .iter_mut()
        .for_each(|it| it.matches = selector(it).and_then(|selector| counts.get(&selector).copied()));
    Ok(())
}

/// The property as it is written there, which may be a shorthand of the one that was asked for.
fn name_at(page: &Document, style: NodeId, at: browser::Position) -> Option<&str> {
    let text = page.tree().value(page.tree().children(style).next()?);
    let (line, mut units) = (text.split('\n').nth(at.line)?, 0);
    let rest = line.trim_start_matches(|letter: char| {
        units += letter.len_utf16();
        units <= at.column
    });
    Some(rest.split_once(':')?.0.trim())
}

/// Leads from the browser's positions to the version's files.
struct Tracer<'a> {
    session: &'a Session,
    page: &'a Page,
    rendition: Rendition,
    /// By their stylesheets' paths.
    maps: HashMap<String, Option<SourceMap>>,
}

impl Tracer<'_> {
    /// A running app's sheets are built as they are served, so a rule has a place but no name.
    async fn trace(
        &mut self,
        origin: DeclaredIn,
        finder: Option<&app::StyleFinder>,
        element: NodeId,
        property: &str,
    ) -> Result<Option<Rule>> {
        let (Some(finder), DeclaredIn::Rule(source)) = (finder, &origin) else {
            return self.rule(origin).await;
        };
        let RuleSource { sheet, rule, declaration, selector, matching } = source.clone();
        let mut found = Rule { selector, matching: Some(matching), ..Rule::default() };
        if let Sheet::Element(style) = sheet {
            let info = self.page.document.rule_at(style, rule.line, rule.column);
            found.conditions = info.map(|info| info.conditions).unwrap_or_default();
            let property = name_at(&self.page.document, style, declaration).unwrap_or(property);
            found.place = finder.place(self.session, element, style, &found.selector, property).await?;
        }
        Ok(Some(found))
    }

    async fn rule(&mut self, origin: DeclaredIn) -> Result<Option<Rule>> {
        let RuleSource { sheet, rule, declaration, selector, matching } = match origin {
            DeclaredIn::Browser => return Ok(None),
            DeclaredIn::Attribute => {
                return Ok(Some(Rule { selector: "style attribute".into(), ..Rule::default() }));
            }
            DeclaredIn::Hint => {
                return Ok(Some(Rule { selector: "presentational attribute".into(), ..Rule::default() }));
            }
            DeclaredIn::Script { selector } => return Ok(Some(Rule { selector, ..Rule::default() })),
            DeclaredIn::Rule(source) => source,
        };
        let Page { snapshot, document, .. } = self.page;
        let (path, found, built_from) = match sheet {
            Sheet::Element(style) => {
                (Some(self.page.path.clone()), document.rule_at(style, rule.line, rule.column), None)
            }
            Sheet::File(url) => match self.rendition.path_at(&url) {
                Some(path) => {
                    let sheet = self.session.stylesheet(snapshot, &path).await?;
                    if !self.maps.contains_key(&path) {
                        self.maps.insert(path.clone(), SourceMap::of(self.session, snapshot, &path).await?);
                    }
                    let built_from = match &self.maps[&path] {
                        Some(map) => map.source_of(declaration).await?,
                        None => None,
                    };
                    (Some(path), sheet.rule_at(rule.line, rule.column), built_from)
                }
                None => (None, None, None),
            },
        };
        let unnamed = Rule { selector, built_from, matching: Some(matching), ..Rule::default() };
        let (Some(path), Some(RuleInfo { offset, line, conditions, .. })) = (path, found) else {
            return Ok(Some(unnamed));
        };
        let name =
            snapshot.files.digest(&path).map(|digest| RuleName::new(&path, offset, digest).to_string());
        let place = Some(Place { path, line: line + declaration.line.saturating_sub(rule.line) });
        Ok(Some(Rule { name, conditions, place, ..unnamed }))
    }
}
