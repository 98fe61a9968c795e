mod agent;
mod grpc;
mod served;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

pub(crate) use agentic_html_scope::is_full_run;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value as Json, json};

pub(crate) use self::{
    agent::{Agent, greeting, stateless_meta},
    grpc::{call_dynamically, call_dynamically_with_key},
    served::{Outcome, Served},
};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_agentic-html");
pub(crate) const PAGE: &str = "<!doctype html>\n<h1>Ship</h1>\n<ul><li>Basic</li><li>Plus</li></ul>\n";

/// A project with `page.html` in it. Dropping it stops its server.
pub(crate) struct Project {
    pub(crate) root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self::inside(&std::env::temp_dir())
    }

    pub(crate) fn inside(parent: &Path) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join(".git")).unwrap();
        fs::write(root.join("page.html"), PAGE).unwrap();
        Self { root, _folder: folder }
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.root.join(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// The names in its folder, in order.
    pub(crate) fn entries(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.root).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("AGENTIC_HTML_RENDER_ALLOW", "none");
        // The server finds Chromium there.
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn command(&self, words: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(words);
        command
    }

    pub(crate) fn run(&self, words: &[&str]) -> Output {
        self.command(words).output().unwrap()
    }

    pub(crate) fn pipe(&self, words: &[&str], input: &[u8]) -> Output {
        let mut child = self.command(words).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    pub(crate) fn data(&self, words: &[&str]) -> Json {
        data(&self.run(&[words, &["--json"]].concat()))
    }

    pub(crate) fn error(&self, words: &[&str]) -> Json {
        error(&self.run(&[words, &["--json"]].concat()))
    }

    pub(crate) fn text(&self, words: &[&str]) -> String {
        stdout(&self.run(words))
    }

    /// Opens `page.html`, and returns its version.
    pub(crate) fn open(&self) -> String {
        string(&self.data(&["preview", "page.html"])["version_id"])
    }

    pub(crate) fn send_note(&self, version: &str, comment: &str) -> String {
        let notes = json!([{ "anchor_element": { "selector": "h1" }, "comment": comment }]).to_string();
        let sent = self.data(&["annotations", "submit", version, "--annotations", &notes]);
        string(&sent["receipts"][0]["annotation_id"])
    }

    pub(crate) fn service_file(&self, name: &str) -> PathBuf {
        self.root.join(".html-editor/.git/service").join(name)
    }

    pub(crate) fn record(&self) -> Json {
        serde_json::from_slice(&fs::read(self.service_file("server.json")).unwrap()).unwrap()
    }

    pub(crate) fn is_served(&self) -> bool {
        is_locked(&self.service_file("server.lock"))
    }

    pub(crate) fn crash_server(&self) {
        signal(self.record()["pid"].as_u64().unwrap(), Signal::KILL);
        eventually("the server is gone", || {
            !self.is_served() && !is_locked(&self.service_file("server.json"))
        });
    }

    /// An explicit server, once it is taking calls, and its port.
    pub(crate) fn serve(&self, flags: &[&str]) -> (Running, u64) {
        let mut command = self.command(&[&["serve", "--json"], flags].concat());
        let mut server = Running(command.stderr(Stdio::null()).spawn().unwrap());
        let ready: Json = serde_json::from_str(&first_line(server.stdout.take().unwrap())).unwrap();
        (server, ready["port"].as_u64().unwrap())
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).output();
    }
}

/// A process that ends with its test.
pub(crate) struct Running(pub(crate) Child);

impl Deref for Running {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.kill();
        let _ = self.wait();
    }
}

pub(crate) fn stdout(output: &Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout.clone()).unwrap()
}

pub(crate) fn data(output: &Output) -> Json {
    serde_json::from_str(&stdout(output)).unwrap()
}

pub(crate) fn error(output: &Output) -> Json {
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stdout)), (Some(1), ""));
    let stderr = String::from_utf8_lossy(&output.stderr);
    serde_json::from_str::<Json>(&stderr).unwrap_or_else(|_| panic!("not JSON: {stderr}"))["error"].take()
}

pub(crate) fn string(value: &Json) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}

pub(crate) fn set_text(selector: &str, content: &str) -> String {
    json!([{ "selector": selector, "action": "set_text", "content": content }]).to_string()
}

pub(crate) fn first_line(stream: impl std::io::Read) -> String {
    BufReader::new(stream).lines().next().expect("the process ended early").unwrap()
}

pub(crate) fn signal(pid: u64, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

fn is_locked(path: &Path) -> bool {
    fs::File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
}

pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// reqwest makes no client until TLS has a provider, even for plain HTTP.
pub(crate) fn http_client() -> reqwest::Client {
    #[expect(deprecated, reason = "the binary uses the same provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .tls_certs_only([])
        .build()
        .unwrap()
}

pub(crate) fn post(port: u64, path: &str, headers: &[(&str, &str)], body: &Json) -> (u16, Json) {
    let client = http_client();
    let request = client.post(format!("http://127.0.0.1:{port}{path}")).json(body);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    })
}
