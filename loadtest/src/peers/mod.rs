//! What agentic-html is measured against.

pub(crate) mod cheerio;
pub(crate) mod html5ever;
pub(crate) mod lol_html;
pub(crate) mod npm_tool;
