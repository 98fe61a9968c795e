//! A tenant as a whole: its making, its quotas, how long its data is kept, and its end.

use agentic_html_model::{KeyRole, Quotas, Retention, Tenant, TenantId, Usage};
use agentic_html_session::Call;
use agentic_html_store::AccountWrite;

use crate::{Account, Error, Result, account::checked_name, keys::NewKey};

/// Its id, and the secret of its first admin key, which a repeated call does not get.
pub async fn create(
    operator: &Account<'_>,
    name: &str,
    quotas: Quotas,
) -> Result<(TenantId, Option<String>)> {
    // A receipt is kept by its tenant, so a repeated call must arrive at the same id.
    let account = Account { tenant: TenantId::from_seed(operator.call.idempotency_key), ..operator.clone() };
    if account.is_a_repeat().await? {
        return Ok((account.tenant, None));
    }
    let now = account.store.now();
    let record = Tenant { name: checked_name(name)?, created_at: now, quotas, unknown: Default::default() };
    let admin = NewKey { name: "Admin".into(), role: KeyRole::Admin, may_sync_source: true, life: None };
    let (key, secret) = admin.issue(now)?;
    let writes = vec![AccountWrite::CreateTenant(record), AccountWrite::Credential(key)];
    account.commit(writes, account.tenant.as_str(), &()).await?;
    Ok((account.tenant, Some(secret)))
}

pub async fn set_quotas(account: &Account<'_>, quotas: Quotas) -> Result<(Tenant, Usage)> {
    let (record, usage) = account.read().await?;
    let record = Tenant { quotas, ..record };
    if !account.is_a_repeat().await? {
        account
            .commit(vec![AccountWrite::UpdateTenant(record.clone())], account.tenant.as_str(), &())
            .await?;
    }
    Ok((record, usage))
}

pub async fn set_retention(account: &Account<'_>, retention: Retention) -> Result<()> {
    if account.is_a_repeat().await? {
        return Ok(());
    }
    account.commit(vec![AccountWrite::Retention(retention)], account.tenant.as_str(), &()).await
}

/// An export changes nothing, but an admin should be able to see who has taken a copy.
pub async fn record_export(account: &Account<'_>) -> Result<()> {
    let call = Call { audited_as: Some("export_tenant"), ..account.call.clone() };
    let entry = call.audit_entry(&account.tenant.as_str(), account.store.now());
    account.write(Vec::from_iter(entry.map(AccountWrite::Audit))).await
}

/// Nothing of the tenant is left to record this, so the operator's own log does.
pub async fn delete(operator: &Account<'_>, tenant: &TenantId) -> Result<()> {
    if *tenant == operator.tenant {
        return Err(Error::invalid("tenant_id", "is the server's own, which cannot be deleted"));
    }
    if operator.is_a_repeat().await? {
        return Ok(());
    }
    operator.store.administer(tenant, vec![AccountWrite::DeleteTenant]).await?;
    operator.commit(Vec::new(), tenant.as_str(), &()).await
}
