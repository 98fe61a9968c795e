//! Who may see a preview, and under what name.

use agentic_html_store::{
    Author, Credential, Hash, News, Note, Review, SessionId, SessionKey, SignedDuration, StoreError, Viewer,
    ViewerCredential, Write, new_secret,
};
use futures_util::FutureExt;

use crate::{Address, Call, Error, Limit, Result, Sessions, actor::Turn};

const VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const NAME: Limit = Limit::new("name_chars", 60, "characters in a name");

/// Whether `token` is the hash of the token in the review's URL. Hashes compare in constant time.
pub(crate) fn admits(review: &Review, token: Hash) -> bool {
    Hash::of(review.token.as_bytes()) == token
}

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

    /// Admits the holder of a share link, or a member who has signed in. The new viewer's secret works
    /// while the credential does. `None` if the review is closed.
    pub async fn admit_guest(
        &self,
        key: &SessionKey,
        credential: Credential,
        read_only: bool,
    ) -> Result<Option<String>> {
        let call = Call::internal(&key.tenant);
        match self.turn(&call, key.session, move |turn| turn.admit_guest(credential, read_only).boxed()).await
        {
            Err(Error::NotFound { .. } | Error::Store(StoreError::Revoked)) => Ok(None),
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
}

impl Turn<'_> {
    async fn admit_viewer(mut self, token: Hash) -> Result<Option<String>> {
        if !self.state.record.review.as_ref().is_some_and(|review| admits(review, token)) {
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

    async fn admit_guest(mut self, credential: Credential, read_only: bool) -> Result<Option<String>> {
        if self.state.record.review.is_none() {
            return Ok(None);
        }
        let secret = new_secret();
        self.write(Write::Viewer(Viewer {
            // The same in each of their browsers, so their drafts are too.
            author: Author { id: credential.id, name: credential.name },
            secret: Hash::of(secret.as_bytes()),
            grant: new_secret(),
            expires_at: credential.expires_at.unwrap_or(self.now + VIEWER_LIFE),
            credential: Some(credential.secret),
            read_only,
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
}
