//! git, taking in a folder.

use std::{path::Path, process::Command, time::Instant};

use anyhow::{Result, ensure};

use crate::{report::ms_since, rig::Rig};

/// The milliseconds of `git add` into a new repository. Its settings are the defaults, so it syncs no object.
pub(crate) fn time_add(rig: &Rig, folder: &Path, files: usize) -> Result<f64> {
    let repository = rig.scratch()?;
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("GIT_INDEX_FILE");
        git.env("GIT_DIR", repository.path()).env("GIT_WORK_TREE", folder);
        let output = git.current_dir(folder).args(arguments).output()?;
        ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    };
    git(&["init"])?;
    let start = Instant::now();
    git(&["add", "."])?;
    let adding = ms_since(start);
    ensure!(git(&["ls-files"])?.lines().count() == files, "git left files out");
    Ok(adding)
}
