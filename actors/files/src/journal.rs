//! Writes several files, all or none, also across a crash.
//!
//! A journal beside the page lists the files, and its name says how far the write has come. The old
//! files stay beside the new ones until the last is in place, so until then it can be taken back.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_model::Hash;
use serde::{Deserialize, Serialize};

use crate::{
    FileError, FileId, Result, WorkingCopy,
    disk::check_writable,
    portable::folded,
    sharing::{check_replaceable, rename},
    snapshot::Snapshot,
    swap::{Swap, Swapped, if_present, remove_if_present, sync, sync_folder},
};

pub struct FileWrite {
    pub file: FileId,
    /// What the file must hold for the write to go ahead. `None` if it must not exist.
    pub from: Option<Hash>,
    /// `None` deletes it.
    pub bytes: Option<Arc<[u8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    Written,
    /// A file held someone else's bytes, so every file is as it was.
    Declined,
}

/// New bytes that wait beside their files. Dropping it removes them.
pub struct Staged(Option<Journal>);

impl Staged {
    /// After an error, [`WorkingCopy::resume`] or [`WorkingCopy::roll_back`] takes it from there.
    pub fn apply(mut self) -> Result<Outcome> {
        self.0.take().map_or(Ok(Outcome::Written), Journal::apply)
    }

    /// [`Self::apply`], up to where every file is in place. `None` is [`Outcome::Declined`].
    pub fn swap_in(mut self) -> Result<Option<Leftovers>> {
        self.0.take().map_or(Ok(Some(Leftovers(None))), Journal::swap_in)
    }
}

/// The journal and the old files of a write that is done. If they are not cleared, the next write does it.
#[must_use]
pub struct Leftovers(Option<(Journal, Vec<Option<Snapshot>>)>);

impl Leftovers {
    pub fn clear(self) -> Result<()> {
        self.0.map_or(Ok(()), |(journal, displaced)| journal.clear(displaced))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(Journal::roll_back) {
            tracing::warn!(%error, "could not remove a staged file");
        }
    }
}

pub(crate) fn stage(copy: &WorkingCopy, mut writes: Vec<FileWrite>) -> Result<Staged> {
    if let Some(earlier) = Journal::find(copy)? {
        earlier.roll_back()?;
    }
    // The page is swapped last, so whoever reloads on its change finds its assets in place.
    writes.sort_by(|a, b| a.file.cmp(&b.file));
    let (mut entries, mut swaps) = (Vec::new(), Vec::new());
    let (mut contents, mut made) = (BTreeMap::new(), BTreeSet::new());
    for FileWrite { file, from, bytes } in writes {
        let (target, to) = (copy.target(&file)?, bytes.as_deref().map(Hash::of));
        // Two URLs may lead to one file.
        if from != to && !contents.contains_key(&target) {
            if from.is_some() {
                check_writable(&target)?;
                check_replaceable(&target).map_err(FileError::at(&target))?;
            } else if cfg!(not(target_os = "linux")) && !made.insert(folded(&target.to_string_lossy())) {
                let fault = "another new file has its name in other case, so give one of them another name";
                return Err(FileError::Io(target, io::Error::other(fault)));
            }
            swaps.push(Swap::new(
                staged_path(&copy.session, &target, entries.len()),
                target.clone(),
                from,
                to,
            ));
            entries.push(Entry { file, from, to });
            contents.insert(target, bytes);
        }
    }
    if entries.is_empty() {
        return Ok(Staged(None));
    }

    let staged = Staged(Some(Journal { copy: copy.clone(), phase: Phase::Staged, entries, swaps }));
    if let Some(journal) = &staged.0 {
        journal.write(&contents)?;
    }
    Ok(staged)
}

pub(crate) fn resume(copy: &WorkingCopy) -> Result<Option<Outcome>> {
    Journal::find(copy)?.map(Journal::apply).transpose()
}

pub(crate) fn roll_back(copy: &WorkingCopy) -> Result<()> {
    match Journal::find(copy)? {
        Some(journal) => journal.roll_back(),
        // A power cut can take the journal of a lone file and leave its staged bytes.
        None => {
            let staged = staged_path(&copy.session, copy.page.path(), 0);
            remove_if_present(&staged).map_err(FileError::at(&staged))
        }
    }
}

fn staged_path(session: &str, target: &Path, index: usize) -> PathBuf {
    let number = if index == 0 { String::new() } else { format!(".{index}") };
    target.with_file_name(format!(".agentic-html-{session}{number}.swap"))
}

fn journal_path(copy: &WorkingCopy, phase: Phase) -> PathBuf {
    let phase = match phase {
        Phase::Staged => "staged",
        Phase::Swapping => "swapping",
        Phase::Swapped => "swapped",
    };
    copy.page.path().with_file_name(format!(".agentic-html-{}.{phase}", copy.session))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// No file has been touched.
    Staged,
    Swapping,
    /// Every file is in place, and only the old ones are left to clear away.
    Swapped,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    file: FileId,
    from: Option<Hash>,
    to: Option<Hash>,
}

struct Journal {
    copy: WorkingCopy,
    phase: Phase,
    entries: Vec<Entry>,
    /// One for each entry.
    swaps: Vec<Swap>,
}

impl Journal {
    fn of_entries(copy: &WorkingCopy, phase: Phase, entries: Vec<Entry>) -> Result<Self> {
        let swap = |(index, Entry { file, from, to }): (usize, &Entry)| {
            let target = copy.target(file)?;
            Ok(Swap::new(staged_path(&copy.session, &target, index), target, *from, *to))
        };
        let swaps = entries.iter().enumerate().map(swap).collect::<Result<_>>()?;
        Ok(Self { copy: copy.clone(), phase, entries, swaps })
    }

