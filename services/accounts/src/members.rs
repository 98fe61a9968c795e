//! The people who may sign in to a tenant.

use agentic_html_model::{Credential, Grant, Hash, KeyRole};
use agentic_html_store::{AccountWrite, Credentials, StoreError};

use crate::{Account, Error, Result, links};

const MOST_MEMBERS: u32 = 10_000;
const LONGEST_ADDRESS: usize = 254;

/// The same in every tenant. Only ASCII is folded, so that no look-alike letter passes for another.
pub(crate) fn member_id(email: &str) -> String {
    format!("member-{:.32}", Hash::of(email.to_ascii_lowercase().as_bytes()).to_string())
}

/// Adds the member, or changes their role.
pub async fn set(account: &Account<'_>, email: &str, role: KeyRole) -> Result<Credential> {
    if let Some(member) = account.earlier_reply().await? {
        return Ok(member);
    }
    let email = checked_email(email)?;
    let (id, grant) = (member_id(&email), Grant::Member { role });
    let before = find(account, &id).await?;
    if let Some(same) = before.as_ref().filter(|before| before.grant == grant) {
        return Ok(same.clone());
    }
    // A later time would make the team a new one to their browser, which would then sign itself in again.
    let added_at = before.as_ref().map_or_else(|| account.store.now(), |before| before.created_at);
    let new = Credential::new(id.clone(), email, Hash::random(), grant, added_at);
    // Either signs them out. Their links stay only if they could make them again, and their agents' never.
    let end = if role >= KeyRole::Agent { AccountWrite::RevokeSecrets } else { AccountWrite::Revoke };
    let mut writes = links::ending_with(account.store, &account.tenant, &id, |_| true).await?;
    writes.extend(before.is_none().then_some(AccountWrite::RoomForMember { most: MOST_MEMBERS }));
    writes.extend([end(id), AccountWrite::Credential(new.clone())]);
    writes.extend(before.and_then(|before| account.keeping_an_admin(&before)));
    match account.commit(writes, &new.id, &new).await {
        Err(Error::Store(StoreError::Quota(limit @ "members"))) => {
            Err(Error::TooMany { limit, most: MOST_MEMBERS as usize })
        }
        committed => committed.map(|()| new),
    }
}

/// In the order of their addresses.
pub async fn list(account: &Account<'_>) -> Result<Vec<Credential>> {
    let mut members = account.all(Credentials::Members).await?;
    members.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(members)
}

pub async fn remove(account: &Account<'_>, id: &str) -> Result<()> {
    if account.is_a_repeat().await? {
        return Ok(());
    }
    let member = find(account, id).await?.ok_or_else(|| Error::NoSuchMember(id.into()))?;
    let writes = [AccountWrite::Revoke(id.into())].into_iter().chain(account.keeping_an_admin(&member));
    account.commit(writes.collect(), id, &()).await
}

async fn find(account: &Account<'_>, id: &str) -> Result<Option<Credential>> {
    account.read().await?;
    // Their sign-ins and their agents' tokens have the same id.
    let found = account.store.own_credentials_with_id(&account.tenant, id).await?;
    Ok(found.into_iter().find(|it| matches!(it.grant, Grant::Member { .. })))
}

fn checked_email(email: &str) -> Result<String> {
    let email = email.trim().to_ascii_lowercase();
    let has_parts =
        email.rsplit_once('@').is_some_and(|(name, domain)| !name.is_empty() && !domain.is_empty());
    let is_plain = email.len() <= LONGEST_ADDRESS
        && !email.contains(|letter: char| letter.is_whitespace() || letter.is_control());
    (has_parts && is_plain)
        .then_some(email)
        .ok_or_else(|| Error::invalid("email", "must be an e-mail address"))
}
