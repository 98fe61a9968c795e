//! What the tests of parsing and patching share.

pub(crate) mod dom;

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs};

use agentic_html_engine::Edit;

/// The files in a folder of the outside data, by name. Without that data there are none, and CI fails.
pub(crate) fn outside_files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let beside_checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../../shared");
    let folder =
        PathBuf::from(env::var_os("AGENTIC_HTML_TEST_DATA").unwrap_or(beside_checkout.into())).join(folder);
    let Ok(files) = fs::read_dir(&folder) else {
        assert!(env::var_os("CI").is_none(), "CI needs {}", folder.display());
        // Unlike `eprintln!`, this gets past the test runner's capture.
        writeln!(std::io::stderr(), "SKIPPED: no {}; set AGENTIC_HTML_TEST_DATA", folder.display()).unwrap();
        return Vec::new();
    };
    let read = |file: fs::DirEntry| (file.file_name().display().to_string(), fs::read(file.path()).unwrap());
    let mut files: Vec<_> = files.map(|file| read(file.unwrap())).collect();
    files.sort();
    assert!(!files.is_empty(), "{} is empty", folder.display());
    files
}

/// The old bytes with only the edit's splices made.
pub(crate) fn replay(old: &[u8], new: &[u8], edit: &Edit) -> Vec<u8> {
    let (mut bytes, mut at) = (Vec::new(), 0);
    for splice in &edit.splices {
        bytes.extend(&old[at..splice.old.start]);
        assert_eq!(bytes.len(), splice.new.start);
        bytes.extend(&new[splice.new.clone()]);
        at = splice.old.end;
    }
    [&bytes, &old[at..]].concat()
}
