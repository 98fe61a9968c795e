//! Redis's replication, and a real Sentinel that fails it over.

use std::{
    fs,
    process::{Child, Command},
};

use tempfile::TempDir;

use crate::{Redis, free_port, quiet, wait_until};

/// What a server answers, a value to a line. It is empty if nothing does.
fn ask(port: u16, command: &str) -> String {
    let mut client = Command::new("redis-cli");
    client.args(["-h", "127.0.0.1", "-p", &port.to_string()]).args(command.split(' '));
    String::from_utf8(client.output().expect("`tests/run` installs Redis").stdout).unwrap()
}

impl Redis {
    /// Returns once it has the primary's data. Its clients stay connected, and can no longer write.
    pub fn replicate(&self, primary: &Self) {
        ask(primary.port, "config set repl-diskless-sync-delay 0");
        ask(self.port, &format!("replicaof 127.0.0.1 {}", primary.port));
        wait_until("The replica", || ask(self.port, "info replication").contains("master_link_status:up"));
    }

    pub fn promote(&self) {
        assert_eq!(ask(self.port, "replicaof no one"), "OK\n");
    }
}

/// It decides alone.
pub struct Sentinel {
    port: u16,
    process: Child,
    _folder: TempDir,
}

impl Sentinel {
    /// Its host is the name that the sentinel knows the primary by.
    pub const PRIMARY_URL: &str = "redis://Reviews";

    pub fn watch(primary: &Redis) -> Self {
        Self::start(free_port(), primary)
    }

    fn start(port: u16, primary: &Redis) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = format!(
            "bind 127.0.0.1
             port {port}
             sentinel monitor Reviews 127.0.0.1 {} 1
             sentinel down-after-milliseconds Reviews 60000
             sentinel failover-timeout Reviews 5000",
            primary.port
        );
        fs::write(folder.path().join("sentinel.conf"), settings).unwrap();
        let process = quiet("redis-server", &folder).args(["sentinel.conf", "--sentinel"]).spawn().unwrap();
        let this = Self { port, process, _folder: folder };
        wait_until("Sentinel", || ask(port, "ping") == "PONG\n");
        this
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn stop(&mut self) {
        // It may have been stopped already.
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    /// Starts it afresh on the same port, which spares a test the pause after a failover.
    pub fn restart(&mut self, primary: &Redis) {
        self.stop();
        *self = Self::start(self.port, primary);
    }

    pub fn wait_for_replica(&self) {
        let is_known = || ask(self.port, "sentinel replicas Reviews").contains("master-link-status\nok");
        wait_until("Sentinel's watch on the replica", is_known);
    }

    /// From now on a second's silence starts a failover. Before, a busy machine could not cause one.
    pub fn expect_a_crash(&self) {
        assert_eq!(ask(self.port, "sentinel set Reviews down-after-milliseconds 1000"), "OK\n");
    }

    /// As an operator would. The old primary goes on taking writes for some seconds.
    pub fn force_failover(&self) {
        wait_until("The failover", || ask(self.port, "sentinel failover Reviews") == "OK\n");
    }

    pub fn wait_until_it_names(&self, primary: &Redis) {
        let address = format!("127.0.0.1\n{}\n", primary.port);
        wait_until("The new primary", || {
            ask(self.port, "sentinel get-master-addr-by-name Reviews") == address
        });
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        self.stop();
    }
}
