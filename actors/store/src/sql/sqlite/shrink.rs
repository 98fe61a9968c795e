//! SQLite uses a deleted row's pages again, but gives them back only by rewriting its file.

use std::time::Duration;

use rusqlite::Connection;

use crate::Result;

const LEAST_GAIN: u64 = 1 << 20;
/// Writers wait while this much is copied.
const MOST_KEPT: u64 = 32 << 20;
/// Writers also wait while it waits for a reader, so it gives up early. Housekeeping tries again.
const SHORT_BUSY_TIMEOUT: Duration = Duration::from_millis(250);

/// Rewrites the file if that is quick and gains a good part of it.
pub(super) fn shrink(connection: &Connection) -> Result<()> {
    let sizes = "SELECT freelist_count * page_size, (page_count - freelist_count) * page_size
                 FROM pragma_freelist_count, pragma_page_count, pragma_page_size";
    let (free, kept): (u64, u64) = connection.query_row(sizes, [], |row| row.try_into())?;
    if kept <= MOST_KEPT && free >= LEAST_GAIN.max(kept / 4) {
        connection.busy_timeout(SHORT_BUSY_TIMEOUT)?;
        let checkpoint = |()| connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        let outcome = connection.execute_batch("VACUUM").and_then(checkpoint);
        connection.busy_timeout(super::BUSY_TIMEOUT)?;
        outcome?;
    }
    Ok(())
}
