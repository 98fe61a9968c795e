//! How a review ends and resumes, and the names of those who take part.

use std::{path::PathBuf, time::Duration};

use agentic_html_model::{Admission, Author, EventKind, Note, Review, Timestamp, Viewer};
use agentic_html_store::{AccountWrite, News, Write};
use tokio::time::{Interval, MissedTickBehavior, interval};

use crate::{
    Audience, Error, Limit, Result, Session, Standing, Wakeups,
    cores::blocking,
    open::Opened,
    state::{Turn, notes},
    sync,
};

const NAME: Limit = Limit::new("name_chars", 60, "characters in a name");
const LOOK_FOR_ENTRY: Duration = Duration::from_secs(1);

/// The session's review, which is opened afresh if it was closed.
pub async fn resume(session: &Session) -> Result<Opened> {
    let opened = session.change(|turn| {
        if turn.state.record.review.is_none() {
            turn.log(EventKind::PreviewOpened, format!("Opened {}", turn.state.record.name));
        }
        let review = turn.state.record.review.get_or_insert_with(Review::default).clone();
        Ok(Opened { head: turn.state.head(), review, warnings: Vec::new(), token: None })
    });
    let opened = opened.await?;
    sync::refresh(session, None).await;
    Ok(opened)
}

/// The reviewer has no more notes. The preview stays open.
pub async fn finish(session: &Session) -> Result<()> {
    let finish = |turn: &mut Turn| {
        // A person who is done has had their say on the last edit too.
        if turn.call.principal.standing != Standing::Agent {
            turn.state.record.failed_verdict = None;
        }
        if let Some(review) = turn.state.record.review.as_mut().filter(|review| !review.finished) {
            review.finished = true;
            turn.log(EventKind::ReviewFinished, "The reviewer is done");
        }
        Ok(())
    };
    session.change(finish).await
}

pub async fn close(session: &Session) -> Result<()> {
    let close = |turn: &mut Turn| {
        if turn.state.record.review.take().is_some() {
            turn.write(Write::RevokeViewers);
            turn.log(EventKind::PreviewClosed, "The preview was closed");
        }
        Ok(())
    };
    session.change(close).await.inspect(|()| session.disk().watcher.forget(&session.key))
}

pub async fn delete(session: &Session) -> Result<()> {
    session.change(remove).await.inspect(|()| forget(session))
}

/// It may have been used since it was listed as idle.
pub(crate) async fn delete_if_idle(session: &Session, since: Timestamp) -> Result<()> {
    let remove_if_idle = move |turn: &mut Turn| match turn.state.record.updated_at < since {
        true => remove(turn).and_then(|()| turn.reply(true)),
        false => Ok(false),
    };
    if session.decide(remove_if_idle).await? {
        forget(session);
    }
    Ok(())
}

fn remove(turn: &mut Turn) -> Result<()> {
    turn.state.check_lock(turn.call)?;
    turn.write(Write::DeleteSession);
    turn.log(EventKind::SessionDeleted, "The session was deleted").version = None;
    Ok(())
}

fn forget(session: &Session) {
    session.disk().watcher.forget(&session.key);
    session.contents().forget(&session.key);
}

/// Tells a studio when the page that its session opened at leaves the disk, which makes no version and no event.
pub struct EntryWatch {
    /// `None` for a session that has no file.
    file: Option<PathBuf>,
    looks: Interval,
    was_missing: bool,
    told: bool,
}

impl EntryWatch {
    pub async fn new(session: &Session) -> Result<Self> {
        let file = session.record().await?.file.filter(|file| file.dev_server.is_none());
        let file = file.map(|file| session.disk().project.join(file.path));
        let mut looks = interval(LOOK_FOR_ENTRY);
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Self { file, looks, was_missing: false, told: false })
    }

    /// Whether the file is missing, once that has changed. It is cancel safe.
    pub async fn next(&mut self) -> bool {
        loop {
            let Some(file) = self.file.clone() else { return std::future::pending().await };
            self.looks.tick().await;
            let is_missing = blocking(move || file.try_exists().is_ok_and(|is| !is)).await.unwrap_or(false);
            // An editor or a build takes a file away for a moment, so one look is not enough.
            let is_sure = std::mem::replace(&mut self.was_missing, is_missing) || !is_missing;
            if is_sure && is_missing != self.told {
                self.told = is_missing;
                return is_missing;
            }
        }
    }
}

/// The notes and replies that the viewer has written take the name too.
pub async fn name_viewer(
    session: &Session,
    wakeups: &Wakeups,
    audience: &Audience,
    admission: Admission,
    name: &str,
) -> Result<()> {
    let Admission { viewer, credential, .. } = admission;
    if credential.grant.names_its_holder() {
        return Err(Error::invalid("name", "comes with your link or sign-in, and cannot be changed"));
    }
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.is_empty() {
        return Err(Error::invalid("name", "is empty"));
    }
    NAME.check(name.chars().count())?;

    let author = Author { name, ..viewer.author.clone() };
    let renamed = author.clone();
    let rename = move |turn: &mut Turn| {
        let is_stale = |author: &Author| author.id == renamed.id && *author != renamed;
        let has_written =
            |note: &Note| is_stale(&note.author) || note.replies.iter().any(|it| is_stale(&it.author));
        for mut note in turn.state.notes_where(has_written) {
            let authors = note.replies.iter_mut().map(|reply| &mut reply.author).chain([&mut note.author]);
            authors.filter(|author| is_stale(author)).for_each(|author| author.clone_from(&renamed));
            notes::update(turn, note);
        }
        turn.reply(())
    };
    session.decide(rename).await?;
    let viewer = AccountWrite::Viewer(Viewer { author: author.clone(), ..viewer });
    session.store().administer(&session.key.tenant, vec![viewer]).await?;
    audience.rename(&session.key, &author);
    wakeups.tell_peers(News::Renamed(session.key.clone(), author));
    Ok(())
}
