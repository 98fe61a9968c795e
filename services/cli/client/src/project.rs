//! The folder whose pages and history a command is about.

use std::path::{Path, PathBuf};

use agentic_html_catalog::ApiError;
use agentic_html_files::{DATA_FOLDER, real_path};

use crate::{failure::Failure, hosted_server::HostedServer};

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    /// The hosted server that has its sessions, in place of one of its own.
    pub server: Option<HostedServer>,
}

impl Project {
    /// `named`, else the nearest ancestor with our data or a repository, else the working directory.
    pub fn find(named: Option<&Path>) -> Result<Self, Failure> {
        let root = match named {
            Some(named) => real_path(named).ok().filter(|root| root.is_dir()).ok_or_else(|| {
                ApiError::invalid("project", format!("must be a folder, and {} is not", named.display()))
            })?,
            None => {
                // On Windows it may have any case, or lie on a drive letter that stands for another place.
                let here = std::env::current_dir()
                    .and_then(|here| real_path(&here))
                    .map_err(|error| Failure::io("find the working directory", &error))?;
                let is_root =
                    |folder: &&Path| folder.join(DATA_FOLDER).is_dir() || folder.join(".git").exists();
                here.ancestors().find(is_root).unwrap_or(&here).to_owned()
            }
        };
        Ok(Self { root, server: None })
    }

    pub fn has_data(&self) -> bool {
        self.root.join(DATA_FOLDER).is_dir()
    }

    /// Where [`Self::service_folder`] is or will be. It makes none for a project without data.
    pub fn service_path(&self) -> PathBuf {
        let existing = self.has_data().then(|| self.service_folder().ok()).flatten();
        existing.unwrap_or_else(|| agentic_html_files::protected_folder(&self.root))
    }

    /// Our own folder in the project, made if need be. A project that was deleted is not made again.
    pub fn service_folder(&self) -> Result<PathBuf, Failure> {
        self.root.metadata().and_then(|_| agentic_html_files::data_folder(&self.root)).map_err(|error| {
            Failure::io(&format!("use the data folder {}", self.root.join(DATA_FOLDER).display()), &error)
        })
    }
}
