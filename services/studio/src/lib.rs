//! The review UI and the overlay that runs in previewed pages, embedded in the binary.
//!
//! `web/` is served as it is. `overlay/` is joined into one classic script, because a page's own
//! Content Security Policy would block any further fetch.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "web/"]
struct Web;

#[derive(Embed)]
#[folder = "overlay/"]
struct Overlay;

/// One of the studio's static files.
pub struct File {
    pub bytes: Cow<'static, [u8]>,
    pub media_type: &'static str,
}

/// The studio file at `path`, such as `index.html` or `app.js`.
pub fn file(path: &str) -> Option<File> {
    let media_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        "md" => "text/plain; charset=utf-8",
        _ => return None,
    };
    Web::get(path).map(|file| File { bytes: file.data, media_type })
}

/// The script that is injected into every previewed page.
pub fn overlay_script() -> &'static str {
    static SCRIPT: LazyLock<String> =
        LazyLock::new(|| join_overlay_modules(|name| !name.starts_with("app"), "start()"));
    &SCRIPT
}

/// The script for a running app's pages. `capture` is the expression that reads one for the server.
pub fn app_overlay_script(capture: &str) -> String {
    join_overlay_modules(|_| true, &format!("start(new App({capture}\n))"))
}

/// Puts the overlay's modules in one function scope and makes the `call` there.
///
/// This asks three things of those modules: imports fit on one line and rename nothing, top-level
/// names are unique, and nothing at the top level uses another module.
fn join_overlay_modules(is_wanted: fn(&str) -> bool, call: &str) -> String {
    let mut script = String::from("(() => {\n\"use strict\";\n");
    for module in Overlay::iter().filter(|name| is_wanted(name)).filter_map(|name| Overlay::get(&name)) {
        for line in code_lines(&String::from_utf8_lossy(&module.data)) {
            if !line.starts_with("import ") {
                script.push_str(line.strip_prefix("export ").unwrap_or(line));
                script.push('\n');
            }
        }
    }
    script + call + ";\n})();\n"
}

/// The lines that are not wholly comment, without their indentation. Every page waits for this script.
fn code_lines(module: &str) -> impl Iterator<Item = &str> {
    let mut is_in_comment = false;
    module.lines().map(str::trim).filter(move |line| {
        if !is_in_comment && !line.starts_with("/*") {
            return !line.is_empty() && !line.starts_with("//");
        }
        let rest = line.split_once("*/").map(|(_, rest)| rest);
        is_in_comment = rest.is_none();
        rest.is_some_and(|rest| !rest.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_web_file_but_the_type_declarations_is_served() {
        for path in Web::iter() {
            assert_eq!(file(&path).is_some(), !path.ends_with(".d.ts"), "{path}");
        }
        assert!(file("index.html").is_some());
    }

    #[test]
    fn nothing_outside_the_web_folder_is_served() {
        assert!(file("../overlay/main.js").is_none());
    }

    /// The formatter wraps a long one, and the joined script would then not parse.
    #[test]
    fn each_import_of_the_overlay_fits_on_one_line() {
        assert!(!app_overlay_script("").contains("\n} from "));
    }

    #[test]
    fn comments_are_left_out_and_casts_stay() {
        let module = "// a\n/** b */\n/**\n * c\n */\n  /** @type {D} */ (d).e();\n\n  * { f }";
        assert_eq!(code_lines(module).collect::<Vec<_>>(), ["/** @type {D} */ (d).e();", "* { f }"]);
    }

    /// A script takes the encoding of the page that loads it, which may be any.
    #[test]
    fn the_overlay_is_ascii() {
        assert!(app_overlay_script("").is_ascii());
    }
}
