use std::{
    fs,
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
};

use rustix::process::{Pid, Signal, getsid};
use serde_json::{Value as Json, json};

use crate::support::{Project, Running, data, error, eventually, first_line, post, set_text, signal, string};

#[test]
fn racing_first_calls_start_one_server() {
    let project = Project::new();
    let racers: Vec<_> =
        (0..8).map(|_| project.command(&["preview", "page.html", "--json"]).spawn().unwrap()).collect();
    let opened: Vec<_> = racers.into_iter().map(|racer| data(&racer.wait_with_output().unwrap())).collect();
    assert!(opened.iter().all(|one| one["session_id"] == opened[0]["session_id"]));
    let log = fs::read_to_string(project.service_file("server.log")).unwrap();
    assert_eq!(log.matches(": serving").count(), 1, "{log}");
}

#[test]
fn it_is_detached_and_admits_only_the_tokens_holder() {
    let project = Project::new();
    project.open();
    let record = project.record();
    let pid = Pid::from_raw(record["pid"].as_i64().unwrap() as i32);
    assert_eq!(getsid(pid).ok(), pid);
    assert_eq!(project.service_file("server.json").metadata().unwrap().permissions().mode() & 0o077, 0);

    let list =
        |headers| post(record["port"].as_u64().unwrap(), "/v1/tools/list_sessions", headers, &json!({})).0;
    let bearer = format!("Bearer {}", string(&record["token"]));
    assert_eq!((list(&[]), list(&[("authorization", &bearer)])), (401, 200));
}

#[test]
fn it_comes_back_on_its_port_after_a_stop_or_a_crash() {
    let project = Project::new();
    assert_eq!(project.data(&["stop"])["stopped"], false);
    let version = project.open();
    let first = project.record();
    assert_eq!(project.data(&["stop"])["stopped"], true);
    assert!(!project.is_served());

    assert_eq!(project.open(), version);
    project.crash_server();
    assert_eq!(project.open(), version);
    assert_eq!(project.record()["port"], first["port"]);
    assert_ne!(project.record()["token"], first["token"]);
}

#[test]
fn a_program_that_took_the_old_port_is_sent_nothing() {
    let project = Project::new();
    let version = project.open();
    project.crash_server();
    let port = project.record()["port"].as_u64().unwrap();
    let squatter = TcpListener::bind(("127.0.0.1", port as u16)).unwrap();
    squatter.set_nonblocking(true).unwrap();

    assert_eq!(project.data(&["stop"])["stopped"], false);
    assert_eq!(project.open(), version);
    assert_ne!(project.record()["port"], port);
    assert_eq!(squatter.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
}

#[test]
fn a_damaged_record_is_replaced() {
    let project = Project::new();
    let version = project.open();
    project.crash_server();
    fs::write(project.service_file("server.json"), "{\"po").unwrap();
    assert_eq!(project.open(), version);
}

#[test]
fn proxy_variables_are_ignored() {
    let project = Project::new();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    drop(proxy);
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &url));
    let listed = data(&project.command(&["sessions", "list", "--json"]).envs(variables).output().unwrap());
    assert_eq!(listed["sessions"], json!([]));
}

/// Writing in place keeps the server's lock on the file.
fn edit_record(project: &Project, key: &str, value: Json) {
    let mut record = project.record();
    record[key] = value;
    fs::write(project.service_file("server.json"), record.to_string()).unwrap();
}

#[test]
fn it_gives_way_to_a_newer_client_and_not_to_an_older_one() {
    let project = Project::new();
    project.open();
    let first = project.record();
    edit_record(&project, "version", json!("10.0.0"));
    project.open();
    assert_eq!(project.record()["pid"], first["pid"]);
    edit_record(&project, "version", json!("0.3.12"));
    let doctor = project.command(&["doctor"]).env("AGENTIC_HTML_CHROMIUM", "false").output().unwrap();
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("not checked while an older server uses it"));
    project.open();
    assert_ne!(project.record()["pid"], first["pid"]);
    assert_eq!(project.record()["port"], first["port"]);
}

