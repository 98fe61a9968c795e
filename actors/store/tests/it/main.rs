#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod accounts;
mod behaviour;
mod coordination;
mod failover;
mod listing;
mod log;
mod objects;
mod outbox;
mod postgres;
mod samples;
mod sqlite;
mod tls;
mod upkeep;
mod usage;

use agentic_html_backends::{PgBouncer, Postgres};
use agentic_html_store::SqlStore;
use futures_util::future::join_all;

/// Runs each case on an empty store of each kind.
macro_rules! on_every_backend {
    ($($module:ident::$case:ident,)*) => {
        mod on_sqlite {
            $(
                #[tokio::test]
                async fn $case() {
                    crate::$module::$case(&crate::open_sqlite().0).await;
                }
            )*
        }

        /// One test, since a server takes seconds to make.
        #[tokio::test]
        async fn on_postgres() {
            let server = Postgres::start(None);
            $($module::$case(&SqlStore::connect_postgres(&server.create_database(stringify!($case))).await.unwrap()).await;)*
        }

        #[tokio::test]
        async fn behind_pgbouncer() {
            let server = Postgres::start(None);
            $(
                server.create_database(stringify!($case));
                // One for each case, or their idle connections would add up.
                let pooler = PgBouncer::start(server.port);
                $module::$case(&SqlStore::connect_postgres(&pooler.url(stringify!($case))).await.unwrap()).await;
            )*
        }
    };
}

on_every_backend! {
    accounts::credentials_expire_and_are_revoked_by_id,
    accounts::a_viewer_works_while_its_link_and_the_links_source_do,
    accounts::members_and_links_are_limited_to_those_that_work,
    accounts::quotas_hold_against_racing_writers,
    accounts::the_audit_log_commits_with_what_it_tells_of,
    accounts::deleting_a_tenant_removes_all_of_it_and_no_other,
    behaviour::a_claim_fences_off_the_owner_before,
    behaviour::a_failed_commit_leaves_nothing_and_spares_its_neighbours,
    behaviour::another_tenant_sees_nothing,
    behaviour::every_version_reads_back_exactly,
    behaviour::an_edit_that_lies_costs_no_data,
    behaviour::events_are_numbered_in_commit_order_without_gaps,
    behaviour::events_are_paged_and_filtered,
    behaviour::records_read_back_as_they_were_written,
    behaviour::a_receipt_is_written_once_until_it_expires,
    behaviour::a_file_has_one_session,
    behaviour::a_blob_lives_while_a_session_uses_it,
    behaviour::only_active_runs_past_their_deadline_are_overdue,
    behaviour::a_blob_reads_the_same_however_it_is_kept,
    behaviour::patched_files_read_back_exactly_and_cost_little,
    behaviour::a_delta_never_forms_a_circle,
    behaviour::a_delta_outlives_the_images_that_have_its_bytes,
    behaviour::joined_files_are_listed_in_order,
    behaviour::a_record_keeps_the_fields_of_a_later_release,
    listing::paging_gives_each_session_once_however_they_change,
    listing::sessions_are_found_by_their_words_and_by_whom_they_wait_for,
    outbox::a_delivery_commits_with_its_event_and_has_one_claim_at_a_time,
    outbox::a_webhook_keeps_only_its_latest_deliveries,
    outbox::a_guest_is_told_of_one_review_once_confirmed_and_while_admitted,
    upkeep::an_export_has_deltas_as_files_and_no_source,
    upkeep::a_cursor_into_expired_events_is_refused,
    upkeep::only_old_renders_and_unused_attachments_are_removed,
    upkeep::an_export_gives_large_content_in_pieces,
    usage::all_that_a_session_stores_counts_until_it_is_deleted,
    usage::what_expires_stops_counting,
    usage::a_blob_counts_once_however_often_it_is_written,
    usage::a_full_tenant_can_only_wind_down,
    usage::a_full_tenants_account_grows_only_so_far,
    usage::a_full_tenants_link_keeps_few_viewers,
    usage::old_audit_entries_go_only_when_asked_and_free_their_bytes,
}

fn open_sqlite() -> (SqlStore, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap(), folder)
}

#[tokio::test]
async fn nodes_migrate_side_by_side_and_outlast_a_database_crash() {
    use agentic_html_store::{Store, StoreError};

    let mut server = Postgres::start(None);
    let url = server.create_database("shared");
    let stores = join_all((0..6).map(|_| SqlStore::connect_postgres(&url))).await;
    let stores: Vec<_> = stores.into_iter().map(Result::unwrap).collect();
    let (key, epoch) = samples::owned(&stores[0], "a").await;

    server.crash();
    assert!(matches!(stores[1].epoch(&key).await, Err(StoreError::Backend(_))));
    server.resume();
    assert_eq!(stores[1].epoch(&key).await, Ok(Some(epoch)));
}
