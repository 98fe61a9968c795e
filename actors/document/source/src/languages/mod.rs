//! Reads a file into an [`Outline`], by the language that its name says.

mod attributes;
mod builder;
mod data;
mod expression;
mod markdown;
mod markup;
mod script;
mod statements;

use oxc_span::SourceType;

use self::builder::Builder;
use crate::outline::Outline;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Script(SourceType),
    Markup(Dialect),
    Markdown {
        has_jsx: bool,
    },
    Json,
    Yaml,
    /// Python and TOML, of which only the strings are read.
    Strings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// HTML, with the statements of Jinja, Django, Nunjucks, Liquid, Go, Handlebars or EJS.
    Template,
    Vue,
    Svelte,
    Astro,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "js" | "jsx" | "mjs" | "cjs" => Self::Script(SourceType::unambiguous().with_jsx(true)),
            "ts" | "mts" | "cts" if !path.ends_with(".d.ts") => Self::Script(SourceType::ts()),
            "tsx" => Self::Script(SourceType::tsx()),
            "vue" => Self::Markup(Dialect::Vue),
            "svelte" => Self::Markup(Dialect::Svelte),
            "astro" => Self::Markup(Dialect::Astro),
            "html" | "htm" | "njk" | "nunjucks" | "jinja" | "jinja2" | "j2" | "djhtml" | "liquid"
            | "twig" | "gohtml" | "tmpl" | "hbs" | "handlebars" | "ejs" | "erb" => {
                Self::Markup(Dialect::Template)
            }
            "md" | "markdown" | "svx" => Self::Markdown { has_jsx: false },
            "mdx" => Self::Markdown { has_jsx: true },
            "json" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "py" | "toml" => Self::Strings,
            _ => return None,
        })
    }

    pub(crate) fn read(self, source: &str) -> Outline {
        let start = source.len() - source.trim_start_matches('\u{feff}').len();
        let (mut builder, whole) = (Builder::new(source), start..source.len());
        match self {
            Self::Script(kind) => script::read(&mut builder.outline, source, whole, kind, ""),
            Self::Json => data::read_json(&mut builder.outline, source, whole),
            Self::Yaml => data::read_yaml(&mut builder.outline, source, whole),
            Self::Strings => data::read_strings(&mut builder.outline, source, whole),
            Self::Markup(dialect) => {
                let body = read_front_matter(&mut builder.outline, source, start, dialect == Dialect::Astro);
                markup::read(&mut builder, body..source.len(), dialect);
            }
            Self::Markdown { has_jsx } => {
                let body = read_front_matter(&mut builder.outline, source, start, false);
                markdown::read(&mut builder, body, has_jsx);
            }
        }
        builder.finish()
    }
}

/// Returns where the body begins.
fn read_front_matter(outline: &mut Outline, source: &str, start: usize, is_script: bool) -> usize {
    let start = if is_script { source.len() - source[start..].trim_start().len() } else { start };
    let mut lines = source[start..].split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| line.starts_with("---") || line.starts_with("+++")) else {
        return start;
    };
    let (fence, format) = first.trim_end().split_at(3);
    let mut content = start + first.len()..start + first.len();
    for line in lines {
        if line.trim_end() == fence {
            let body = content.end + line.len();
            match (fence, format) {
                ("+++", _) => data::read_strings(outline, source, content),
                (_, "json") => data::read_json(outline, source, content),
                (_, "" | "yaml") if !is_script => data::read_yaml(outline, source, content),
                (_, "" | "js" | "javascript") => script::read(outline, source, content, SourceType::ts(), ""),
                _ => return start,
            }
            return body;
        }
        content.end += line.len();
    }
    start
}
