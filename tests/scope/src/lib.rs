//! How much the tests try, and where they find outside data.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Whether this is `tests/run --full`.
pub fn is_full_run() -> bool {
    env::var_os("AGENTIC_HTML_TEST_FULL").is_some_and(|value| value == "1")
}

pub fn count<T>(quick: T, full: T) -> T {
    if is_full_run() { full } else { quick }
}

/// A folder of the outside data. If it is missing, CI fails and any other run says so.
pub fn outside_data(folder: &str) -> Option<PathBuf> {
    let data = env::var_os("AGENTIC_HTML_TEST_DATA").unwrap_or("../shared".into());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(data).join(folder);
    if !folder.is_dir() {
        assert!(env::var_os("CI").is_none(), "CI needs {}", folder.display());
        not_tested(&format!("there is no {}; set AGENTIC_HTML_TEST_DATA", folder.display()));
    }
    folder.is_dir().then_some(folder)
}

/// Unlike `eprintln!`, this gets past the test runner's capture.
pub fn not_tested(why: &str) {
    let _ = writeln!(io::stderr(), "NOT TESTED: {why}");
}
