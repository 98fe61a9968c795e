//! Starts and stops the project's server from outside it.

use std::{io, path::Path, time::Duration};

use agentic_html_catalog::ApiError;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep};

use super::{
    log,
    presence::{Record, lock_to_own, lock_to_start},
};
use crate::{
    failure::Failure,
    http,
    lock::{LOCK_TIMEOUT, POLL},
    output::Output,
    platform,
    project::Project,
};

/// A server's settings are our variables, and a bad one is better reported from here than in its log.
pub type CheckSettings = fn() -> Result<(), ApiError>;

const STOP_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn find_or_start(
    project: &Project,
    check_settings: CheckSettings,
) -> Result<Record, Failure> {
    // A server that someone started by hand is theirs to replace.
    let is_stale = |server: &Record| server.is_outdated() || server.project != project.root.to_string_lossy();
    let will_do = |server: &Record| !(server.background && is_stale(server));
    if let Some(server) = Record::live(project)?.filter(will_do) {
        return Ok(server);
    }
    let _starting = lock_to_start(&project.service_folder()?).await?;
    match Record::live(project)? {
        Some(server) if will_do(&server) => return Ok(server),
        Some(stale) => dismiss(&stale, project).await?,
        None => {}
    }
    check_settings()?;
    // The folder may have moved, now that no server uses it.
    start(project, &project.service_folder()?).await
}

async fn start(project: &Project, folder: &Path) -> Result<Record, Failure> {
    let failed = |error| Failure::io("start the background server", &error);
    let words = ["serve".as_ref(), "--background".as_ref(), "--project".as_ref(), project.root.as_os_str()];
    let ((said, stdout), stderr) = (io::pipe().map_err(failed)?, log::open(folder).map_err(failed)?);
    let mut child = platform::start_detached(&words, folder, stdout, stderr).map_err(failed)?;

    let see_log = format!("See {}.", folder.join(log::LOG_FILE).display());
    let deadline = Instant::now() + 2 * LOCK_TIMEOUT;
    loop {
        let exit = child.try_wait().map_err(failed)?;
        if let Some(server) = Record::live(project)? {
            return Ok(server);
        }
        if let Some(status) = exit {
            // It says why on stdout, which works even when the log's disk is full.
            return Err(serde_json::from_reader::<_, Json>(said).map_or_else(
                |_| Failure::unavailable(format!("The background server ended with {status}. {see_log}")),
                Failure,
            ));
        }
        if Instant::now() > deadline {
            platform::kill(child).map_err(failed)?;
            return Err(Failure::unavailable(format!("The background server did not start. {see_log}")));
        }
        sleep(POLL).await;
    }
}

/// Asks the server to stop, and returns once it has let go of the database. The caller holds the
/// lock to start, or a successor could take the database first.
pub async fn dismiss(server: &Record, project: &Project) -> Result<(), Failure> {
    let request =
        http::for_own_server()?.post(format!("{}/v1/stop", server.origin())).bearer_auth(&server.token);
    let asked = request.timeout(STOP_TIMEOUT).send().await.and_then(reqwest::Response::error_for_status);
    if let Err(error) = asked {
        // It may have been leaving anyway.
        sleep(10 * POLL).await;
        if Record::live(project)?.is_some() {
            let pid = server.pid;
            return Err(Failure::unavailable(format!(
                "The server did not stop: {error}. End process {pid}."
            )));
        }
    }
    lock_to_own(&project.service_folder()?).await.map(drop)
}

/// Gives the server that was running, if any.
pub async fn stop_quietly(project: &Project) -> Result<Option<Record>, Failure> {
    if !project.has_data() {
        return Ok(None);
    }
    let _starting = lock_to_start(&project.service_folder()?).await?;
    let running = Record::live(project)?;
    if let Some(server) = &running {
        dismiss(server, project).await?;
    }
    Ok(running)
}

/// `agentic-html stop`
pub async fn stop(project: &Project, output: Output) -> Result<(), Failure> {
    let stopped = stop_quietly(project).await?;
    output.data(&json!({ "stopped": stopped.is_some() }), |text| match &stopped {
        Some(server) => text.line(format!("Stopped the server at {}", server.origin())),
        None => text.line(format!("No server is running for {}", project.root.display())),
    })
}
