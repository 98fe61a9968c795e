use agentic_html_proto::v1::*;
use agentic_html_store::{self as store, AccountWrite, Grant, TenantId};

use super::{Account, Cx, Result, checked_name, data, keys, present};
use crate::{ApiError, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_tenant).with(list_tenants).with(get_tenant).with(set_quotas).with(delete_tenant)
}

fn stored(
    Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }: Quotas,
) -> store::Quotas {
    store::Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }
}

fn tenant(id: &TenantId, record: store::Tenant, usage: store::Usage) -> Tenant {
    let store::Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams } = record.quotas;
    Tenant {
        tenant_id: id.as_str().into(),
        name: record.name,
        created_at: present::time(record.created_at),
        quotas: Some(Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }),
        usage: Some(Usage { sessions: usage.sessions, bytes: usage.bytes }),
    }
}

async fn create_tenant(cx: Cx, request: CreateTenantRequest) -> Result<CreateTenantResponse> {
    // A receipt is kept by its tenant, so a repeated call must arrive at the same id.
    let account = Account { cx: &cx, tenant: TenantId::from_seed(cx.call.idempotency_key) };
    let tenant_id = account.tenant.as_str().to_owned();
    if account.earlier_reply::<()>().await?.is_some() {
        return Ok(CreateTenantResponse { tenant_id, api_key: None });
    }
    let now = account.store().now();
    let quotas = request.quotas.map(stored).unwrap_or_default();
    let record = store::Tenant { name: checked_name(&request.name)?, created_at: now, quotas };
    let grant = Grant::Key { role: store::KeyRole::Admin, may_sync_source: true };
    let (key, secret) = keys::issue("Admin".into(), grant, now, None);
    account
        .commit(vec![AccountWrite::CreateTenant(record), AccountWrite::Credential(key)], &tenant_id, &())
        .await?;
    Ok(CreateTenantResponse { tenant_id, api_key: Some(secret) })
}

async fn list_tenants(cx: Cx, request: ListTenantsRequest) -> Result<ListTenantsResponse> {
    let mut found = cx.gateway.store.tenants(request.cursor(), request.limit() + 1).await?;
    let has_more = found.len() > request.limit() as usize;
    found.truncate(request.limit() as usize);
    let tenants: Vec<_> = found.into_iter().map(|(id, record, usage)| tenant(&id, record, usage)).collect();
    let next_cursor = tenants.last().filter(|_| has_more).map(|last| last.tenant_id.clone());
    Ok(ListTenantsResponse { tenants, next_cursor })
}

async fn get_tenant(cx: Cx, request: GetTenantRequest) -> Result<GetTenantResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    let (record, usage) = account.read().await?;
    let retention = Some(data::retention(account.store().retention(&account.tenant).await?));
    Ok(GetTenantResponse { tenant: Some(tenant(&account.tenant, record, usage)), retention })
}

async fn set_quotas(cx: Cx, request: SetQuotasRequest) -> Result<SetQuotasResponse> {
    let account = Account::named(&cx, Some(&request.tenant_id))?;
    let (record, usage) = account.read().await?;
    let record = store::Tenant { quotas: request.quotas.map(stored).unwrap_or_default(), ..record };
    if account.earlier_reply::<()>().await?.is_none() {
        account.commit(vec![AccountWrite::UpdateTenant(record.clone())], &request.tenant_id, &()).await?;
    }
    Ok(SetQuotasResponse { tenant: Some(tenant(&account.tenant, record, usage)) })
}

async fn delete_tenant(cx: Cx, request: DeleteTenantRequest) -> Result<DeleteTenantResponse> {
    let (doomed, own) = (Account::named(&cx, Some(&request.tenant_id))?, Account::own(&cx));
    if doomed.tenant == own.tenant {
        return Err(ApiError::invalid("tenant_id", "is the server's own, which cannot be deleted"));
    }
    // Nothing of the tenant is left to record this, so the operator's own log does.
    if own.earlier_reply::<()>().await?.is_none() {
        doomed.store().administer(&doomed.tenant, vec![AccountWrite::DeleteTenant]).await?;
        own.commit(Vec::new(), &request.tenant_id, &()).await?;
    }
    Ok(DeleteTenantResponse { success: true })
}
