//! The people who may sign in to a tenant.

use agentic_html_model::{Credential, Grant, Hash, KeyRole};
use agentic_html_store::{AccountWrite, Credentials};

use crate::{Account, Error, Result, account::check_room, links};

const MOST_MEMBERS: usize = 10_000;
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
    let (email, members) = (checked_email(email)?, list(account).await?);
    let (id, grant) = (member_id(&email), Grant::Member { role });
    let before = members.iter().find(|member| member.id == id);
    match before {
        Some(same) if same.grant == grant => return Ok(same.clone()),
        Some(_) => {}
        None => check_room("members", MOST_MEMBERS, &members)?,
    }
    let new = Credential::new(id.clone(), email, Hash::random(), grant, account.store.now());
    // Either signs them out. Their links stay only if they could make them again, and their agents' never.
    let end = if role >= KeyRole::Agent { AccountWrite::RevokeSecrets } else { AccountWrite::Revoke };
    let mut writes = links::ending_with(account.store, &account.tenant, &id, |_| true).await?;
    writes.extend([end(id), AccountWrite::Credential(new.clone())]);
    writes.extend(before.and_then(|before| account.keeping_an_admin(before)));
    account.commit(writes, &new.id, &new).await?;
    Ok(new)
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
    let member = list(account).await?.into_iter().find(|member| member.id == id);
    let member = member.ok_or_else(|| Error::NoSuchMember(id.into()))?;
    let writes = [AccountWrite::Revoke(id.into())].into_iter().chain(account.keeping_an_admin(&member));
    account.commit(writes.collect(), id, &()).await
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
