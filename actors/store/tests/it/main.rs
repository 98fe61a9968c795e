#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod behaviour;
mod samples;
mod sqlite;

use agentic_html_store::{InProcessLeases, SqliteStore};

/// Runs the one behaviour suite against a backend. `$open` gives the store and whatever must outlive it.
macro_rules! store_suite {
    ($backend:ident, $open:expr) => {
        store_suite!($backend, $open;
            a_claim_fences_off_the_owner_before,
            a_failed_commit_leaves_nothing_and_spares_its_neighbours,
            another_tenant_sees_nothing,
            every_version_reads_back_exactly,
            an_edit_that_lies_costs_no_data,
            events_are_numbered_in_commit_order_without_gaps,
            events_are_paged_and_filtered,
            records_read_back_as_they_were_written,
            a_receipt_is_written_once_until_it_expires,
            viewers_expire_and_are_revoked,
            a_file_has_one_session,
            a_blob_lives_while_a_session_uses_it,
            only_active_runs_past_their_deadline_are_overdue,
        );
    };
    ($backend:ident, $open:expr; $($case:ident,)*) => {
        mod $backend {
            use super::*;
            $(
                #[tokio::test]
                async fn $case() {
                    let (store, _kept) = $open;
                    behaviour::$case(&store).await;
                }
            )*
        }
    };
}

fn open_sqlite() -> (SqliteStore, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (SqliteStore::open(&folder.path().join("test.db")).unwrap(), folder)
}

store_suite!(on_sqlite, open_sqlite());

#[tokio::test]
async fn in_process_leases_have_one_holder() {
    behaviour::a_lease_has_one_holder(&InProcessLeases::default()).await;
}
