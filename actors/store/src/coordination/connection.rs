//! The connection to one Redis server, which all of a node's commands share.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use redis::{AsyncConnectionConfig, Client, RedisError, RedisResult, aio::MultiplexedConnection};
use tokio::{
    sync::OnceCell,
    time::{Instant, timeout_at},
};

use crate::{Result, StoreError};

pub(super) const TIMEOUT: Duration = Duration::from_secs(2);

/// It is given up after any failure, not only a broken socket. A primary that was demoted keeps its
/// clients and answers `READONLY`, and only a new connection finds the server that has its name now.
pub(super) struct Connection {
    pub(super) client: Client,
    current: Mutex<Arc<OnceCell<MultiplexedConnection>>>,
}

impl Connection {
    pub(super) fn to(client: Client) -> Self {
        Self { client, current: Mutex::default() }
    }

    /// `ask` must be safe to repeat.
    pub(super) async fn exchange<T, F: Future<Output = RedisResult<T>>>(
        &self,
        ask: impl Fn(MultiplexedConnection) -> F,
    ) -> Result<T> {
        let (was_open, deadline) = (self.current.lock().initialized(), Instant::now() + TIMEOUT);
        match self.try_exchange(&ask, deadline).await {
            Err(_) if was_open && Instant::now() < deadline => self.try_exchange(&ask, deadline).await,
            outcome => outcome,
        }
    }

    async fn try_exchange<T, F: Future<Output = RedisResult<T>>>(
        &self,
        ask: impl FnOnce(MultiplexedConnection) -> F,
        deadline: Instant,
    ) -> Result<T> {
        let used = self.current.lock().clone();
        let exchange = async {
            let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
            let connect = || self.client.get_multiplexed_async_connection_with_config(&config);
            let connection = used.get_or_try_init(connect).await?.clone();
            Ok(ask(connection).await?)
        };
        let silent = |_| Err(StoreError::Coordination("it did not answer in time".into()));
        let outcome = timeout_at(deadline, exchange).await.unwrap_or_else(silent);
        if outcome.is_err() {
            let mut current = self.current.lock();
            if Arc::ptr_eq(&current, &used) {
                *current = Arc::default();
            }
        }
        outcome
    }
}

impl From<RedisError> for StoreError {
    fn from(error: RedisError) -> Self {
        Self::Coordination(error.to_string())
    }
}
