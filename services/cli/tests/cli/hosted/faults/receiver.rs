//! A webhook's receiver, which the test can stall.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::{Router, routing::post};
use serde_json::Value as Json;
use tokio::{net::TcpListener, runtime::Runtime};

#[derive(Default)]
pub(super) struct Record {
    pub(super) is_stalled: bool,
    /// Attempts that came while it was stalled. They are never answered, and do not count as delivered.
    pub(super) ignored: usize,
    pub(super) deliveries: Vec<Json>,
}

pub(super) struct Receiver {
    pub(super) url: String,
    record: Arc<Mutex<Record>>,
    _runtime: Runtime,
}

impl Receiver {
    pub(super) fn start() -> Self {
        let (runtime, record) = (Runtime::new().unwrap(), Arc::<Mutex<Record>>::default());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, shared) = (format!("http://{}/", listener.local_addr().unwrap()), record.clone());
        let receive = async move |axum::Json(delivery)| {
            if !shared.lock().unwrap().take(delivery) {
                std::future::pending::<()>().await;
            }
        };
        runtime.spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
        Self { url, record, _runtime: runtime }
    }

    pub(super) fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }
}

impl Record {
    fn take(&mut self, delivery: Json) -> bool {
        if self.is_stalled {
            self.ignored += 1;
        } else {
            self.deliveries.push(delivery);
        }
        !self.is_stalled
    }
}
