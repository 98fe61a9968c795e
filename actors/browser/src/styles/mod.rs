//! Which declaration gives an element each of its properties, and where that is written.

mod choice;
mod declaration;
mod matching;
mod sources;
mod variables;

use agentic_html_engine::NodeId;

use crate::backend::Backend;
use crate::cascade::{Cascade, Inspector};
use crate::chromium::Tab;
use crate::error::{RenderError, Result};
use crate::render::stamp_selector;
use crate::{Page, Viewport};
use choice::Choice;
pub use declaration::{Declaration, DeclaredIn, Position, Properties, RuleSource, Sheet, Variable};
use sources::Sources;

pub(crate) async fn of_elements(
    backend: &Backend,
    tenant: &str,
    page: &Page,
    viewport: Viewport,
    elements: &[NodeId],
    properties: Properties,
) -> Result<Vec<Vec<Declaration>>> {
    let (names, properties) = (&properties.names(), &properties);
    let ask = |tab: Tab| async move {
        let inspector = Inspector::open(&tab).await?;
        let mut sources = Sources::new(&tab, page);
        let mut lists = Vec::new();
        for &element in elements {
            let cascade = inspector.cascade(&stamp_selector(&page.document, element), names).await?;
            let Some(cascade) = cascade else {
                lists.push(Vec::new());
                continue;
            };
            // The inner error is the caller's, and no reason to give up the browser.
            if let Some(unknown) = names.iter().find(|name| cascade.longhands(name).is_empty()) {
                return Ok(Err(RenderError::NoSuchProperty(unknown.clone())));
            }
            let mut list = Vec::new();
            for choice in choice::choose(&cascade, properties) {
                list.push(describe(&cascade, choice, &mut sources).await?);
            }
            lists.push(list);
        }
        Ok(Ok(lists))
    };
    backend.admit(tenant, Box::pin(backend.inspect(page, viewport, ask))).await?
}

async fn describe(cascade: &Cascade, choice: Choice<'_>, sources: &mut Sources<'_>) -> Result<Declaration> {
    let Choice { property, winner } = choice;
    let mut declaration = Declaration {
        computed: cascade.computed(&property).to_owned(),
        property,
        value: String::new(),
        important: false,
        inherited: false,
        origin: DeclaredIn::Browser,
        variables: Vec::new(),
    };
    let Some(winner) = winner else { return Ok(declaration) };
    for (name, winner) in variables::used_by(cascade, winner) {
        let (value, origin) = match winner {
            Some(it) => (it.declaration.value.clone(), sources.origin(it.declaration).await?),
            None => (String::new(), DeclaredIn::Browser),
        };
        declaration.variables.push(Variable { name, value, origin });
    }
    Ok(Declaration {
        value: winner.declaration.value.clone(),
        important: winner.declaration.important,
        inherited: winner.generation > 0,
        origin: sources.origin(winner.declaration).await?,
        ..declaration
    })
}
