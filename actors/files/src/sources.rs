//! The project's text files, among which are the sources of a page that a tool builds.

use std::{borrow::Borrow, collections::HashMap, fs, path::PathBuf, sync::Arc};

use agentic_html_model::{File, FileMap, Hash, Place, Slot};

use crate::{
    Site, SourceList,
    snapshot::{Stamp, TOO_FRESH_TO_TRUST, stamp_of},
    source_list::MOST_SOURCES,
    walk,
};

const SOURCE_BYTES: u64 = 1 << 20;
const ALL_SOURCE_BYTES: u64 = 64 << 20;
const MOST_PLACES: usize = 5;

/// What each file held when it was last read. `None` is not text.
#[derive(Default)]
pub struct SourceStamps(HashMap<String, (Stamp, Option<File>)>);

/// The files that may be text, those nearest to the top first, as far as the limits go.
fn listed<F: Borrow<(String, PathBuf)>>(
    files: impl IntoIterator<Item = F>,
) -> impl Iterator<Item = (F, Stamp)> {
    let files =
        files.into_iter().filter_map(|file| stamp_of(&file.borrow().1).ok().map(|stamp| (file, stamp)));
    let small = files.filter(|(_, (size, _))| *size <= SOURCE_BYTES);
    small.take(MOST_SOURCES).scan(0, |total, (file, stamp)| {
        *total += stamp.0;
        (*total <= ALL_SOURCE_BYTES).then_some((file, stamp))
    })
}

fn is_text(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) || !bytes.contains(&0)
}

/// The project's text files as they are now. `keep` takes the bytes of those that `known` lacks.
pub fn read_sources(
    list: &SourceList,
    known: &FileMap,
    stamps: &mut SourceStamps,
    keep: &mut dyn FnMut(Hash, Arc<[u8]>),
) -> FileMap {
    let (mut sources, mut are_text) = (known.clone(), HashMap::with_capacity(list.files.len()));
    for ((path, place), stamp) in listed(&list.files) {
        let held = known.get(path);
        if let Some((seen, file)) = stamps.0.get(path)
            && *seen == stamp
            && (file.is_none() || file.as_ref() == held)
        {
            are_text.insert(path.as_str(), file.is_some());
            continue;
        }
        let bytes = fs::read(place).ok().filter(|bytes| is_text(bytes) && bytes.len() as u64 <= SOURCE_BYTES);
        let file = bytes.as_deref().map(File::of);
        are_text.insert(path.as_str(), file.is_some());
        if let Some((file, bytes)) = file.as_ref().zip(bytes).filter(|(file, _)| held != Some(file)) {
            keep(file.digest(), bytes.into());
            sources.insert(path, file.clone());
        }
        if stamp.1.elapsed().is_ok_and(|age| age > TOO_FRESH_TO_TRUST) {
            stamps.0.insert(path.clone(), (stamp, file));
        } else {
            stamps.0.remove(path);
        }
    }
    stamps.0.retain(|path, _| are_text.contains_key(path.as_str()));
    for gone in known.paths().filter(|path| are_text.get(path) != Some(&true)) {
        sources.set(gone, Slot::Absent);
    }
    sources
}

/// The project's text files with their bytes, but for those that are skipped unread.
pub fn sources_but(site: &Site, skips: impl Fn(&str) -> bool) -> impl Iterator<Item = (String, Vec<u8>)> {
    let wanted = listed(SourceList::of(site).files).filter(move |((path, _), _)| !skips(path));
    wanted.filter_map(|((path, place), _)| Some((path, fs::read(place).ok().filter(|bytes| is_text(bytes))?)))
}

/// For each of `phrases`, the first few lines of the project's files that hold it.
///
/// A source may wrap its lines or mark a word up, so a phrase that is nowhere is tried by its start.
pub fn find_in_sources(site: &Site, phrases: &[String]) -> Vec<Vec<Place>> {
    const FIRST_WORDS: usize = 3;
    let start = |phrase: &String| phrase.split_whitespace().take(FIRST_WORDS).collect::<Vec<_>>().join(" ");
    let mut searches: Vec<_> =
        phrases.iter().map(|it| [it.trim().into(), start(it)].map(|it| (it, Vec::new()))).collect();
    for ((path, file), _) in listed(SourceList::of(site).files) {
        let Ok(bytes) = fs::read(file) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        for (words, places) in searches.iter_mut().flatten().filter(|(words, _)| !words.is_empty()) {
            if let Some(at) = text.find(words.as_str()).filter(|_| places.len() < MOST_PLACES) {
                places.push(Place { path: path.clone(), line: text[..at].matches('\n').count() + 1 });
            }
        }
    }
    searches
        .into_iter()
        .map(|[(_, whole), (_, by_start)]| if whole.is_empty() { by_start } else { whole })
        .collect()
}

/// Whether git ignores the file, as it does a build's output.
pub fn is_ignored(site: &Site, path: &str) -> bool {
    walk::is_ignored(site.base(), &site.base().join(path))
}

/// One of the project's files that no version holds. `None` if it is missing or past the limit.
pub fn read_source(site: &Site, path: &str, most_bytes: u64) -> Option<Vec<u8>> {
    let place = site.place_of_source(path)?;
    stamp_of(&place).ok().filter(|(size, _)| *size <= most_bytes).and_then(|_| fs::read(place).ok())
}
