//! The one server of a project: running it, finding it, starting it in the background, stopping it.

mod copies;
mod hosting;
mod launch;
mod log;
mod options;
mod presence;
mod relocate;
mod renderer;
mod run;
mod telemetry;

pub(crate) use self::{
    launch::{find_or_start, stop, stop_quietly},
    log::LOG_FILE,
    options::Options,
    presence::Record,
    relocate::Relocation,
    run::serve,
};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
