//! What a coding agent's sandbox keeps a command from doing, and what the agent can do about it.

use std::{
    fs, io,
    net::{Ipv4Addr, TcpListener},
};

use agentic_html_proto::v1::ErrorCode;

use crate::failure::Failure;

const NO_NETWORK: &str = "A sandbox forbids this command to use the network, even on 127.0.0.1, so it can neither \
    start nor reach a server. Use the MCP tools, which run outside the sandbox and which `agentic-html skills \
    install` sets up, or ask to run this command outside it. In Codex, the person can instead set \
    `sandbox_workspace_write.network_access` to true and keep `agentic-html serve` running in a terminal.";

const SHORT_LIFE: &str = "warning: This sandbox ends a server with the command that started it, so the URL works \
    only during `agentic-html wait`. Use the MCP tools, or have the person run `agentic-html serve` in a terminal.";

/// Puts the cause in place of a failure that only looks like a busy port, a server that is away or a bad file.
pub(crate) fn explain(failure: Failure) -> Failure {
    let may_be_its_doing =
        matches!(failure.code(), "UNAVAILABLE" | "PREVIEW_PORT_CONFLICT" | "FILE_NOT_ACCESSIBLE");
    if may_be_its_doing && forbids_sockets() {
        Failure::new(ErrorCode::Forbidden, NO_NETWORK)
    } else {
        failure
    }
}

fn forbids_sockets() -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

/// On Linux, Codex is the first process of a namespace that it makes for each command, and that ends with it.
pub(crate) fn warning_for_a_new_server() -> Option<&'static str> {
    fs::read_to_string("/proc/1/comm").is_ok_and(|name| name.starts_with("codex")).then_some(SHORT_LIFE)
}
