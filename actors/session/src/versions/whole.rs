//! Changes that replace a whole page, and the copy of a version that changes nothing.

use std::sync::Arc;

use agentic_html_engine::{Document, ParseError};
use agentic_html_files::FileKind;
use agentic_html_model::{Id, Mark, Metadata, Origin, VersionNo};

use crate::{
    Error, Made, Result, Session, WriteBack, app,
    chain::{self, Change, Draft, Prepared, Text},
    contents::Parsed,
    edits::log_refusal,
    site::{self, Page},
    state::{State, Turn},
    sync::{self, Admitted, admit, publish},
};

pub struct Rewrite {
    pub parent: Id<VersionNo>,
    pub path: Option<String>,
    pub html: String,
    pub metadata: Option<Metadata>,
    pub fork: bool,
}

pub(super) fn unless_locked(turn: &mut Turn, version: Prepared) -> Result<()> {
    turn.state.check_lock(turn.call)?;
    version.commit_in(turn)
}

/// An agent's rewrite, which the gate judges against its parent.
pub async fn create(
    session: &Session,
    Rewrite { parent, path, html, metadata, fork }: Rewrite,
) -> Result<Made> {
    for text in metadata.iter().flat_map(|metadata| [&metadata.agent, &metadata.prompt_summary]).flatten() {
        session.limits().check_text(text)?;
    }
    let create = async {
        app::refuse(session).await?;
        let Page { snapshot, path, document, .. } =
            site::page(session, parent, path.as_deref(), None).await?;
        let (size, gate) = (document.bytes().len().max(html.len()), tracing::debug_span!("gate"));
        let gated =
            session.cores().run_over(size, move || gate.in_scope(|| rewrite(&document, &html))).await?;

        let lock = session.lock_chain().await?;
        let state = match admit(session, &lock, parent, fork, std::slice::from_ref(&path)).await? {
            Admitted::Already(earlier) => return Ok(earlier),
            Admitted::On(state) => state,
        };
        let mut text = match gated {
            Ok(text) => text,
            Err(refusal) => return Err(log_refusal(session, parent, refusal).await),
        };
        text.file.mark = snapshot.files.get(&path).and_then(|old| old.mark);
        let mut draft = Draft { metadata, fork, ..Draft::new(snapshot, Origin::Rewrite) }
            .with(&path, Change::Written(text));
        chain::add_references(session, &state.record, &mut draft).await?;
        publish(session, &lock, &state, draft, (), unless_locked).await
    };
    session.once(create).await
}

fn rewrite(old: &Document, html: &str) -> Result<Text> {
    if html.trim().is_empty() {
        return Err(ParseError::Empty.into());
    }
    let candidate = old.rewrite(old.encode_rewrite(html).into());
    match candidate.document {
        Ok(page) if candidate.gate.ok() => Ok(Text::of(Parsed::Page(Arc::new(page)), Some(candidate.edit))),
        Err(limit @ ParseError::TooLarge { .. }) => Err(limit.into()),
        _ => Err(Error::GateFailed { gate: candidate.gate, failures: Vec::new() }),
    }
}

/// The author's own edit. Like a save of the file, it passes both the gate and the lock.
pub async fn sync_source(
    session: &Session,
    expected: Id<VersionNo>,
    path: Option<String>,
    bytes: Arc<[u8]>,
) -> Result<Made> {
    let sync = async {
        let (page, path) = (session.contents().parse(bytes).await?, path.as_deref().map(site::plain_path));
        let mut text = session.cores().run_over(page.bytes().len(), || Text::of_page(page)).await?;
        let (snapshot, path) = site::file(session, expected, path.as_deref()).await?;
        if snapshot.kind_of(&path) != FileKind::Page {
            return Err(Error::invalid("path", "must name a page. put_assets sends other files"));
        }

        let lock = session.lock_chain().await?;
        let state = sync::catch_up(session, &lock, std::slice::from_ref(&path)).await?;
        if let Some(earlier) = sync::earlier_reply(session, &state).await? {
            return Ok(earlier);
        }
        let state = sync::check(session, state, |state: &State| state.check_head(expected)).await?;
        if snapshot.files.digest(&path) == Some(text.file.digest()) {
            let unchanged = Made { version: expected, write_back: WriteBack::Skipped, report: () };
            return session
                .decide(move |turn| turn.state.check_head(expected).and_then(|()| turn.reply(unchanged)))
                .await;
        }
        text.file.mark = state.record.file.is_none().then_some(Mark::Authored);
        let mut draft = Draft::new(snapshot, Origin::OutsideEdit).with(&path, Change::Written(text));
        chain::add_references(session, &state.record, &mut draft).await?;
        publish(session, &lock, &state, draft, (), |turn, version| version.commit_in(turn)).await
    };
    session.once(sync).await
}

/// A copy of a version to try things on, beside the head.
pub async fn fork(session: &Session, original: Id<VersionNo>) -> Result<Made> {
    let fork = async {
        app::refuse(session).await?;
        let draft = Draft { fork: true, ..Draft::new(session.snapshot(original).await?, Origin::Checkout) };
        let lock = session.lock_chain().await?;
        publish(session, &lock, &*session.state().await?, draft, (), unless_locked).await
    };
    session.once(fork).await
}