    fn find(copy: &WorkingCopy) -> Result<Option<Self>> {
        for phase in [Phase::Staged, Phase::Swapping, Phase::Swapped] {
            let path = journal_path(copy, phase);
            let Some(json) = if_present(fs::read(&path)).map_err(FileError::at(&path))? else { continue };
            match serde_json::from_slice(&json) {
                Ok(entries) => return Self::of_entries(copy, phase, entries).map(Some),
                // It was cut short itself, so nothing came after it.
                Err(_) => fs::remove_file(&path).map_err(FileError::at(&path))?,
            }
        }
        Ok(None)
    }

    fn path(&self) -> PathBuf {
        journal_path(&self.copy, self.phase)
    }

    /// One rename is whole by itself, so the journal of a lone file that a version holds is not worth a sync.
    fn must_be_durable(&self) -> bool {
        !matches!(&self.entries[..], [Entry { file: FileId::Entry | FileId::Held(_), .. }])
    }

    fn write(&self, contents: &BTreeMap<PathBuf, Option<Arc<[u8]>>>) -> Result<()> {
        let write_entries = || -> io::Result<()> {
            let mut file = OpenOptions::new().write(true).create_new(true).open(self.path())?;
            file.write_all(&serde_json::to_vec(&self.entries)?)?;
            if self.must_be_durable() { sync(&file) } else { Ok(()) }
        };
        write_entries().map_err(FileError::at(self.copy.page.path()))?;
        self.for_each(|swap| match contents.get(&swap.target).ok_or(io::ErrorKind::NotFound)? {
            Some(bytes) => swap.stage(bytes),
            None => remove_if_present(&swap.beside),
        })?;
        if self.must_be_durable() { self.sync_folders() } else { Ok(()) }
    }

    fn sync_folders(&self) -> Result<()> {
        let by_folder: BTreeMap<_, _> =
            self.swaps.iter().map(|swap| (swap.target.parent(), &swap.target)).collect();
        by_folder.into_values().try_for_each(|file| sync_folder(file).map_err(FileError::at(file)))
    }

