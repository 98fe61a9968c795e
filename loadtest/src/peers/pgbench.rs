//! pgbench, writing the rows of a patch into a node's own tables, with their indexes and triggers.

use std::{fs, process::Stdio, time::Duration};

use agentic_html_backends::Postgres;
use anyhow::{Context, Result, ensure};

/// Each client has a tenant and a session, which are named by its number.
const SCRIPT: &str = r"
\set number :number + 1
BEGIN;
UPDATE sessions SET updated_at = :number, record = :session, head_reply = :reply
WHERE tenant = :client_id AND id = :client_id AND epoch = 0;
INSERT INTO versions (tenant, session, number, parent, is_fork, is_delta, record, edit, content)
VALUES (:client_id, :client_id, :number, 1, 0, 1, :version, :edit, :content);
INSERT INTO events (tenant, session, seq, kind, at, record)
VALUES (:client_id, :client_id, :number, 'version_committed', :number, :event);
INSERT INTO audit (tenant, seq, record) VALUES (:client_id, :number, :audit);
UPDATE tenants SET last_seq = :number, last_entry = :number, bytes = bytes + growth() WHERE id = :client_id;
COMMIT;
";

/// The script's values, from a patch that a node has committed.
const SAMPLES: [(&str, &str); 7] = [
    ("session", "SELECT record FROM sessions ORDER BY updated_at DESC"),
    ("reply", "SELECT coalesce(head_reply, '-') FROM sessions ORDER BY updated_at DESC"),
    ("version", "SELECT record FROM versions WHERE is_delta = 1"),
    ("edit", "SELECT edit FROM versions WHERE is_delta = 1"),
    ("content", "SELECT content FROM versions WHERE is_delta = 1"),
    ("event", "SELECT record FROM events WHERE kind = 'version_committed'"),
    ("audit", "SELECT record FROM audit ORDER BY seq DESC"),
];

pub(crate) struct Pgbench<'a> {
    postgres: &'a Postgres,
    database: &'a str,
    clients: usize,
    definitions: Vec<String>,
}

impl<'a> Pgbench<'a> {
    /// The database must hold a patch.
    pub(crate) fn new(postgres: &'a Postgres, database: &'a str, clients: usize) -> Self {
        let sample = |(name, query)| {
            format!("--define={name}={}", postgres.run(database, &format!("{query} LIMIT 1")))
        };
        let definitions = SAMPLES.map(sample).into();
        postgres.run(
            database,
            &format!(
                "INSERT INTO tenants (id, record) SELECT n - 1, record FROM tenants, generate_series(1, {clients}) AS n WHERE id = 'local';
                 INSERT INTO sessions (tenant, id, epoch, is_open, updated_at, words, record)
                 SELECT n - 1, n - 1, 0, 1, 0, '', (SELECT record FROM sessions LIMIT 1) FROM generate_series(1, {clients}) AS n"
            ),
        );
        Self { postgres, database, clients, definitions }
    }

    /// Transactions a second. It runs for whole seconds, and at least one.
    pub(crate) fn run(&self, length: Duration) -> Result<f64> {
        let mut pgbench = self.postgres.tool("pgbench");
        fs::write(pgbench.get_current_dir().context("it has no folder")?.join("patch.sql"), SCRIPT)?;
        let last = self.postgres.run(self.database, "SELECT max(last_seq) FROM tenants");
        pgbench.args([
            "--no-vacuum",
            "--protocol=prepared",
            "--file=patch.sql",
            &format!("--define=number={last}"),
        ]);
        pgbench.args([format!("--client={}", self.clients), format!("--time={}", length.as_secs().max(1))]);
        let output = pgbench
            .args(&self.definitions)
            .arg(self.database)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .output()?;
        ensure!(output.status.success(), "pgbench failed: {}", String::from_utf8_lossy(&output.stderr));
        let said = String::from_utf8(output.stdout)?;
        let rate = said.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next());
        Ok(rate.context("pgbench gave no rate")?.parse()?)
    }
}
