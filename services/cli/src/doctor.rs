//! `agentic-html doctor`. It starts no server, and makes no data folder where there is none.

use std::{net::TcpListener, process::ExitCode, time::Duration};

use agentic_html_catalog::{self as catalog, ApiError};
use agentic_html_client::{
    Failure, Output, Project, http,
    local::{Record, VERSION, log::LOG_FILE},
    render::{BAD, CAUTION, GOOD, PLAIN},
};
use agentic_html_files::{DATA_FOLDER, exposed_folder};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::server;

const HEALTH_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    /// The loop works, but something is missing.
    Warn,
    Error,
}

#[derive(Debug, Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    level: Level,
    detail: String,
    /// What to do if the check fails.
    remedy: String,
}

impl Check {
    fn new(name: &'static str, finding: Result<String, Failure>, remedy: impl Into<String>) -> Self {
        let (level, detail) = match finding {
            Ok(detail) => (Level::Ok, detail),
            Err(failure) => (Level::Error, failure.message().lines().next().unwrap_or_default().to_owned()),
        };
        Self { name, ok: level == Level::Ok, level, detail, remedy: remedy.into() }
    }

    fn warning(name: &'static str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { name, ok: false, level: Level::Warn, detail: detail.into(), remedy: remedy.into() }
    }
}

