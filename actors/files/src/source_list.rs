//! Which of the project's files may be sources. Checking a list costs far less than walking the project again.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use ignore::gitignore::gitconfig_excludes_path;

use crate::{
    Site, media,
    names::{has_dot_name, is_html, real_path},
    snapshot::{Stamp, was_still_by},
    walk,
};

pub(crate) const MOST_SOURCES: usize = 10_000;
const IGNORE_FILES: [&str; 2] = [".gitignore", ".git/info/exclude"];

pub struct SourceList {
    /// Each path with its place, those nearest to the top first.
    pub(crate) files: Vec<(String, PathBuf)>,
    /// `None` if a change to one of its inputs might not show.
    made_from: Option<Inputs>,
}

/// What a list follows from, as it was then.
struct Inputs {
    folders: Vec<Stamped>,
    ignore_files: Vec<Stamped>,
}

type Stamped = (PathBuf, Option<Stamp>);

impl SourceList {
    pub fn of(site: &Site) -> Self {
        let (started, walk::Listing { files, folders }) = (SystemTime::now(), walk::files_in(site.base()));
        // The walk follows no link, so one can lie only on the way to its start.
        let is_direct = real_path(site.base()).is_ok_and(|real| real == site.base());
        let files = files
            .into_iter()
            .filter(|file| is_direct && file.to_str().is_some())
            .filter(|file| media::named_type_of(file).is_none_or(media::is_text))
            .map(|file| (site.path_of(&file), file))
            .filter(|(path, _)| !has_dot_name(path.as_ref()));
        // Some will prove too large.
        Self { files: files.take(2 * MOST_SOURCES).collect(), made_from: made_from(site, folders, started) }
    }

    pub fn pages(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, place)| is_html(place)).map(|(path, _)| path.as_str())
    }

    pub fn is_current(&self) -> bool {
        self.holds_in(|_| true)
    }

    /// Whether a new list would have the file too. `false` if that would take a walk to tell.
    pub fn still_has(&self, path: &str) -> bool {
        let listed = self.files.iter().find(|(listed, _)| listed == path);
        listed.is_some_and(|(_, place)| self.holds_in(|folder| place.starts_with(folder)))
    }

    fn holds_in(&self, matters: impl Fn(&Path) -> bool) -> bool {
        self.made_from.as_ref().is_some_and(|Inputs { folders, ignore_files }| {
            let folders = folders.iter().filter(|(folder, _)| matters(folder));
            folders.chain(ignore_files).all(|(path, was)| stamp(path) == *was)
        })
    }
}

fn made_from(site: &Site, folders: Vec<PathBuf>, started: SystemTime) -> Option<Inputs> {
    // On Windows, a FAT folder's time does not move with its entries.
    if cfg!(windows) || folders.is_empty() || folders.len() > MOST_SOURCES {
        return None;
    }
    let rules_in = |folder: &Path| IGNORE_FILES.map(|name| folder.join(name));
    // A new one in a listed folder shows in that folder's time.
    let inner: Vec<_> = folders.iter().skip(1).flat_map(|it| rules_in(it)).filter(|it| it.exists()).collect();
    let outer = site.base().ancestors().flat_map(rules_in).chain(gitconfig_excludes_path());
    let stamped = |path: PathBuf| {
        let stamp = stamp(&path);
        stamp.is_none_or(|(_, changed)| was_still_by(changed, started)).then_some((path, stamp))
    };
    Some(Inputs {
        folders: folders.into_iter().map(stamped).collect::<Option<_>>()?,
        ignore_files: inner.into_iter().chain(outer).map(stamped).collect::<Option<_>>()?,
    })
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::{fs, time::Duration};

    use agentic_html_model::{Hash, SourceFile};

    use super::*;

    /// A project in a repository, in which nothing has changed since `changed`.
    fn project(changed: SystemTime) -> (tempfile::TempDir, Site) {
        let repository = tempfile::tempdir().unwrap();
        let project = repository.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(project.join("src/deep")).unwrap();
        for file in ["index.html", "src/a.scss", "src/built.css"] {
            fs::write(project.join(file), "text").unwrap();
        }
        fs::write(project.join("src/.gitignore"), "built.css").unwrap();
        for path in ["", "src", "src/deep", "src/.gitignore"] {
            fs::File::open(project.join(path)).unwrap().set_modified(changed).unwrap();
        }
        (repository, Site::of(&project, &SourceFile::new("index.html".into(), Hash::of(b""))))
    }

    #[test]
    fn a_list_lasts_until_a_file_comes_or_a_rule_changes() {
        for (written, lasts, lasts_for_the_file) in [
            ("src/a.scss", true, true),
            ("src/deep/new.scss", false, true),
            ("src/.gitignore", false, false),
            ("src/deep/.gitignore", false, true),
            (".gitignore", false, false),
            ("../.gitignore", false, false),
        ] {
            let (_repository, site) = project(SystemTime::now() - Duration::from_mins(1));
            let list = SourceList::of(&site);
            assert!(list.is_current() && list.still_has("src/a.scss") && !list.still_has("src/built.css"));
            fs::write(site.base().join(written), "a.scss").unwrap();
            assert_eq!(
                (list.is_current(), list.still_has("src/a.scss")),
                (lasts, lasts_for_the_file),
                "{written}"
            );
        }
    }

    #[test]
    fn a_list_of_folders_that_had_not_held_still_is_never_current() {
        let (_repository, site) = project(SystemTime::now() + Duration::from_mins(1));
        assert!(!SourceList::of(&site).is_current());
    }
}