    fn enter(&mut self, phase: Phase) -> Result<()> {
        let (path, failed) = (journal_path(&self.copy, phase), FileError::at(self.copy.page.path()));
        rename(&self.path(), &path).map_err(&failed)?;
        self.phase = phase;
        if self.must_be_durable() { sync_folder(&path).map_err(failed) } else { Ok(()) }
    }

    fn apply(self) -> Result<Outcome> {
        if self.phase == Phase::Swapped {
            return self.clear_after_crash().map(|()| Outcome::Written);
        }
        self.swap_in()?
            .map_or(Ok(Outcome::Declined), |leftovers| leftovers.clear().map(|()| Outcome::Written))
    }

    fn swap_in(mut self) -> Result<Option<Leftovers>> {
        self.enter(Phase::Swapping)?;
        let mut displaced = Vec::new();
        for swap in self.swaps.iter().rev() {
            match swap.swap_in().map_err(FileError::at(&swap.target))? {
                Swapped::In(old) => displaced.push(old),
                Swapped::Declined => return self.roll_back().map(|()| None),
            }
        }
        displaced.reverse();
        self.sync_folders()?;
        self.enter(Phase::Swapped)?;
        Ok(Some(Leftovers(Some((self, displaced)))))
    }

    fn roll_back(self) -> Result<()> {
        match self.phase {
            Phase::Swapped => return self.clear_after_crash(),
            Phase::Swapping => {
                self.for_each(Swap::swap_back)?;
                self.sync_folders()?;
            }
            Phase::Staged => {}
        }
        self.clear(Vec::new())
    }

    fn clear_after_crash(self) -> Result<()> {
        let old = |swap: &Swap| {
            let (found, from) = (Snapshot::of(&swap.beside).ok()?, swap.from?);
            (Some(found.hash) != swap.to).then(|| found.of_file_that_held(from))
        };
        self.clear(self.swaps.iter().map(old).collect())
    }

    /// Parks the old files that are given, and removes all else that the write has left.
    fn clear(&self, displaced: Vec<Option<Snapshot>>) -> Result<()> {
        let WorkingCopy { session, displaced: displaced_files, .. } = &self.copy;
        for ((entry, swap), old) in self.entries.iter().zip(&self.swaps).zip(displaced) {
            if let Some(Err(error)) =
                old.map(|old| displaced_files.park(session, &entry.file, &swap.beside, old))
            {
                tracing::warn!(%error, "a late write to the replaced file would go unseen");
            }
        }
        self.for_each(|swap| remove_if_present(&swap.beside))?;
        remove_if_present(&self.path()).map_err(FileError::at(self.copy.page.path()))
    }

    fn for_each(&self, step: impl Fn(&Swap) -> io::Result<()>) -> Result<()> {
        self.swaps.iter().try_for_each(|swap| step(swap).map_err(FileError::at(&swap.target)))
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use agentic_html_model::SourceFile;

    use super::*;
    use crate::Displaced;

    const FILES: [&str; 3] = ["page.html", "css/site.css", "new.css"];
    const BEFORE: [Option<&str>; 3] = [Some("old"), Some("old"), None];
    const AFTER: [Option<&str>; 3] = [Some("new"); 3];

    struct Crashed {
        copy: WorkingCopy,
        folder: tempfile::TempDir,
    }

    impl Crashed {
        /// A write of all three files, ended after so many steps.
        fn after(steps: usize, meanwhile: impl FnOnce(&Path)) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let project = folder.path().canonicalize().unwrap().join("project");
            fs::create_dir_all(project.join("css")).unwrap();
            FILES[..2].iter().for_each(|name| fs::write(project.join(name), "old").unwrap());
            let disk_hash = Hash::of(b"old");
            let file = SourceFile::new(FILES[0].into(), disk_hash);
            let copy =
                WorkingCopy::new(&project, &file, "session", Displaced::new(folder.path().join("displaced")));

            let write = |(name, before): (&str, Option<&str>)| FileWrite {
                file: if name == FILES[0] { FileId::Entry } else { FileId::Held(name.into()) },
                from: before.map(|_| disk_hash),
                bytes: Some(b"new"[..].into()),
            };
            let mut journal =
                copy.stage(FILES.into_iter().zip(BEFORE).map(write).collect()).unwrap().0.take().unwrap();
            for step in 0..steps {
                match step {
                    0 => journal.enter(Phase::Swapping).unwrap(),
                    1..=3 => drop(journal.swaps[3 - step].swap_in().unwrap()),
                    4 => journal.enter(Phase::Swapped).unwrap(),
                    _ => remove_if_present(&journal.swaps[step - 5].beside).unwrap(),
                }
            }
            meanwhile(&project);
            Self { copy, folder }
        }

        #[track_caller]
        fn assert_holds(&self, expected: [Option<&str>; 3]) {
            let project = self.folder.path().join("project");
            let found = FILES.map(|name| fs::read_to_string(project.join(name)).ok());
            assert_eq!(found.each_ref().map(Option::as_deref), expected);
            let count = |folder: &str| fs::read_dir(project.join(folder)).unwrap().count();
            assert_eq!(count("") + count("css") - 1, found.iter().flatten().count(), "something was left");
        }
    }

