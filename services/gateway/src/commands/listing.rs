//! `list_sessions`: a team's inbox.

use agentic_html_model::{self as model, Note};
use agentic_html_proto::v1::*;
use agentic_html_store::{ListedSession, SessionQuery, WaitingNotes};

use super::{Cx, Result, cursor, sketch};
use crate::{CallError, present, registry::Handlers};

const LONGEST_SEARCH: usize = 200;
const MOST_IDS: usize = 100;
const MOST_WAITS: usize = 10;
/// Of a note that a search found: the words before the match, and the characters in all.
const WORDS_BEFORE: usize = 4;
const EXCERPT_CHARS: usize = 160;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(list_sessions)
}

async fn list_sessions(cx: Cx, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
    if cx.caller.scope.is_some() {
        return Err(CallError::new(ErrorCode::Forbidden, "A review link admits to its own session only."));
    }
    if request.search().chars().count() > LONGEST_SEARCH {
        return Err(CallError::invalid("search", format!("can have at most {LONGEST_SEARCH} characters")));
    }
    if request.session_ids.len() > MOST_IDS {
        return Err(CallError::invalid("session_ids", format!("can name at most {MOST_IDS} sessions")));
    }
    let query = SessionQuery {
        start: cursor(request.cursor.as_deref())?.unwrap_or_default(),
        limit: request.limit(),
        search: request.search().into(),
        needs_person: request.needs_me.then(|| cx.caller.principal.author.id.clone()),
        needs_agent: request.needs_agent,
        label: request.label.clone(),
        ids: request.session_ids.iter().map(|id| cx.parse(id)).collect::<Result<_>>()?,
    };
    let page = cx.gateway.store.find_sessions(&cx.call.tenant, query).await?;
    Ok(ListSessionsResponse {
        sessions: page.sessions.into_iter().map(|listed| summary(&cx, listed, request.search())).collect(),
        next_cursor: page.next.map(|next| next.to_string()),
    })
}

fn summary(cx: &Cx, listed: ListedSession, search: &str) -> SessionSummary {
    let ListedSession { id, record, mut waiting, matching_note } = listed;
    let is_pending = |notes: &WaitingNotes| notes.need != model::Need::Approval;
    let open_notes = waiting.iter().filter(|notes| is_pending(notes)).map(|notes| notes.count as usize).sum();
    waiting
        .retain(|notes| record.review.as_ref().is_some_and(|review| is_pending(notes) || !review.finished));
    let file = record.file.as_ref().filter(|file| file.dev_server.is_none());
    SessionSummary {
        session_id: id.to_string(),
        source_path: file.map(|file| cx.sessions().project().join(&file.path).display().to_string()),
        latest_version_id: id.id(record.head).to_string(),
        open: record.review.is_some(),
        created_at: present::time(record.created_at),
        updated_at: present::time(record.updated_at),
        kind: sketch::kind_of(&record).into(),
        path: record.path().map(Into::into),
        open_notes: present::count(open_notes),
        waits: waits(waiting, &cx.caller.principal.author.id),
        running: record.active_run.is_some(),
        finished: record.review.is_some_and(|review| review.finished),
        matching_note: matching_note.map(|note| excerpt(&note, search)),
        failed_verdict: record.failed_verdict.map(|failed| failed.summary),
        label: record.label,
        name: record.name,
    }
}

fn waits(waiting: Vec<WaitingNotes>, caller: &str) -> Vec<Wait> {
    let mut waits = Vec::<Wait>::new();
    for WaitingNotes { need, person, count } in waiting {
        let need = match need {
            model::Need::Work => Need::Work,
            model::Need::Answer => Need::Answer,
            model::Need::Check | model::Need::Approval => Need::Check,
        };
        let (person, notes) = (person.as_ref().and_then(present::author), present::count(count as usize));
        match waits.iter_mut().find(|wait| wait.need() == need && wait.person == person) {
            Some(same) => same.notes += notes,
            None => {
                let mine = person.as_ref().is_some_and(|person| person.id == caller);
                waits.push(Wait { need: need.into(), person, mine, notes });
            }
        }
    }
    waits.sort_by_key(|wait| (!wait.mine, wait.need));
    waits.truncate(MOST_WAITS);
    waits
}

/// The words around the first that the search found, in the comment or in a reply.
fn excerpt(note: &Note, search: &str) -> String {
    let wanted: Vec<_> = search.split_whitespace().map(str::to_lowercase).collect();
    let is_wanted = |word: &str| wanted.iter().any(|it| word.to_lowercase().contains(it));
    let text = note.texts().find(|text| is_wanted(text)).unwrap_or(&note.body.comment);
    let words: Vec<_> = text.split_whitespace().collect();
    let first = words.iter().position(|word| is_wanted(word)).unwrap_or(0).saturating_sub(WORDS_BEFORE);
    let rest = words[first..].join(" ");
    let shown: String = rest.chars().take(EXCERPT_CHARS).collect();
    let cut = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", cut(first > 0), cut(shown.len() < rest.len()))
}
