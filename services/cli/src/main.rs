//! The `agentic-html` binary: the server, and the clients that find or start it.

mod admin;
mod demo;
mod doctor;
mod inspect;
mod mcp;
mod operate;
mod server;
mod site;
mod sketch;
mod syntax;
mod usage;

use std::process::ExitCode;

use agentic_html_client::{Failure, Output, Project, call, check, local, platform, skills};

use self::syntax::{Action, Invocation};

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let output = Output::new(syntax::wants_json(&words));
    let outcome = syntax::parse(words).and_then(|invocation| run(invocation, output));
    outcome.unwrap_or_else(|failure| {
        output.failure(&failure);
        ExitCode::FAILURE
    })
}

fn run(invocation: Invocation, output: Output) -> Result<ExitCode, Failure> {
    // A client makes one call at a time, and starts sooner without worker threads.
    let mut runtime = match invocation.action {
        Action::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build().map_err(|error| Failure::io("start a runtime", &error))?;
    let outcome = runtime.block_on(act(invocation, output));
    // A read of stdin cannot be cancelled, so waiting for it could hang.
    runtime.shutdown_background();
    outcome
}

async fn act(
    Invocation { action, project, server }: Invocation,
    output: Output,
) -> Result<ExitCode, Failure> {
    platform::adjust_process_limits();
    let project =
        || Project::find(project.as_deref()).map(|project| Project { server: server.clone(), ..project });
    match action {
        Action::Help(text) => output.styled(&text)?,
        Action::Call(call, Some(database)) if server.is_none() => {
            admin::run(call, database, &project()?, output).await?;
        }
        Action::Call(call, _) => call::run(call, &server::client(project()?, None)?, output).await?,
        Action::Check(options) => return check::run(&options, server.clone(), output).await,
        Action::Serve(options) => server::serve(*options, &project()?, output).await?,
        Action::Stop => local::stop(&project()?, output).await?,
        Action::MoveToTenant(relocation) => relocation.run(&project()?, output).await?,
        Action::Inspect(options) => return Ok(inspect::run(&options, project(), output).await),
        Action::Operate(options) => return operate::run(&options, output).await,
        Action::Mcp(mcp::Options { site: Some(url), site_options, list_tools, .. }) => {
            site::mcp::run(&url, &site_options, list_tools, output).await?;
        }
        Action::Mcp(mcp::Options { napkin: Some(path), list_tools: false, .. }) => {
            sketch::serve_file(path).await?;
        }
        Action::Mcp(options) if options.list_tools => mcp::list_tools(&options, output)?,
        Action::Mcp(options) => mcp::serve(&options, project()?).await?,
        Action::Doctor => return doctor::run(project(), output).await,
        Action::Skills(command) => skills::run(&command, project, &syntax::variables_of_mcp(), output)?,
        Action::Demo => demo::run(output).await?,
        Action::Completions { shell } => output.document(syntax::completions(shell).as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
