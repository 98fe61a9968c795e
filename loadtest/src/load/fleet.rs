//! Many tenants' sessions.

use std::rc::Rc;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::{Operation, Session};
use crate::{
    client::{Client, Transport},
    pages,
    rig::progress,
    server::Server,
};

const AT_ONCE: usize = 32;

pub(crate) struct Fleet {
    pub sessions: Vec<Session>,
}

impl Fleet {
    /// For each new tenant, a client of each node.
    pub(crate) async fn tenants(nodes: &[Server], count: usize) -> Result<Vec<Vec<Client>>> {
        let mut tenants = Vec::new();
        for _ in 0..count {
            let key = nodes[0].new_tenant(json!({})).await?;
            tenants.push(nodes.iter().map(|node| node.client(Some(&key))).collect::<Result<_>>()?);
        }
        Ok(tenants)
    }

    /// Opens the page again and again, each time with bytes of its own, over the tenants and the nodes.
    pub(crate) async fn open(tenants: &[Vec<Client>], sessions: usize, html: &str) -> Result<Self> {
        let (targets, bar): (Rc<[String]>, _) = (pages::targets(html)?.into(), progress("Opening", sessions));
        let open = async |number: usize| {
            let mut clients = tenants[number % tenants.len()].clone();
            let owner = number % clients.len();
            clients.rotate_left(owner);
            let session = Session::open(clients, format!("{html}<!-- {number} -->"), targets.clone()).await?;
            // The first node to be asked about a session's notes becomes its owner.
            session.perform_at(Some(0), Transport::Grpc, Operation::ListNotes).await?;
            bar.inc(1);
            anyhow::Ok(session)
        };
        Ok(Self { sessions: stream::iter(0..sessions).map(open).buffered(AT_ONCE).try_collect().await? })
    }

    /// Call `number` goes to the sessions in turn.
    pub(crate) async fn perform(
        &self,
        number: usize,
        transport: Transport,
        operation: Operation,
    ) -> Result<()> {
        self.sessions[number % self.sessions.len()].perform(transport, operation).await
    }

    /// Call `number` goes to the next session that has no call under way, so that it does not wait in the generator.
    pub(crate) fn next_at_rest(&self, number: usize) -> &Session {
        let (earlier, later) = self.sessions.split_at(number % self.sessions.len());
        later.iter().chain(earlier).find(|session| session.is_at_rest()).unwrap_or(&later[0])
    }

    pub(crate) async fn each<T>(
        &self,
        what: &str,
        work: impl AsyncFn(&Session) -> Result<T>,
    ) -> Result<Vec<T>> {
        let bar = progress(what, self.sessions.len());
        let results = stream::iter(&self.sessions).map(|session| work(session)).buffered(AT_ONCE);
        results.inspect(|_| bar.inc(1)).try_collect().await
    }

    /// How many acknowledged changes were found again. Fails if one was not.
    pub(crate) async fn audit(&self) -> Result<f64> {
        Ok(self.each("Checking", Session::audit).await?.into_iter().sum::<usize>() as f64)
    }
}
