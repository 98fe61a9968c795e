//! A dev server gives its project to whoever asks. A guest gets only what the app's pages need.
//!
//! Routes and pictures are open. A script, a stylesheet or any other file must be *known*: the owner's preview
//! has loaded it, or a page or a script that a guest was given names it.

mod maps;
mod messages;
mod names;
mod target;

use std::{collections::HashSet, sync::Arc, time::Duration};

use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, header},
};
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use url::{Position, Url};

use self::{maps::MapFilter, names::Names, target::Class};
pub(super) use self::{messages::Socket, target::Target};
use super::body::{self, Media};

const MOST_KNOWN: usize = 50_000;
const LONGEST_KNOWN: usize = 1024;
const MOST_CONNECTIONS: usize = 256;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(20);

/// What one app's pages are known to need.
pub(super) struct Needs {
    loaded: Known,
    named: Known,
    connections: Arc<Semaphore>,
}

impl Default for Needs {
    fn default() -> Self {
        let connections = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        Self { loaded: Known::default(), named: Known::default(), connections }
    }
}

impl Needs {
    pub(super) fn add_loaded(&self, target: Target) {
        self.loaded.add(target);
    }

    /// An app's guests share these, so that they cannot starve its owner.
    pub(super) async fn connection(&self) -> Option<OwnedSemaphorePermit> {
        timeout(QUEUE_TIMEOUT, self.connections.clone().acquire_owned()).await.ok()?.ok()
    }

    pub(super) fn may_ask(&self, target: &Target) -> bool {
        match target.class {
            Class::Forbidden => false,
            Class::Raw => self.loaded.has(target) && self.named.has(target),
            Class::Outside => self.loaded.has(target),
            Class::Internal => self.knows(target),
            Class::Plain => true,
        }
    }

    /// Only the response tells a route from a file: whatever serves files says when they were modified.
    pub(super) fn may_have(&self, target: &Target, status: StatusCode, response: &HeaderMap) -> bool {
        let (media, is_file) = (Media::of(response), response.contains_key(header::LAST_MODIFIED));
        let is_empty = status == StatusCode::NO_CONTENT
            || response.get(header::CONTENT_LENGTH).is_some_and(|it| it == "0");
        match media {
            _ if !status.is_success() || is_empty => true,
            // Its source maps could not be taken out.
            _ if media.is_code() && !body::is_readable(status, response) => false,
            _ if is_file && target.needs_compiling() => false,
            // A dev server also serves templates, and reports that quote the source.
            Media::Page if target.names_a_file() => self.knows(target),
            Media::Page | Media::Picture => true,
            Media::Data if !is_file => true,
            Media::Unnamed if !is_file && status != StatusCode::OK => true,
            _ => target.is_bundled() || self.knows(target),
        }
    }

    fn knows(&self, target: &Target) -> bool {
        self.loaded.has(target) || self.named.has(target)
    }
}

#[derive(Default)]
struct Known(Mutex<HashSet<String>>);

impl Known {
    fn add(&self, target: Target) {
        let mut known = self.0.lock();
        if known.len() < MOST_KNOWN && target.key.len() <= LONGEST_KNOWN {
            known.insert(target.key);
        }
    }

    fn has(&self, target: &Target) -> bool {
        self.0.lock().contains(&target.key)
    }
}

/// A page or a script without its source maps. What it names is known before the browser can ask for it.
pub(super) fn screened(body: Body, media: Media, needs: Arc<Needs>, url: Option<Url>) -> Body {
    let (mut maps, mut names) = (MapFilter::default(), Names::of(media));
    let resolve = move |name: String| {
        let base = url.as_ref()?;
        let named = base.join(&name).ok().filter(|named| named.origin() == base.origin())?;
        Some(Target::read(&named[Position::BeforePath..Position::AfterQuery]))
    };
    body::filtered(body, move |chunk| {
        let kept = maps.filter(chunk);
        for target in names.read(&kept, chunk.is_none()).into_iter().filter_map(&resolve) {
            needs.named.add(target);
        }
        kept
    })
}
