//! The data files beside a page that it does not get, unless their folder was named as its `root`.

use std::path::Path;

use crate::walk::is_ignored;

/// Anywhere in a name, once its punctuation is gone.
const SECRET_WORDS: [&str; 9] = [
    "secret",
    "credential",
    "password",
    "passwd",
    "apikey",
    "privatekey",
    "keyfile",
    "serviceaccount",
    "adminsdk",
];

/// A whole name, up to its first dot.
#[rustfmt::skip]
const PRIVATE_NAMES: [&str; 16] = [
    "appsettings", "auth", "compose", "composer", "cookies", "creds", "database", "docker-compose", "env", "key",
    "keys", "local", "package", "package-lock", "private", "token",
];

/// Whether a name on this path is one that projects give to secrets and to their own settings.
pub fn has_private_name(path: &Path) -> bool {
    path.iter().map(|name| name.to_string_lossy().to_ascii_lowercase()).any(|name| {
        let letters = name.replace(|letter: char| !letter.is_alphanumeric(), "");
        SECRET_WORDS.iter().any(|word| letters.contains(word))
            || PRIVATE_NAMES.contains(&name.split('.').next().unwrap_or_default())
    })
}

/// Git is told to ignore secrets. But beside a page that it ignores too, the file is a build's output.
pub(crate) fn is_kept_from_git(project: &Path, page: &Path, file: &Path) -> bool {
    is_ignored(project, file) && !is_ignored(project, page)
}
