//! A server that one of the scripts in `bin/` starts.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

pub(crate) struct Script {
    process: Child,
    _folder: TempDir,
}

impl Script {
    /// Returns once the server is ready.
    pub(crate) fn start(name: &str, arguments: impl IntoIterator<Item: ToString>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("bin").join(name));
        command.arg(folder.path()).args(arguments.into_iter().map(|argument| argument.to_string()));
        let mut this = Self { process: command.stdout(Stdio::piped()).spawn().unwrap(), _folder: folder };
        let said = BufReader::new(this.process.stdout.take().unwrap()).lines().next();
        assert!(said.is_some_and(|line| line.unwrap() == "ready"), "{name} did not start");
        this
    }

    #[cfg(unix)]
    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
