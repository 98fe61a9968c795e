//! Who may see a preview, who is looking at it, and how a review ends.

use std::{collections::HashMap, sync::Arc};

use agentic_html_store::{
    Author, Hash, SessionId, SessionKey, SignedDuration, Viewer, ViewerCredential, Write, new_secret,
};
use futures_util::FutureExt;
use parking_lot::Mutex;

use crate::{Call, Error, Result, Sessions, actor::Turn, events::EventKind, node::Node};

const VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// How many studios have each session open.
#[derive(Default)]
pub(crate) struct Audience(Mutex<HashMap<SessionKey, usize>>);

impl Audience {
    pub(crate) fn count(&self, key: &SessionKey) -> usize {
        self.0.lock().get(key).copied().unwrap_or(0)
    }
}

/// Counts as one viewer until it is dropped.
pub struct Presence {
    node: Arc<Node>,
    key: SessionKey,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let mut counts = self.node.audience.0.lock();
        if let Some(others) = counts.remove(&self.key).map(|count| count - 1).filter(|others| *others > 0) {
            counts.insert(self.key.clone(), others);
        }
    }
}

impl Sessions {
    pub fn attend(&self, key: SessionKey) -> Presence {
        *self.node.audience.0.lock().entry(key.clone()).or_default() += 1;
        Presence { node: self.node.clone(), key }
    }

    /// Swaps the token in a preview's URL for a new viewer's secret. `None` if it admits nobody.
    pub async fn admit_viewer(&self, key: &SessionKey, token: &str) -> Result<Option<String>> {
        let token = Hash::of(token.as_bytes());
        let call = Call::internal(&key.tenant);
        match self.turn(&call, key.session, move |turn| turn.admit_viewer(token).boxed()).await {
            Err(Error::NotFound { .. }) => Ok(None),
            admitted => admitted,
        }
    }

    pub async fn viewer(&self, credential: ViewerCredential) -> Result<Option<(SessionKey, Viewer)>> {
        Ok(self.node.store.viewer(credential).await?)
    }

    /// The reviewer has no more notes. The preview stays open.
    pub async fn finish_review(&self, call: &Call, session: SessionId) -> Result<()> {
        self.change(call, session, |turn| turn.finish_review().boxed()).await
    }

    pub async fn close_preview(&self, call: &Call, session: SessionId) -> Result<()> {
        self.change(call, session, |turn| turn.close_preview().boxed()).await
    }

    pub async fn delete_session(&self, call: &Call, session: SessionId) -> Result<()> {
        self.change(call, session, |turn| turn.delete_session().boxed()).await
    }
}

impl Turn<'_> {
    async fn admit_viewer(mut self, token: Hash) -> Result<Option<String>> {
        // Hashes compare in constant time.
        if self.state.record.review.as_ref().is_none_or(|review| Hash::of(review.token.as_bytes()) != token) {
            return Ok(None);
        }
        let secret = new_secret();
        self.write(Write::Viewer(Viewer {
            author: Author { id: format!("viewer:{}", &new_secret()[..12]), name: "Reviewer".into() },
            secret: Hash::of(secret.as_bytes()),
            grant: new_secret(),
            expires_at: self.now + VIEWER_LIFE,
        }));
        self.reply(Some(secret)).await
    }

    async fn finish_review(mut self) -> Result<()> {
        if let Some(review) = self.state.record.review.as_mut().filter(|review| !review.finished) {
            review.finished = true;
            self.log(EventKind::ReviewFinished, "The reviewer is done");
        }
        self.reply(()).await
    }

    async fn close_preview(mut self) -> Result<()> {
        if self.state.record.review.take().is_some() {
            self.write(Write::RevokeViewers);
            self.log(EventKind::PreviewClosed, "The preview was closed");
        }
        self.reply(()).await?;
        self.node().watcher.forget(self.key());
        Ok(())
    }

    async fn delete_session(mut self) -> Result<()> {
        self.check_lock()?;
        self.write(Write::DeleteSession);
        self.log(EventKind::SessionDeleted, "The session was deleted").version = None;
        self.reply(()).await?;
        self.node().watcher.forget(self.key());
        self.node().pages.forget(self.key());
        self.disown();
        Ok(())
    }
}
