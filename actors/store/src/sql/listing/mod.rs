//! A page of sessions with what their notes wait for, in one query.
//!
//! Sessions are listed by their last change, and a change would move one past a reader who is paging. So every
//! page uses the order as of one event: a session that has changed lately takes its place from its last event up
//! to that one.

mod backfill;
pub(super) mod columns;

use jiff::SignedDuration;

use super::{
    SqlStore,
    statement::{Row, sql},
};
use crate::*;

/// Longer than a commit takes, so one that was under way when the list was begun counts as a late change.
const LATELY: SignedDuration = SignedDuration::from_secs(30);

/// The text matches each pattern in the JSON array `$13`.
macro_rules! matches_search {
    (sqlite, $text:literal) => {
        concat!(
            "($13 = '[]' OR NOT EXISTS (SELECT 1 FROM json_each($13) AS pattern WHERE (",
            $text,
            r" LIKE pattern.value ESCAPE '\') IS NOT 1))"
        )
    };
    (postgres, $text:literal) => {
        concat!("(", $text, " LIKE ALL (ARRAY(SELECT json_array_elements_text($13::text::json))))")
    };
}

/// The notes `n` of the session `s` that the search finds.
macro_rules! matching_notes {
    ($dialect:ident) => {
        concat!(
            "FROM notes AS n WHERE n.tenant = $1 AND n.session = s.id AND ",
            matches_search!($dialect, "(s.words || ' ' || n.words)")
        )
    };
}

/// The session `s` passes the filters. An empty one passes all.
macro_rules! is_wanted {
    ($dialect:ident) => {
        concat!(
            "s.tenant = $1 AND ($10 = '' OR s.label = $10) AND ($14 = '' OR $14 LIKE '%' || s.id || '%')
             AND ($11 = '' OR s.is_open = 1 AND EXISTS (
                 SELECT 1 FROM notes AS n WHERE n.tenant = $1 AND n.session = s.id AND n.need IS NOT NULL
                 AND n.person_id = $11 AND (n.need <> 'approval' OR s.is_finished = 0)))
             AND ($12 = '' OR s.is_open = 1 AND EXISTS (
                 SELECT 1 FROM notes AS n WHERE n.tenant = $1 AND n.session = s.id AND n.need = $12))
             AND (",
            matches_search!($dialect, "s.words"),
            " OR EXISTS (SELECT 1 ",
            matching_notes!($dialect),
            "))"
        )
    };
}

/// A row for each group of a session's waiting notes, or one without. `$2` is the event and `$3` the time at which
/// the list was begun, and a change after `$4` is late. It goes on after the place `$5` and the id `$6`.
macro_rules! page_query {
    ($dialect:ident) => {
        concat!(
            "WITH settled AS (
                 SELECT id, updated_at AS place FROM sessions AS s
                 WHERE updated_at <= $4 AND updated_at <= $5 AND (updated_at < $5 OR id > $6) AND ", is_wanted!($dialect), "
                 ORDER BY updated_at DESC, id LIMIT $7
             ), lately AS MATERIALIZED (
                 SELECT id, coalesce(
                     (SELECT at FROM events WHERE tenant = $1 AND session = s.id AND seq <= $2 ORDER BY seq DESC LIMIT 1),
                     CASE WHEN updated_at <= $3 THEN updated_at ELSE 0 END) AS place
                 FROM sessions AS s WHERE updated_at > $4 AND ", is_wanted!($dialect), "
             ), page AS MATERIALIZED (
                 SELECT id, place FROM settled
                 UNION ALL SELECT id, place FROM lately WHERE place < $5 OR place = $5 AND id > $6
                 ORDER BY place DESC, id LIMIT $8 OFFSET $9
             ), found AS MATERIALIZED (
                 SELECT s.id, page.place, s.record, CASE WHEN NOT ", matches_search!($dialect, "s.words"), "
                     THEN (SELECT n.record ", matching_notes!($dialect), " ORDER BY n.number LIMIT 1) END AS note
                 FROM page CROSS JOIN sessions AS s WHERE s.tenant = $1 AND s.id = page.id
             ), waiting AS (
                 SELECT n.session, n.need, n.person_id, max(n.person_name) AS person_name, count(*) AS notes
                 FROM page CROSS JOIN notes AS n WHERE n.tenant = $1 AND n.session = page.id AND n.need IS NOT NULL
                 GROUP BY n.session, n.need, n.person_id
             )
             SELECT id, place, record, note, need, person_id, person_name, notes
             FROM found LEFT JOIN waiting ON waiting.session = found.id ORDER BY place DESC, id, person_name, need"
        )
    };
}

