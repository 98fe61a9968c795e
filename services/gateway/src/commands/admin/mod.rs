//! Tenants: who may act for them, their data as a whole, and their audit logs.

mod data;
mod keys;
mod links;
mod members;
mod roles;
mod tenants;

use agentic_html_proto::v1::{self, GetAuditLogRequest, GetAuditLogResponse, Role};
use agentic_html_session as session;
use agentic_html_store::{
    AccountWrite, Credential, CredentialQuery, SignedDuration, Store, StoreError, TenantId,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Cx, Result, present};
use crate::registry::Handlers;

pub(super) fn register(handlers: Handlers) -> Handlers {
    let modules = [data::register, keys::register, links::register, members::register, tenants::register];
    modules.into_iter().fold(handlers, |handlers, register| register(handlers)).with(get_audit_log)
}

/// The account that a call is about.
struct Account<'a> {
    cx: &'a Cx,
    tenant: TenantId,
}

impl<'a> Account<'a> {
    fn own(cx: &'a Cx) -> Self {
        Self { cx, tenant: cx.caller.tenant.clone() }
    }

    /// To anyone but an operator, other tenants do not exist.
    fn named(cx: &'a Cx, id: Option<&str>) -> Result<Self> {
        let tenant = id.map_or_else(|| cx.caller.tenant.clone(), TenantId::new);
        let may_reach = tenant == cx.caller.tenant || cx.caller.role == Role::Operator;
        if may_reach { Ok(Self { cx, tenant }) } else { Err(StoreError::NoTenant.into()) }
    }

    fn store(&self) -> &dyn Store {
        &*self.cx.gateway.store
    }

    async fn read(&self) -> Result<(agentic_html_store::Tenant, agentic_html_store::Usage)> {
        Ok(self.store().tenant(&self.tenant).await?.ok_or(StoreError::NoTenant)?)
    }

    /// Oldest first.
    async fn credentials(&self, query: impl Into<CredentialQuery>) -> Result<Vec<Credential>> {
        let query = query.into();
        self.read().await?;
        Ok(self.store().credentials(&self.tenant, query).await?)
    }

    /// What ends a change that takes `credential` away, if that could lock the team out.
    fn keeping_an_admin(&self, credential: &Credential) -> Option<AccountWrite> {
        // An operator's command line does not know whether the nodes have a sign-in.
        let members_count = self.cx.gateway.identity.is_some() || self.cx.caller.role == Role::Operator;
        let is_a_teams_admin = credential.grant.is_admin() && self.tenant != TenantId::local();
        is_a_teams_admin.then_some(AccountWrite::RequireAdmin { members_count })
    }

    /// The reply that this call had before, if its idempotency key shows that it was made.
    async fn earlier_reply<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let call = session::Call { tenant: self.tenant.clone(), ..self.cx.call.clone() };
        Ok(self.cx.sessions().earlier_reply(&call).await?)
    }

    /// Commits `writes` with their audit entry, and with the receipt for `reply`.
    async fn commit(
        &self,
        mut writes: Vec<AccountWrite>,
        subject: &str,
        reply: &impl Serialize,
    ) -> Result<()> {
        let (call, now) = (&self.cx.call, self.store().now());
        // A node believes in a key for a moment after its end, in which it must not make others.
        writes.splice(..0, self.cx.caller.key.map(AccountWrite::Require));
        writes.extend(call.receipt(reply, now)?.map(|(key, receipt)| AccountWrite::Receipt(key, receipt)));
        writes.extend(call.audit_entry(&subject, now).map(AccountWrite::Audit));
        Ok(self.store().administer(&self.tenant, writes).await?)
    }
}

fn seconds(count: u32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}

fn checked_name(name: &str) -> Result<String> {
    const LONGEST: usize = 200;
    let name = name.trim();
    match name.chars().count() {
        1..=LONGEST => Ok(name.into()),
        _ => Err(crate::ApiError::invalid("name", format!("must have 1 to {LONGEST} characters"))),
    }
}

async fn get_audit_log(cx: Cx, request: GetAuditLogRequest) -> Result<GetAuditLogResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    account.read().await?;
    let mut log = account.store().audit_log(&account.tenant, request.after_seq, request.limit() + 1).await?;
    let has_more = log.len() > request.limit() as usize;
    log.truncate(request.limit() as usize);
    let last_seq = log.last().map_or(request.after_seq, |(seq, _)| *seq);
    let entries = log.into_iter().map(|(seq, entry)| v1::AuditEntry {
        seq,
        ts: present::time(entry.at),
        actor: present::author(&entry.actor),
        command: entry.command,
        subject: entry.subject,
    });
    Ok(GetAuditLogResponse { entries: entries.collect(), last_seq, has_more })
}
