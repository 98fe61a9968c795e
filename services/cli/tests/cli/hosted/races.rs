//! Every command that changes something, raced against every other on one tenant, through two nodes.
//!
//! The store would retry a deadlock, so callers' replies prove nothing. The database is the witness:
//! it counts its deadlocks, and here it also refuses any write that takes its locks out of order.

use std::{sync::Barrier, thread};

use agentic_html_catalog as catalog;
use agentic_html_proto::v1::Role;
use serde_json::json;

use super::{
    Backends, Node,
    isolation::{fill, furnish},
};
use crate::{
    support::{eventually, is_full_run, string},
    transports::scenarios::{Expected, Scenario, scenarios},
};

/// Only a new blob may be written before its tenant is locked.
const ENFORCE_THE_ORDER: &str = "
    CREATE FUNCTION enforce_the_order() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
        IF (TG_TABLE_NAME, TG_OP) <> ('blobs', 'INSERT') AND NOT EXISTS (
            SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
            AND (classid::BIGINT << 32 | objid::BIGINT) = hashtextextended(coalesce(NEW.tenant, OLD.tenant), 1)
        ) THEN
            PERFORM nextval('writes_out_of_order');
            RAISE '% of % before the tenant was locked', TG_OP, TG_TABLE_NAME;
        END IF;
        RETURN coalesce(NEW, OLD);
    END $$;
    CREATE SEQUENCE writes_out_of_order;
    DO $$ DECLARE name TEXT; BEGIN
        FOR name IN SELECT table_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name
                    WHERE column_name = 'tenant' LOOP
            EXECUTE format('CREATE TRIGGER enforce_the_order BEFORE INSERT OR UPDATE OR DELETE ON %I
                            FOR EACH ROW EXECUTE FUNCTION enforce_the_order()', name);
        END LOOP;
    END $$";

/// A call that works for each command that changes something. A new command fails here until it has one.
fn changes() -> Vec<Scenario> {
    let mut usable = scenarios();
    usable
        .retain(|call| !matches!(call.expected, Expected::Refusal(_)) && !call.to_string().contains("$file"));
    let call_of = |name: &str| usable.iter().position(|call| call.command.name == name);
    let places: Vec<_> = (catalog::commands().iter().filter(|command| command.mutates))
        .map(|command| call_of(&command.name).unwrap_or_else(|| panic!("{} has no scenario", command.name)))
        .collect();
    usable.into_iter().enumerate().filter(|(place, _)| places.contains(place)).map(|(_, call)| call).collect()
}

/// Starts the calls together on a new tenant, by turns at each node.
fn race(nodes: &[Node; 2], calls: &[&Scenario]) {
    let (tenant, admin) = nodes[0].operator().new_tenant(json!({}));
    let ids = furnish(&admin, &tenant);
    // Some calls end the first key, and this one has to outlast them.
    let key = json!({ "name": "Racer", "role": "admin", "may_sync_source": true });
    let (admin, start) = (admin.with_key(&admin.data("create_api_key", key)), Barrier::new(calls.len()));
    thread::scope(|scope| {
        for (call, node) in calls.iter().zip(nodes.iter().cycle()) {
            let client =
                if call.command.role == Role::Operator { node.operator() } else { admin.at(node.port) };
            let (arguments, start) = (fill(&call.arguments, &ids, &mut 0), &start);
            scope.spawn(move || {
                start.wait();
                let Err(refusal) = client.call(&call.command.name, arguments) else { return };
                // To lose a race is no failure.
                let has_failed = string(&refusal["message"]).contains("the database failed");
                assert!(!has_failed && refusal["code"] != "INTERNAL_ERROR", "{call}: {refusal}");
            });
        }
    });
}

#[test]
fn no_two_commands_deadlock() {
    let backends = Backends::start();
    let nodes = [(); 2].map(|()| backends.node_with([("AGENTIC_HTML_CHROMIUM", "false".into())]));
    let ask = |query| backends.postgres.run("shared", query);
    ask(ENFORCE_THE_ORDER);

    let changes = changes();
    // All at once and twice over, every pair meets. What removes the others' subject joins in later.
    for left_out in [&["delete_tenant", "delete_session", "set_quotas"][..], &["delete_tenant"], &[]] {
        let calls = changes.iter().filter(|call| !left_out.contains(&&*call.command.name));
        race(&nodes, &calls.flat_map(|call| [call; 2]).collect::<Vec<_>>());
    }
    if is_full_run() {
        for (place, one) in changes.iter().enumerate() {
            changes[place..].iter().for_each(|other| race(&nodes, &[one, other]));
        }
    }

    // A connection has reported its deadlocks by the time that it is gone.
    drop(nodes);
    let connections = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'agentic-html'";
    eventually("the nodes' connections are gone", || ask(connections) == "0");
    assert_eq!(ask("SELECT deadlocks FROM pg_stat_database WHERE datname = 'shared'"), "0");
    assert_eq!(ask("SELECT is_called FROM writes_out_of_order"), "f");
}
