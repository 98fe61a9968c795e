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

/// A whole name, or a part of it between dots.
#[rustfmt::skip]
const PRIVATE_NAMES: [&str; 16] = [
    "appsettings", "auth", "compose", "composer", "cookies", "creds", "database", "docker-compose", "env", "key",
    "keys", "local", "package", "package-lock", "private", "token",
];

/// A word of a name, between any punctuation.
const PRIVATE_WORDS: [&str; 4] = ["auth", "creds", "env", "oauth"];

/// With one of these on its path, `tokens` are a design system's.
const DESIGN_WORDS: [&str; 8] =
    ["color", "colour", "design", "font", "spacing", "style", "theme", "typography"];

/// Whether a name on this path is one that projects give to secrets and to their own settings.
pub fn has_private_name(path: &Path) -> bool {
    let whole = path.to_string_lossy().to_ascii_lowercase();
    let is_of_design = DESIGN_WORDS.iter().any(|word| whole.contains(word));
    let is_punctuation = |letter: char| !letter.is_alphanumeric();
    let is_private_word = |word: &str| {
        PRIVATE_WORDS.contains(&word)
            || word.ends_with("token")
            || (word.ends_with("tokens") && !is_of_design)
    };
    path.iter().map(|name| name.to_string_lossy().to_ascii_lowercase()).any(|name| {
        let letters = name.replace(is_punctuation, "");
        SECRET_WORDS.iter().any(|word| letters.contains(word))
            || name.split('.').any(|part| PRIVATE_NAMES.contains(&part))
            || name.split(is_punctuation).any(is_private_word)
    })
}

/// Git is told to ignore secrets. But where it ignores the page's whole folder, that is a build's output.
pub(crate) fn is_kept_from_git(project: &Path, page_folder: &Path, file: &Path) -> bool {
    is_ignored(project, file) && !is_ignored(project, page_folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_secrets_from_ordinary_data() {
        let private = "tokens.json access_token.txt accessToken.json github-token.txt auth_config.yml \
                       config.local.json prod.env.yaml design/token.txt";
        let ordinary = "design-tokens.json tokens/color.json authors.json local-news.json environment.csv";
        for (paths, is_private) in [(private, true), (ordinary, false)] {
            for path in paths.split(' ') {
                assert_eq!(has_private_name(Path::new(path)), is_private, "{path}");
            }
        }
    }
}
