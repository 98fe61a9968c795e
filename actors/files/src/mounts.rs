//! Which file systems tell us of every change.
//!
//! A watch on a network drive, or on a folder that a virtual machine shares with its host, is accepted
//! and then says nothing of what the other side writes.

use std::path::Path;

/// The kinds that lie on this machine's own disks are few, and all others are doubted: NFS, SMB, WSL's 9P, FUSE
/// and whatever Docker Desktop uses next.
#[cfg(target_os = "linux")]
pub(crate) fn sends_events(folder: &Path) -> bool {
    const LOCAL: [u32; 12] = [
        0x0000_EF53, // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x2FC1_2FC1, // ZFS
        0xCA45_1A4E, // bcachefs
        0xF2F5_2010, // F2FS
        0x0102_1994, // tmpfs
        0x8584_58F6, // ramfs
        0x794C_7630, // overlayfs
        0x0000_F15F, // eCryptfs
        0x0000_4D44, // FAT
        0x2011_BAB0, // exFAT
    ];
    rustix::fs::statfs(folder).is_ok_and(|mount| LOCAL.contains(&(mount.f_type as u32)))
}

#[cfg(target_vendor = "apple")]
pub(crate) fn sends_events(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|mount| mount.f_flags & MNT_LOCAL != 0)
}

/// The real path of a share starts with its server, even if it has a drive letter. So does that of WSL's files.
#[cfg(windows)]
pub(crate) fn sends_events(folder: &Path) -> bool {
    crate::names::real_path(folder).is_ok_and(|real| !real.to_string_lossy().starts_with(r"\\"))
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple", windows)))]
pub(crate) fn sends_events(_: &Path) -> bool {
    false
}
