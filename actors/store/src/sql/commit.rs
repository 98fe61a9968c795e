//! A commit as a transaction.

use jiff::Timestamp;

use super::{
    accounts::of_credential,
    blobs,
    listing::columns,
    log::Log,
    objects,
    statement::{Statement, in_session, sql},
    transaction::{Scope, Transaction},
};
use crate::{
    Commit, Epoch, EventKind, Hash, Receipt, SessionId, SessionKey, SessionRecord, StoreError, TenantId,
    Write,
};

pub(super) fn creating(
    key: &SessionKey,
    record: &SessionRecord,
    commit: Commit,
    now: Timestamp,
) -> Transaction {
    let insert = "INSERT INTO sessions (tenant, id, file_path, is_open, updated_at, record, words, is_finished, epoch, label)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING 1";
    let opening = vec![
        tenant_exists(&key.tenant),
        with_record(in_session(key, insert), record)
            .bind(Epoch::CREATED)
            .bind(record.label.as_deref())
            .or_refuse(StoreError::FileTaken),
    ];
    let mut transaction = Transaction { is_limited: true, ..of_commit(key, opening, commit, now) };
    transaction.log.new_sessions = 1;
    transaction
}

/// The fence locks the session's row, so that it holds whatever else a claim does or does not lock.
pub(super) fn fenced(key: &SessionKey, epoch: Epoch, mut commit: Commit, now: Timestamp) -> Transaction {
    let is_limited = !winds_down(&commit);
    let fence = match take_row(&mut commit.writes) {
        Some((record, head_reply)) => {
            let update = "UPDATE sessions SET file_path = $3, is_open = $4, updated_at = $5, record = $6,
                                              words = $7, is_finished = $8, head_reply = coalesce($9, head_reply)
                          WHERE tenant = $1 AND id = $2 AND epoch = $10 RETURNING 1";
            with_record(in_session(key, update), &record).bind(head_reply)
        }
        None => in_session(
            key,
            "UPDATE sessions SET epoch = $3 WHERE tenant = $1 AND id = $2 AND epoch = $3 RETURNING 1",
        ),
    };
    let fence = fence.bind(epoch).or_refuse(StoreError::Fenced);
    Transaction { is_limited, ..of_commit(key, vec![fence], commit, now) }
}

/// Takes out the session's new record, if it has one, and the head's reply with it. Each update of their row
/// costs a copy of it and a run of its triggers, so the fence writes both.
fn take_row(writes: &mut Vec<Write>) -> Option<(Box<SessionRecord>, Option<String>)> {
    let Write::Session(record) = writes.extract_if(.., |write| matches!(write, Write::Session(_))).last()?
    else {
        return None;
    };
    match writes.extract_if(.., |write| matches!(write, Write::HeadReply(_))).last() {
        Some(Write::HeadReply(reply)) => Some((record, Some(reply))),
        _ => Some((record, None)),
    }
}

pub(super) fn tenant_exists(tenant: &TenantId) -> Statement {
    sql("SELECT 1 FROM tenants WHERE id = $1").bind(tenant).or_refuse(StoreError::NoTenant)
}

fn of_commit(key: &SessionKey, opening: Vec<Statement>, commit: Commit, now: Timestamp) -> Transaction {
    let Commit { writes, events } = commit;
    let reaches_others =
        writes.iter().any(|write| matches!(write, Write::DeleteSession | Write::RevokeViewers));
    let scope = if reaches_others { Scope::Tenant } else { Scope::Session(key.session) };
    let mut transaction = Transaction::new(&key.tenant, opening).within(scope);
    for write in writes {
        if let Write::Blob(_, blob) = &write {
            objects::add_blob(&mut transaction, blob);
        }
        transaction.statements.extend(of_write(key, write, &mut transaction.log, now));
    }
    for event in &events {
        transaction.log.add_event(key.session, event);
    }
    transaction
}

