//! What a node keeps of its project's files, and how a scan of them gets into the store.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_browser::SignIn;
use agentic_html_files::{Displaced, SourceList, SourceStamps, Stamps, Watcher, WorkingCopy};
use agentic_html_model::{FileMap, Hash, SessionKey, SourceFile, TenantId};
use agentic_html_store::{BlobUse, Store, Write};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::{Error, Result, cores::in_place};

pub(crate) struct Disk {
    pub(crate) project: PathBuf,
    pub(crate) watcher: Watcher<SessionKey>,
    pub(crate) displaced: Displaced,
    memory: Mutex<HashMap<SessionKey, Memory>>,
}

/// What spares a session reading its files again. Losing it costs only time.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) stamps: Stamps,
    pub(crate) source_stamps: SourceStamps,
    pub(crate) source_list: Option<Arc<SourceList>>,
    /// Those of the last baseline, with the hash that names them.
    pub(crate) sources: Option<(Hash, FileMap)>,
    /// To a running app. The reviewer's tab gives it again.
    pub(crate) sign_in: SignIn,
}

impl Disk {
    /// The files that writes replace are parked in `data_folder`.
    pub(crate) fn new(project: PathBuf, data_folder: &Path) -> Self {
        let displaced = Displaced::new(data_folder.join("displaced"));
        Self { project, watcher: Watcher::default(), displaced, memory: Mutex::default() }
    }

    pub(crate) fn working_copy(&self, key: &SessionKey, file: &SourceFile) -> WorkingCopy {
        WorkingCopy::new(&self.project, file, key.session, self.displaced.clone())
    }

    pub(crate) fn memory<T>(&self, key: &SessionKey, with: impl FnOnce(&mut Memory) -> T) -> T {
        with(self.memory.lock().entry(key.clone()).or_default())
    }

    pub(crate) fn keep_memory_of(&self, is_in_use: impl Fn(&SessionKey) -> bool) {
        self.memory.lock().retain(|key, _| is_in_use(key));
    }
}

/// Runs `read`, and stages each piece that it hands over before it reads far ahead. So a video is never in memory whole.
pub(crate) async fn read_into_store<T: Send + 'static>(
    store: &Arc<dyn Store>,
    tenant: &TenantId,
    purpose: BlobUse,
    read: impl FnOnce(&mut dyn FnMut(Hash, Arc<[u8]>)) -> T + Send + 'static,
) -> Result<(T, Vec<Write>)> {
    let (store, tenant, (sender, mut pieces)) = (store.clone(), tenant.clone(), mpsc::channel(2));
    let stage = async move {
        let mut writes = Vec::new();
        while let Some((hash, bytes)) = pieces.recv().await {
            writes.push(Write::Blob(purpose, store.stage(&tenant, hash, bytes).await?));
        }
        Ok::<_, Error>(writes)
    };
    let (mut stage, mut staging) = (Some(stage.in_current_span()), None);
    let read = in_place(move || {
        let value = read(&mut |hash, bytes| {
            // Most readings find nothing new, and need no task.
            if let Some(stage) = stage.take() {
                staging = Some(AbortOnDropHandle::new(tokio::spawn(stage)));
            }
            // If staging has failed, the rest of the reading goes nowhere.
            drop(sender.blocking_send((hash, bytes)));
        });
        (value, staging)
    });
    match read.await? {
        (value, Some(staging)) => Ok((value, staging.await.map_err(|_| Error::Crashed)??)),
        (value, None) => Ok((value, Vec::new())),
    }
}
