//! The same edits as a streaming rewrite, which builds no tree and checks nothing.

use agentic_html_engine::{Action, Patch};
use anyhow::Result;
use lol_html::{RewriteStrSettings, element, html_content::ContentType, rewrite_str};

pub(crate) fn edit(html: &str, patch: &Patch) -> Result<String> {
    let content = patch.content.as_deref().unwrap_or_default();
    let handler = element!(patch.selector, |element| {
        match patch.action {
            Action::SetText => element.set_inner_content(content, ContentType::Text),
            Action::InsertAfter => element.after(content, ContentType::Html),
            Action::Replace => element.replace(content, ContentType::Html),
            Action::Append => element.append(content, ContentType::Html),
            Action::Delete => element.remove(),
            _ => element.set_attribute(patch.name.as_deref().unwrap_or("style"), content)?,
        }
        Ok(())
    });
    Ok(rewrite_str(html, RewriteStrSettings::new().append_element_content_handler(handler))?)
}
