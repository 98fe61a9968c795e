//! What people and agents do to a note once it is sent.

use std::sync::Arc;

use agentic_html_model::{Baseline, Id, Note, NoteNo, NoteState, Placement, Reply, Side, Unknown, VersionNo};
use agentic_html_store::Write;

use super::{
    AnchorInput, Located, PlacedNote,
    input::{hold_capture, page_of},
    located, place_one,
    submit::baseline,
};
use crate::{
    Address, Error, Limit, Result, Session, Standing,
    state::{State, Turn, notes, runs, verdicts},
    sync,
};

const REPLIES: Limit = Limit::new("replies", 200, "replies to a note");

pub enum NoteAction {
    Resolve,
    Accept,
    /// Sends it to the agent again, whether it failed or was thought done.
    Reopen,
    Drop {
        /// Sends the other open and failed notes again.
        retry_others: bool,
    },
    Reply {
        message: String,
        ask: bool,
        from: Option<Side>,
    },
    Reanchor {
        anchor: AnchorInput,
        /// The version that `anchor` was read from.
        seen_in: Option<Id<VersionNo>>,
    },
}

/// Returns the note as it then stands in the head.
pub async fn act(session: &Session, id: Id<NoteNo>, action: NoteAction) -> Result<PlacedNote> {
    place_one(session, carry_out(session, id, action).await?).await
}

async fn carry_out(session: &Session, id: Id<NoteNo>, action: NoteAction) -> Result<Located> {
    match action {
        NoteAction::Resolve => {
            let resolve = |turn: &mut Turn, note| {
                turn.state.check_lock(turn.call)?;
                runs::renew(turn);
                notes::resolve(turn, note);
                Ok(())
            };
            session.once(change(session, id, resolve)).await
        }
        NoteAction::Accept => {
            let accept = |turn: &mut Turn, note| {
                verdicts::overrule_for(turn, &note);
                notes::settle(turn, note, NoteState::Accepted);
                Ok(())
            };
            session.once(change(session, id, accept)).await
        }
        NoteAction::Drop { retry_others } => {
            let drop = move |turn: &mut Turn, note| {
                drop_note(turn, note, retry_others);
                Ok(())
            };
            session.once(change(session, id, drop)).await
        }
        NoteAction::Reopen => session.once(reopen(session, id)).await,
        NoteAction::Reply { message, ask, from } => {
            session.once(reply(session, id, message, ask, from)).await
        }
        NoteAction::Reanchor { anchor, seen_in } => {
            session.once(reanchor(session, id, anchor, seen_in)).await
        }
    }
}

async fn change(
    session: &Session,
    id: Id<NoteNo>,
    change: impl FnOnce(&mut Turn, Note) -> Result<()> + Send + 'static,
) -> Result<Located> {
    let decide = move |turn: &mut Turn| {
        let note = Note::clone(&turn.state.sent_note(id)?.note);
        turn.state.check_named_run(turn.call)?;
        change(turn, note)?;
        turn.reply(in_head(&turn.state, id)?)
    };
    session.decide(decide).await
}

fn in_head(state: &State, id: Id<NoteNo>) -> Result<Located> {
    located(state, state.sent_note(id)?, state.head()).ok_or_else(|| id.not_found())
}

/// Once the reviewer has acted on a note whose change was taken back, that change counts as undone.
fn without_lost_change(mut note: Note) -> Note {
    note.reverted_in = note.taken_back.take().map(|lost| lost.by).or(note.reverted_in);
    note
}

fn drop_note(turn: &mut Turn, note: Note, retry_others: bool) {
    notes::settle(turn, without_lost_change(note), NoteState::Dropped);
    if retry_others {
        let unhandled =
            turn.state.notes_where(|note| matches!(note.state, NoteState::Open | NoteState::Failed { .. }));
        notes::send_again(turn, unhandled);
    }
}

/// A note that was closed is sent afresh. One that is pending keeps its baseline, as the agent may be at work on it.
async fn baseline_if_closed(session: &Session, id: Id<NoteNo>) -> Result<(Option<Baseline>, Vec<Write>)> {
    if session.state().await?.sent_note(id).is_ok_and(|tracked| !tracked.note.state.is_pending()) {
        let (_, baseline, writes) = Box::pin(baseline(session, &session.lock_chain().await?)).await?;
        return Ok((Some(baseline), writes));
    }
    Ok((None, Vec::new()))
}

