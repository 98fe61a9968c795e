//! Brings a late write into the file, where it is a save like any other.

use std::fs;

use agentic_html_model::Hash;

use crate::{
    FileError, FileId, FileWrite, LateWrite, Outcome, Result, WorkingCopy, journal, merge::merge,
    swap::if_present,
};

pub(crate) fn late_write(
    copy: &WorkingCopy,
    write: LateWrite,
    is_in_a_version: impl Fn(&FileId, Hash) -> bool,
) -> Result<()> {
    let file = write.file().clone();
    let target = copy.target(&file)?;
    let failed = FileError::at(&target);
    let (late, base) = write.read().map_err(&failed)?;
    let now = if_present(fs::read(&target)).map_err(&failed)?;
    let merged =
        now.as_ref().filter(|_| !base.is_empty()).and_then(|now| merge(&base, &late.bytes, now).ok());
    if merged.is_none() && now.as_ref().is_some_and(|now| !is_in_a_version(&file, file.digest(now))) {
        return Ok(());
    }
    let bytes = Some(merged.as_deref().unwrap_or(&late.bytes).into());
    match journal::stage(copy, vec![FileWrite { file, from: now.as_deref().map(Hash::of), bytes }])?
        .apply()?
    {
        Outcome::Written => write.follow_from(&late).map_err(&failed),
        Outcome::Declined => Ok(()),
    }
}
