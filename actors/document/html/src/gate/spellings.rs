//! The ways in which an attribute can hold code without being an event handler.

/// Whether Alpine, Vue, Angular, htmx, Livewire, Knockout, Datastar or hyperscript runs the value as code.
pub(super) fn is_evaluated(name: &str, value: &str) -> bool {
    let plain = name.strip_prefix("data-").unwrap_or(name);
    let directive = plain.split([':', '.']).next().unwrap_or_default();
    match directive.split_once('-').unwrap_or((directive, "")) {
        ("x", rest) => {
            // Browsers and mail clients have `x-` attributes of their own.
            let is_vendors = ["apple", "webkit", "moz", "ms"].iter().any(|vendor| rest.starts_with(vendor));
            !is_vendors && !matches!(rest, "" | "cloak" | "ref" | "ignore" | "transition" | "collapse")
        }
        // `data-v-…` only marks the scope of a component's styles.
        ("v", rest) => plain == name && !matches!(rest, "" | "cloak" | "pre" | "once" | "else"),
        ("ng", rest) => !matches!(rest, "" | "cloak" | "non-bindable"),
        ("hx", "vals" | "headers" | "request") => {
            ["js:", "javascript:"].iter().any(|prefix| value.trim_ascii_start().starts_with(prefix))
        }
        ("hx", "trigger") => value.contains('['),
        ("hx", rest) => matches!(rest, "on" | "vars") || rest.starts_with("on-"),
        ("_" | "script" | "bind" | "wire", "") => true,
        // Datastar shares these names with many a plugin's plain settings.
        ("on" | "init" | "effect" | "signals" | "computed" | "text" | "show" | "attr" | "class", _) => {
            plain != name && (value.contains(['(', '`']) || value.contains('$') && value.contains(['=', '+']))
        }
        _ => name.starts_with(['@', ':', '.', '#', '(', '[', '*']),
    }
}

pub(super) fn has_script_url(tag: &str, name: &str, value: &str) -> bool {
    if !value.contains(':') {
        return false;
    }
    let runs =
        |url: &str| is_script_url(url, matches!(tag, "a" | "area" | "use") || name.ends_with("action"));
    match name {
        "href" | "xlink:href" | "src" | "action" | "formaction" | "data" | "to" | "from" | "by" => {
            runs(value)
        }
        "values" | "srcset" | "ping" => value.split([';', ',']).any(runs),
        "title" | "alt" | "placeholder" | "label" | "content" | "style" => false,
        _ if name.starts_with("aria-") => false,
        // Any attribute may reach a link through the page's scripts, but "JavaScript: a history" is prose.
        _ => runs(value) && (!value.contains(": ") || value.contains(['(', '`', '=', '%'])),
    }
}

/// An SVG image runs its scripts only where it is opened as a document.
fn is_script_url(url: &str, is_opened: bool) -> bool {
    // A browser ignores controls and spaces before a URL, and tabs and line ends anywhere in it.
    let read = url.trim_start_matches(|c| c <= ' ').chars().filter(|c| !matches!(c, '\t' | '\n' | '\r'));
    let start: String = read.take_while(|&c| c != ',' && c != ';').map(|c| c.to_ascii_lowercase()).collect();
    match start.split_once(':') {
        Some(("javascript" | "vbscript" | "livescript", _)) => true,
        Some(("data", media)) if media.contains("svg") => is_opened,
        Some(("data", media)) => ["html", "/xml", "+xml", "script"].iter().any(|kind| media.contains(kind)),
        _ => false,
    }
}