async fn reopen(session: &Session, id: Id<NoteNo>) -> Result<Located> {
    let (baseline, writes) = baseline_if_closed(session, id).await?;
    let reopen = move |turn: &mut Turn, note: Note| {
        turn.write_all(writes);
        notes::send_again(
            turn,
            vec![Note { baseline: baseline.or(note.baseline), ..without_lost_change(note) }],
        );
        Ok(())
    };
    change(session, id, reopen).await
}

async fn reply(
    session: &Session,
    id: Id<NoteNo>,
    message: String,
    ask: bool,
    from: Option<Side>,
) -> Result<Located> {
    if message.trim().is_empty() {
        return Err(Error::NothingSaid("message".into()));
    }
    session.limits().check_text(&message)?;
    let standing = session.call.principal.standing;
    let may_reopen = standing == Standing::Reviewer || from == Some(Side::Reviewer);
    let (baseline, writes) =
        if may_reopen { baseline_if_closed(session, id).await? } else { Default::default() };

    let reply = move |turn: &mut Turn, mut note: Note| {
        REPLIES.check(note.replies.len() + 1)?;
        let from = match standing {
            Standing::Reviewer => Side::Reviewer,
            Standing::Owner if note.state == NoteState::Asked && !ask => from.unwrap_or(Side::Reviewer),
            Standing::Owner | Standing::Agent => from.unwrap_or(Side::Agent),
        };
        let (author, created_at) = (turn.call.principal.author.clone(), turn.now);
        note.replies.push(Reply { author, from, message, ask, created_at, unknown: Unknown::default() });
        if from == Side::Reviewer {
            let unheard = turn.state.run.is_some() && note.state != NoteState::Asked;
            let (number, baseline) = (note.number, baseline.or(note.baseline));
            turn.write_all(writes);
            turn.put_note(Note {
                state: NoteState::Open,
                held: false,
                unheard,
                baseline,
                ..without_lost_change(note)
            });
            // The run's own agent may be waiting for this answer, so it is never held.
            notes::announce(turn, &[number], false);
        } else {
            runs::renew(turn);
            note.unheard = false;
            notes::update(
                turn,
                if ask { Note { state: NoteState::Asked, held: false, ..note } } else { note },
            );
        }
        Ok(())
    };
    change(session, id, reply).await
}

async fn reanchor(
    session: &Session,
    id: Id<NoteNo>,
    anchor: AnchorInput,
    seen_in: Option<Id<VersionNo>>,
) -> Result<Located> {
    if session.dev_server().await?.is_some() {
        return Box::pin(reanchor_in_app(session, id, anchor)).await;
    }
    let _lock = session.lock_chain().await?;
    let is_current = |state: &State| {
        state.sent_note(id)?;
        seen_in
            .map_or(Ok(()), |version| state.check_version(version).and_then(|()| state.check_head(version)))
    };
    let state = sync::check(session, session.likely_state().await?, is_current).await?;
    let (head, before) = (session.head(&state).await?, place_one(session, in_head(&state, id)?).await?);
    let page = session.document(&head, head.page_of(&before.note)).await?;
    let main = session.cores().run(move || anchor.pin(&page, "anchor_element".into())).await??;

    let reanchor = move |turn: &mut Turn, note: Note| {
        turn.state.check_head(before.version)?;
        turn.place_note(
            note.number,
            before.version.part,
            Arc::new(Placement { main, ..Placement::clone(&before.placement) }),
        );
        notes::update(turn, note);
        Ok(())
    };
    change(session, id, reanchor).await
}

async fn reanchor_in_app(session: &Session, id: Id<NoteNo>, mut anchor: AnchorInput) -> Result<Located> {
    let before = in_head(&*session.state().await?, id)?;
    let (path, selector) = (before.note.body.path.as_deref(), anchor.selector.clone());
    let page = page_of(session, before.version, path, selector.as_deref(), vec![&mut anchor]).await?;
    let element = anchor.element(&page.document, "anchor_element")?;
    let main = anchor.pin(&page.document, "anchor_element".into())?;
    let (seen, write) = hold_capture(session, &page, Some(element)).await?.unzip();

    let reanchor = move |turn: &mut Turn, mut note: Note| {
        let placement = Placement { main, ..Placement::clone(&before.position.stored) };
        turn.place_note(note.number, turn.state.record.head, Arc::new(placement));
        turn.write_all(write);
        (note.body.path, note.body.capture, note.body.rendered) = (Some(page.path), seen, None);
        notes::update(turn, note);
        Ok(())
    };
    change(session, id, reanchor).await
}
