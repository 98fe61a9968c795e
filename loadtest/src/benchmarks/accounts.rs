//! Whether the last of a team's members and links is as quick to add as the first.

use std::time::Instant;

use agentic_html_backends::Postgres;
use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value as Json, json};

use crate::{
    client::{Client, Refusal},
    pages,
    report::Report,
    rig::Rig,
    server::Server,
};

/// Of each, as many as a tenant may have.
const MOST: usize = 10_000;
const AT_ONCE: usize = 8;

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, postgres) = (Report::default(), Postgres::start(None));
    let url = postgres.create_database("load");
    for (database, flags) in [("SQLite", &[][..]), ("PostgreSQL", &["--database-url", &url])] {
        let node = Server::hosted(rig, flags)?;
        let admin = node.client(Some(&node.new_tenant(json!({})).await?))?;
        let session = admin.open(pages::plain(1000)).await?.session_id;
        let member = |number| json!({ "email": format!("{number}@example.com"), "role": "reviewer" });
        let link = |number| json!({ "session_id": session, "name": format!("Guest {number}") });
        add(rig, &admin, "set_member", member, &format!("{database}: members"), &mut report).await?;
        add(rig, &admin, "create_share_link", link, &format!("{database}: links"), &mut report).await?;
    }
    Ok(report)
}

async fn add(
    rig: &Rig,
    admin: &Client,
    command: &str,
    arguments: impl Fn(usize) -> Json,
    name: &str,
    report: &mut Report,
) -> Result<()> {
    let (fifth, mut seconds) = (rig.size(2, MOST / 5), [0.0; 5]);
    for (part, took) in seconds.iter_mut().enumerate() {
        let calls = stream::iter(part * fifth..(part + 1) * fifth)
            .map(|number| admin.call(command, arguments(number)));
        let start = Instant::now();
        calls.buffer_unordered(AT_ONCE).map_ok(drop).try_collect::<()>().await?;
        *took = start.elapsed().as_secs_f64();
    }
    if 5 * fifth == MOST {
        let one_more = admin.call(command, arguments(MOST)).await;
        ensure!(one_more.is_err_and(|error| error.is::<Refusal>()), "{command} passed its limit");
    }
    report.add(format!("{name}, all"), seconds.iter().sum(), "s");
    report.add(format!("{name}, the last fifth ÷ the first"), seconds[4] / seconds[0], "×").at_most(1.5);
    Ok(())
}
