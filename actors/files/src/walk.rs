//! Lists a folder's files as git would see them, without what is hidden or installed.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::names::is_html;

/// A project may be someone's whole home folder.
const MOST_ENTRIES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Listing {
    /// A folder's own files come before those of the folders in it.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) folders: Vec<PathBuf>,
}

fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(folder);
    walker.require_git(false).ignore(false);
    walker
}

fn list(walker: &mut WalkBuilder) -> Listing {
    let entries = walker.filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
    let mut listing = Listing::default();
    // An ignore file can ask for a hidden file by name, as with `!.env.example`.
    let is_hidden = |entry: &ignore::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in entries.take(MOST_ENTRIES).filter(|entry| !is_hidden(entry)) {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_folder { &mut listing.folders } else { &mut listing.files }.push(entry.into_path());
    }
    listing.files.sort_by_cached_key(|file| (file.components().count(), file.clone()));
    listing
}

pub(crate) fn files_in(folder: &Path) -> Listing {
    list(&mut walker(folder))
}

/// A build's output, whatever git makes of it.
pub(crate) fn built_files_in(folder: &Path) -> Listing {
    list(walker(folder).standard_filters(false).hidden(true))
}

/// A folder whose every page git ignores is a build's output, and was named all the same.
pub(crate) fn pages_in(folder: &Path) -> Listing {
    let pages = |walker: &mut WalkBuilder| {
        let mut listing = list(walker);
        listing.files.retain(|file| is_html(file));
        listing
    };
    let tracked = pages(&mut walker(folder));
    if tracked.files.is_empty() {
        pages(walker(folder).standard_filters(false).hidden(true))
    } else {
        tracked
    }
}

/// Whether git would ignore this file of the project.
pub(crate) fn is_ignored(project: &Path, file: &Path) -> bool {
    let wanted = file.to_owned();
    let mut walker = walker(project);
    let mut on_the_way =
        walker.hidden(false).filter_entry(move |entry| wanted.starts_with(entry.path())).build();
    file.starts_with(project)
        && file.exists()
        && !on_the_way.any(|entry| entry.is_ok_and(|it| it.path() == file))
}