#[test]
fn a_change_whose_reply_is_lost_is_made_once() {
    let project = Project::new();
    let first = project.open();
    let port = project.record()["port"].as_u64().unwrap() as u16;
    // A relay that passes one call on, and hangs up as soon as the server answers it.
    let lose_a_reply = |words: &[&str]| {
        let relay = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay_port = relay.local_addr().unwrap().port();
        edit_record(&project, "port", json!(relay_port));
        let call = project.command(&[words, &["--json"]].concat()).spawn().unwrap();
        let (mut client, mut request) = (relay.accept().unwrap().0, Vec::new());
        while !request.ends_with(b"}") {
            let mut piece = [0; 4096];
            let length = client.read(&mut piece).unwrap();
            request.extend(&piece[..length]);
        }
        let request =
            String::from_utf8(request).unwrap().replace(&format!(":{relay_port}"), &format!(":{port}"));
        let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
        server.write_all(request.as_bytes()).unwrap();
        assert_eq!(first_line(server), "HTTP/1.1 200 OK");
        project.crash_server();
        edit_record(&project, "port", json!(port));
        drop(client);
        data(&call.wait_with_output().unwrap())
    };

    lose_a_reply(&["annotations", "submit", &first, "--annotations", r#"[{"comment": "Once"}]"#]);
    assert_eq!(project.data(&["annotations", "list", &first])["count"], 1);
    let patched =
        lose_a_reply(&["patch", "apply", "--version-id", &first, "--patches", &set_text("h1", "Go")]);
    let history = project.data(&["versions", "list"]);
    assert_eq!(history["versions"].as_array().unwrap().len(), 2);
    assert_eq!(history["graph"]["currentId"], patched["new_version_id"]);
}

#[test]
fn it_stays_while_a_preview_is_open_and_leaves_when_idle() {
    let (open, unused) = (Project::new(), Project::new());
    for (project, idle_s, words) in
        [(&open, "1", ["preview", "page.html"]), (&unused, "3", ["sessions", "list"])]
    {
        data(&project.command(&words).arg("--json").env("AGENTIC_HTML_IDLE_S", idle_s).output().unwrap());
    }
    eventually("the unused server leaves", || !unused.is_served());
    assert!(open.is_served());
    open.data(&["preview", "close"]);
    eventually("the other follows", || !open.is_served());
}

#[test]
fn it_leaves_when_its_data_is_deleted() {
    let project = Project::new();
    project.open();
    let lock = fs::File::open(project.service_file("server.lock")).unwrap();
    fs::remove_dir_all(project.root.join(".html-editor")).unwrap();
    eventually("the server leaves", || lock.try_lock().is_ok());
    assert!(!project.root.join(".html-editor").exists());
}

#[test]
fn its_log_is_bounded() {
    let project = Project::new();
    project.open();
    let log = project.service_file("server.log");
    fs::File::options().append(true).open(&log).unwrap().write_all(&vec![b'.'; 2 << 20]).unwrap();
    eventually("the log is moved aside", || log.metadata().unwrap().len() < 1 << 20);
    assert!(fs::read_to_string(project.service_file("server.log.1")).unwrap().contains("serving"));
}

#[test]
fn a_failure_to_start_reaches_the_caller() {
    let project = Project::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let list = |name, value: &str| {
        error(&project.command(&["activity", "--json"]).env(name, value).output().unwrap())
    };
    let port = taken.local_addr().unwrap().port().to_string();
    assert_eq!(list("AGENTIC_HTML_PORT", &port)["code"], "PREVIEW_PORT_CONFLICT");
    assert_eq!(list("AGENTIC_HTML_MAX_NOTES", "lots")["details"]["parameter"], "max_notes");

    let blocked = Project::new();
    blocked.write(".html-editor", "a file");
    assert_eq!(blocked.error(&["activity"])["code"], "FILE_NOT_ACCESSIBLE");
}

/// A `wait` that has said that it is blocked.
fn blocked_wait(project: &Project) -> Running {
    let mut wait = Running(project.command(&["wait", "--json"]).spawn().unwrap());
    assert!(first_line(wait.stderr.take().unwrap()).starts_with("Waiting"));
    wait
}

fn outcome(mut wait: Running) -> Json {
    serde_json::from_str(&first_line(wait.stdout.take().unwrap())).unwrap()
}

#[test]
fn wait_blocks_across_a_crash_and_keeps_to_its_session() {
    let project = Project::new();
    let version = project.open();
    assert_eq!(project.data(&["wait", "--timeout-s", "0"])["submitted"], false);
    let wait = blocked_wait(&project);
    let other = string(&project.data(&["preview", "--html", "<h1>Other</h1>"])["version_id"]);
    project.send_note(&other, "Elsewhere");
    let crashed = project.record()["pid"].as_u64().unwrap();
    signal(crashed, Signal::KILL);
    eventually("the wait starts another server", || project.record()["pid"] != crashed);
    project.send_note(&version, "Bigger");
    assert_eq!(outcome(wait)["annotations"][0]["comment"], "Bigger");
}

#[test]
fn wait_ends_with_the_review() {
    let project = Project::new();
    project.open();
    let wait = blocked_wait(&project);
    project.data(&["review", "finish"]);
    assert_eq!(outcome(wait)["finished"], true);
}
