//! The command registry, and the doors through which calls reach it.
//!
//! A door only translates. It hands the registry a command, a caller and a message, and gets back a
//! message or an [`ApiError`].

mod caller;
pub mod catalog;
mod commands;
mod error;
mod gateway;
mod grpc;
mod hosting;
mod http;
pub mod inspection;
mod listeners;
pub mod mcp;
mod origins;
mod registry;
mod relocation;
mod server;
mod settings;
mod storage;
mod telemetry;
mod tls;

pub use agentic_html_session::Limits;
pub use agentic_html_store::new_secret;

pub use self::{
    caller::CLIENT_HEADER,
    commands::sketch::{
        SketchSettings, describe as describe_sketch, edits::operations_in, exports::exported as export_sketch,
    },
    error::ApiError,
    relocation::move_into_tenant,
    server::{Server, administer},
    settings::{Access, ClusterSettings, OidcSettings, Settings, TlsSettings},
    storage::{DATA_FOLDER, DATABASE_FILE, check_database, data_folder},
    telemetry::{LogFormat, Telemetry, TelemetrySettings},
};
