//! Who may see a preview, under what name, and how a review ends and resumes.

use agentic_html_store::{
    Author, Hash, News, Note, Review, SessionId, SessionKey, SignedDuration, Viewer, ViewerCredential, Write,
    new_secret,
};
use futures_util::FutureExt;

use crate::{Address, Call, Error, Limit, Opened, Result, Sessions, actor::Turn, events::EventKind};

pub(crate) const VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const NAME: Limit = Limit::new("name_chars", 60, "characters in a name");

impl Sessions {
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

    /// The notes and replies that the viewer has written take the name too.
    pub async fn name_viewer(&self, call: &Call, session: SessionId, secret: Hash, name: &str) -> Result<()> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.is_empty() {
            return Err(Error::invalid("name", "is empty"));
        }
        NAME.check(name.chars().count())?;
        self.turn(call, session, move |turn| turn.name_viewer(secret, name).boxed()).await
    }

    /// Whether the reviewer has said that they are done, and sent nothing since.
    pub async fn is_finished(&self, call: &Call, session: SessionId) -> Result<bool> {
        Ok(self.state(call, session).await?.record.review.as_ref().is_none_or(|review| review.finished))
    }

    /// The session's review, which is opened afresh if it was closed.
    pub async fn resume_preview(&self, call: &Call, session: SessionId) -> Result<Opened> {
        let opened = self.change(call, session, |turn| turn.resume_preview().boxed()).await?;
        self.refresh(&call.key(session)).await;
        Ok(opened)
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
            credential: None,
            read_only: false,
        }));
        self.reply(Some(secret)).await
    }

    async fn name_viewer(mut self, secret: Hash, name: String) -> Result<()> {
        // Read in the mailbox, so that a viewer who was just revoked is not written back.
        let found = self.node().store.viewer(ViewerCredential::Secret(secret)).await?;
        let (_, viewer) = found.ok_or_else(|| self.key().session.not_found())?;
        if viewer.credential.is_some() {
            return Err(Error::invalid("name", "comes with your link or sign-in, and cannot be changed"));
        }
        let renamed = Author { name, ..viewer.author.clone() };
        let is_stale = |author: &Author| author.id == renamed.id && *author != renamed;
        let has_written =
            |note: &Note| is_stale(&note.author) || note.replies.iter().any(|reply| is_stale(&reply.author));
        for mut note in self.notes_where(has_written) {
            let authors = note.replies.iter_mut().map(|reply| &mut reply.author).chain([&mut note.author]);
            authors.filter(|author| is_stale(author)).for_each(|author| author.clone_from(&renamed));
            self.update_note(note);
        }
        self.write(Write::Viewer(Viewer { author: renamed.clone(), ..viewer }));
        self.commit().await?;
        self.node().audience.rename(self.key(), &renamed);
        self.node().tell_peers(News::Renamed(self.key().clone(), renamed));
        Ok(())
    }

    async fn resume_preview(mut self) -> Result<Opened> {
        if self.state.record.review.is_none() {
            self.log(EventKind::PreviewOpened, format!("Opened {}", self.state.record.name));
        }
        let new = || Review { token: new_secret(), finished: false, port: None };
        let review = self.state.record.review.get_or_insert_with(new).clone();
        self.reply(Opened { head: self.id(self.state.record.head), review, warnings: Vec::new() }).await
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

    pub(crate) async fn delete_session(mut self) -> Result<()> {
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
