//! How processes agree on a project's server: three files in its data folder.
//!
//! All three rest on file locks, which the system frees when their holder dies. So nothing has to
//! be cleaned up after a crash, and no process id or port is ever taken as a sign of life.
//!
//! - `server.lock` is held by the server for as long as it may touch the database.
//! - `server.json` says where the server is, and is locked for as long as that is true. Unlocked,
//!   it only remembers the port, which may be another program's by now.
//! - `start.lock` is held by whoever is starting or replacing a server, so that others wait.

use std::{
    fs::{self, File},
    io::{self, Write},
    net::{IpAddr, SocketAddr},
    path::Path,
};

use agentic_html_files::SERVER_LOCK_FILE;
use serde::{Deserialize, Serialize};

use crate::{failure::Failure, files, lock::Lock, platform, project::Project};

pub(super) const RECORD_FILE: &str = "server.json";
pub(super) const START_LOCK_FILE: &str = "start.lock";

/// Other releases read this, so a field may be added but never removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub host: IpAddr,
    pub port: u16,
    pub pid: u32,
    pub version: String,
    pub token: String,
    /// A client started it.
    pub background: bool,
    /// Where its project was when it started.
    #[serde(default)]
    pub project: String,
}

impl Record {
    /// The server that is taking calls now.
    pub fn live(project: &Project) -> Result<Option<Self>, Failure> {
        if !project.has_data() {
            return Ok(None);
        }
        let folder = project.service_folder()?;
        // Through a hard link, a copy could find its original's server.
        if super::copies::is_copy(&folder) {
            return Ok(None);
        }
        let path = folder.join(RECORD_FILE);
        let read = || match platform::open_if_held(&path) {
            Ok(Some(file)) => Ok(Some(serde_json::from_str(&io::read_to_string(file)?)?)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(None),
        };
        read().map_err(|error| Failure::io(&format!("read {}", path.display()), &error))
    }

    /// Where the server before this one listened.
    pub fn last_port(folder: &Path) -> Option<u16> {
        serde_json::from_slice::<Self>(&fs::read(folder.join(RECORD_FILE)).ok()?).ok().map(|last| last.port)
    }

    /// Tells clients of this server until the returned file is dropped.
    pub fn publish(&self, folder: &Path) -> Result<File, Failure> {
        let path = folder.join(RECORD_FILE);
        let write = || -> io::Result<File> {
            // It is held, and whole, before it gets its name.
            let mut staged = tempfile::Builder::new().make_in(folder, platform::create_held)?;
            staged.write_all(&serde_json::to_vec(self)?)?;
            files::persist(staged, &path)
        };
        write().map_err(|error| Failure::io(&format!("write {}", path.display()), &error))
    }

    pub fn origin(&self) -> String {
        format!("http://{}", SocketAddr::new(self.host, self.port))
    }

    pub fn is_outdated(&self) -> bool {
        let numbers = |version: &str| -> Vec<u64> {
            version.split(['.', '-', '+']).take(3).map(|number| number.parse().unwrap_or(0)).collect()
        };
        numbers(&self.version) < numbers(super::VERSION)
    }
}

/// For as long as this process may touch the database.
pub async fn lock_to_own(folder: &Path) -> Result<Lock, Failure> {
    Lock::acquire(folder.join(SERVER_LOCK_FILE), "An earlier server has not stopped").await
}

/// For as long as this process is starting, replacing or stopping a server.
pub async fn lock_to_start(folder: &Path) -> Result<Lock, Failure> {
    Lock::acquire(folder.join(START_LOCK_FILE), "Another command has not finished starting the server").await
}
