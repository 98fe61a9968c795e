//! How a review ends and resumes.

use agentic_html_store::{SessionId, Write};
use futures_util::FutureExt;

use crate::{Call, Opened, Result, Sessions, actor::Turn, events::EventKind};

impl Sessions {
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
    async fn resume_preview(mut self) -> Result<Opened> {
        if self.state.record.review.is_none() {
            self.log(EventKind::PreviewOpened, format!("Opened {}", self.state.record.name));
        }
        let review = self.state.record.review.get_or_insert_default().clone();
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
