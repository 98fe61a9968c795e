use std::{io, path::Path, path::PathBuf};

use agentic_html_engine::ParseError;

use crate::sharing::is_held_open;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("There is no file {}. Check the path, or put the file back.", .0.display())]
    Missing(PathBuf),
    #[error("{} is not an HTML file. Give a .html, .htm or .xhtml file, as a browser saves with \"Webpage, Complete\".", .0.display())]
    NotHtml(PathBuf),
    #[error("{} has no .html file in it. If a tool builds the site, build it and give the folder that it writes.", .0.display())]
    NoPages(PathBuf),
    #[error("{} is outside the project. Serve a project that holds it, or send it as `html`.", .0.display())]
    OutsideProject(PathBuf),
    #[error("{} cannot be used: {}.", .0.display(), .1)]
    Unusable(PathBuf, ParseError),
    #[error(
        "{} is read-only, so nothing was changed. Make it writable, or open it with `write_back: false`.",
        .0.display()
    )]
    ReadOnly(PathBuf),
    #[error("Another program is still writing {}, or holds it open. Call again when it has finished.", .0.display())]
    BeingWritten(PathBuf),
    #[error("The disk that holds {} is full. Free some space and call again.", .0.display())]
    DiskFull(PathBuf),
    #[error("Cannot use {}: {}.", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl FileError {
    /// For `map_err`.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing(path.into()),
            io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly(path.into()),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Self::DiskFull(path.into())
            }
            _ if is_held_open(&error) => Self::BeingWritten(path.into()),
            _ => Self::Io(path.into(), error),
        }
    }
}
