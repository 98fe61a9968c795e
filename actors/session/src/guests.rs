//! Viewers whom a credential vouches for: the holder of a share link, or a member who has signed in.

use agentic_html_store::{Author, Credential, Hash, SessionKey, StoreError, Viewer, Write, new_secret};
use futures_util::FutureExt;

use crate::{Call, Error, Result, Sessions, actor::Turn, review::VIEWER_LIFE};

impl Sessions {
    /// A new viewer's secret, which works while the credential does. `None` if the review is closed.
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
}

impl Turn<'_> {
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
}
