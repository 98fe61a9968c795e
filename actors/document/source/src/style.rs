//! From a rule of a captured page to the stylesheet, component or utility class that it comes from.

use std::ops::Range;

use agentic_html_css::{Limits, Rule, Sheet};
use agentic_html_engine::{Document, NodeId};

use crate::project::{File, Files, Position, Project};
use crate::trace::Source;

const STYLESHEETS: [&str; 6] = [".css", ".scss", ".less", ".pcss", ".postcss", ".sss"];

/// Where a winning declaration is written: in a stylesheet or a component, or else as a utility class in the
/// markup of the element or its owners. `style` is the captured `<style>` that holds the rule.
///
/// It is `None` unless exactly one place in the project says so.
pub fn style_position(
    project: &Project,
    page: &Document,
    style: NodeId,
    rule_selector: &str,
    property: &str,
    source: Option<&Source>,
) -> Option<Position> {
    let files = Files::new(project);
    let wanted = unscoped(rule_selector);
    let origin = page.tree().attribute(style, "data-from").map(|from| files.named(from)).unwrap_or_default();
    let places: Vec<&Position> =
        source.iter().flat_map(|source| [&source.at].into_iter().chain(&source.used_from)).collect();
    let owners: Vec<usize> = places.iter().filter_map(|place| files.at_path(&place.path)).collect();
    // A bundle's name says nothing, and a stylesheet may have imported the rule.
    let everywhere: Vec<usize> = files.searched().map(|(file, _)| file).collect();
    let is_scoped = wanted != squeezed(rule_selector);
    for searched in [&origin[..], if is_scoped { &owners[..owners.len().min(1)] } else { &[] }, &everywhere] {
        let in_file = |&file: &usize| {
            declarations(&files[file], &wanted, property).into_iter().map(move |at| (file, at))
        };
        match searched.iter().flat_map(in_file).collect::<Vec<_>>()[..] {
            [] => {}
            [(file, at)] => return Some(files[file].position(at)),
            _ => return None,
        }
    }
    utility(&files, &first_class(rule_selector)?, &places)
}

/// Where a file gives the property in a rule with this selector, itself or by `@apply`.
fn declarations(file: &File, selector: &str, property: &str) -> Vec<usize> {
    let is_stylesheet = STYLESHEETS.iter().any(|extension| file.path.ends_with(extension));
    if !(is_stylesheet || file.text.contains("<style"))
        || !(file.text.contains(property) || file.text.contains("@apply"))
    {
        return Vec::new();
    }
    let whole = 0..file.text.len();
    let blocks = if is_stylesheet { std::slice::from_ref(&whole) } else { &file.outline().styles };
    let (mut declared, mut applied) = (Vec::new(), Vec::new());
    for block in blocks {
        let Ok(sheet) = Sheet::parse(without_line_comments(&file.text[block.clone()]), Limits::default())
        else {
            continue;
        };
        let mut around: Vec<String> = Vec::new();
        for rule in sheet.rules() {
            around.truncate(rule.depth());
            let outer = around.last().map_or("", String::as_str);
            let (own, is_at_rule) = (unscoped(rule.prelude()), rule.prelude().starts_with('@'));
            let full = if is_at_rule { outer.to_owned() } else { nested(outer, &own) };
            if full == selector
                || (own == selector && !is_at_rule)
                || is_module_of(file.path, &full, selector)
            {
                declared.extend(declaration_start(&sheet, rule, property).map(|at| block.start + at));
                applied.extend(rule.prelude().starts_with("@apply").then(|| block.start + rule.span().start));
            }
            around.push(full);
        }
    }
    if declared.is_empty() { applied } else { declared }
}

/// Sass and Less have comments that CSS would read as part of what follows. Offsets stay as they are.
fn without_line_comments(css: &str) -> String {
    let blanked = |line: &str| match line
        .trim_start()
        .starts_with("//")
        .then_some(0)
        .or_else(|| line.find("; //").map(|at| at + 1))
    {
        Some(at) => format!("{}{}", &line[..at], " ".repeat(line.len() - at)),
        None => line.to_owned(),
    };
    css.split_inclusive('\n').map(blanked).collect()
}

fn declaration_start(sheet: &Sheet, rule: Rule, property: &str) -> Option<usize> {
    let declaration = rule
        .declarations()
        .filter(|declaration| declaration.property == property)
        .max_by_key(|declaration| declaration.important)?;
    let value = declaration.value.as_ptr().addr().checked_sub(sheet.text().as_ptr().addr())?;
    let before = sheet.text().get(rule.span().start..value)?;
    Some(rule.span().start + before.to_ascii_lowercase().rfind(&property.to_ascii_lowercase())?)
}

fn nested(outer: &str, inner: &str) -> String {
    const MAX_SELECTORS: usize = 64;
    const MAX_LEN: usize = 4096;
    if outer.is_empty() || outer.len() + inner.len() > MAX_LEN {
        return inner.to_owned();
    }
    let joined = |outer, inner: &str| {
        if inner.contains('&') { inner.replacen('&', outer, 4) } else { format!("{outer} {inner}") }
    };
    let all = outer.split(',').flat_map(|outer| inner.split(',').map(move |inner| joined(outer, inner)));
    squeezed(&all.take(MAX_SELECTORS).collect::<Vec<_>>().join(","))
}