    #[test]
    fn a_write_is_finished_or_taken_back_from_every_point_of_a_crash() {
        for steps in 0..=8 {
            let resumed = Crashed::after(steps, |_| {});
            assert_eq!(resumed.copy.resume().unwrap(), Some(Outcome::Written));
            resumed.assert_holds(AFTER);

            let abandoned = Crashed::after(steps, |_| {});
            abandoned.copy.roll_back().unwrap();
            abandoned.assert_holds(if steps > 4 { AFTER } else { BEFORE });
        }
    }

    #[test]
    fn a_save_to_any_file_at_any_point_stays_and_the_others_agree() {
        for (steps, saved) in (0..=8).flat_map(|steps| (0..3).map(move |saved| (steps, saved))) {
            let crashed =
                Crashed::after(steps, |project| fs::write(project.join(FILES[saved]), "theirs").unwrap());
            let (outcome, mut expected) =
                if steps > 4 { (Outcome::Written, AFTER) } else { (Outcome::Declined, BEFORE) };
            expected[saved] = Some("theirs");
            assert_eq!(crashed.copy.resume().unwrap(), Some(outcome));
            crashed.assert_holds(expected);
        }
    }

    #[test]
    fn a_deletion_goes_with_the_rest_of_its_write_or_not_at_all() {
        for (page_holds, outcome, expected) in [
            ("new", Outcome::Written, [Some("newer"), Some("new"), None]),
            ("unseen", Outcome::Declined, AFTER),
        ] {
            let written = Crashed::after(0, |_| {});
            assert_eq!(written.copy.resume().unwrap(), Some(Outcome::Written));
            let write =
                |file, from: &str, bytes| FileWrite { file, from: Some(Hash::of(from.as_bytes())), bytes };
            let writes = vec![
                write(FileId::Entry, page_holds, Some(b"newer"[..].into())),
                write(FileId::Held(FILES[2].into()), "new", None),
            ];
            assert_eq!(written.copy.stage(writes).unwrap().apply().unwrap(), outcome);
            written.assert_holds(expected);
        }
    }

    #[test]
    fn a_save_that_the_exchange_displaced_is_put_back() {
        let beside = |project: &Path| project.join(".agentic-html-session.swap");
        let crashed = Crashed::after(4, |project| fs::write(beside(project), "theirs").unwrap());
        assert_eq!(crashed.copy.resume().unwrap(), Some(Outcome::Declined));
        crashed.assert_holds([Some("theirs"), Some("old"), None]);
    }

    #[test]
    fn a_write_whose_staged_bytes_were_cleaned_away_changes_nothing() {
        let crashed =
            Crashed::after(2, |project| fs::remove_file(project.join(".agentic-html-session.swap")).unwrap());
        assert_eq!(crashed.copy.resume().unwrap(), Some(Outcome::Declined));
        crashed.assert_holds(BEFORE);
    }
}
