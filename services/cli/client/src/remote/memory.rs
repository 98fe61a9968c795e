//! What a project remembers of one hosted server, in a folder of its own. It holds no key.

use std::{collections::HashSet, fs, io, path::PathBuf};

use agentic_html_files::model::{Hash, SessionId};
use agentic_html_files::{Displaced, Index};

use super::{link::Link, sources::Ledger};
use crate::{failure::Failure, files, hosted_server::HostedServer, lock::Lock, project::Project};

/// What an omitted `session_id` can mean.
#[derive(Clone, Copy, Debug)]
pub(super) enum Last {
    Session,
    Sketch,
}

impl Last {
    fn file(self) -> &'static str {
        match self {
            Self::Session => "last-session",
            Self::Sketch => "last-sketch",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Memory {
    project: Project,
    folder: PathBuf,
}

fn link_file(session: SessionId) -> String {
    format!("{session}.json")
}

impl Memory {
    pub(super) fn new(project: &Project, server: &HostedServer) -> Self {
        let name = format!("remote/{:.16}", Hash::of(server.origin.as_bytes()).to_string());
        Self { project: project.clone(), folder: project.service_path().join(name) }
    }

    fn prepared(&self, name: &str) -> Result<PathBuf, Failure> {
        self.project.service_folder()?;
        fs::create_dir_all(&self.folder)
            .map_err(|error| Failure::io(&format!("make {}", self.folder.display()), &error))?;
        Ok(self.folder.join(name))
    }

    /// Keeps other processes, and other calls of this one, out of the same work.
    pub(super) async fn lock(&self, work: &str) -> Result<Lock, Failure> {
        Lock::acquire(self.prepared(&format!("{work}.lock"))?, "Another command is still uploading").await
    }

    pub(super) fn last(&self, which: Last) -> Option<SessionId> {
        fs::read_to_string(self.folder.join(which.file())).ok()?.parse().ok()
    }

    pub(super) fn set_last(&self, which: Last, session: SessionId) -> Result<(), Failure> {
        if self.last(which) == Some(session) {
            return Ok(());
        }
        files::write_atomically(&self.prepared(which.file())?, session.to_string().as_bytes())
    }

    pub(super) fn has_link(&self, session: SessionId) -> bool {
        self.folder.join(link_file(session)).exists()
    }

    pub(super) fn link(&self, session: SessionId) -> Result<Link, Failure> {
        let path = self.folder.join(link_file(session));
        let read = || -> io::Result<Link> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        read().map_err(|error| Failure::io(&format!("read {}", path.display()), &error))
    }

    pub(super) fn keep(&self, session: SessionId, link: &Link) -> Result<(), Failure> {
        let json = serde_json::to_vec(link).expect("a link has only Unicode paths and string keys");
        files::write_atomically(&self.prepared(&link_file(session))?, &json)
    }

    pub(super) fn displaced(&self, session: SessionId) -> Displaced {
        Displaced::new(self.folder.join(session.to_string()).join("displaced"))
    }

    pub(super) fn ledger(&self, session: SessionId) -> Ledger {
        Ledger::load(self.folder.join(session.to_string()).join("sources"))
    }

    fn index_file(&self, session: SessionId) -> PathBuf {
        self.folder.join(session.to_string()).join("index.json")
    }

    pub(super) fn index(&self, session: SessionId) -> Index {
        let json = fs::read(self.index_file(session)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    /// If it cannot be kept, the files are only read again.
    pub(super) fn keep_index(&self, session: SessionId, index: &Index) {
        if let Ok(json) = serde_json::to_vec(index) {
            drop(files::write_in_new_folders(&self.index_file(session), &json));
        }
    }

    fn bases(&self, session: SessionId) -> PathBuf {
        self.folder.join(session.to_string()).join("bases")
    }

    /// The base of a merge, where no version holds it.
    pub(super) fn base(&self, session: SessionId, digest: Hash) -> Option<Vec<u8>> {
        fs::read(self.bases(session).join(digest.to_string())).ok()
    }

    pub(super) fn keep_base(&self, session: SessionId, digest: Hash, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.bases(session).join(digest.to_string());
        if path.exists() { Ok(()) } else { files::write_in_new_folders(&path, bytes) }
    }

    /// One that cannot be removed now only takes up room until the next time.
    pub(super) fn drop_bases_except(&self, session: SessionId, in_use: impl Iterator<Item = Hash>) {
        let in_use: HashSet<_> = in_use.map(|digest| self.bases(session).join(digest.to_string())).collect();
        let kept =
            fs::read_dir(self.bases(session)).into_iter().flatten().flatten().map(|entry| entry.path());
        kept.filter(|path| !in_use.contains(path)).for_each(|path| drop(fs::remove_file(path)));
    }

    /// One for each tenant that has opened the file, and any that were deleted elsewhere.
    pub(super) fn sessions_of(&self, file: &str) -> Vec<SessionId> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let sessions = names.filter_map(|name| name.to_str()?.strip_suffix(".json")?.parse().ok());
        sessions.filter(|&session| self.link(session).is_ok_and(|link| link.base.file.path == file)).collect()
    }

    pub(super) fn forget(&self, session: SessionId) -> Result<(), Failure> {
        let last =
            [Last::Session, Last::Sketch].into_iter().filter(|&which| self.last(which) == Some(session));
        let last = last.map(|which| which.file().to_owned());
        for name in
            [link_file(session), format!("{session}.lock"), session.to_string()].into_iter().chain(last)
        {
            let path = self.folder.join(&name);
            match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Failure::io(&format!("remove {name}"), &error));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
