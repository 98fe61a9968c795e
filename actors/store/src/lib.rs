//! Durable state, and the leases that say which node may write it.
//!
//! The store keeps what it is given. It decides only what must be decided inside a transaction: that
//! the owner's [`Epoch`] has not passed, and that the tenant is within its [`Quotas`].

mod accounts;
mod bucket;
mod commit;
mod content;
mod coordination;
mod error;
mod hold;
mod listing;
mod metrics;
mod outbox;
mod sql;
mod upkeep;

use std::{collections::HashMap, ops::Range, sync::Arc};

use agentic_html_model::*;
use async_trait::async_trait;

pub use self::accounts::{AccountWrite, Accounts, CredentialQuery, Credentials};
pub use self::commit::{Blob, BlobUse, Commit, Delta, NewVersion, Write};
pub use self::coordination::{
    AgentPresence, Broadcast, Holder, InProcess, Leases, Meters, News, Peer, Present, Redis,
};
pub use self::error::StoreError;
pub use self::listing::{Bookmark, ListStart, ListedSession, SessionPage, SessionQuery, WaitingNotes};
pub use self::metrics::SECONDS;
pub use self::outbox::{
    Addressees, Batch, Deliveries, DeliveryQuery, Invitation, Notices, OutboxWrite, Telling,
};
pub use self::sql::SqlStore;
pub use self::upkeep::{ExportPage, ExportedRow, Upkeep};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Rises each time that a session gets a new owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch(u64);

impl Epoch {
    /// Whoever creates a session owns it, until it is claimed.
    pub const CREATED: Self = Self(0);
}

/// Every call names its tenant, in a [`SessionKey`] or alone, and sees nothing of any other. The
/// exceptions are the node's own housekeeping and the look-ups that find a credential's tenant.
#[async_trait]
pub trait Store: Accounts + Deliveries + Notices + Upkeep {
    /// The database's clock, which all deadlines are measured on.
    fn now(&self) -> Timestamp;

    /// Fails if the database does not answer.
    async fn ping(&self) -> Result<()>;

    /// Stores a new session with its first writes.
    async fn create(&self, key: &SessionKey, session: SessionRecord, commit: Commit) -> Result<()>;

    /// Takes ownership of a session by raising its epoch, which fences off the owner before.
    async fn claim(&self, key: &SessionKey) -> Result<Option<(Epoch, SessionRecord)>>;

    async fn epoch(&self, key: &SessionKey) -> Result<Option<Epoch>>;

    /// Reads a session without owning it.
    async fn session(&self, key: &SessionKey) -> Result<Option<SessionRecord>>;

    /// For a review's address, which names only its session.
    async fn tenant_of(&self, session: SessionId) -> Result<Option<TenantId>>;

    /// Makes all of `commit` durable, or none of it.
    async fn commit(&self, key: &SessionKey, epoch: Epoch, commit: Commit) -> Result<()>;

    /// Most recently changed first.
    async fn sessions(
        &self,
        tenant: &TenantId,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<(SessionId, SessionRecord)>>;

    /// Most recently changed first, as of the list's first page, so that paging misses none.
    async fn find_sessions(&self, tenant: &TenantId, query: SessionQuery) -> Result<SessionPage>;

    async fn session_of_file(&self, tenant: &TenantId, path: &str) -> Result<Option<SessionId>>;

    /// Versions from number `first` on, in order.
    async fn versions(&self, key: &SessionKey, first: VersionNo, limit: u32) -> Result<Vec<Version>>;

    /// The side versions.
    async fn forks(&self, key: &SessionKey) -> Result<Vec<VersionNo>>;

    /// The exact bytes of a version's entry.
    async fn content(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Vec<u8>>>;

    /// How a version was made from its parent. `None` for the first.
    async fn edits(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Edits>>;

    /// In the order that they joined.
    async fn joined_files(&self, key: &SessionKey) -> Result<Vec<JoinedFile>>;

    /// The last [`Write::HeadReply`].
    async fn head_reply(&self, key: &SessionKey) -> Result<Option<String>>;

    async fn notes(&self, key: &SessionKey) -> Result<Vec<Note>>;

    /// Ordered by version.
    async fn placements(&self, key: &SessionKey) -> Result<Vec<(NoteNo, VersionNo, Placement)>>;

    /// Ordered by version.
    async fn shifts(&self, key: &SessionKey) -> Result<Vec<(VersionNo, Vec<Shift>)>>;

    async fn run(&self, key: &SessionKey, run: RunNo) -> Result<Option<Run>>;

    async fn steps(&self, key: &SessionKey, run: RunNo, after_seq: u32, limit: u32) -> Result<Vec<Step>>;

    /// Makes bytes ready for a commit. It is the slow part of storing them, so it comes first.
    ///
    /// Large ones go to the bucket, if the tenant has room, and the [`Blob`] then holds none of them.
    async fn stage(&self, tenant: &TenantId, hash: Hash, bytes: Arc<[u8]>) -> Result<Blob>;

    /// A blob that this session has written, whole or as a delta.
    async fn blob(&self, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>>;

    async fn blob_size(&self, key: &SessionKey, hash: Hash) -> Result<Option<u64>>;

    /// As much of `part` as the blob has.
    async fn blob_part(&self, key: &SessionKey, hash: Hash, part: Range<u64>) -> Result<Option<Arc<[u8]>>>;

    /// `after_seq` zero starts at the oldest that is kept. Any other is refused once events after it
    /// have expired.
    async fn events(&self, tenant: &TenantId, query: EventQuery) -> Result<EventPage>;

    /// The number of the last event of each of these tenants that exists.
    async fn last_seqs(&self, tenants: &[TenantId]) -> Result<HashMap<TenantId, u64>>;

    /// A receipt that has not expired.
    async fn receipt(&self, tenant: &TenantId, key: Hash) -> Result<Option<Receipt>>;

    /// The local tenant's sessions whose preview is open, or that still owe their file a write.
    async fn open_sessions(&self) -> Result<Vec<(SessionKey, SessionRecord)>>;

    /// Sessions whose active run is past its deadline.
    async fn overdue_runs(&self) -> Result<Vec<SessionKey>>;

    /// Removes expired receipts, viewers and credentials, and the objects that nothing uses.
    async fn remove_expired(&self) -> Result<()>;
}
