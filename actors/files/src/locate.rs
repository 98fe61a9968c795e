//! From the path that a caller gave to the one that a session keeps.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use agentic_html_model::{Hash, SourceFile};

use crate::FileError;

#[derive(Clone)]
pub struct FileSource {
    /// Absolute, or from the project.
    pub path: PathBuf,
    pub terms: Terms,
    pub may_leave_project: bool,
}

/// How a session treats its file. What is not given stays as it was, and for a new session is on.
#[derive(Clone, Default)]
pub struct Terms {
    pub root: Option<PathBuf>,
    pub watch: Option<bool>,
    pub write_back: Option<bool>,
}

/// Canonical paths, from the project where they lie in it.
pub struct Located {
    pub path: String,
    pub root: Option<String>,
    pub name: String,
}

impl Located {
    pub fn find(project: &Path, source: &FileSource) -> Result<Self, FileError> {
        let given = project.join(&source.path);
        let real = |path: &Path| {
            // Before existence, so that a refusal tells nothing of what lies outside.
            if !source.may_leave_project && !resolve_loosely(path).starts_with(project) {
                return Err(FileError::OutsideProject(path.into()));
            }
            path.canonicalize().map_err(FileError::at(path))
        };
        if !is_html(&given) {
            return Err(FileError::NotHtml(given));
        }
        let file = real(&given)?;
        if !is_html(&file) || !file.is_file() {
            return Err(FileError::NotHtml(file));
        }
        let root = source.terms.root.as_ref().map(|root| real(&project.join(root))).transpose()?;
        if let Some(root) = root.as_ref().filter(|root| !root.is_dir()) {
            return Err(FileError::Io(root.clone(), io::ErrorKind::NotADirectory.into()));
        }
        // A page's own folder may be hidden, since it was opened by name.
        let is_hidden = |root: &&PathBuf| {
            !file.starts_with(root) && has_dot_name(root.strip_prefix(project).unwrap_or(root))
        };
        if let Some(root) = root.as_ref().filter(is_hidden) {
            return Err(FileError::Io(
                root.clone(),
                io::Error::other("a hidden folder cannot be a page's root"),
            ));
        }
        Ok(Self {
            name: given.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: stored(project, &file)?,
            root: root.map(|root| stored(project, &root)).transpose()?,
        })
    }

    /// How a new session starts to follow the file, which holds `bytes`.
    pub fn source_file(&self, terms: &Terms, bytes: &[u8]) -> SourceFile {
        SourceFile {
            path: self.path.clone(),
            root: self.root.clone(),
            watch: terms.watch.unwrap_or(true),
            write_back: terms.write_back.unwrap_or(true),
            disk_hash: Hash::of(bytes),
            pending_write: false,
        }
    }
}

pub(crate) fn is_html(path: &Path) -> bool {
    let is = |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    ["html", "htm", "xhtml"].into_iter().any(is)
}

pub(crate) fn has_dot_name(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn stored(project: &Path, path: &Path) -> Result<String, FileError> {
    let text = path.strip_prefix(project).unwrap_or(path).to_str();
    text.map(str::to_owned)
        .ok_or_else(|| FileError::Io(path.into(), io::Error::other("its name is not Unicode")))
}

/// Where a path leads, whether or not all of it exists.
pub(crate) fn resolve_loosely(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            component => resolved.push(component),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}
