//! Who gets mail. No address does until its owner has shown that it is theirs: a member by signing in and
//! using the team, and a guest by answering an invitation.

use agentic_html_model::{
    Admission, Credential, Grant, GuestSubscriber, Hash, SignedDuration, Subscriber, Subscription, TenantId,
};
use agentic_html_store::{AccountWrite, Invitation, OutboxWrite, Store, StoreError};
use lettre::Address;

use super::mailer::Mailer;
use crate::{Error, Result};

const INVITATION_WINDOW: SignedDuration = SignedDuration::from_hours(24);
/// To one address, by one link, and in one tenant.
const MOST_INVITATIONS: [u32; 3] = [3, 20, 200];

/// The holder of an API key is no one person.
pub fn is_offered_to(credential: &Credential) -> bool {
    credential.grant == Grant::SignIn || credential.grant.admits_guests()
}

pub async fn of_viewer(
    store: &dyn Store,
    admission: &Admission,
) -> Result<Option<(Subscriber, Subscription)>> {
    let Admission { key, viewer, credential } = admission;
    let review = (credential.grant != Grant::SignIn).then_some(key.session);
    Ok(store.subscriber(&key.tenant, &viewer.author.id, review).await?)
}

/// A guest's mail starts only once `address` has confirmed. A member's goes to their own.
pub async fn turn_on(store: &dyn Store, mailer: &Mailer, admission: &Admission, address: &str) -> Result<()> {
    let Admission { key, viewer, credential } = admission;
    if !is_offered_to(credential) {
        return Err(Error::invalid("on", "is for members and guests. Sign in, or open a link to the review"));
    }
    if credential.grant.admits_guests() {
        return invite(store, mailer, admission, address).await;
    }
    if let Some((member, _)) = of_viewer(store, admission).await? {
        store.set_subscription(member.id(), true).await?;
        return Ok(());
    }
    let own = store.own_credentials_with_id(&key.tenant, &credential.id).await?;
    let member = own.iter().find(|it| matches!(it.grant, Grant::Member { .. })).ok_or(StoreError::Revoked)?;
    let member = Subscriber::member(&member.id, &member.name, &viewer.author.name);
    Ok(commit(store, &key.tenant, OutboxWrite::Enrol(member)).await?)
}

pub async fn turn_off(store: &dyn Store, admission: &Admission) -> Result<()> {
    if let Some((subscriber, _)) = of_viewer(store, admission).await? {
        store.set_subscription(subscriber.id(), false).await?;
    }
    Ok(())
}

/// Does what a link in a mail says. It is false if its subscriber is no more.
pub async fn set_by_token(store: &dyn Store, token: &str, is_on: bool) -> Result<bool> {
    Ok(store.set_subscription(Hash::of(token.as_bytes()), is_on).await?)
}

async fn invite(store: &dyn Store, mailer: &Mailer, admission: &Admission, address: &str) -> Result<()> {
    let Admission { key, viewer, credential } = admission;
    let address =
        plain_address(address).ok_or_else(|| Error::invalid("address", "must be an e-mail address"))?;
    let guest = GuestSubscriber { address: address.to_string(), session: key.session, viewer: viewer.secret };
    let guest = Subscriber::guest(&viewer.author.id, &viewer.author.name, guest);
    let since = store.now() - INVITATION_WINDOW;
    let invitation =
        Invitation { address: mailbox_of(&address), link: credential.secret, since, most: MOST_INVITATIONS };
    match commit(store, &key.tenant, OutboxWrite::Invite(guest.clone(), invitation)).await {
        Ok(()) => mailer.invite(address, &guest).await,
        Err(StoreError::Quota(Invitation::QUOTA)) => Err(Error::TooManyInvitations),
        Err(error) => Err(error.into()),
    }
}

/// Refuses the rare forms that would let one mailbox go by many names, or name a host by its number.
fn plain_address(text: &str) -> Option<Address> {
    let address: Address = text.trim().parse().ok()?;
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._+-'".contains(letter);
    let is_named =
        matches!(url::Host::parse(address.domain()), Ok(url::Host::Domain(name)) if name.contains('.'));
    (is_named && address.domain().is_ascii() && address.user().chars().all(is_plain)).then_some(address)
}

/// The same for the spellings that providers commonly deliver to one mailbox.
fn mailbox_of(address: &Address) -> Hash {
    let user = address.user().split('+').next().unwrap_or_default().replace('.', "");
    Hash::of(format!("{user}@{}", address.domain()).to_ascii_lowercase().as_bytes())
}

async fn commit(store: &dyn Store, tenant: &TenantId, write: OutboxWrite) -> Result<(), StoreError> {
    store.administer(tenant, vec![AccountWrite::Outbox(Box::new(write))]).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guest_gives_one_plain_address_which_counts_once_however_it_is_spelled() {
        let odd = [
            "a@b.test\r\nBcc: c@b.test",
            "a@b.test, c@b.test",
            "A <a@b.test>",
            "\"a\"@b.test",
            "a%c.test@b.test",
        ];
        for text in odd.into_iter().chain(["a@[10.0.0.1]", "a@10.0.0.1", "a@localhost", ""]) {
            assert_eq!(plain_address(text), None, "{text}");
        }
        let mailbox = |text| mailbox_of(&plain_address(text).unwrap());
        assert_eq!(mailbox(" A.da+1@Example.com "), mailbox("ada@example.com"));
        assert_ne!(mailbox("bob@example.com"), mailbox("ada@example.com"));
    }
}
