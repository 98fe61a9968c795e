//! What a path says by its names.

use std::{
    io,
    path::{Component, Path, PathBuf, Prefix},
};

pub(crate) fn is_html(path: &Path) -> bool {
    let is = |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    ["html", "htm", "xhtml"].into_iter().any(is)
}

pub(crate) fn has_dot_name(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Among the paths that are watched, it stands for each page or folder that appears in `folder`.
pub(crate) fn any_page_in(folder: &Path) -> PathBuf {
    folder.join("*")
}

/// The canonical path, as people and other programs write it: on Windows that is `C:\a`, not `\\?\C:\a`.
///
/// It has no link in it, and each name has the case that the disk gave it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let mut names = real.components();
    let Some(Component::Prefix(prefix)) = names.next() else { return Ok(real) };
    let drive = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()),
        _ => return Ok(real),
    };
    Ok(Path::new(&drive).join(names))
}

/// Where a path leads, whether or not all of it exists.
pub(crate) fn resolve_loosely(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            component => resolved.push(component),
        }
        // `C:` alone would be the working directory on that drive.
        if !matches!(component, Component::Prefix(_)) {
            resolved = real_path(&resolved).unwrap_or(resolved);
        }
    }
    resolved
}
