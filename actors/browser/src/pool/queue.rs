//! Admits calls a few at a time, taking the tenants that wait in turn.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::error::{RenderError, Result};

pub(crate) struct Queue {
    capacity: usize,
    state: Mutex<State>,
}

struct State {
    free: usize,
    /// One line a tenant, none of them empty. The first is served next, and then goes to the back.
    lines: VecDeque<Line>,
}

struct Line {
    tenant: String,
    waiting: VecDeque<oneshot::Sender<Turn>>,
}

/// The right to use the pool. Dropping it passes it on.
pub(crate) struct Turn(Option<Arc<Queue>>);

impl Queue {
    pub(crate) fn new(at_once: usize, capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, state: Mutex::new(State { free: at_once, lines: VecDeque::new() }) })
    }

    /// Takes a place now, or fails now. Dropping the future gives the place up.
    pub(crate) fn join(self: &Arc<Self>, tenant: &str) -> Result<impl Future<Output = Result<Turn>> + use<>> {
        let (grant, granted) = oneshot::channel();
        let mut state = self.state.lock();
        if state.free > 0 {
            state.free -= 1;
            drop(state);
            let _ = grant.send(Turn(Some(self.clone())));
        } else {
            state.enqueue(tenant, grant, self.capacity)?;
        }
        Ok(async { granted.await.map_err(|_| RenderError::Busy) })
    }

    pub(crate) fn waiting(&self) -> usize {
        self.state.lock().waiting()
    }
}

impl State {
    fn waiting(&self) -> usize {
        self.lines.iter().flat_map(|line| &line.waiting).filter(|grant| !grant.is_closed()).count()
    }

    fn enqueue(&mut self, tenant: &str, grant: oneshot::Sender<Turn>, capacity: usize) -> Result<()> {
        self.lines.retain_mut(|line| {
            line.waiting.retain(|grant| !grant.is_closed());
            !line.waiting.is_empty()
        });
        if self.waiting() >= capacity {
            return Err(RenderError::Busy);
        }
        match self.lines.iter_mut().find(|line| line.tenant == tenant) {
            Some(line) if line.waiting.len() >= capacity.div_ceil(2) => return Err(RenderError::Busy),
            Some(line) => line.waiting.push_back(grant),
            None => self.lines.push_back(Line { tenant: tenant.to_owned(), waiting: [grant].into() }),
        }
        Ok(())
    }

    fn next(&mut self) -> Option<oneshot::Sender<Turn>> {
        let mut line = self.lines.pop_front()?;
        let grant = line.waiting.pop_front();
        self.lines.extend(Some(line).filter(|line| !line.waiting.is_empty()));
        grant
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let Some(queue) = self.0.take() else { return };
        loop {
            let mut state = queue.state.lock();
            let Some(grant) = state.next() else { return state.free += 1 };
            drop(state);
            match grant.send(Turn(Some(queue.clone()))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_tenant_with_one_call_does_not_wait_behind_anothers_many() {
        let queue = Queue::new(1, 8);
        let mut turn = queue.join("busy").unwrap().now_or_never();
        let mut waiting: Vec<_> = ["busy", "busy", "busy", "quiet"]
            .map(|tenant| (tenant, Box::pin(queue.join(tenant).unwrap())))
            .into();
        let mut served = Vec::new();
        while turn.take().is_some() {
            waiting.retain_mut(|(tenant, place)| {
                let Some(granted) = place.now_or_never() else { return true };
                turn = Some(granted);
                served.push(*tenant);
                false
            });
        }
        assert_eq!(served, ["busy", "quiet", "busy", "busy"]);
    }

    #[test]
    fn a_full_queue_refuses_at_once_and_one_tenant_cannot_fill_it() {
        let queue = Queue::new(1, 4);
        let turn = queue.join("a").unwrap();
        let mut places = vec![queue.join("a").unwrap(), queue.join("a").unwrap()];
        assert!(queue.join("a").is_err());
        places.extend([queue.join("b").unwrap(), queue.join("c").unwrap()]);
        assert!(queue.join("d").is_err());

        places.clear();
        assert_eq!(queue.waiting(), 0);
        drop(turn);
        assert!(queue.join("d").unwrap().now_or_never().is_some());
    }
}
