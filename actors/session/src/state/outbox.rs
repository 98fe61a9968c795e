//! Who is to be told of a commit. It is read off the commit itself, so no use case has to remember to say.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_model::{
    Announcement, Author, Ending, Event, EventKind, Excerpt, Hash, Note, NoteNo, NoteState, Notice,
    NoticeKind, Outcome, Run, Side, TenantId, Webhook, clipped, mentions,
};
use agentic_html_store::{Addressees, Commit, Store, Telling, Write};
use tokio::sync::Notify;

use super::{State, quiet::QuietTenants};

/// Each costs the commit a statement.
const MOST_MENTIONS: usize = 20;
const MOST_PERSONS: usize = 100;
const NOTES_QUOTED: usize = 3;
const LONGEST_NAME: usize = 120;
const LONGEST_NOTE: usize = 120;

/// A server without one adds nothing to its commits.
pub struct Outbox {
    takes_mail: bool,
    bell: Arc<Notify>,
    quiet: QuietTenants,
}

impl Outbox {
    /// `bell` rings after a commit that an agent may be waiting for. The rest can wait for the sender's next look.
    pub fn new(store: Arc<dyn Store>, takes_mail: bool, bell: Arc<Notify>) -> Self {
        Self { takes_mail, bell, quiet: QuietTenants::new(store) }
    }

    /// Tells the webhooks of the commit's events.
    pub(crate) fn announce(&self, commit: &mut Commit, tenant: &TenantId, state: &State) {
        let is_quiet = !commit.events.is_empty() && self.quiet.include(tenant);
        let wanted = commit.events.iter().filter(|event| !(is_quiet && Webhook::is_frequent(&event.kind)));
        commit
            .writes
            .extend(wanted.map(|event| Write::Tell(Telling::Webhooks(announcement(state, event)).into())));
    }

    /// Tells people of the commit's replies, mentions, resolved notes and finished run.
    pub(crate) fn notify(&self, commit: &mut Commit, before: &State, after: &State, caller: &Author) {
        if !self.takes_mail {
            return;
        }
        let mut post = Post { state: after, tellings: Vec::new(), mentions_left: MOST_MENTIONS };
        for write in &commit.writes {
            match write {
                Write::Note(note) => {
                    post.tell_of_note(before, note);
                    post.tell_if_done(before, note, caller);
                }
                Write::Run(run) => post.tell_of_run(run, caller),
                _ => {}
            }
        }
        commit.writes.extend(post.tellings.into_iter().map(|telling| Write::Tell(telling.into())));
    }

    /// The bell, if it is to ring once `commit` is stored.
    pub(crate) fn bell_for(&self, commit: &Commit) -> Option<&Notify> {
        let ends_a_wait = |event: &Event| {
            matches!(event.kind, EventKind::AnnotationsSubmitted { .. } | EventKind::ReviewFinished)
        };
        commit.events.iter().any(ends_a_wait).then_some(&self.bell)
    }
}

fn name_of(state: &State) -> String {
    clipped(&state.record.name, LONGEST_NAME)
}

fn announcement(state: &State, event: &Event) -> Announcement {
    let submitted = match &event.kind {
        EventKind::AnnotationsSubmitted { annotation_ids, .. } => &annotation_ids[..],
        _ => &[],
    };
    let notes = submitted.iter().filter_map(|id| state.any_note(id.parse().ok()?));
    Announcement {
        session: Some(state.session),
        session_name: (event.kind != EventKind::SessionDeleted).then(|| name_of(state)),
        excerpts: notes.take(NOTES_QUOTED).map(|tracked| last_request(&tracked.note)).collect(),
        ..Announcement::new(event.clone())
    }
}

fn last_request(note: &Note) -> Excerpt {
    match note.replies.iter().rfind(|reply| reply.from == Side::Reviewer) {
        Some(reply) => Excerpt::new(&reply.author.name, &reply.message),
        None => Excerpt::new(&note.author.name, &note.body.comment),
    }
}

/// The notices of one commit.
struct Post<'a> {
    state: &'a State,
    tellings: Vec<Telling>,
    mentions_left: usize,
}

