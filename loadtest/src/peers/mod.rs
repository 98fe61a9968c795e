//! What agentic-html is measured against.

pub(crate) mod cheerio;
pub(crate) mod git;
pub(crate) mod html5ever;
pub(crate) mod lol_html;
mod node;
pub(crate) mod npm_tool;
pub(crate) mod pgbench;
pub(crate) mod postcss;
