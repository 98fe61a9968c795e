//! The command registry, and the transports through which calls reach it.
//!
//! A transport only translates. It hands the registry a command, a caller and a message, and gets back a
//! message or a [`CallError`].

mod body;
mod caller;
mod cluster;
mod commands;
mod connection;
mod error;
mod grpc;
mod http;
pub mod inspection;
mod listeners;
mod origins;
mod present;
mod preview_ports;
mod readiness;
mod registry;
mod relocation;
mod server;
mod settings;
mod storage;
mod telemetry;
mod tls;
mod workload;

pub use agentic_html_accounts::identity::OidcSettings;
pub use agentic_html_notifications::{
    Settings as NotificationSettings,
    mail::MailSettings,
    webhooks::{Reach, WebhookSettings},
};
pub use agentic_html_session::Limits;

pub use self::{
    commands::sketch::{
        describe as describe_sketch, edits::operations_in, exports::exported as export_sketch,
    },
    error::CallError,
    relocation::{end_local_links, move_into_tenant},
    server::{Server, administer},
    settings::{Access, Advertised, ClusterSettings, Settings, SketchSettings, TlsSettings},
    storage::{check_database, check_dev_servers},
    telemetry::{LogFormat, Telemetry, TelemetrySettings},
};
