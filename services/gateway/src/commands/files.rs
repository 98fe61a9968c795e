//! A version's files, and the styles that they give an element.

use agentic_html_proto::v1::*;
use agentic_html_session::{
    self as session,
    site::{self, Rule, StyleQuery},
};

use super::{Cx, Result};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(list_files).with(get_styles)
}

async fn list_files(cx: Cx, request: ListFilesRequest) -> Result<ListFilesResponse> {
    let version = cx.id(&request.version_id)?;
    let snapshot = cx.at(version).snapshot(version).await?;
    // A running app's entry is no file, and the names of the others are not for guests.
    let is_app = cx.at(version).dev_server().await?.is_some();
    let shown =
        snapshot.files.iter().filter(|(path, _)| !is_app || (*path != snapshot.entry && !cx.call.is_guest));
    let listed = shown.map(|(path, file)| {
        let kind = match snapshot.kind_of(path) {
            session::FileKind::Page => FileKind::Page,
            session::FileKind::Stylesheet => FileKind::Stylesheet,
            session::FileKind::Script => FileKind::Script,
            session::FileKind::Image => FileKind::Image,
            session::FileKind::Other => FileKind::Other,
        };
        ListedFile { path: path.into(), kind: kind.into(), bytes: file.size }
    });
    let mut files: Vec<_> = listed.filter(|file| request.kind.is_none_or(|kind| kind == file.kind)).collect();
    files.sort_by_key(|file| file.path != snapshot.entry);
    Ok(ListFilesResponse { files })
}

async fn get_styles(cx: Cx, request: GetStylesRequest) -> Result<GetStylesResponse> {
    let GetStylesRequest { version_id, selector, path, properties, viewport } = request;
    let (session, page) = cx.page(&version_id, path.as_deref(), Some(&selector)).await?;
    let query = StyleQuery { selector, properties, viewport: viewport.map(super::note_input::viewport) };
    let declarations = site::styles(&session, cx.renderer(), page, query).await?;
    Ok(GetStylesResponse { declarations: declarations.into_iter().map(declaration).collect() })
}

pub(super) fn declaration(found: site::Declaration) -> Declaration {
    let site::Declaration { property, value, computed, important, inherited, rule, matches, variables } =
        found;
    let rule_selector = rule.as_ref().map(|rule| rule.selector.clone());
    let Rule { name, conditions, place, built_from, .. } = rule.unwrap_or_default();
    let (path, line) = place.map(|place| (place.path, present::count(place.line))).unzip();
    Declaration {
        property,
        value,
        computed,
        rule: name,
        rule_selector,
        conditions,
        path,
        line,
        important,
        inherited,
        matches: matches.map(present::count),
        variables: variables.into_iter().map(variable).collect(),
        built_from: built_from.map(present::place),
    }
}

fn variable(site::Variable { name, value, rule }: site::Variable) -> Variable {
    let Rule { name: rule, place, .. } = rule.unwrap_or_default();
    let (path, line) = place.map(|place| (place.path, present::count(place.line))).unzip();
    Variable { name, value, rule, path, line }
}
