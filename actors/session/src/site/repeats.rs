//! Which elements stand on other pages too, as a menu or a footer does.

use std::sync::Arc;

use agentic_html_engine::Document;

use super::neighbours::{around_entry, look_at};
use crate::{Result, Session, Snapshot};

/// A wait must not take long on a large site, where a few pages tell as much as all.
const MOST_PAGES: usize = 40;
const BYTES_SEARCHED: u64 = 4 << 20;
const LARGEST_ELEMENT: usize = 64 << 10;

/// For each page and selector, how many other pages have the same element there, whitespace aside.
pub async fn repeats(
    session: &Session,
    snapshot: &Snapshot,
    elements: Vec<(String, String)>,
) -> Result<Vec<usize>> {
    let mut counts = vec![0; elements.len()];
    let neighbours = around_entry(session, snapshot, MOST_PAGES);
    if snapshot.pages().nth(1).is_none() && neighbours.is_empty() {
        return Ok(counts);
    }
    let mut wanted = Vec::new();
    for (path, selector) in elements {
        let page = session.usable_document(snapshot, &path).await?;
        let find = move || Some((source_at(page.as_deref()?, &selector)?, path, selector));
        wanted.push(session.cores().run(find).await?);
    }
    if wanted.iter().all(Option::is_none) {
        return Ok(counts);
    }

    let (wanted, mut room) = (Arc::new(wanted), BYTES_SEARCHED);
    for path in snapshot.pages().chain(neighbours.iter().map(String::as_str)).take(MOST_PAGES) {
        let held_size = snapshot.files.get(path).map_or(0, |file| file.size);
        let Some(left) = room.checked_sub(held_size) else { continue };
        room = left;
        let Some(page) = look_at(session, snapshot, path, &mut room).await? else { continue };
        let (wanted, path) = (wanted.clone(), path.to_owned());
        let compare = move || {
            let is_here = |(source, own_page, selector): &(String, String, String)| {
                *own_page != path && source_at(&page, selector).as_ref() == Some(source)
            };
            wanted.iter().map(|element| element.as_ref().is_some_and(is_here)).collect::<Vec<_>>()
        };
        for (count, is_here) in counts.iter_mut().zip(session.cores().run(compare).await?) {
            *count += usize::from(is_here);
        }
    }
    Ok(counts)
}

fn source_at(page: &Document, selector: &str) -> Option<String> {
    let source = page.tree().outer_source(page.resolve(selector).ok()?);
    (source.len() <= LARGEST_ELEMENT).then(|| source.split_ascii_whitespace().collect())
}
