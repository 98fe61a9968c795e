//! Gives a review the files of a build. Its notes follow them, as they follow any save.

use std::{collections::HashSet, fmt};

use agentic_html_catalog::ApiError;
use agentic_html_files::{BuildCall, BuiltSite, FileId, Listing, Upload};
use agentic_html_proto::v1::{ErrorCode, SessionSummary};

use super::review::Review;
use crate::{
    failure::Failure,
    remote::hosted::{Hosted, change_calls},
};

/// Of meeting a new head on the way, and starting again.
const ATTEMPTS: usize = 4;

pub(super) enum Update {
    /// The review has the build's files.
    Level,
    /// It has them now, in place of these.
    Replaced(Edits),
    /// The build was sent before, and the review has been edited since. Sending it again would only undo that.
    Lacks(Edits),
    /// A run holds the review.
    Locked,
}

/// What was done in the review since its last build.
pub(super) struct Edits {
    build: String,
    head: String,
}

impl fmt::Display for Edits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "To see them: agentic-html versions diff {} {}", self.build, self.head)
    }
}

pub(super) async fn send(review: &Review<'_>, site: &BuiltSite) -> Result<Update, Failure> {
    for _ in 1..ATTEMPTS {
        match try_send(review, site).await {
            Err(stale) if matches!(stale.code(), "BASE_VERSION_STALE" | "BRANCH_RELEASING") => {}
            outcome => return outcome,
        }
    }
    try_send(review, site).await
}

async fn try_send(review: &Review<'_>, site: &BuiltSite) -> Result<Update, Failure> {
    let (hosted, SessionSummary { latest_version_id: mut head, path, running, .. }) =
        (&review.hosted, review.summary().await?);
    let entry = path.unwrap_or_default();
    let changes = Changes::between(&hosted.list(&head).await?, site, &entry)?;
    if changes.is_empty() {
        return Ok(Update::Level);
    }
    let last_build = review.builds().await?.latest.filter(|build| *build != head);
    let update = match last_build.map(|build| Edits { build, head: head.clone() }) {
        Some(edits) if Changes::between(&hosted.list(&edits.build).await?, site, &entry)?.is_empty() => {
            return Ok(Update::Lacks(edits));
        }
        _ if running => return Ok(Update::Locked),
        edits => edits.map_or(Update::Level, Update::Replaced),
    };

    let calls = change_calls(&changes.removals, changes.uploads);
    let [part, last] = [BuildCall::Part, BuildCall::Last].map(|call| hosted.connection.named(call.client()));
    let sender = |calls_left: usize| Hosted {
        connection: if calls_left == 0 { &last } else { &part },
        session: hosted.session,
        run_token: None,
    };
    // The page goes first, so that a key which may not send it changes nothing.
    if let Some(page) = changes.page {
        head = sender(calls.len()).send_page(head, page).await.map_err(|refusal| match refusal.code() {
            "FORBIDDEN" => Failure::new(
                ErrorCode::Forbidden,
                format!("{entry} has changed, and this key may not send that. Use a key made with --may-sync-source."),
            ),
            _ => refusal,
        })?;
    }
    for (calls_left, assets) in (0..calls.len()).rev().zip(calls) {
        head = sender(calls_left).put_assets(head, assets).await?;
    }
    Ok(update)
}

/// What makes a version's files those of the build.
struct Changes<'a> {
    page: Option<&'a [u8]>,
    uploads: Vec<&'a Upload>,
    removals: Vec<String>,
}

impl<'a> Changes<'a> {
    /// `entry` is the page that the review opened at, which it can never lose.
    fn between(version: &Listing, site: &'a BuiltSite, entry: &str) -> Result<Self, Failure> {
        let (pages, mut uploads): (Vec<_>, Vec<_>) = site.files.iter().partition(|file| file.path == entry);
        let fault = format!(
            "is that of a review which opens at {entry}, and this build has no such page. Use another"
        );
        let page = &pages.first().copied().ok_or_else(|| ApiError::invalid("--name", fault))?.bytes;
        let built: HashSet<_> = site.files.iter().map(|file| &file.path).collect();
        uploads.retain(|Upload { path, bytes, .. }| {
            version.assets.get(path).is_none_or(|held| held.hash != FileId::Held(path.clone()).digest(bytes))
        });
        Ok(Self {
            page: (FileId::Entry.digest(page) != version.page_hash).then_some(page.as_slice()),
            uploads,
            removals: version.assets.keys().filter(|path| !built.contains(path)).cloned().collect(),
        })
    }

    fn is_empty(&self) -> bool {
        self.page.is_none() && self.uploads.is_empty() && self.removals.is_empty()
    }
}