pub(crate) async fn run(project: Result<Project, Failure>, output: Output) -> Result<ExitCode, Failure> {
    let remedy = "Run this inside the project, or name its folder with --project.";
    let apps = match &project {
        Ok(project) if project.has_data() && !has_older_server(project) => apps(project).await,
        _ => Vec::new(),
    };
    let mut checks = match project {
        Ok(project) => vec![
            Check::new("project", Ok(project.root.display().to_string()), remedy),
            data_folder(&project),
            database(&project).await,
            if project.server.is_some() {
                hosted_server(project).await
            } else {
                running_server(&project).await
            },
        ],
        Err(failure) => vec![Check::new("project", Err(failure), remedy)],
    };
    checks.extend(apps);
    checks.extend([settings(), loopback(), output.with_progress("Trying Chromium", renderer()).await]);

    let ok = checks.iter().all(|check| check.level != Level::Error);
    output.data(&json!({ "version": VERSION, "ok": ok, "checks": checks }), |text| {
        text.line(format!("agentic-html {VERSION}"));
        for check in &checks {
            let level = match check.level {
                Level::Ok => (GOOD, "ok   "),
                Level::Warn => (CAUTION, "warn "),
                Level::Error => (BAD, "error"),
            };
            text.parts(&[level, (PLAIN, &format!("{:11}", check.name)), (PLAIN, &check.detail)]);
            if !check.ok {
                text.line(format!("{:20}{}", "", check.remedy));
            }
        }
    })?;
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn data_folder(project: &Project) -> Check {
    let probe = || {
        let is_there = project.root.join(DATA_FOLDER).exists();
        let folder = if is_there { project.service_folder()? } else { project.root.clone() };
        tempfile::NamedTempFile::new_in(&folder)
            .and_then(|file| std::fs::write(file.path(), [0; 4096]))
            .map_err(|error| Failure::io(&format!("write in {}", folder.display()), &error))?;
        let what = if is_there { "holds the notes and versions" } else { "is writable" };
        Ok(format!("{} {what}", folder.display()))
    };
    match (probe(), exposed_folder(&project.root)) {
        (Ok(detail), exposed) if exposed.exists() => Check::warning(
            "data_folder",
            format!("{detail}. `git clean -x` would remove {}", exposed.display()),
            "Run `agentic-html stop`, and the next command moves it to .html-editor/.git/service. If that exists already, move one of the two aside.",
        ),
        (finding, _) => Check::new(
            "data_folder",
            finding,
            "Make .html-editor a folder that you can write to, free some space, or use another --project.",
        ),
    }
}

fn has_older_server(project: &Project) -> bool {
    Record::live(project).ok().flatten().is_some_and(|server| server.is_outdated())
}

/// One for each running app under review. A database that cannot be read is another check's finding.
async fn apps(project: &Project) -> Vec<Check> {
    let remedy = "Start its dev server on that port, or end the review with `agentic-html preview close`.";
    let check = |(origin, answers)| match answers {
        true => Check::new("app", Ok(format!("{origin} answers")), remedy),
        false => Check::warning("app", format!("nothing answers at {origin}"), remedy),
    };
    agentic_html_gateway::check_dev_servers(&project.root).await.into_iter().flatten().map(check).collect()
}

async fn database(project: &Project) -> Check {
    let finding = match project.has_data() {
        // To open it would migrate it, under a server that cannot use the result.
        true if has_older_server(project) => Ok("not checked while an older server uses it".to_owned()),
        true => agentic_html_gateway::check_database(&project.root)
            .await
            .map_err(|error| ApiError::from(error).into()),
        false => Ok("none yet; the first command makes it".to_owned()),
    };
    let remedy = "If a newer release wrote it, upgrade. Otherwise run `agentic-html stop` and move \
                  the data folder aside: pages are untouched, and their history starts again.";
    Check::new("database", finding, remedy)
}

async fn hosted_server(project: Project) -> Check {
    let finding = async {
        server::client(project, None)?.call(catalog::find("list_sessions")?, json!({ "limit": 1 })).await?;
        Ok("the hosted server answers, and takes the key".to_owned())
    };
    Check::new("server", finding.await, "Check --server and --api-key, or their variables.")
}

async fn running_server(project: &Project) -> Check {
    let remedy = format!("Read {LOG_FILE} in the data folder, run `agentic-html stop`, and try again.");
    let server = match Record::live(project) {
        Ok(Some(server)) => server,
        Ok(None) => {
            return Check::new("server", Ok("not running; the next command starts it".into()), remedy);
        }
        Err(failure) => return Check::new("server", Err(failure), remedy),
    };
    let (version, origin, pid) = (&server.version, server.origin(), server.pid);
    let detail = format!("version {version} at {origin}, process {pid}");
    match health(&server).await {
        Ok(()) if server.is_outdated() => {
            Check::warning("server", detail, "It is older than this program. Run `agentic-html stop`.")
        }
        finding => Check::new("server", finding.map(|()| detail), remedy),
    }
}

async fn health(server: &Record) -> Result<(), Failure> {
    let request =
        http::for_own_server()?.get(format!("{}/v1/health", server.origin())).timeout(HEALTH_TIMEOUT);
    let reply = async { request.send().await?.json::<Json>().await }.await;
    if reply.is_ok_and(|health| health["ok"] == true) {
        return Ok(());
    }
    Err(Failure::unavailable(format!("process {} does not answer at {}", server.pid, server.origin())))
}

fn settings() -> Check {
    let finding =
        server::Options::from_environment().map(|_| "the AGENTIC_HTML_* variables are valid".into());
    let remedy = "Correct or unset the variable. `agentic-html serve --help` names each flag's variable.";
    Check::new("settings", finding.map_err(Failure::from), remedy)
}

fn loopback() -> Check {
    let finding = TcpListener::bind("127.0.0.1:0")
        .map(|_| "a port can be opened on 127.0.0.1".into())
        .map_err(|error| Failure::io("listen on 127.0.0.1", &error));
    Check::new("loopback", finding, "Allow this program to listen on 127.0.0.1 in your sandbox or firewall.")
}

async fn renderer() -> Check {
    let remedy = "Install Chromium or Chrome and some fonts, or name a browser in AGENTIC_HTML_CHROMIUM. \
                  Until then `verify` and screenshots are unavailable; the gate still runs.";
    // Bad settings have a check of their own.
    let settings = server::Options::from_environment().map(|options| options.renderer.settings());
    match agentic_html_browser::self_test(settings.unwrap_or_default()).await {
        Ok(browser) => Check::new("renderer", Ok(format!("{} rendered a page", browser.display())), remedy),
        Err(error @ agentic_html_browser::RenderError::NoSandbox) => {
            let remedy = "Run the container with `--security-opt seccomp=deploy/seccomp.json`. Only where every page is trusted, set AGENTIC_HTML_BROWSER_NO_SANDBOX=1 instead.";
            Check::warning("renderer", error.to_string(), remedy)
        }
        Err(error) => Check::warning("renderer", error.to_string(), remedy),
    }
}
