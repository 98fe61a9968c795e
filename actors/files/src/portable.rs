//! The names that mean something else on Windows or macOS than they do on Linux.

use std::path::{Component, Path};

use unicode_normalization::UnicodeNormalization;

/// With any extension too.
const DEVICES: [&str; 6] = ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"];
/// Each of these is a device when a digit follows it.
const PORTS: [&str; 2] = ["COM", "LPT"];

/// Whether Windows takes this name for a device, for a stream of another file, for another name or for none.
pub fn is_reserved_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_uppercase();
    let is_port = |port: &&str| {
        let number = stem.strip_prefix(port).and_then(|rest| rest.parse().ok());
        matches!(number, Some('0'..='9' | '¹' | '²' | '³'))
    };
    name.ends_with(['.', ' '])
        || name.contains(|letter| letter < ' ' || r#"<>:"/\|?*"#.contains(letter))
        || DEVICES.contains(&&*stem)
        || PORTS.iter().any(is_port)
}

/// Whether no ordinary file can have this path on this system.
pub(crate) fn is_reserved_here(path: &Path) -> bool {
    let is_reserved = |component| matches!(component, Component::Normal(name) if is_reserved_on_windows(&name.to_string_lossy()));
    cfg!(windows) && path.components().any(is_reserved)
}

/// Equal for two paths that are one file on a disk that ignores case, and how an accent is encoded.
pub fn folded(path: &str) -> String {
    if path.is_ascii() {
        path.to_ascii_lowercase()
    } else {
        path.nfd().flat_map(char::to_lowercase).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_names_that_windows_reserves() {
        for name in ["CON", "nul.png", "Aux .tar.gz", "com1.css", "LPT².js", "a.png.", "a ", "a.png:b", "a?b"]
        {
            assert!(is_reserved_on_windows(name), "{name}");
        }
        for name in ["console.js", "null.png", "com.css", "com10.css", "icon.con", "a b.png", "é.png"] {
            assert!(!is_reserved_on_windows(name), "{name}");
        }
    }

    #[test]
    fn case_and_the_encoding_of_an_accent_make_no_other_path() {
        assert_eq!(folded("Art/LOGO.png"), folded("art/logo.png"));
        assert_eq!(folded("CAF\u{c9}.png"), folded("cafe\u{301}.png"));
        assert_ne!(folded("caf\u{e9}.png"), folded("cafe.png"));
    }
}
