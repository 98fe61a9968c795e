//! The end of migration 2: the token of each review that was open becomes a link.

use serde::Deserialize;

use super::{
    SqlStore, accounts,
    statement::{Row, in_session, sql},
    transaction::Transaction,
};
use crate::*;

/// As schema 1 stored it.
#[derive(Deserialize)]
struct Session {
    review: Review,
}

#[derive(Deserialize)]
struct Review {
    token: String,
}

impl SqlStore {
    /// Keeps the links that people hold working, with the studios that they opened. Any number of
    /// nodes may do so at once, and again after a crash.
    pub async fn adopt_review_tokens(&self) -> Result<()> {
        let waiting = sql("SELECT tenant, session, record FROM credentials WHERE kind = 'review_token'");
        let read = |row: &mut Row| {
            Ok((SessionKey { tenant: row.take()?, session: row.take()? }, row.record::<Session>()?))
        };
        for (key, Session { review }) in self.all(waiting, read).await? {
            let kind = if key.tenant == TenantId::local() { UrlKind::Local } else { UrlKind::Hosted(None) };
            let link = kind.link(key.session, review.token, self.now());
            let claim = "DELETE FROM credentials WHERE tenant = $1 AND secret = $2 RETURNING 1";
            let admit = "UPDATE viewers SET credential = $3 WHERE tenant = $1 AND session = $2 AND credential IS NULL";
            let statements = vec![
                in_session(&key, claim).or_refuse(StoreError::Revoked),
                accounts::of_credential(&key.tenant, &link),
                in_session(&key, admit).bind(link.secret),
            ];
            match self.write(Transaction::new(&key.tenant, statements)).await {
                Ok(_) | Err(StoreError::Revoked) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