/// A selector in one spelling, whatever its layout and quotes.
fn squeezed(selector: &str) -> String {
    let mut text = selector
        .split_ascii_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(['"', '\''], "")
        .replace("::", ":");
    for mark in [",", ">", "+", "~"] {
        text = text.replace(&format!(" {mark}"), mark).replace(&format!("{mark} "), mark);
    }
    text.replace("*:", ":")
}

/// Without the marks by which Vue, Svelte and Astro scope a selector, or by which an author opts out.
fn unscoped(selector: &str) -> String {
    let mut text = selector.to_owned();
    let scopes =
        [(":where(.svelte-", ")"), (":where(.astro-", ")"), ("[data-v-", "]"), ("[data-astro-cid-", "]")];
    for (opener, closer) in scopes {
        while let Some(start) = text.find(opener)
            && let Some(length) = text[start..].find(closer)
        {
            text.replace_range(start..=start + length, "");
        }
    }
    while let Some(start) = text.find(".svelte-") {
        text.replace_range(start..word_at(&text, start + 1).end, "");
    }
    for opener in [":global(", ":deep(", ":slotted("] {
        while let Some(start) = text.find(opener)
            && let Some(length) = text[start..].find(')')
        {
            text.remove(start + length);
            text.replace_range(start..start + opener.len(), if opener == ":deep(" { " " } else { "" });
        }
    }
    squeezed(&text)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_')
}

fn word_at(text: &str, start: usize) -> Range<usize> {
    start..text[start..].find(|c| !is_in_name(c)).map_or(text.len(), |length| start + length)
}

/// Whether `built` is what a CSS module makes of `written`. Its `.card` is `._card_1x2y3_4` with Vite,
/// `.Name_card__1x2y3` with webpack and `.Name-module__1x2y3__card` with Turbopack.
fn is_module_of(path: &str, written: &str, built: &str) -> bool {
    let name = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    let is_renamed = |(written, built): (&str, &str)| {
        let ((class, rest), (renamed, built_rest)) =
            (written.split_at(word_at(written, 0).end), built.split_at(word_at(built, 0).end));
        let is_turbopack =
            renamed.starts_with(&format!("{name}-module")) && renamed.ends_with(&format!("__{class}"));
        let is_vite =
            renamed.strip_prefix(&format!("_{class}_")).is_some_and(|hash| hash.matches('_').count() <= 1);
        rest == built_rest
            && (class == renamed
                || is_turbopack
                || is_vite
                || renamed.starts_with(&format!("{name}_{class}__")))
    };
    (path.contains(".module.") || path.ends_with(".vue"))
        && written.matches('.').count() == built.matches('.').count()
        && written.split('.').zip(built.split('.')).all(is_renamed)
}

/// The class that a utility's selector is made for, unescaped. That of a group or a peer comes first.
fn first_class(selector: &str) -> Option<String> {
    let (mut classes, mut rest) = (Vec::new(), selector.chars().peekable());
    while let Some(c) = rest.next() {
        let mut class = String::new();
        while let Some(next) = rest.next_if(|&next| c == '.' && (next == '\\' || is_in_name(next))) {
            let digits: String =
                std::iter::from_fn(|| rest.next_if(|digit| next == '\\' && digit.is_ascii_hexdigit()))
                    .take(6)
                    .collect();
            class.push(match (next, u32::from_str_radix(&digits, 16)) {
                ('\\', Ok(code)) => {
                    rest.next_if_eq(&' ');
                    char::from_u32(code)?
                }
                ('\\', Err(_)) => rest.next()?,
                _ => next,
            });
        }
        classes.extend((!class.is_empty()).then_some(class));
    }
    let is_variant = |class: &&String| class.contains(':');
    classes.iter().find(is_variant).or(classes.first()).cloned()
}

/// The class in the nearest start tag that has it, or else in the nearest file that has it once.
fn utility(files: &Files, class: &str, places: &[&Position]) -> Option<Position> {
    let occurrences = |file: &File, range: Range<usize>| {
        let is_edge = |c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '`');
        let is_whole = |&at: &usize| {
            file.text[..at].ends_with(is_edge) && file.text[at + class.len()..].starts_with(is_edge)
        };
        let found = file.text[range.clone()].match_indices(class).map(|(at, _)| range.start + at);
        found.filter(is_whole).collect::<Vec<_>>()
    };
    let tag_at = |place: &&Position| {
        let file = files.at_path(&place.path)?;
        let (_, tag) = files.tags(file).find(|&(id, _)| files.position(id) == **place)?;
        Some((&files[file], tag))
    };
    let tags: Vec<_> = places.iter().filter_map(tag_at).collect();
    let in_tags = tags.iter().map(|&(file, tag)| (file, occurrences(file, tag.start_tag.clone())));
    // One in another tag is that tag's. One outside all is in a variable, or among a component's variants.
    let in_files = tags.iter().map(|&(file, _)| {
        let is_in_tag = |at: &usize| file.outline().tags.iter().any(|tag| tag.start_tag.contains(at));
        (
            file,
            occurrences(file, 0..file.text.len()).into_iter().filter(|at| !is_in_tag(at)).collect::<Vec<_>>(),
        )
    });
    // An owner far out may have the class for an element of its own, so each file goes before the next tag.
    let (file, found) =
        in_tags.zip(in_files).flat_map(|(tag, file)| [tag, file]).find(|(_, found)| !found.is_empty())?;
    (found.len() == 1).then(|| file.position(found[0]))
}
