//! What a reviewer's preview could not load, which the agent cannot see for itself.

use std::sync::Arc;

use agentic_html_files::{MOUNT, has_private_name, url_from};
use agentic_html_model::{Id, VersionNo};

use crate::{Error, Result, Session, cores::blocking};

const MOST_PAGES: usize = 10;
const MOST_URLS: usize = 10;
const URL_CHARS: usize = 200;

/// `urls` take the place of what was said of that page before. Those on its own origin start with `/`.
pub async fn report_unloaded(
    session: &Session,
    version: Id<VersionNo>,
    path: String,
    urls: &[String],
) -> Result<()> {
    if !session.snapshot(version).await?.files.contains(&path) {
        return Err(Error::no_file(&path));
    }
    let cache = &session.contents().unloaded;
    let mut pages = Arc::unwrap_or_clone(cache.get(&session.key, version.part).unwrap_or_default());
    pages.remove(&path);
    if !urls.is_empty() && pages.len() < MOST_PAGES {
        let clip = |url: &String| url.chars().filter(|it| !it.is_control()).take(URL_CHARS).collect();
        pages.insert(path, (urls.iter().take(MOST_URLS).map(clip).collect(), session.call.is_guest));
    }
    let weight = (pages.len() + 1) * MOST_URLS * URL_CHARS;
    cache.insert(&session.key, version.part, pages.into(), weight);
    Ok(())
}

/// A warning for each file that the version's pages went without.
pub async fn unloaded_warnings(session: &Session, version: Id<VersionNo>) -> Result<Vec<String>> {
    // A guest is told of no file outside the version.
    let known = session.contents().unloaded.get(&session.key, version.part);
    let Some(pages) = known.filter(|_| !session.call.is_guest) else { return Ok(Vec::new()) };
    let site = session.site(&session.record().await?);
    let warning = move |page: &str, url: &str, is_from_guest: bool| {
        let advice = match url_from("", url) {
            // A page or a guest must not talk the agent into opening a secret.
            Some(own) if !is_from_guest && !has_private_name(own.as_ref()) && site.withholds(&own) => {
                " The file may be private, so a page gets it only from its `root`: give that to preview_html."
            }
            Some(own) if site.find(&own).is_some() => {
                " A guest gets it once the owner's preview has loaded it."
            }
            _ => "",
        };
        format!("The preview of {page} could not load {}.{advice}", url.replacen(MOUNT, "", 1))
    };
    blocking(move || {
        let each = pages.iter().flat_map(|(page, (urls, is_from_guest))| {
            urls.iter().map(move |url| (page, url, *is_from_guest))
        });
        each.map(|(page, url, is_from_guest)| warning(page, url, is_from_guest)).collect()
    })
    .await
}
