//! What a URL asks a dev server for, however it is spelled.

use percent_encoding::percent_decode_str;

/// Servers decode once, and some of their plugins again.
const MOST_DECODINGS: usize = 4;

/// By the start of a segment. They open editors, run code or show the source.
const TOOLS: [&str; 16] = [
    "__debug",
    "__devtools",
    "__inspect",
    "__launch",
    "__nextjs",
    "__nuxt_devtools",
    "__open",
    "__tsd",
    "__web_console",
    "_debug_toolbar",
    "_debugbar",
    "_ignition",
    "_profiler",
    "_wdt",
    "open-editor",
    "webpack-dev-server",
];
const TOOL_PATHS: [&[&str]; 3] = [&["_next", "mcp"], &["_next", "development"], &["rails", "info"]];
/// Tools keep what they make for the browser in these.
const BUILD_FOLDERS: [&str; 9] =
    [".11ty", ".astro", ".bun", ".cache", ".deno", ".nuxt", ".pnpm", ".svelte-kit", ".vite"];
/// Routers ask for these without naming them first.
const ROUTER_FILES: [&str; 4] = ["__data.json", "__manifest", "__vite_ping", "__webpack_hmr"];
/// With one of these, Vite gives a file's own text.
const RAW_PARAMETERS: [&str; 3] = ["raw", "inline", "init"];
const COMPILED: [&str; 13] =
    ["astro", "cts", "jsx", "less", "md", "mdx", "mts", "sass", "scss", "svelte", "ts", "tsx", "vue"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Forbidden,
    /// A file's text, as a module.
    Raw,
    /// A file by its place on the machine.
    Outside,
    /// Something of the dev server's own.
    Internal,
    Plain,
}

pub(in crate::proxy) struct Target {
    pub(super) class: Class,
    /// Equal for URLs that give the same file in the same form. A hot reload changes only the query.
    pub(super) key: String,
    /// In lower case.
    segments: Vec<String>,
}

impl Target {
    pub(in crate::proxy) fn read(path_and_query: &str) -> Self {
        let (path, query) = path_and_query.split_once('?').unwrap_or((path_and_query, ""));
        let (Some(path), Some(query)) = (decoded(path), decoded(query)) else {
            return Self { class: Class::Forbidden, key: String::new(), segments: Vec::new() };
        };
        let segments: Vec<_> = (path.to_lowercase().split(['/', '\\', '?', '#', ';']))
            .filter(|segment| !segment.is_empty())
            .map(|segment| segment.trim().to_owned())
            .collect();
        let hidden_query = path.split_once('?').map_or("", |(_, query)| query);
        let parameters = format!("{hidden_query}&{query}").to_lowercase();
        let class =
            if path.contains(char::is_control) { Class::Forbidden } else { class_of(&segments, &parameters) };
        let is_chosen_by_query = class == Class::Raw || parameters.contains("@fs");
        let stable =
            query.split('&').filter(|parameter| !parameter.starts_with("t=") && *parameter != "import");
        let key = if is_chosen_by_query {
            format!("{path}?{}", stable.collect::<Vec<_>>().join("&"))
        } else {
            path
        };
        Self { class, key, segments }
    }

    /// No browser can use such a file as it is on disk.
    pub(super) fn needs_compiling(&self) -> bool {
        let extension = self.segments.last().and_then(|name| name.rsplit_once('.'));
        extension.is_some_and(|(_, extension)| COMPILED.contains(&extension))
    }

    /// As opposed to a route. Vite takes `App.jsx` for `App.jsx.html` too.
    pub(super) fn names_a_file(&self) -> bool {
        let extension = self.segments.last().and_then(|name| name.rsplit_once('.'));
        self.needs_compiling() || extension.is_some_and(|(_, it)| ["htm", "html", "js", "mjs"].contains(&it))
    }

    /// A bundler made it for the browser, and computes its name.
    pub(super) fn is_bundled(&self) -> bool {
        self.is_under(&["_next", "static"])
            || self.segments.last().is_some_and(|name| name.contains(".hot-update."))
    }

    pub(super) fn is_under(&self, folders: &[&str]) -> bool {
        holds(&self.segments, folders)
    }
}

fn class_of(segments: &[String], query: &str) -> Class {
    let any = |is_meant: &dyn Fn(&str) -> bool| segments.iter().any(|segment| is_meant(segment));
    let has_parameter =
        |name: &str| query.split(['?', '&', ';']).any(|it| it.split('=').next() == Some(name));
    let is_outside = any(&|it| it.starts_with("@fs"));

    let is_tool = any(&|it| TOOLS.iter().any(|tool| it.starts_with(tool)))
        || TOOL_PATHS.iter().any(|path| holds(segments, path))
        // Werkzeug's debugger.
        || segments == ["console"]
        || has_parameter("__debugger__");
    let is_map = any(&|it| it.trim_end_matches('.').ends_with(".map"));
    // The folders above a project may have any name.
    let is_hidden =
        any(&|it| it == ".." || it.starts_with('.') && !is_outside && !BUILD_FOLDERS.contains(&it))
            || segments.last().is_some_and(|name| name.starts_with('.'));

    if is_tool || is_map || is_hidden {
        Class::Forbidden
    } else if RAW_PARAMETERS.into_iter().any(has_parameter) && any(&|it| it.contains('.')) {
        Class::Raw
    } else if is_outside || query.contains("@fs") {
        Class::Outside
    } else if any(&|it| it == "@id") || segments.first().is_some_and(|it| is_internal(it)) {
        Class::Internal
    } else {
        Class::Plain
    }
}

fn is_internal(segment: &str) -> bool {
    segment.starts_with("__") && !ROUTER_FILES.contains(&segment)
}

fn holds(segments: &[String], run: &[&str]) -> bool {
    segments.windows(run.len()).any(|window| window == run)
}

fn decoded(text: &str) -> Option<String> {
    let mut text = text.to_owned();
    for _ in 0..MOST_DECODINGS {
        let next = percent_decode_str(&text).decode_utf8_lossy().into_owned();
        if next == text {
            return Some(text);
        }
        text = next;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_has_one_class_in_every_spelling() {
        let forbidden = [
            "/.env",
            "/%2eenv?import",
            "/%252Egit/config",
            "/src/..%5c..%5cetc",
            "/@fs/a/.env",
            "/a.js%00.png",
            "/%2525252541",
            "/src/App.jsx.MAP?t=1",
            "//__Open-In-Editor?file=a",
            "/base/%5f_nextjs_launch-editor",
            "/_next//mcp",
            "/console/",
            "/?cmd=1&%5f_debugger__=yes",
        ];
        for (class, urls) in [
            (Class::Forbidden, &forbidden[..]),
            (Class::Raw, &["/a.js?raw", "/a.js?import&raw??", "/a.js%3Fraw", "/a.txt?inline=1.wasm?init"]),
            (
                Class::Outside,
                &["/@fs/a/b.js", "/%40FS/a", "/@fs/.work/app/b.js", "/_image?href=%2F%40fs%2Fa.png"],
            ),
            (Class::Internal, &["/@id/a", "/__unheard_of"]),
            (
                Class::Plain,
                &["/", "/@ada?view=raw", "/node_modules/.vite/deps/a.js", "/__data.json", "/a/console"],
            ),
        ] {
            for url in urls {
                assert_eq!(Target::read(url).class, class, "{url}");
            }
        }
    }
}
