//! The files that a call names by `path`, of which a hosted server cannot know that they are on disk.

use std::collections::BTreeSet;

use agentic_html_catalog::{self as catalog, ApiError, Command};
use agentic_html_files::{FileId, FileKind, Site, pages_under};
use agentic_html_proto::v1::{Action, ApplyPatchRequest};
use globset::GlobBuilder;
use serde_json::Value as Json;

use super::{
    link::Link,
    mirror::{Mirror, When},
};
use crate::failure::Failure;

impl Mirror<'_> {
    /// Makes the session ready for the call, and gives the arguments to send.
    pub(super) async fn prepare(&self, command: &Command, arguments: &Json) -> Result<Json, Failure> {
        let mut arguments = arguments.clone();
        // The caller has been warned of a link that cannot be read.
        let Ok(mut link) = self.link() else { return Ok(arguments) };
        let site = link.base.site(&self.project.root);
        if command.name == "apply_patch" {
            check_new_names(&link, &site, &catalog::typed_from_json(arguments.clone())?)?;
        }
        let pages = paths_in(&arguments).flat_map(|path| pages_named(&link, &site, &path));
        let pages: BTreeSet<_> = pages.collect();
        if !pages.is_empty() {
            link = self.join(pages).await?;
        }
        for name in version_parameters(command) {
            if let Some(Json::String(version)) = arguments.get_mut(name) {
                *version = link.with_joined_pages(version).into();
            }
        }
        Ok(arguments)
    }

    async fn join(&self, pages: BTreeSet<String>) -> Result<Link, Failure> {
        let take_in = |link: &mut Link| {
            link.base.joined.extend(pages.iter().cloned());
            link.scan = None;
        };
        self.edit_link(take_in).await?;
        let mut levelled = self.level(When::Edited).await;
        let failure = levelled.failure.take();
        let finish = |link: &mut Link| match failure {
            Some(_) => link.base.joined.retain(|page| !pages.contains(page)),
            None => link.successors.extend(levelled.additions()),
        };
        let link = self.edit_link(finish).await?;
        failure.map_or(Ok(link), Err)
    }
}

/// Those that say which files a command works on, and not which notes or history it reads.
fn version_parameters(command: &Command) -> &'static [&'static str] {
    let reads_files = command.parameters().iter().any(|field| matches!(&*field.name, "path" | "patches"));
    match &*command.name {
        "start_run" => &["base_version_id"],
        "list_files" | "checkout_version" | "submit_annotations" | "save_draft" => &["version_id"],
        _ if reads_files => &["version_id", "parent_id", "expected_version_id"],
        _ => &[],
    }
}

/// A command, each of its patches and each of its notes may have one.
fn paths_in(arguments: &Json) -> impl Iterator<Item = String> {
    let values = arguments.as_object().into_iter().flat_map(|fields| fields.iter());
    let parts = values.filter(|(name, _)| matches!(name.as_str(), "patches" | "annotations" | "annotation"));
    let parts = parts.flat_map(|(_, part)| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    parts.chain([arguments]).filter_map(|part| part.get("path")?.as_str()).map(plain)
}

fn plain(path: &str) -> String {
    let path = path.replace('\\', "/");
    path.strip_prefix("./").unwrap_or(&path).into()
}

/// The pages on disk that `pattern` names, and that the session lacks.
fn pages_named(Link { base, .. }: &Link, site: &Site, pattern: &str) -> Vec<String> {
    let mut pages = vec![pattern.to_owned()];
    // A folder's session holds its pages already.
    if let Some(first_wild) = pattern.find(['*', '?', '[', '{']).filter(|_| base.file.folder.is_none())
        && let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build()
    {
        let folder = pattern[..first_wild].rsplit_once('/').map_or("", |(folder, _)| folder);
        let glob = glob.compile_matcher();
        pages.extend(pages_under(site, folder).into_iter().filter(|page| glob.is_match(page)));
    }
    pages.retain(|path| {
        let is_held = *path == site.entry || base.get(&FileId::Held(path.clone())).is_some();
        FileKind::of(path) == FileKind::Page && !is_held && site.file_at(path).is_some()
    });
    pages
}

/// The server refuses the name of a file that it holds, and knows of no others.
fn check_new_names(
    Link { base, .. }: &Link,
    site: &Site,
    request: &ApplyPatchRequest,
) -> Result<(), ApiError> {
    let additions = request.patches.iter().enumerate().filter(|(_, patch)| patch.action() == Action::AddFile);
    for (index, path) in additions.map(|(index, patch)| (index, plain(patch.path()))) {
        if site.file_at(&path).is_some() && base.get(&FileId::Held(path)).is_none() {
            let fault = "names a file that exists, and add_file never overwrites. Choose another name";
            return Err(ApiError::invalid(&format!("patches[{index}].path"), fault));
        }
    }
    Ok(())
}
