//! Origins for pages where `*.localhost` cannot be reached: each page in view has a port to itself.
//!
//! A container may publish only the first port, so a page takes the lowest that no studio is using.
//! A port that the system chose is never passed on: a pop-up that its page left open would share the next one's origin.

use std::{collections::HashSet, sync::Arc, time::Duration};

use agentic_html_model::SessionKey;
use parking_lot::Mutex;
use tokio::time::Instant;

pub const MOST_PORTS: u16 = 64;
/// From when a studio is told its port until it has connected.
const RESERVATION: Duration = Duration::from_secs(10);
/// The system may offer a port that a page has had.
const TRIES: usize = 32;

pub struct Ports {
    /// As it was asked for. Zero leaves every port to the system.
    first: u16,
    leases: Mutex<Vec<Lease>>,
    /// Every port that has been added.
    used: Mutex<HashSet<u16>>,
    /// Held while a port is chosen, so that a session cannot get two.
    choosing: tokio::sync::Mutex<()>,
}

struct Lease {
    port: u16,
    session: Option<SessionKey>,
    studios: usize,
    reserved_until: Instant,
    /// Dropping it closes the port.
    _open: Box<dyn Send>,
}

impl Lease {
    fn is_free(&self) -> bool {
        self.studios == 0 && self.reserved_until <= Instant::now()
    }
}

impl Ports {
    pub fn starting_at(first: u16) -> Self {
        Self {
            first,
            leases: Mutex::default(),
            used: Mutex::default(),
            choosing: tokio::sync::Mutex::default(),
        }
    }

    pub(crate) fn serves(&self, port: u16, key: &SessionKey) -> bool {
        self.leases.lock().iter().any(|lease| lease.port == port && lease.session.as_ref() == Some(key))
    }

    /// Keeps a session's port from other pages for as long as one of its studios is open.
    pub fn hold(self: &Arc<Self>, key: &SessionKey) -> Option<Hold> {
        let mut leases = self.leases.lock();
        let index = leases.iter().position(|lease| lease.session.as_ref() == Some(key))?;
        leases[index].studios += 1;
        leases[index].reserved_until = Instant::now();
        Some(Hold { ports: self.clone(), index })
    }

    /// The session's port. While none is free, `open_next` must [`Ports::add`] one.
    pub async fn lease<E, Opening: Future<Output = Result<(), E>>>(
        &self,
        key: &SessionKey,
        open_next: impl Fn() -> Opening,
    ) -> Result<u16, E> {
        let _alone = self.choosing.lock().await;
        loop {
            match self.reserve(key) {
                Some(port) => return Ok(port),
                None => open_next().await?,
            }
        }
    }

    pub fn was_used(&self, port: u16) -> bool {
        self.used.lock().contains(&port)
    }

    /// At the limit it takes the place of a port that is free, whose `open` is then dropped.
    pub fn add(&self, port: u16, open: impl Send + 'static) {
        self.used.lock().insert(port);
        let new =
            Lease { port, session: None, studios: 0, reserved_until: Instant::now(), _open: Box::new(open) };
        let mut leases = self.leases.lock();
        match leases.iter().position(Lease::is_free).filter(|_| leases.len() >= usize::from(MOST_PORTS)) {
            Some(index) => leases[index] = new,
            None => leases.push(new),
        }
    }

    fn reserve(&self, key: &SessionKey) -> Option<u16> {
        let mut leases = self.leases.lock();
        let own = leases.iter().position(|lease| lease.session.as_ref() == Some(key));
        let is_on_offer = |lease: &Lease| lease.is_free() && (self.first != 0 || lease.session.is_none());
        let index = own.or_else(|| leases.iter().position(is_on_offer))?;
        let lease = &mut leases[index];
        if lease.studios == 0 {
            (lease.session, lease.reserved_until) = (Some(key.clone()), Instant::now() + RESERVATION);
        }
        Some(lease.port)
    }

    /// The ports to try for one more page.
    pub fn candidates(&self) -> Vec<u16> {
        let leases = self.leases.lock();
        match (self.first, leases.last()) {
            (0, _) if leases.len() < usize::from(MOST_PORTS) || leases.iter().any(Lease::is_free) => {
                vec![0; TRIES]
            }
            _ if leases.len() >= usize::from(MOST_PORTS) => Vec::new(),
            (_, None) => vec![self.first],
            (first, Some(last)) => (last.port..=first.saturating_add(MOST_PORTS - 1)).skip(1).collect(),
        }
    }
}

pub struct Hold {
    ports: Arc<Ports>,
    index: usize,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.ports.leases.lock()[self.index].studios -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_free_port_is_closed_to_make_room_and_is_remembered() {
        let (ports, open) = (Ports::starting_at(0), Arc::new(()));
        (1..=MOST_PORTS + 1).for_each(|port| ports.add(port, open.clone()));
        assert_eq!(Arc::strong_count(&open) - 1, usize::from(MOST_PORTS));
        assert!(ports.was_used(1) && !ports.candidates().is_empty());
    }
}
