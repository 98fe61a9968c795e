//! Running the one server of a project, or a hosted one.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod hosting;
mod notifications;
mod options;
mod relocate;
mod renderer;
mod run;
mod telemetry;

use agentic_html_client::{Client, Failure, Project};

pub(crate) use self::{options::Options, relocate::Relocation, run::serve};

/// One that starts this program as the project's server, if need be.
pub(crate) fn client(project: Project, identity: Option<String>) -> Result<Client, Failure> {
    Client::new(project, identity, || Options::from_environment().map(drop))
}
