//! The agents that a member has connected to one tenant.

use agentic_html_model::{AuditEntry, Author, Credential, Grant, Hash, KeyRole, TenantId, TokenKind};
use agentic_html_store::{AccountWrite, Store, StoreError};

use crate::{links, sign_in::Membership};

/// One of a connection's secrets.
pub struct Token {
    pub connection: Hash,
    pub role: KeyRole,
    pub kind: TokenKind,
    pub credential: Credential,
}

impl Token {
    pub fn of(credential: Credential) -> Option<Self> {
        let Grant::Connection { connection, role, token: kind } = credential.grant else { return None };
        Some(Self { connection, role, kind, credential })
    }

    pub(super) fn revocation(&self) -> AccountWrite {
        AccountWrite::RevokeSecret(self.credential.secret)
    }
}

/// Those of all the member's connections, newest first.
pub(super) async fn tokens(
    store: &dyn Store,
    tenant: &TenantId,
    member: &str,
) -> Result<Vec<Token>, StoreError> {
    let mut credentials = store.own_credentials_with_id(tenant, member).await?;
    credentials.sort_by_key(|credential| std::cmp::Reverse(credential.created_at));
    Ok(credentials.into_iter().filter_map(Token::of).collect())
}

/// The newest of each connection that renews it, or is to start it.
pub(super) fn one_of_each(tokens: &[Token]) -> Vec<&Token> {
    let mut each: Vec<&Token> = Vec::new();
    for token in tokens.iter().filter(|token| token.kind != TokenKind::Access && !token.credential.superseded)
    {
        if each.iter().all(|known| known.connection != token.connection) {
            each.push(token);
        }
    }
    each
}

/// A refresh token of each, the one last renewed first. It ends when its connection does.
pub async fn list(store: &dyn Store, member: &Membership) -> Result<Vec<Token>, StoreError> {
    let mut tokens = tokens(store, &member.tenant, &member.sign_in.id).await?;
    let listed: Vec<_> = one_of_each(&tokens).iter().map(|token| token.credential.secret).collect();
    tokens.retain(|token| token.kind == TokenKind::Refresh && listed.contains(&token.credential.secret));
    Ok(tokens)
}

/// Ends the connection and the links that it made, if the member with this id has it.
pub async fn end(
    store: &dyn Store,
    tenant: &TenantId,
    member: &str,
    connection: Hash,
) -> Result<(), StoreError> {
    // A renewal or a new link may slip in between the read and the write.
    for round in 0.. {
        let mut tokens = tokens(store, tenant, member).await?;
        tokens.retain(|token| token.connection == connection);
        let mut writes = links::ending_with(store, tenant, member, move |it| it == connection).await?;
        writes.extend(tokens.iter().map(Token::revocation));
        if writes.is_empty() {
            break;
        }
        let newest = tokens.first().filter(|_| round == 0);
        writes.extend(newest.map(|token| audit(store, &token.credential, "disconnect_agent")));
        store.administer(tenant, writes).await?;
    }
    Ok(())
}

pub(super) fn audit(store: &dyn Store, token: &Credential, command: &str) -> AccountWrite {
    let actor = Author { id: token.id.clone(), name: token.name.clone() };
    AccountWrite::Audit(AuditEntry { at: store.now(), actor, command: command.into(), subject: None })
}
