//! Asks Redis Sentinel which server is the primary.

use futures_util::future::join_all;
use redis::{Client, ConnectionAddr, ConnectionInfo, cmd};

use super::connection::Connection;
use crate::{Result, StoreError};

type Address = (String, u16);

pub(super) struct Sentinels {
    sentinels: Vec<Connection>,
    /// How to talk to the primary. Its host is the name that the sentinels know it by.
    primary: ConnectionInfo,
    name: String,
}

impl Sentinels {
    pub(super) fn new(urls: &[String], primary: &Client) -> Result<Self> {
        let primary = primary.get_connection_info().clone();
        let (ConnectionAddr::Tcp(name, _) | ConnectionAddr::TcpTls { host: name, .. }) =
            primary.addr().clone()
        else {
            return Err(StoreError::Coordination("its host must be the primary's name in Sentinel".into()));
        };
        let sentinels = urls.iter().map(|url| Ok(Connection::to(Client::open(url.as_str())?)));
        Ok(Self { sentinels: sentinels.collect::<Result<_>>()?, primary, name })
    }

    /// The server that most of those who answer name. One that is cut off from the others goes on
    /// naming the old primary, which may still take writes.
    pub(super) async fn primary(&self) -> Result<Client> {
        let answers = join_all(self.sentinels.iter().map(|sentinel| self.ask(sentinel))).await;
        let named = || answers.iter().flatten();
        let Some((host, port)) =
            named().max_by_key(|one| named().filter(|other| other == one).count()).cloned()
        else {
            let cause = answers.into_iter().find_map(|answer| match answer {
                Err(StoreError::Coordination(cause)) => Some(cause),
                _ => None,
            });
            let message = format!("no sentinel names the primary: {}", cause.unwrap_or_default());
            return Err(StoreError::Coordination(message));
        };
        let address = match self.primary.addr().clone() {
            ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
                ConnectionAddr::TcpTls { host, port, insecure, tls_params }
            }
            _ => ConnectionAddr::Tcp(host, port),
        };
        Ok(Client::open(self.primary.clone().set_addr(address))?)
    }

    async fn ask(&self, sentinel: &Connection) -> Result<Address> {
        let mut question = cmd("SENTINEL");
        let question = &*question.arg("GET-MASTER-ADDR-BY-NAME").arg(&self.name);
        let address: Option<Address> = sentinel
            .exchange(|mut connection| async move { question.query_async(&mut connection).await })
            .await?;
        address.ok_or_else(|| StoreError::Coordination(format!("`{}` is unknown", self.name)))
    }
}
