//! One document under load, and the record of what the server acknowledged for it.

use std::{collections::HashSet, rc::Rc, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::{sync::Mutex, time::timeout};

use crate::client::{Client, Request, Transport, text};

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Read,
    ListNotes,
    Note,
    Patch,
    VerifiedPatch,
}

pub(crate) struct Session {
    pub id: String,
    /// One for each node.
    clients: Vec<Client>,
    targets: Rc<[String]>,
    /// Held through each call, since a patch builds on the version before it.
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    head: String,
    calls: usize,
    /// Each version, and the words that its patch wrote.
    versions: Vec<(String, String)>,
    notes: Vec<String>,
}

impl Session {
    pub(crate) async fn open(clients: Vec<Client>, html: String, targets: Rc<[String]>) -> Result<Self> {
        let opened = clients[0].open(html).await?;
        Ok(Self::adopt(clients, opened.session_id, opened.version_id, targets))
    }

    pub(crate) fn adopt(clients: Vec<Client>, id: String, head: String, targets: Rc<[String]>) -> Self {
        Self { id, clients, targets, record: Mutex::new(Record { head, ..Record::default() }) }
    }

    pub(crate) fn client(&self) -> &Client {
        &self.clients[0]
    }

    pub(crate) fn is_at_rest(&self) -> bool {
        self.record.try_lock().is_ok()
    }

    /// Takes the nodes in turn, as a plain load balancer would.
    pub(crate) async fn perform(&self, transport: Transport, operation: Operation) -> Result<()> {
        self.perform_at(None, transport, operation).await
    }

    pub(crate) async fn perform_at(
        &self,
        node: Option<usize>,
        transport: Transport,
        operation: Operation,
    ) -> Result<()> {
        let mut record = self.record.lock().await;
        record.calls += 1;
        let words = format!("Change {}.", record.calls);
        let request = match operation {
            Operation::Read => Request::Read,
            Operation::ListNotes => Request::ListNotes,
            Operation::Note => Request::Note(&words),
            Operation::Patch => Request::SetText { text: &words, verify: false },
            Operation::VerifiedPatch => Request::SetText { text: &words, verify: true },
        };
        let client = &self.clients[node.unwrap_or(record.calls) % self.clients.len()];
        let made = client
            .send(transport, &record.head, &self.targets[record.calls % self.targets.len()], request)
            .await?;
        match operation {
            Operation::Read | Operation::ListNotes => {}
            Operation::Note => record.notes.push(made.context("the note has no id")?),
            Operation::Patch | Operation::VerifiedPatch => {
                let version = made.context("the version has no id")?;
                record.head.clone_from(&version);
                record.versions.push((version, words));
            }
        }
        Ok(())
    }

    pub(crate) async fn versions(&self) -> Vec<String> {
        self.record.lock().await.versions.iter().map(|(version, _)| version.clone()).collect()
    }

    /// Fails unless the server has every change that it acknowledged, and no later one. Gives their number.
    pub(crate) async fn audit(&self) -> Result<usize> {
        let (record, client) = (self.record.lock().await, self.client());
        for (version, words) in &record.versions {
            ensure!(client.export(version).await?.contains(words), "{version} lacks its change");
        }
        let listing = json!({ "version_id": record.head, "all": true, "limit": 1000 });
        let listing = client.call("get_annotations", listing).await?;
        ensure!(listing["latest_version_id"] == record.head, "{} has a change that was refused", self.id);
        let notes = listing["annotations"].as_array().into_iter().flatten();
        let stored = notes.map(|note| text(note, "id")).collect::<Result<HashSet<_>>>()?;
        ensure!(
            stored == record.notes.iter().cloned().collect(),
            "{} has other notes than were sent",
            self.id
        );
        Ok(record.versions.len() + record.notes.len())
    }

    /// Opens a stream of the session's events. The future reads it until it has told of every version made by then.
    pub(crate) async fn follow(&self) -> Result<impl Future<Output = Result<()>>> {
        const SILENCE: Duration = Duration::from_secs(30);
        let mut stream = self.client().follow(&self.id).await?;
        Ok(async move {
            for version in self.versions().await {
                let event = loop {
                    let message =
                        timeout(SILENCE, stream.message()).await.context("an event never came")??;
                    let event = message.and_then(|message| message.event).context("the stream ended")?;
                    if event.r#type == "version_committed" {
                        break event;
                    }
                };
                ensure!(event.version_id.as_ref() == Some(&version), "the stream skipped {version}");
            }
            Ok(())
        })
    }
}
