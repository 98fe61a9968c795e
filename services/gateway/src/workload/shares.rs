//! Divides something that a node has only so much of, so that nobody can take it all.
//!
//! A tenant may hold as much as it leaves free. A guest may hold as much as it leaves to its tenant. So
//! however hard some push, there is room for another, and nothing is set aside for those who are not there.

use std::{collections::HashMap, sync::Arc};

use agentic_html_model::{Hash, TenantId};
use agentic_html_session::Error;
use parking_lot::Mutex;

use crate::caller::Caller;

/// Whose share a request comes out of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Payer {
    tenant: TenantId,
    guest: Option<Guest>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Guest {
    /// All callers who have shown no credential, together.
    Anonymous,
    /// All who came into a review by one link or sign-in.
    Holder(Hash),
}

impl Payer {
    pub(crate) fn of(caller: &Caller) -> Self {
        let guest = match caller.is_anonymous() {
            true => Some(Guest::Anonymous),
            false => caller.scope.and(caller.key).map(Guest::Holder),
        };
        Self { tenant: caller.tenant.clone(), guest }
    }

    pub(crate) fn of_tenant(tenant: TenantId) -> Self {
        Self { tenant, guest: None }
    }

    /// What a guest holds counts against its tenant too.
    fn levels(&self) -> impl Iterator<Item = Self> {
        let tenant = Self::of_tenant(self.tenant.clone());
        [tenant].into_iter().chain(self.guest.is_some().then(|| self.clone()))
    }
}

pub(super) struct Shares(Arc<Mutex<Ledger>>);

struct Ledger {
    free: usize,
    held: HashMap<Payer, usize>,
}

impl Ledger {
    fn room_for(&self, payer: &Payer) -> usize {
        let held = |level| self.held.get(&level).copied().unwrap_or(0);
        payer.levels().fold(self.free, |room, level| room.saturating_sub(held(level)) / 2)
    }
}

impl Shares {
    pub(super) fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Ledger { free: capacity, held: HashMap::new() })))
    }

    pub(super) fn claim(&self, payer: &Payer, amount: usize) -> Result<Claim, Error> {
        let mut claim = Claim { ledger: self.0.clone(), payer: payer.clone(), amount: 0 };
        claim.grow_to(amount)?;
        Ok(claim)
    }

    pub(super) fn is_unused(&self) -> bool {
        self.0.lock().held.is_empty()
    }
}

/// Given back when dropped.
pub(crate) struct Claim {
    ledger: Arc<Mutex<Ledger>>,
    payer: Payer,
    amount: usize,
}

impl Claim {
    /// It never waits, since claims that each hold a part and wait for the rest would deadlock.
    pub(super) fn grow_to(&mut self, amount: usize) -> Result<(), Error> {
        let more @ 1.. = amount.saturating_sub(self.amount) else { return Ok(()) };
        let mut ledger = self.ledger.lock();
        if more > ledger.room_for(&self.payer) {
            return Err(Error::Busy);
        }
        ledger.free -= more;
        self.payer.levels().for_each(|level| *ledger.held.entry(level).or_default() += more);
        self.amount = amount;
        Ok(())
    }

    pub(super) fn shrink_to(&mut self, amount: usize) {
        let less @ 1.. = self.amount.saturating_sub(amount) else { return };
        let mut ledger = self.ledger.lock();
        ledger.free += less;
        for level in self.payer.levels() {
            match ledger.held.get_mut(&level) {
                Some(held) if *held > less => *held -= less,
                _ => _ = ledger.held.remove(&level),
            }
        }
        self.amount = amount;
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tenant(name: &str) -> Payer {
        Payer::of_tenant(TenantId::new(name))
    }

    fn guest(link: &str) -> Payer {
        Payer { guest: Some(Guest::Holder(Hash::of(link.as_bytes()))), ..tenant("a") }
    }

    /// What each gets, when they take all that they can in turn.
    fn portions<const N: usize>(payers: [Payer; N]) -> [usize; N] {
        let shares = Shares::new(1024);
        let take_all = |payer| std::iter::from_fn(|| shares.claim(&payer, 1).ok()).collect::<Vec<_>>();
        let portions = payers.map(take_all).map(|claims| claims.len());
        assert!(shares.is_unused() && shares.0.lock().free == 1024);
        portions
    }

    #[test]
    fn each_leaves_as_much_as_it_takes() {
        assert_eq!(portions([tenant("a"), tenant("b"), tenant("c")]), [512, 256, 128]);
        assert_eq!(portions([guest("x"), guest("y"), tenant("a"), tenant("b")]), [256, 128, 128, 256]);
        assert_eq!(portions([Payer::of(&Caller::anonymous()), tenant("a")]), [256, 384]);
    }

    #[test]
    fn a_claim_that_cannot_grow_keeps_what_it_had() {
        let shares = Shares::new(100);
        let mut claim = shares.claim(&tenant("a"), 30).unwrap();
        assert!(claim.grow_to(51).is_err());
        assert!(shares.claim(&tenant("a"), 21).is_err());
        claim.shrink_to(10);
        assert!(shares.claim(&tenant("a"), 40).is_ok());
    }
}
