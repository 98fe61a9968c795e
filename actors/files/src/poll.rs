//! Finds changes by looking, in folders from which no events come.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    names::{any_page_in, has_dot_name, is_html},
    snapshot::{Stamp, was_still_by},
};

/// A large site on a slow mount is looked at less often, so that looking takes a tenth of the time at most.
pub(crate) fn pause_after(round: Duration) -> Duration {
    (9 * round).clamp(Duration::from_millis(250), Duration::from_mins(1))
}

/// How each path looked in the last round.
#[derive(Default)]
pub(crate) struct Poll(HashMap<PathBuf, Look>);

impl Poll {
    /// Those that look different now. A new one counts too, since it may have changed after it was read.
    pub(crate) fn changed(&mut self, paths: HashSet<PathBuf>) -> Vec<PathBuf> {
        let now: HashMap<_, _> = paths.into_iter().map(|path| (path.clone(), Look::at(&path))).collect();
        let changed = now.iter().filter(|(path, look)| self.0.get(*path) != Some(look));
        let changed = changed.map(|(path, _)| path.clone()).collect();
        self.0 = now;
        changed
    }
}

#[derive(PartialEq)]
enum Look {
    Nothing,
    /// A second save within one tick of a coarse clock leaves the stamp alone. So a file is reported once more
    /// when it has become still.
    File {
        stamp: Stamp,
        is_still: bool,
    },
    PagesAndFolders(BTreeSet<OsString>),
}

impl Look {
    fn at(path: &Path) -> Self {
        let look = match path.parent().filter(|folder| any_page_in(folder) == path) {
            Some(folder) => Self::at_folder(folder),
            None => Self::at_file(path),
        };
        look.unwrap_or(Self::Nothing)
    }

    fn at_file(path: &Path) -> Option<Self> {
        let cached = path.metadata().ok().filter(fs::Metadata::is_file)?;
        // NFS answers from its cache for up to a minute, except about a file that is being opened.
        let opened = cfg!(unix).then(|| File::open(path).and_then(|file| file.metadata()).ok());
        let metadata = opened.flatten().unwrap_or(cached);
        let changed = metadata.modified().ok()?;
        Some(Self::File {
            stamp: (metadata.len(), changed),
            is_still: was_still_by(changed, SystemTime::now()),
        })
    }

    fn at_folder(folder: &Path) -> Option<Self> {
        let counts = |entry: &fs::DirEntry| {
            let name = PathBuf::from(entry.file_name());
            !has_dot_name(&name) && (is_html(&name) || entry.file_type().is_ok_and(|kind| kind.is_dir()))
        };
        let entries = fs::read_dir(folder).ok()?.flatten().filter(counts);
        Some(Self::PagesAndFolders(entries.map(|entry| entry.file_name()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_each_change_to_a_path_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let [page, sheet, any_page] = ["page.html", "a.css", "*"].map(|name| folder.path().join(name));
        // Dated long ago, so that no file becomes still in the middle of the test.
        let save = |file: &Path, text: &str, second: u64| {
            fs::write(file, text).unwrap();
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + second);
            File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
        };
        let mut poll = Poll::default();
        let mut changed = || poll.changed([&page, &sheet, &any_page].map(PathBuf::clone).into());

        save(&page, "one", 0);
        assert_eq!(changed().len(), 3);
        save(&folder.path().join("notes.txt"), "", 0);
        assert!(changed().is_empty());
        save(&page, "two", 1);
        assert_eq!(changed(), [&*page]);
        save(&page, "three", 1);
        assert_eq!(changed(), [&*page]);
        save(&sheet, "", 0);
        assert_eq!(changed(), [&*sheet]);
        fs::remove_file(&sheet).unwrap();
        assert_eq!(changed(), [&*sheet]);
        save(&folder.path().join("new.html"), "", 0);
        assert_eq!(changed(), [&*any_page]);
        fs::create_dir(folder.path().join("blog")).unwrap();
        assert_eq!(changed(), [&*any_page]);
    }
}
