//! A commit as SQL.

use jiff::Timestamp;
use rusqlite::Connection;

use super::sql::{Json, Queries};
use crate::{Commit, Event, Result, SessionId, SessionKey, SessionRecord, StoreError, Write};

pub(super) fn apply(db: &Connection, key: &SessionKey, commit: Commit) -> Result<()> {
    commit.writes.into_iter().try_for_each(|write| apply_write(db, key, write))?;
    append_events(db, key, &commit.events)
}

pub(super) fn create_session(db: &Connection, key: &SessionKey, record: &SessionRecord) -> Result<()> {
    if let Some(file) = &record.file
        && session_of_file(db, &key.tenant, &file.path)?.is_some()
    {
        return Err(StoreError::FileTaken);
    }
    db.change(
        "INSERT INTO sessions (tenant, id, epoch, is_open, updated_at, record) VALUES (?, ?, 0, 0, 0, '')",
        (&key.tenant, key.session),
    )?;
    update_session(db, key, record).map(drop)
}

pub(super) fn session_of_file(
    db: &Connection,
    tenant: &crate::TenantId,
    path: &str,
) -> Result<Option<SessionId>> {
    db.value("SELECT id FROM sessions WHERE tenant = ? AND file_path = ?", (tenant, path))
}

fn update_session(db: &Connection, key: &SessionKey, record: &SessionRecord) -> Result<usize> {
    let file = record.file.as_ref();
    let is_open = record.review.is_some() || file.is_some_and(|file| file.pending_write);
    let updated_at = record.updated_at.as_millisecond();
    db.change(
        "UPDATE sessions SET file_path = ?, is_open = ?, updated_at = ?, record = ? WHERE tenant = ? AND id = ?",
        (file.map(|file| &file.path), is_open, updated_at, Json(record), &key.tenant, key.session),
    )
}

fn apply_write(db: &Connection, key: &SessionKey, write: Write) -> Result<()> {
    let (tenant, session) = (&key.tenant, key.session);
    match write {
        Write::Session(record) => update_session(db, key, &record),
        Write::DeleteSession => delete_session(db, key),
        Write::Version(new) => {
            let (record, content) = (&new.record, &new.content);
            db.change(
                "INSERT INTO versions (tenant, session, number, parent, is_fork, is_delta, record, edit, content)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (tenant, session, record.number, record.parent, record.fork, content.is_delta, Json(record), &new.edit, &content.frame),
            )
        }
        Write::HeadReply(reply) => {
            db.change("UPDATE sessions SET head_reply = ? WHERE tenant = ? AND id = ?", (reply, tenant, session))
        }
        Write::Note(note) => db.change(
            "INSERT INTO notes (tenant, session, number, record) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET record = excluded.record",
            (tenant, session, note.number, Json(&note)),
        ),
        Write::DeleteNote(note) => {
            db.change("DELETE FROM notes WHERE tenant = ? AND session = ? AND number = ?", (tenant, session, note))
        }
        Write::Placement(note, version, placement) => db.change(
            "INSERT INTO placements (tenant, session, note, version, record) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET record = excluded.record",
            (tenant, session, note, version, Json(placement)),
        ),
        Write::Run(run) => db.change(
            "INSERT INTO runs (tenant, session, number, deadline, record) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET deadline = excluded.deadline, record = excluded.record",
            (tenant, session, run.number, run.ending.is_none().then(|| run.deadline.as_millisecond()), Json(&run)),
        ),
        Write::Step(run, step) => db.change(
            "INSERT INTO steps (tenant, session, run, seq, record) VALUES (?, ?, ?, ?, ?)",
            (tenant, session, run, step.seq, Json(&step)),
        ),
        Write::Blob(hash, content) => {
            db.change("INSERT OR IGNORE INTO blobs (tenant, hash, content) VALUES (?, ?, ?)", (tenant, hash, &*content))?;
            db.change("INSERT OR IGNORE INTO blob_users (tenant, session, hash) VALUES (?, ?, ?)", (tenant, session, hash))
        }
        Write::Viewer(viewer) => db.change(
            "INSERT OR REPLACE INTO viewers (secret, grant_host, tenant, session, expires_at, record)
             VALUES (?, ?, ?, ?, ?, ?)",
            (viewer.secret, &viewer.grant, tenant, session, viewer.expires_at.as_millisecond(), Json(&viewer)),
        ),
        Write::RevokeViewers => db.change("DELETE FROM viewers WHERE tenant = ? AND session = ?", (tenant, session)),
        Write::Receipt(receipt_key, receipt) => {
            let (expires_at, now) = (receipt.expires_at.as_millisecond(), Timestamp::now().as_millisecond());
            let stored = db.change(
                "INSERT INTO receipts (tenant, key, session, expires_at, record) VALUES (?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE
                 SET session = excluded.session, expires_at = excluded.expires_at, record = excluded.record
                 WHERE expires_at <= ?",
                (tenant, receipt_key, session, expires_at, Json(&receipt), now),
            )?;
            if stored == 0 { Err(StoreError::DuplicateReceipt) } else { Ok(stored) }
        }
    }
    .map(drop)
}

fn delete_session(db: &Connection, key: &SessionKey) -> Result<usize> {
    let params = (&key.tenant, key.session);
    db.change(
        "DELETE FROM blobs WHERE tenant = ?1
         AND hash IN (SELECT hash FROM blob_users WHERE tenant = ?1 AND session = ?2)
         AND NOT EXISTS (SELECT 1 FROM blob_users AS other
                         WHERE other.tenant = ?1 AND other.hash = blobs.hash AND other.session <> ?2)",
        params,
    )?;
    db.change("DELETE FROM events WHERE tenant = ? AND session = ?", params)?;
    db.change("DELETE FROM receipts WHERE tenant = ? AND session = ?", params)?;
    db.change("DELETE FROM sessions WHERE tenant = ? AND id = ?", params)
}

/// The counter is raised inside the transaction, so the numbers follow commit order with no gaps.
fn append_events(db: &Connection, key: &SessionKey, events: &[Event]) -> Result<()> {
    for event in events {
        let seq: Option<u64> = db.value(
            "INSERT INTO tenants (id, last_seq) VALUES (?, 1)
             ON CONFLICT DO UPDATE SET last_seq = last_seq + 1 RETURNING last_seq",
            [&key.tenant],
        )?;
        db.change(
            "INSERT INTO events (tenant, seq, session, kind, at, record) VALUES (?, ?, ?, ?, ?, ?)",
            (&key.tenant, seq, key.session, &event.kind, event.at.as_millisecond(), Json(event)),
        )?;
    }
    Ok(())
}
