//! A real PgBouncer in transaction mode.

use crate::{free_port, script::Script};

pub struct PgBouncer {
    pub port: u16,
    _server: Script,
}

impl PgBouncer {
    /// In front of every database of the PostgreSQL at this port of loopback.
    pub fn start(postgres_port: u16) -> Self {
        let port = free_port();
        let arguments = [port.to_string(), "127.0.0.1".into(), postgres_port.to_string()];
        Self { port, _server: Script::start("pgbouncer", arguments) }
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres@127.0.0.1:{}/{database}", self.port)
    }
}
