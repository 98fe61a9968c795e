//! What a path says by its names.

use std::path::{Component, Path, PathBuf};

pub(crate) fn is_html(path: &Path) -> bool {
    let is = |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    ["html", "htm", "xhtml"].into_iter().any(is)
}

pub(crate) fn has_dot_name(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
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