impl Post<'_> {
    fn tell_of_note(&mut self, before: &State, note: &Note) {
        if note.state == NoteState::Draft {
            return;
        }
        let earlier = before.sent_note(before.id(note.number)).ok();
        if earlier.is_none() {
            self.tell_mentioned(
                notice_id(self.state, note.number, 0),
                &note.author,
                &note.body.comment,
                None,
            );
        }
        let known = earlier.map_or(0, |tracked| tracked.note.replies.len());
        for (index, reply) in note.replies.iter().enumerate().skip(known) {
            let id = notice_id(self.state, note.number, index + 1);
            let asks = reply.ask && reply.from == Side::Agent;
            let kind = if asks { NoticeKind::Question } else { NoticeKind::Reply };
            let notice = self.notice(kind, &reply.author, &reply.message, Some(note));
            self.tell(id, notice, thread(note).filter(|person| *person != reply.author.id));
            self.tell_mentioned(id, &reply.author, &reply.message, Some(note));
        }
    }

    /// In a run, its end tells of all its notes at once.
    fn tell_if_done(&mut self, before: &State, note: &Note, caller: &Author) {
        let was_pending = before.sent_note(before.id(note.number)).is_ok_and(|it| it.note.state.is_pending());
        if was_pending && note.state == NoteState::Resolved && before.run.is_none() {
            let id = format!("{}/done in {}", self.state.id(note.number), self.state.head());
            let notice = self.notice(NoticeKind::Done, caller, "", Some(note));
            self.tell(Hash::of(id.as_bytes()), notice, thread(note).filter(|person| *person != caller.id));
        }
    }

    /// Tells those whose notes the run answered, failed or left waiting.
    fn tell_of_run(&mut self, run: &Run, caller: &Author) {
        let Some(Ending { outcome, failure, .. }) = &run.ending else { return };
        let (kind, canceller) = match outcome {
            Outcome::Committed => (NoticeKind::RunCommitted, None),
            Outcome::Failed => (NoticeKind::RunFailed, None),
            Outcome::Cancelled => (NoticeKind::RunCancelled, Some(&*caller.id)),
        };
        let why =
            failure.as_ref().map_or("", |it| if it.message.is_empty() { &it.reason } else { &it.message });
        let concerned =
            |note: &&Note| note.state.is_pending() || note.answers().any(|version| version > run.base);
        let state = self.state;
        let notes = state.sent_notes().map(|tracked| &*tracked.note).filter(concerned);
        let notice = self.notice(kind, &run.holder, why, None);
        self.tell(Hash::random(), notice, notes.flat_map(thread).filter(|person| Some(*person) != canceller));
    }

    fn tell<'a>(&mut self, id: Hash, notice: Notice, persons: impl Iterator<Item = &'a str>) {
        let persons = BTreeSet::from_iter(persons).into_iter().take(MOST_PERSONS).map(Into::into).collect();
        self.tellings.push(Telling::People { id, notice, to: Addressees::Persons(persons) });
    }

    fn tell_mentioned(&mut self, id: Hash, author: &Author, text: &str, note: Option<&Note>) {
        let handles: Vec<_> =
            BTreeSet::from_iter(mentions(text)).into_iter().take(self.mentions_left).collect();
        if !handles.is_empty() {
            self.mentions_left -= handles.len();
            let notice = self.notice(NoticeKind::Mention, author, text, note);
            let to = Addressees::Mentioned { handles, by: author.id.clone() };
            self.tellings.push(Telling::People { id, notice, to });
        }
    }

    fn notice(&self, kind: NoticeKind, author: &Author, text: &str, note: Option<&Note>) -> Notice {
        Notice {
            kind,
            session: self.state.session,
            session_name: name_of(self.state),
            said: Excerpt::new(&author.name, text),
            note: note.map(|note| clipped(&note.body.comment, LONGEST_NOTE)),
        }
    }
}

/// The same for each reason to tell of one message, and however often the commit writes its note.
fn notice_id(state: &State, note: NoteNo, message: usize) -> Hash {
    Hash::of(format!("{}/{message}", state.id(note)).as_bytes())
}

/// The ids of all who have written in it.
fn thread(note: &Note) -> impl Iterator<Item = &str> {
    note.replies.iter().map(|reply| &*reply.author.id).chain([&*note.author.id])
}
