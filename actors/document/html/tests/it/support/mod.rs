//! What the tests of parsing and patching share.

pub(crate) mod dom;

use std::fs;

use agentic_html_engine::Edit;

/// The files in a folder of the outside data, by name. Without that data there are none, and the test is skipped.
pub(crate) fn outside_files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let Some(folder) = agentic_html_scope::outside_data(folder) else { return Vec::new() };
    let read = |file: fs::DirEntry| (file.file_name().display().to_string(), fs::read(file.path()).unwrap());
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| read(file.unwrap())).collect();
    files.sort();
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
