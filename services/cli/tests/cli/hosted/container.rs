//! What a deployment adds: TLS on the server's own port, and a browser that has no sandbox.

use std::{fs, os::unix::fs::PermissionsExt};

use agentic_html_backends::{Certificate, free_port};
use serde_json::{Value as Json, json};

use super::{Backends, fetch};
use crate::support::{Project, data, http_client, string};

#[test]
fn nodes_serve_and_forward_over_tls() {
    let (certificate, mut backends) = (Certificate::issue(), Backends::start());
    backends.trusted = Some(certificate.file("ca.pem"));
    let file = |name| certificate.file(name).display().to_string();
    let [one, two] = [free_port(), free_port()].map(|port| {
        let url = format!("https://127.0.0.1:{port}");
        backends.node_with([
            ("AGENTIC_HTML_PORT", port.to_string()),
            ("AGENTIC_HTML_PUBLIC_URL", url.clone()),
            ("AGENTIC_HTML_ADVERTISE_URL", url),
            ("AGENTIC_HTML_TLS_CERT", file("cert.pem")),
            ("AGENTIC_HTML_TLS_KEY", file("key.pem")),
        ])
    });
    let admin = one.operator().new_tenant(json!({})).1;
    let session = admin.open().0;
    admin.data("get_branch", json!({ "session_id": session }));

    let (project, server) = (Project::new(), format!("https://127.0.0.1:{}", two.port));
    let mut share = project.command(&["share", "create", "Ada", "--session-id", &session, "--json"]);
    share.envs([("AGENTIC_HTML_SERVER", &server), ("AGENTIC_HTML_API_KEY", &admin.key)]);
    let link = string(&data(&share.env("SSL_CERT_FILE", file("ca.pem")).output().unwrap())["url"]);
    assert!(
        link.starts_with(&format!("https://127.0.0.1:{}/", one.port)),
        "the owner did not answer: {link}"
    );
    let entry = fetch(http_client().get(link.replace("https", "http")));
    assert!(entry.headers["set-cookie"].to_str().unwrap().contains("; Secure"));

    let swapped =
        ["serve", "--public-url", &server, "--tls-cert", &file("cert.pem"), "--tls-key", &file("ca.key")];
    assert_eq!(project.error(&swapped)["details"]["parameter"], "--tls-key");
}

/// What `doctor` says of a browser that is this script, in a folder with these permissions.
fn diagnosis(script: &str, mode: u32, no_sandbox: &str) -> Json {
    let folder = tempfile::tempdir().unwrap();
    let browser = folder.path().join("browser");
    fs::write(&browser, format!("#!/bin/sh\n{script}")).unwrap();
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
    let project = Project::new();
    let mut doctor = project.command(&["doctor", "--json"]);
    doctor.env("AGENTIC_HTML_CHROMIUM", &browser).env("AGENTIC_HTML_BROWSER_NO_SANDBOX", no_sandbox);
    let checks = data(&doctor.output().unwrap())["checks"].take();
    checks.as_array().unwrap().iter().find(|check| check["name"] == "renderer").unwrap().clone()
}

#[test]
fn doctor_names_a_sandbox_that_cannot_start() {
    let script = "case $* in *--no-sandbox*) echo 'Told to do without' >&2; exit; esac\n\
                  echo '[FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! Update your kernel.' >&2\n\
                  echo '[end of stack trace]' >&2\n";
    let renderer = diagnosis(script, 0o755, "0");
    assert!(string(&renderer["detail"]).contains("user namespaces"), "{renderer}");
    assert!(string(&renderer["remedy"]).contains("seccomp"), "{renderer}");
    assert!(string(&diagnosis(script, 0o755, "1")["detail"]).contains("Told to do without"));
}

#[test]
fn a_browser_that_only_root_can_reach_is_not_run_as_root_unasked() {
    let detail = |no_sandbox| string(&diagnosis("echo 'It ran' >&2", 0o700, no_sandbox)["detail"]);
    let expected = if rustix::process::geteuid().is_root() { "as user 65533" } else { "It ran" };
    let by_default = detail("0");
    assert!(by_default.contains(expected), "{by_default}");
    assert!(detail("1").contains("It ran"));
}
