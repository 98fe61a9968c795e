//! Each kind of bad input gets a typed error that names the cause, and leaves no trace.

mod arguments;
mod as_saved;
#[cfg(target_os = "linux")]
mod far_over;
mod files;
#[cfg(target_os = "linux")]
mod full_disk;
mod limits;

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Served, string};

/// All that a refusal must leave as it was. Only a server that is up can tell it.
fn footprint(served: &Served) -> Json {
    let sessions = served.data("list_sessions", json!({}))["sessions"].take();
    let sessions = sessions.as_array().unwrap().iter().map(|session| {
        let history = served.data("get_version_history", json!({ "session_id": session["session_id"] }));
        let notes = served.data("get_annotations", json!({ "version_id": session["latest_version_id"] }));
        json!([history["versions"], notes])
    });
    let files = served.project.entries().into_iter().map(|name| {
        let bytes = fs::read(served.project.root.join(&name)).unwrap_or_default();
        json!([name, String::from_utf8_lossy(&bytes)])
    });
    json!({ "sessions": sessions.collect::<Json>(), "files": files.collect::<Json>() })
}

/// Makes a call that must fail with `code`, name `cause` in its message, and change nothing.
#[track_caller]
fn refused(served: &Served, command: &str, arguments: Json, code: &str, cause: &str) -> Json {
    let before = footprint(served);
    let Err(error) = served.call(command, arguments) else { panic!("{command} was not refused for {cause}") };
    assert!(
        error["code"] == code && string(&error["message"]).contains(cause),
        "not {code} {cause}: {error}"
    );
    assert!(footprint(served) == before, "{command} left a trace: {error}");
    error
}

fn append(version: &str, content: &str) -> Json {
    json!({ "version_id": version, "patches": [{ "selector": "h1", "action": "append", "content": content }] })
}
