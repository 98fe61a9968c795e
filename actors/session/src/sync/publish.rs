//! How a caller's change becomes a version: whether they may make it, and what they are told.

use std::sync::Arc;

use agentic_html_files::Outcome;
use agentic_html_model::{Id, VersionNo};
use agentic_html_store::Write;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    follow::catch_up,
    write::{commit, yield_to_save},
};
use crate::{
    Result, Session,
    chain::{Draft, Prepared},
    session::ChainLock,
    state::{State, Turn, runs},
};

/// A committed version, with what its command has to say about it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Made<T = ()> {
    pub version: Id<VersionNo>,
    pub write_back: WriteBack,
    pub report: T,
}

/// What became of the session's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteBack {
    Written,
    Skipped,
    /// Someone saved a file at that moment, and their edit was kept.
    Conflict,
    /// Someone saved a file at that moment, and a later head has both changes.
    Merged,
    /// It failed for this reason, and will be tried again.
    Pending(String),
}

pub(crate) enum Admitted<T> {
    /// The change may be built on this.
    On(Arc<State>),
    /// This very call made the head, and had this reply.
    Already(Made<T>),
}

/// Catches up with `paths` on disk, and checks that the caller may build on `base` now.
pub(crate) async fn admit<T: DeserializeOwned>(
    session: &Session,
    lock: &ChainLock,
    base: Id<VersionNo>,
    fork: bool,
    paths: &[String],
) -> Result<Admitted<T>> {
    let state = if fork { session.likely_state().await? } else { catch_up(session, lock, paths).await? };
    if !fork && let Some(earlier) = earlier_reply(session, &state).await? {
        return Ok(Admitted::Already(earlier));
    }
    let may_build = |state: &State| {
        state.check_lock(&session.call).and_then(|()| if fork { Ok(()) } else { state.check_head(base) })
    };
    check(session, state, may_build).await.map(Admitted::On)
}

/// A turn makes each check again. One that fails here spares the work, so it must be sure of the state.
pub(crate) async fn check(
    session: &Session,
    state: Arc<State>,
    check: impl Fn(&State) -> Result<()>,
) -> Result<Arc<State>> {
    if check(&state).is_ok() {
        return Ok(state);
    }
    let state = session.owned_state().await?;
    check(&state).map(|()| state)
}

/// The reply that this very call had, if it made the head.
pub(crate) async fn earlier_reply<T: DeserializeOwned>(
    session: &Session,
    state: &State,
) -> Result<Option<Made<T>>> {
    if session.call.idempotency_key.is_some() || state.record.head_request != Some(session.call.fingerprint) {
        return Ok(None);
    }
    let reply = session.store().head_reply(&session.key).await?;
    // A reply in another release's shape is only a repeat that goes unrecognised.
    Ok(reply.and_then(|reply| serde_json::from_str(&reply).ok()))
}

/// Commits the caller's change and writes it to the files.
///
/// `decide` is the use case's part of the turn. It must check the lock if that applies, and commit the version.
pub(crate) async fn publish<T: Serialize + Send + 'static>(
    session: &Session,
    lock: &ChainLock,
    state: &State,
    draft: Draft,
    report: T,
    decide: impl FnOnce(&mut Turn, Prepared) -> Result<()> + Send + 'static,
) -> Result<Made<T>> {
    let (base, is_head) = (draft.parent.id, !draft.fork);
    let is_written_back = is_head && state.record.file.as_ref().is_some_and(|file| file.write_back);
    let decide = move |turn: &mut Turn, prepared: Prepared| {
        let version = prepared.snapshot.id;
        if is_head {
            turn.state.check_head(base)?;
        }
        decide(turn, prepared)?;
        runs::renew(turn);
        let made = Made {
            version,
            write_back: if is_written_back { WriteBack::Written } else { WriteBack::Skipped },
            report,
        };
        if is_head {
            turn.state.record.head_request = Some(turn.call.fingerprint);
            turn.write(Write::HeadReply(serde_json::to_string(&made)?));
        }
        turn.reply(made)
    };
    let (mut made, written) = Box::pin(commit(session, lock, state, draft, decide)).await?;

    // The version is committed by now, so whatever happens here is a status and no error.
    let status = match written {
        None | Some(Ok(Outcome::Written)) => return Ok(made),
        Some(Ok(Outcome::Declined)) => Box::pin(yield_to_save(session, lock)).await,
        Some(Err(error)) => Err(error),
    };
    made.write_back = status.unwrap_or_else(|error| {
        tracing::warn!(session = %session.id(), %error, "a write to the files is still pending");
        session.disk().watcher.retry(&session.key);
        WriteBack::Pending(error.to_string())
    });
    let reply = serde_json::to_value(&made)?;
    let amended = session.decide(move |turn| {
        turn.write(Write::HeadReply(reply.to_string()));
        turn.write_all(
            turn.call.receipt(&reply, turn.now)?.map(|(key, receipt)| Write::AmendReceipt(key, receipt)),
        );
        Ok(())
    });
    if let Err(error) = amended.await {
        tracing::warn!(%error, "a retry of this call will be told that the files were written");
    }
    Ok(made)
}