/// Whether even a full tenant may make these writes. They end or remove something that it had room to
/// begin, so they cannot be repeated without limit.
fn winds_down(commit: &Commit) -> bool {
    // The record would also say so in each commit after the one that finishes the review.
    let mut tidies = commit.events.iter().any(|event| matches!(event.kind, EventKind::ReviewFinished));
    let mut adds = false;
    for write in &commit.writes {
        match write {
            Write::DeleteSession | Write::RevokeViewers => return true,
            Write::Run(run) if run.ending.is_some() => return true,
            Write::DeleteNote(_) | Write::HeadReply(_) | Write::AmendReceipt(..) => tidies = true,
            Write::Version(_)
            | Write::Note(_)
            | Write::Placement(..)
            | Write::Shifts(..)
            | Write::Run(_)
            | Write::Step(..)
            | Write::Link(_)
            | Write::Blob(..)
            | Write::Delta(_)
            | Write::Joined(_) => adds = true,
            Write::Session(_) | Write::Receipt(..) | Write::Audit(_) | Write::Tell(_) => {}
        }
    }
    tidies && !adds
}

fn with_record(statement: Statement, record: &SessionRecord) -> Statement {
    let file = record.file.as_ref();
    let is_open = record.review.is_some() || file.is_some_and(|file| file.pending_write);
    let statement = statement.bind(file.map(|file| &*file.path)).bind(is_open).bind(record.updated_at);
    statement.bind_record(record).bind_all(columns::of_session(record))
}

fn of_write(key: &SessionKey, write: Write, log: &mut Log, now: Timestamp) -> Vec<Statement> {
    let of = |text| in_session(key, text);
    vec![match write {
        Write::Session(record) => with_record(
            of("UPDATE sessions SET file_path = $3, is_open = $4, updated_at = $5, record = $6, words = $7, is_finished = $8
                WHERE tenant = $1 AND id = $2"),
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
        Write::Note(note) => of("INSERT INTO notes (tenant, session, number, record, words, need, person_id, person_name)
                                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant, session, number)
                                 DO UPDATE SET record = $4, words = $5, need = $6, person_id = $7, person_name = $8")
        .bind(note.number)
        .bind_record(&note)
        .bind_all(columns::of_note(&note)),
        Write::DeleteNote(note) => of("DELETE FROM notes WHERE tenant = $1 AND session = $2 AND number = $3").bind(note),
        Write::Placement(note, version, placement) => {
            of("INSERT INTO placements (tenant, session, note, version, record) VALUES ($1, $2, $3, $4, $5)
                ON CONFLICT (tenant, session, note, version) DO UPDATE SET record = excluded.record")
            .bind(note)
            .bind(version)
            .bind_record(&placement)
        }
        Write::Shifts(version, shifts) => {
            of("INSERT INTO shifts (tenant, session, version, record) VALUES ($1, $2, $3, $4)").bind(version).bind_record(&shifts)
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
        Write::Blob(purpose, blob) => blobs::of_use(key, purpose, blob.hash, now),
        Write::Delta(delta) => return blobs::of_delta(key, delta, now).into(),
        Write::Joined(file) => of("INSERT INTO joined_files (tenant, session, number, record) VALUES ($1, $2, $3, $4)
                                   ON CONFLICT (tenant, session, number) DO UPDATE SET record = excluded.record")
        .bind(file.number)
        .bind_record(&file),
        Write::Link(link) => of_credential(&key.tenant, &link),
        Write::RevokeViewers => return REVOKE_VIEWERS.map(of).into(),
        Write::Receipt(id, receipt) => of_receipt(&key.tenant, Some(key.session), id, &receipt, now),
        Write::AmendReceipt(id, receipt) => {
            of("UPDATE receipts SET record = $4 WHERE tenant = $1 AND session = $2 AND key = $3").bind(id).bind_record(&receipt)
        }
        Write::Tell(telling) => return super::outbox::of_telling(key, &telling, now),
        Write::Audit(entry) => {
            log.add_audit(&entry);
            return Vec::new();
        }
    }]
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
    "UPDATE tenants SET sessions = sessions - (SELECT count(*) FROM sessions WHERE tenant = $1 AND id = $2) WHERE id = $1",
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
