//! A real server process, and what Linux says that it uses.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::{client::Client, rig::Rig};

const OPERATOR_KEY: &str = "the-load-tests-own-secret";
/// The unit of `/proc/<pid>/stat`.
const TICK: Duration = Duration::from_millis(10);

/// A process that is killed when dropped.
pub(crate) struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Server {
    process: Process,
    command: Command,
    port: u16,
    project: Rc<TempDir>,
}

impl Server {
    pub(crate) fn local(rig: &Rig) -> Result<Self> {
        Self::in_project(rig, rig.scratch()?.into(), &[])
    }

    pub(crate) fn hosted(rig: &Rig, flags: &[&str]) -> Result<Self> {
        Self::in_project(
            rig,
            rig.scratch()?.into(),
            &[&["--auth", "--operator-key", OPERATOR_KEY], flags].concat(),
        )
    }

    pub(crate) fn in_project(rig: &Rig, project: Rc<TempDir>, flags: &[&str]) -> Result<Self> {
        let port = agentic_html_backends::free_port();
        let mut command = Command::new(&rig.binary);
        command.args([
            "serve",
            "--json",
            "--render-allow",
            "none",
            "--log",
            "error",
            "--port",
            &port.to_string(),
        ]);
        command.arg("--project").arg(project.path()).args(flags).stdout(Stdio::piped());
        Ok(Self { process: spawn(&mut command)?, command, port, project })
    }

    /// Kills it without warning, and starts it again on the same data and port. Gives the moment of that start.
    pub(crate) fn restart(&mut self) -> Result<Instant> {
        self.process.0.kill()?;
        self.process.0.wait()?;
        let start = Instant::now();
        self.process = spawn(&mut self.command)?;
        Ok(start)
    }

    pub(crate) async fn crash_and_restart(&mut self) -> Result<()> {
        self.restart()?;
        // Clients need a moment to see that their connections are gone.
        tokio::time::sleep(Duration::from_millis(200)).await;
        Ok(())
    }

    pub(crate) fn project(&self) -> &Path {
        self.project.path()
    }

    /// The folder of a local server's database.
    pub(crate) fn data(&self) -> PathBuf {
        self.project().join(".html-editor/.git/service")
    }

    pub(crate) fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// A local server needs no key.
    pub(crate) fn client(&self, key: Option<&str>) -> Result<Client> {
        Client::new(self.origin(), key)
    }

    /// A new tenant's key.
    pub(crate) async fn new_tenant(&self, quotas: Json) -> Result<String> {
        let operator = self.client(Some(OPERATOR_KEY))?;
        let tenant = operator.call("create_tenant", json!({ "name": "A team", "quotas": quotas })).await?;
        Ok(tenant["api_key"].as_str().context("the tenant has no key")?.to_owned())
    }

    pub(crate) fn memory_mb(&self) -> Result<f64> {
        self.status_mb("VmRSS:")
    }

    pub(crate) fn peak_memory_mb(&self) -> Result<f64> {
        self.status_mb("VmHWM:")
    }

    fn status_mb(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.0.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
        Ok(kib.context("the server has ended")?.parse::<f64>()? * 1024.0 / 1e6)
    }

    pub(crate) fn cpu_time(&self) -> Result<Duration> {
        let stat = stat(self.process.0.id()).context("the server has ended")?;
        Ok(TICK * (stat[11].parse::<u32>()? + stat[12].parse::<u32>()?))
    }

    pub(crate) fn descriptors(&self) -> Result<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.process.0.id()))?.count())
    }

    /// Its browsers and all that they started.
    pub(crate) fn descendants(&self) -> Result<usize> {
        let parent = |&pid: &u32| stat(pid)?[1].parse().ok();
        let pids = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let is_ours =
            |pid: &u32| std::iter::successors(parent(pid), parent).any(|up| up == self.process.0.id());
        Ok(pids.filter(is_ours).count())
    }
}

/// Of a process and its children, those that have ended too.
pub(crate) fn family_cpu_time(parent: u32) -> Result<Duration> {
    let times =
        |stat: Vec<String>| stat[11..15].iter().map(|ticks| ticks.parse()).collect::<Result<Vec<u32>, _>>();
    let own = || anyhow::Ok(times(stat(parent).context("the process has ended")?)?);
    loop {
        let mut all = own()?;
        let pids = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        for child in pids.filter_map(stat).filter(|stat| stat[1] == parent.to_string()) {
            all.extend(times(child)?);
        }
        // A child that ends meanwhile moves its time to the parent.
        if own()?[..] == all[..4] {
            return Ok(TICK * all.iter().sum::<u32>());
        }
    }
}

/// Returns once it takes calls, which it says in a line.
fn spawn(command: &mut Command) -> Result<Process> {
    let mut process = Process(command.spawn()?);
    let said = BufReader::new(process.0.stdout.as_mut().context("the server has no output")?).lines().next();
    said.context("the server did not start")??;
    Ok(process)
}

/// The fields after the program's name.
fn stat(pid: u32) -> Option<Vec<String>> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(stat.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect())
}
