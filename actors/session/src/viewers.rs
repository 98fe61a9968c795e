//! The names of those who review a page.

use agentic_html_store::{AccountWrite, Admission, Author, News, Note, Viewer};
use futures_util::FutureExt;

use crate::{Call, Error, Limit, Result, Sessions, actor::Turn};

const NAME: Limit = Limit::new("name_chars", 60, "characters in a name");

impl Sessions {
    /// The notes and replies that the viewer has written take the name too.
    pub async fn name_viewer(&self, call: &Call, admission: Admission, name: &str) -> Result<()> {
        let Admission { key, viewer, credential } = admission;
        if credential.grant.names_its_holder() {
            return Err(Error::invalid("name", "comes with your link or sign-in, and cannot be changed"));
        }
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.is_empty() {
            return Err(Error::invalid("name", "is empty"));
        }
        NAME.check(name.chars().count())?;
        let viewer = Viewer { author: Author { name, ..viewer.author }, ..viewer };
        self.turn(call, key.session, move |turn| turn.name_viewer(viewer).boxed()).await
    }
}

impl Turn<'_> {
    async fn name_viewer(mut self, viewer: Viewer) -> Result<()> {
        let renamed = viewer.author.clone();
        let is_stale = |author: &Author| author.id == renamed.id && *author != renamed;
        let has_written =
            |note: &Note| is_stale(&note.author) || note.replies.iter().any(|reply| is_stale(&reply.author));
        for mut note in self.notes_where(has_written) {
            let authors = note.replies.iter_mut().map(|reply| &mut reply.author).chain([&mut note.author]);
            authors.filter(|author| is_stale(author)).for_each(|author| author.clone_from(&renamed));
            self.update_note(note);
        }
        self.reply(()).await?;
        self.node().store.administer(&self.key().tenant, vec![AccountWrite::Viewer(viewer)]).await?;
        self.node().audience.rename(self.key(), &renamed);
        self.node().tell_peers(News::Renamed(self.key().clone(), renamed));
        Ok(())
    }
}
