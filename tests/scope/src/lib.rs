//! How much the tests try, where they find outside data, and how they say that they were skipped.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

/// Whether this is `tests/run --full`.
pub fn is_full_run() -> bool {
    env::var_os("AGENTIC_HTML_TEST_FULL").is_some_and(|value| value == "1")
}

pub fn count<T>(quick: T, full: T) -> T {
    if is_full_run() { full } else { quick }
}

/// A folder of the outside data. If it is missing or empty, the test is [`not_tested`].
pub fn outside_data(folder: &str) -> Option<PathBuf> {
    let data = env::var_os("AGENTIC_HTML_TEST_DATA").unwrap_or("../shared".into());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(data).join(folder);
    let has_files = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    if !has_files {
        not_tested(&format!("there is nothing in {}; set AGENTIC_HTML_TEST_DATA", folder.display()));
    }
    has_files.then_some(folder)
}

/// Says that this test was skipped. In CI it fails instead.
pub fn not_tested(why: &str) {
    assert!(env::var_os("CI").is_none(), "CI may not skip this test: {why}");
    report_skip(why);
}

/// Says that this test was skipped for want of a privilege. CI allows it, since containers seldom have one.
pub fn lacks_privilege(to: &str) {
    report_skip(&format!("this user may not {to}"));
}

/// Unlike `eprintln!`, this gets past the test runner's capture.
fn report_skip(why: &str) {
    let _ = writeln!(io::stderr(), "SKIPPED {}: {why}", thread::current().name().unwrap_or("a test"));
}
