//! A commit as statements.
//!
//! The session's row is locked first and the tenant's last. The first makes a claim wait for a commit
//! in progress. The second is held for the least time, and puts a tenant's events in commit order.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;

use super::statement::{Statement, in_session, sql};
use crate::{
    AuditEntry, Commit, Epoch, Event, Hash, ImageUse, Receipt, SessionId, SessionKey, SessionRecord,
    StoreError, TenantId, Write,
};

pub(super) fn creating(
    key: &SessionKey,
    record: &SessionRecord,
    commit: Commit,
    now: Timestamp,
) -> Vec<Statement> {
    let insert = "INSERT INTO sessions (tenant, id, file_path, is_open, updated_at, record, bytes, epoch)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, 0) ON CONFLICT DO NOTHING RETURNING 1";
    let count = "UPDATE tenants SET sessions = sessions + 1
                 WHERE id = $1 AND (max_sessions IS NULL OR sessions < max_sessions) RETURNING 1";
    let bytes = added_bytes(&commit, &[]);
    let insert = with_record(in_session(key, insert), record).bind(bytes);
    let mut statements = vec![tenant_exists(&key.tenant), insert.or_refuse(StoreError::FileTaken)];
    append(&mut statements, key, commit, bytes, now);
    statements.push(sql(count).bind(&key.tenant).or_refuse(StoreError::Quota("sessions")));
    statements
}

/// `held` are those of the commit's blobs that the session has already.
pub(super) fn fenced(
    key: &SessionKey,
    epoch: Epoch,
    commit: Commit,
    held: &[Hash],
    now: Timestamp,
) -> Vec<Statement> {
    let fence =
        "UPDATE sessions SET bytes = bytes + $4 WHERE tenant = $1 AND id = $2 AND epoch = $3 RETURNING 1";
    let bytes = added_bytes(&commit, held);
    let mut statements = vec![in_session(key, fence).bind(epoch).bind(bytes).or_refuse(StoreError::Fenced)];
    append(&mut statements, key, commit, bytes, now);
    statements
}

pub(super) fn tenant_exists(tenant: &TenantId) -> Statement {
    sql("SELECT 1 FROM tenants WHERE id = $1").bind(tenant).or_refuse(StoreError::NoTenant)
}

/// The size of each distinct blob in a commit.
pub(super) fn blob_sizes(commit: &Commit) -> HashMap<Hash, usize> {
    let size = |write: &Write| match write {
        Write::Blob(hash, bytes) | Write::Image(_, hash, bytes) => Some((*hash, bytes.len())),
        _ => None,
    };
    commit.writes.iter().filter_map(size).collect()
}

/// A session is charged once for a blob, however often it writes it.
fn added_bytes(commit: &Commit, held: &[Hash]) -> u64 {
    let versions = commit.writes.iter().map(|write| match write {
        Write::Version(version) => version.content.frame.len(),
        _ => 0,
    });
    let mut blobs = blob_sizes(commit);
    for hash in held {
        blobs.remove(hash);
    }
    versions.chain(blobs.into_values()).sum::<usize>() as u64
}

fn append(statements: &mut Vec<Statement>, key: &SessionKey, commit: Commit, bytes: u64, now: Timestamp) {
    let (audits, writes): (Vec<_>, _) =
        commit.writes.into_iter().partition(|write| matches!(write, Write::Audit(_)));
    statements.extend(writes.into_iter().chain(audits).flat_map(|write| of_write(key, write, now)));
    statements.extend((bytes > 0).then(|| counting_bytes(&key.tenant, bytes)));
    statements.extend(commit.events.iter().flat_map(|event| of_event(key, event)));
}

pub(super) fn counting_bytes(tenant: &TenantId, bytes: u64) -> Statement {
    let count = "UPDATE tenants SET bytes = bytes + $2 WHERE id = $1 AND (max_bytes IS NULL OR bytes + $2 <= max_bytes) RETURNING 1";
    sql(count).bind(tenant).bind(bytes).or_refuse(StoreError::Quota("bytes"))
}

fn with_record(statement: Statement, record: &SessionRecord) -> Statement {
    let file = record.file.as_ref();
    let is_open = record.review.is_some() || file.is_some_and(|file| file.pending_write);
    statement.bind(file.map(|file| &*file.path)).bind(is_open).bind(record.updated_at).bind_record(record)
}

