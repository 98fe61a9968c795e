//! A session and its local files follow each other, and neither overwrites what it has not seen.
//!
//! A new head is committed with `pending_write` set, while the record still says what the files hold. Only
//! then are they swapped, and only if they hold those bytes. So after a crash at any point, the record and
//! the working copy's journal say whether to write them, or to take in an outside edit.

mod app_sources;
mod author;
mod follow;
mod import;
mod join;
mod late_writes;
mod publish;
mod write;

pub use self::publish::{Made, WriteBack};
pub(crate) use self::{
    app_sources::changed_sources,
    author::outside_author,
    follow::{catch_up, discard_staged, refresh, take_in_everything},
    import::{Import, import, read_entry},
    join::join,
    late_writes::recover_late_write,
    publish::{Admitted, admit, check, earlier_reply, publish},
};
