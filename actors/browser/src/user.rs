//! Who the browser runs as. On Linux, Chromium refuses to start its sandbox as root.

use std::io;
use std::path::Path;

use tokio::process::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum User {
    Ours,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux runs it as another user"))]
    Unprivileged,
}

/// A user and group with no account. `nobody` is shared with other daemons, which could then take over the
/// browser. Containers that map users map those up to 65535.
pub(crate) const UNPRIVILEGED_ID: u32 = 65533;

#[cfg(target_os = "linux")]
impl User {
    pub(crate) fn for_sandbox() -> Self {
        if rustix::process::geteuid().is_root() { Self::Unprivileged } else { Self::Ours }
    }

    pub(crate) fn apply(self, browser: &mut Command, profile: &Path) -> io::Result<()> {
        // The other variables may hold root's secrets, or name root's folders.
        const KEPT: [&str; 8] = [
            "PATH",
            "LD_LIBRARY_PATH",
            "LANG",
            "LANGUAGE",
            "LC_ALL",
            "TZ",
            "FONTCONFIG_FILE",
            "FONTCONFIG_PATH",
        ];

        if self == Self::Unprivileged {
            std::os::unix::fs::chown(profile, Some(UNPRIVILEGED_ID), Some(UNPRIVILEGED_ID))?;
            let kept = KEPT.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
            browser.env_clear().envs(kept).env("HOME", profile).current_dir(profile);
            browser.uid(UNPRIVILEGED_ID).gid(UNPRIVILEGED_ID);
        }
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
impl User {
    pub(crate) fn for_sandbox() -> Self {
        Self::Ours
    }

    pub(crate) fn apply(self, _: &mut Command, _: &Path) -> io::Result<()> {
        Ok(())
    }
}