fn of_write(key: &SessionKey, write: Write, now: Timestamp) -> Vec<Statement> {
    let of = |text| in_session(key, text);
    vec![match write {
        Write::Session(record) => with_record(
            of("UPDATE sessions SET file_path = $3, is_open = $4, updated_at = $5, record = $6 WHERE tenant = $1 AND id = $2"),
            &record,
        ),
        Write::DeleteSession => return DELETE_SESSION.map(of).into(),
        Write::Version(new) => of("INSERT INTO versions (tenant, session, number, parent, is_fork, is_delta, record, edit, content)
                                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
        .bind(new.record.number)
        .bind(new.record.parent)
        .bind(new.record.fork)
        .bind(new.content.is_delta)
        .bind_record(&new.record)
        .bind(new.edit)
        .bind(new.content.frame),
        Write::HeadReply(reply) => of("UPDATE sessions SET head_reply = $3 WHERE tenant = $1 AND id = $2").bind(reply),
        Write::Note(note) => of("INSERT INTO notes (tenant, session, number, record) VALUES ($1, $2, $3, $4)
                                 ON CONFLICT (tenant, session, number) DO UPDATE SET record = excluded.record")
        .bind(note.number)
        .bind_record(&note),
        Write::DeleteNote(note) => of("DELETE FROM notes WHERE tenant = $1 AND session = $2 AND number = $3").bind(note),
        Write::Placement(note, version, placement) => {
            of("INSERT INTO placements (tenant, session, note, version, record) VALUES ($1, $2, $3, $4, $5)
                ON CONFLICT (tenant, session, note, version) DO UPDATE SET record = excluded.record")
            .bind(note)
            .bind(version)
            .bind_record(&placement)
        }
        Write::Run(run) => of("INSERT INTO runs (tenant, session, number, deadline, record) VALUES ($1, $2, $3, $4, $5)
                               ON CONFLICT (tenant, session, number)
                               DO UPDATE SET deadline = excluded.deadline, record = excluded.record")
        .bind(run.number)
        .bind(run.ending.is_none().then_some(run.deadline))
        .bind_record(&run),
        Write::Step(run, step) => of("INSERT INTO steps (tenant, session, run, seq, record) VALUES ($1, $2, $3, $4, $5)")
            .bind(run)
            .bind(step.seq)
            .bind_record(&step),
        Write::Blob(hash, content) => return of_blob(key, "asset", hash, content, now),
        Write::Image(ImageUse::Render, hash, content) => return of_blob(key, "render", hash, content, now),
        Write::Image(ImageUse::Attachment, hash, content) => return of_blob(key, "attachment", hash, content, now),
        Write::RevokeViewers => return REVOKE_VIEWERS.map(of).into(),
        Write::Receipt(id, receipt) => of_receipt(&key.tenant, Some(key.session), id, &receipt, now),
        Write::AmendReceipt(id, receipt) => {
            of("UPDATE receipts SET record = $4 WHERE tenant = $1 AND session = $2 AND key = $3").bind(id).bind_record(&receipt)
        }
        Write::Audit(entry) => return of_audit(&key.tenant, &entry).into(),
    }]
}

pub(super) const INSERT_BLOB: &str =
    "INSERT INTO blobs (tenant, hash, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";

fn of_blob(
    key: &SessionKey,
    purpose: &str,
    hash: Hash,
    content: Arc<[u8]>,
    now: Timestamp,
) -> Vec<Statement> {
    let link = "INSERT INTO blob_users (tenant, session, hash, purpose, at) VALUES ($1, $2, $3, $4, $5)
                ON CONFLICT (tenant, session, hash, purpose) DO UPDATE SET at = excluded.at";
    vec![
        sql(INSERT_BLOB).bind(&key.tenant).bind(hash).bind(content),
        in_session(key, link).bind(hash).bind(purpose).bind(now),
    ]
}

const REVOKE_VIEWERS: [&str; 2] = [
    "DELETE FROM viewers WHERE tenant = $1 AND session = $2",
    "DELETE FROM credentials WHERE tenant = $1 AND session = $2",
];

const DELETE_SESSION: [&str; 5] = [
    "DELETE FROM blobs WHERE tenant = $1
     AND hash IN (SELECT hash FROM blob_users WHERE tenant = $1 AND session = $2)
     AND NOT EXISTS (SELECT 1 FROM blob_users AS other
                     WHERE other.tenant = $1 AND other.hash = blobs.hash AND other.session <> $2)",
    "DELETE FROM events WHERE tenant = $1 AND session = $2",
    "DELETE FROM receipts WHERE tenant = $1 AND session = $2",
    "UPDATE tenants SET sessions = sessions - 1,
                        bytes = bytes - (SELECT own.bytes FROM sessions AS own WHERE own.tenant = $1 AND own.id = $2)
     WHERE id = $1",
    "DELETE FROM sessions WHERE tenant = $1 AND id = $2",
];

/// Takes the place only of a receipt that has expired.
pub(super) fn of_receipt(
    tenant: &TenantId,
    session: Option<SessionId>,
    id: Hash,
    receipt: &Receipt,
    now: Timestamp,
) -> Statement {
    let insert = "INSERT INTO receipts (tenant, session, key, expires_at, record) VALUES ($1, $2, $3, $4, $5)
                  ON CONFLICT (tenant, key)
                  DO UPDATE SET session = excluded.session, expires_at = excluded.expires_at, record = excluded.record
                  WHERE receipts.expires_at <= $6 RETURNING 1";
    let insert =
        sql(insert).bind(tenant).bind(session).bind(id).bind(receipt.expires_at).bind_record(receipt);
    insert.bind(now).or_refuse(StoreError::DuplicateReceipt)
}

pub(super) fn of_audit(tenant: &TenantId, entry: &AuditEntry) -> [Statement; 2] {
    let insert = "INSERT INTO audit (tenant, seq, record) VALUES ($1, (SELECT last_audit FROM tenants WHERE id = $1), $2)";
    [
        sql("UPDATE tenants SET last_audit = last_audit + 1 WHERE id = $1").bind(tenant),
        sql(insert).bind(tenant).bind_record(entry),
    ]
}

/// A database's sequence would give numbers in the order asked for, which is not commit order.
fn of_event(key: &SessionKey, event: &Event) -> [Statement; 2] {
    let insert = "INSERT INTO events (tenant, session, seq, kind, at, record)
                  VALUES ($1, $2, (SELECT last_seq FROM tenants WHERE id = $1), $3, $4, $5)";
    [
        sql("UPDATE tenants SET last_seq = last_seq + 1 WHERE id = $1").bind(&key.tenant),
        in_session(key, insert).bind(&*event.kind).bind(event.at).bind_record(event),
    ]
}
