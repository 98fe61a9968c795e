//! The session that an omitted `session_id` means.

use std::collections::VecDeque;

use agentic_html_model::{SessionId, TenantId};
use parking_lot::Mutex;

use crate::caller::Caller;

const CALLERS_REMEMBERED: usize = 64;

struct Use {
    tenant: TenantId,
    principal: String,
    session: SessionId,
}

impl Use {
    fn is_by(&self, caller: &Caller) -> bool {
        self.tenant == caller.tenant && self.principal == caller.principal.author.id
    }
}

/// Latest first.
#[derive(Default)]
pub(crate) struct RecentSessions(Mutex<VecDeque<Use>>);

impl RecentSessions {
    /// The caller's own, so that two agents do not move each other's. Failing that, anyone's.
    pub(super) fn of(&self, caller: &Caller) -> Option<SessionId> {
        let uses = self.0.lock();
        let own = uses.iter().find(|used| used.is_by(caller));
        own.or_else(|| uses.iter().find(|used| used.tenant == caller.tenant)).map(|used| used.session)
    }

    pub(super) fn remember(&self, caller: &Caller, session: SessionId) {
        let mut uses = self.0.lock();
        uses.retain(|used| !used.is_by(caller));
        uses.truncate(CALLERS_REMEMBERED - 1);
        uses.push_front(Use {
            tenant: caller.tenant.clone(),
            principal: caller.principal.author.id.clone(),
            session,
        });
    }

    pub(super) fn forget(&self, session: SessionId) {
        self.0.lock().retain(|used| used.session != session);
    }
}
