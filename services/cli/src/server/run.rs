//! `agentic-html serve`, whether a person ran it or a client did.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, TcpListener},
    path::Path,
    time::Duration,
};

use agentic_html_catalog::ApiError;
use agentic_html_client::{
    Failure, Lock, Output, Project,
    local::{Record, VERSION, copies, dismiss, lock_to_own, lock_to_start, log},
    platform::{self, StopSignals},
};
use agentic_html_gateway::{Server, Telemetry};
use agentic_html_proto::v1::ErrorCode;
use serde_json::json;

use super::options::{DEFAULT_PORT, Options};

const HOUSEKEEPING: Duration = Duration::from_millis(500);

pub(crate) async fn serve(options: Options, project: &Project, output: Output) -> Result<(), Failure> {
    if options.background {
        platform::detach();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::allocator::tune();
    let outcome = run_observed(&options, project, output).await;
    if let (true, Err(failure)) = (options.background, &outcome) {
        // The client that started us reads this, if it is still waiting.
        let _ = writeln!(io::stdout(), "{}", failure.0);
    }
    outcome
}

async fn run_observed(options: &Options, project: &Project, output: Output) -> Result<(), Failure> {
    options.check()?;
    let telemetry =
        Telemetry::start(options.telemetry.settings(options.background)).await.map_err(ApiError::from)?;
    let outcome = run(options, project, output).await;
    telemetry.stop().await;
    outcome
}

async fn run(options: &Options, project: &Project, output: Output) -> Result<(), Failure> {
    // A background server's client holds this lock for it.
    let starting = if options.background { None } else { Some(make_room(options, project).await?) };
    let folder = project.service_folder()?;
    let ownership = take_ownership(project, &folder).await?;
    let mut signals = StopSignals::listen().map_err(|error| Failure::io("listen for signals", &error))?;
    let (server, token) = start(options, project, &folder).await?;

    let record = Record {
        host: Some(server.address().ip())
            .filter(|ip| !ip.is_unspecified())
            .unwrap_or(Ipv4Addr::LOCALHOST.into()),
        port: server.address().port(),
        pid: std::process::id(),
        version: VERSION.to_owned(),
        token,
        background: options.background,
        project: project.root.to_string_lossy().into(),
    };
    let published = record.publish(&folder)?;
    drop(starting);
    let (url, root) = (server.url(), project.root.display().to_string());
    tracing::info!(%url, project = root, version = VERSION, "serving");
    if !options.background {
        output.data(&json!({ "url": url, "port": record.port, "project": root }), |text| {
            text.line(format!("Serving {root} at {url}"));
            text.line("Open a page with `agentic-html preview <file>`. Ctrl-C stops the server.");
        })?;
    }

    let outcome = tokio::select! {
        () = signals.next() => Ok("a signal"),
        () = server.stop_requested() => Ok("a request"),
        outcome = keep_house(&server, options, &ownership, &folder) => outcome,
    };
    tracing::info!(cause = outcome.as_ref().map_or_else(Failure::message, |cause| *cause), "stopping");
    // Clients stop coming before the port is free for another program to take.
    drop(published);
    tokio::select! {
        () = server.shutdown() => {}
        () = signals.next() => tracing::warn!("stopping without waiting for calls in progress"),
    }
    outcome.map(drop)
}

/// Stops a background server, and returns the lock that keeps clients from starting another.
async fn make_room(options: &Options, project: &Project) -> Result<Lock, Failure> {
    let starting = lock_to_start(&project.service_folder()?).await?;
    let Some(running) = Record::live(project)? else { return Ok(starting) };
    let conflict = |message| Err(Failure::new(ErrorCode::PreviewPortConflict, message));
    if !running.background {
        let (origin, pid) = (running.origin(), running.pid);
        return conflict(format!(
            "Process {pid} already serves this project at {origin}. Use it, or run `agentic-html stop`."
        ));
    }
    // A server that works is not given up for one that cannot start.
    let port = options.port.unwrap_or(DEFAULT_PORT);
    let is_taken = || {
        TcpListener::bind((options.host, port)).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
    };
    if port != running.port && is_taken() {
        return conflict(format!("Port {port} is in use. Choose another with --port."));
    }
    dismiss(&running, project).await?;
    Ok(starting)
}

/// A copy gives up its original's port and links first. Its stamp comes last, so a crash repeats that.
async fn take_ownership(project: &Project, folder: &Path) -> Result<Lock, Failure> {
    let is_copy = copies::is_copy(folder);
    if is_copy {
        copies::part_from_original(folder)
            .map_err(|error| Failure::io(&format!("part {} from its original", folder.display()), &error))?;
    }
    let ownership = lock_to_own(folder).await?;
    if is_copy {
        agentic_html_gateway::end_local_links(&project.root).await.map_err(ApiError::from)?;
    }
    copies::stamp(folder)?;
    Ok(ownership)
}

/// The server and its token.
async fn start(options: &Options, project: &Project, folder: &Path) -> Result<(Server, String), Failure> {
    let start_on = async |port| {
        let settings = options.settings(project, port);
        let token = settings.token.clone();
        Server::start(settings).await.map(|server| (server, token))
    };
    let started = match (options.port, options.background) {
        (Some(port), _) => start_on(port).await,
        (None, false) => start_on(DEFAULT_PORT).await,
        // On its old port, the URLs that people have open work again.
        (None, true) => match start_on(Record::last_port(folder).unwrap_or(0)).await {
            Err(error) if error.code() == ErrorCode::PreviewPortConflict => start_on(0).await,
            started => started,
        },
    };
    Ok(started.map_err(ApiError::from)?)
}

/// Returns when the server has no reason to stay.
async fn keep_house(
    server: &Server,
    options: &Options,
    ownership: &Lock,
    folder: &Path,
) -> Result<&'static str, Failure> {
    loop {
        tokio::time::sleep(HOUSEKEEPING).await;
        // Changes to a deleted database would be acknowledged and then lost.
        if ownership.is_lost() {
            let message = format!("The data folder {} was moved or deleted.", folder.display());
            return Err(Failure::new(ErrorCode::FileNotAccessible, message));
        }
        if options.background {
            log::trim(folder);
            if server.is_idle(Duration::from_secs(options.idle_s)).await {
                return Ok("being idle");
            }
        }
    }
}