pub(super) async fn page(store: &SqlStore, tenant: &TenantId, query: SessionQuery) -> Result<SessionPage> {
    backfill::fill_older_rows(store, tenant).await?;
    let (seq, begun, after, offset) = match query.start {
        ListStart::After(Bookmark { seq, begun, place, session }) => (seq, begun, Some((place, session)), 0),
        ListStart::Offset(offset) => (latest_seq(store, tenant).await?, store.now(), None, u64::from(offset)),
    };
    let (place, id) = after.map_or((Timestamp::MAX, String::new()), |(place, id)| (place, id.to_string()));
    let (lately, one_more) = (begun.checked_sub(LATELY).unwrap_or(begun), u64::from(query.limit) + 1);
    let text = match store.database.system() {
        "sqlite" => page_query!(sqlite),
        _ => page_query!(postgres),
    };
    let statement = sql(text).bind(tenant).bind(seq).bind_all([begun, lately, place]).bind(id);
    let statement = statement
        .bind_all([offset + one_more, one_more, offset])
        .bind_all([query.label, query.needs_person].map(Option::unwrap_or_default))
        .bind(if query.needs_agent { Need::Work.as_str() } else { "" })
        .bind_record(&patterns(&query.search))
        .bind(query.ids.iter().map(SessionId::to_string).collect::<Vec<_>>().join(" "));

    let (mut sessions, mut last, mut next) = (Vec::<ListedSession>::new(), None, None);
    for mut row in store.read(statement).await? {
        let (id, place): (SessionId, Timestamp) = (row.take()?, row.take()?);
        let (record, note): (String, Option<String>) = (row.take()?, row.take()?);
        let waiting = waiting_notes(&mut row)?;
        if let Some(listed) = sessions.last_mut().filter(|listed| listed.id == id) {
            listed.waiting.extend(waiting);
        } else if sessions.len() < query.limit as usize {
            sessions.push(ListedSession {
                id,
                record: serde_json::from_str(&record)?,
                waiting: Vec::from_iter(waiting),
                matching_note: note.as_deref().map(serde_json::from_str).transpose()?,
            });
            last = Some(Bookmark { seq, begun, place, session: id });
        } else {
            next = last;
        }
    }
    Ok(SessionPage { sessions, next })
}

async fn latest_seq(store: &SqlStore, tenant: &TenantId) -> Result<u64> {
    let none = EventQuery { after_seq: u64::MAX, limit: 1, session: None, kind: None };
    Ok(store.events(tenant, none).await?.latest_seq)
}

/// `None` also for a need that only a later release knows.
fn waiting_notes(row: &mut Row) -> Result<Option<WaitingNotes>> {
    let [need, id, name]: [Option<String>; 3] = [row.take()?, row.take()?, row.take()?];
    let need = Need::ALL.into_iter().find(|known| need.as_deref() == Some(known.as_str()));
    let person = id.zip(name).map(|(id, name)| Author { id, name });
    Ok(need.zip(row.take::<Option<u64>>()?).map(|(need, count)| WaitingNotes { need, person, count }))
}

/// One for each word.
fn patterns(search: &str) -> Vec<String> {
    let escaped = columns::folded([search]).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    escaped.split_whitespace().map(|word| format!("%{word}%")).collect()
}
