//! Real servers on loopback, and a mock of S3, which end with the test that started them.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod link;
mod pgbouncer;
mod s3;
mod script;
#[cfg(unix)]
mod seaweedfs;
mod sentinel;

#[cfg(unix)]
use std::os::unix::{fs::chown, process::CommandExt};
use std::{
    fs,
    net::{TcpListener, TcpStream},
    ops::Range,
    path::{Path, PathBuf},
    process::{self, Child, Command, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, Instant},
};

#[cfg(unix)]
use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

#[cfg(unix)]
pub use self::seaweedfs::SeaweedFs;
pub use self::{link::Link, pgbouncer::PgBouncer, s3::S3, sentinel::Sentinel};

/// PostgreSQL will not run as root.
#[cfg(unix)]
const NOBODY: u32 = 65534;

/// Systems choose their own ports above these, so nothing takes one before a slow server has bound it.
const PORTS: Range<u32> = 20_000..32_000;

/// Each call gives another, and processes start far apart.
pub fn free_port() -> u16 {
    static GIVEN: AtomicU32 = AtomicU32::new(0);
    let next = || {
        let offset = process::id().wrapping_mul(1021).wrapping_add(GIVEN.fetch_add(1, Ordering::Relaxed));
        u16::try_from(PORTS.start + offset % (PORTS.end - PORTS.start)).unwrap()
    };
    PORTS.map(|_| next()).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "{what} did not start");
        thread::sleep(Duration::from_millis(50));
    }
}

fn succeeds(command: &mut Command) -> bool {
    let missing = |error| panic!("{error}. `tests/run` installs PostgreSQL, Redis and OpenSSL.");
    command.status().unwrap_or_else(missing).success()
}

fn quiet(program: impl AsRef<Path>, folder: &TempDir) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// A certificate for `localhost` and 127.0.0.1, and the authority that signed it.
pub struct Certificate {
    folder: TempDir,
}

impl Certificate {
    pub fn issue() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let new = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
        let leaf = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
        for words in [
            format!("{new} -subj /CN=authority -keyout ca.key -out ca.pem"),
            format!("{new} -subj /CN=localhost -keyout key.pem -out cert.pem {leaf}"),
        ] {
            assert!(succeeds(quiet("openssl", &folder).args(words.split(' '))));
        }
        Self { folder }
    }

    /// `ca.pem`, `cert.pem` or `key.pem`
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

pub struct Postgres {
    pub port: u16,
    folder: TempDir,
    process: Option<Child>,
}

impl Postgres {
    /// With a certificate, it takes only TLS connections.
    pub fn start(certificate: Option<&Certificate>) -> Self {
        let mut this = Self { port: free_port(), folder: tempfile::tempdir().unwrap(), process: None };
        #[cfg(unix)]
        let give_away = |path: &Path| geteuid().is_root().then(|| chown(path, Some(NOBODY), None).unwrap());
        #[cfg(not(unix))]
        let give_away = |_: &Path| ();
        give_away(this.folder.path());
        assert!(succeeds(
            this.tool("initdb").args("-D data -A trust -U postgres -E UTF8 --no-sync".split(' '))
        ));
        if let Some(certificate) = certificate {
            let data = this.folder.path().join("data");
            for (from, to) in [("cert.pem", "server.crt"), ("key.pem", "server.key")] {
                fs::copy(certificate.file(from), data.join(to)).unwrap();
                give_away(&data.join(to));
            }
            fs::write(data.join("postgresql.auto.conf"), "ssl = on").unwrap();
            fs::write(data.join("pg_hba.conf"), "hostssl all all 127.0.0.1/32 trust").unwrap();
        }
        this.resume();
        this
    }

    /// One of its programs, such as `pg_dump`, set to reach it.
    pub fn tool(&self, name: &str) -> Command {
        // Debian keeps the server's programs off the PATH.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let installed = versions
            .map(|version| version.path().join("bin"))
            .filter(|bin| bin.join("initdb").exists())
            .max();
        let mut command = quiet(installed.unwrap_or_default().join(name), &self.folder);
        command.env("PGHOST", "127.0.0.1").env("PGPORT", self.port.to_string()).env("PGUSER", "postgres");
        #[cfg(unix)]
        if geteuid().is_root() {
            command.uid(NOBODY).env("HOME", self.folder.path());
        }
        command
    }

    /// Makes an empty database, and returns its URL.
    pub fn create_database(&self, name: &str) -> String {
        assert!(succeeds(self.tool("createdb").arg(name)));
        format!("postgres://postgres@127.0.0.1:{}/{name}", self.port)
    }

    /// Runs a script, and returns what it selects, a row to a line.
    pub fn run(&self, database: &str, script: &str) -> String {
        let mut psql = self.tool("psql");
        psql.args(["-XqAt", "-d", database, "-c", script]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = psql.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    }

    /// The process that starts all its others.
    pub fn process_id(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    /// Ends it without a checkpoint, as a crash would.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            #[cfg(unix)]
            kill_process(Pid::from_child(&process), Signal::QUIT).unwrap();
            #[cfg(not(unix))]
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn resume(&mut self) {
        let options = ["-D", "data", "-h", "127.0.0.1", "-k", ""];
        self.process = Some(self.tool("postgres").args(options).spawn().unwrap());
        wait_until("PostgreSQL", || succeeds(&mut self.tool("pg_isready")));
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

pub struct Redis {
    pub port: u16,
    options: Vec<String>,
    folder: TempDir,
    process: Option<Child>,
}

impl Redis {
    /// With a certificate, it takes only TLS connections.
    pub fn start(certificate: Option<&Certificate>) -> Self {
        let port = free_port();
        let options = match certificate.map(|issued| issued.folder.path().display()) {
            Some(at) => format!(
                "--port 0 --tls-port {port} --tls-auth-clients no --tls-cert-file {at}/cert.pem --tls-key-file {at}/key.pem"
            ),
            None => format!("--port {port}"),
        };
        let options = options.split(' ').map(Into::into).collect();
        let mut this = Self { port, options, folder: tempfile::tempdir().unwrap(), process: None };
        this.resume();
        this
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn flush(&self) {
        assert!(succeeds(quiet("redis-cli", &self.folder).args(["-u", &self.url(), "flushall"])));
    }

    /// It keeps nothing on disk, so it comes back empty.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn resume(&mut self) {
        let mut server = quiet("redis-server", &self.folder);
        let server = server.args(["--bind", "127.0.0.1", "--save", ""]).args(&self.options);
        self.process = Some(server.spawn().expect("`tests/run` installs Redis"));
        wait_until("Redis", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.crash();
    }
}
