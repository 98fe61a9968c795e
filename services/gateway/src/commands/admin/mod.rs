//! The commands about a tenant's account. The rules are in the `accounts` crate.

mod data;
mod keys;
mod links;
mod members;
mod roles;
mod tenants;
mod webhooks;

use agentic_html_accounts::Account;
use agentic_html_model::{SignedDuration, TenantId};
use agentic_html_proto::v1::{self, GetAuditLogRequest, GetAuditLogResponse, Role};
use agentic_html_store::StoreError;

use super::{Cx, Result};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    let modules = [
        data::register,
        keys::register,
        links::register,
        members::register,
        tenants::register,
        webhooks::register,
    ];
    modules.into_iter().fold(handlers, |handlers, register| register(handlers)).with(get_audit_log)
}

/// The tenant named, or else the caller's. To anyone but an operator, other tenants do not exist.
fn account<'a>(cx: &'a Cx, id: Option<&str>) -> Result<Account<'a>> {
    let tenant = id.map_or_else(|| cx.caller.tenant.clone(), TenantId::new);
    let may_reach = tenant == cx.caller.tenant || cx.caller.role == Role::Operator;
    if may_reach { Ok(Account { tenant, ..cx.account() }) } else { Err(StoreError::NoTenant.into()) }
}

fn seconds(count: u32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}

async fn get_audit_log(cx: Cx, request: GetAuditLogRequest) -> Result<GetAuditLogResponse> {
    let account = account(&cx, request.tenant_id.as_deref())?;
    account.read().await?;
    let mut log = account.store.audit_log(&account.tenant, request.after_seq, request.limit() + 1).await?;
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
