use agentic_html_accounts::tenants;
use agentic_html_model::{self as model, TenantId};
use agentic_html_proto::v1::*;

use super::{Cx, Result, account, data};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_tenant).with(list_tenants).with(get_tenant).with(set_quotas).with(delete_tenant)
}

fn stored(
    Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }: Quotas,
) -> model::Quotas {
    model::Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }
}

fn tenant(id: &TenantId, record: model::Tenant, usage: model::Usage) -> Tenant {
    let model::Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams } = record.quotas;
    Tenant {
        tenant_id: id.as_str().into(),
        name: record.name,
        created_at: present::time(record.created_at),
        quotas: Some(Quotas { sessions, bytes, calls_per_minute, renders_per_hour, open_streams }),
        usage: Some(Usage { sessions: usage.sessions, bytes: usage.bytes }),
    }
}

async fn create_tenant(cx: Cx, request: CreateTenantRequest) -> Result<CreateTenantResponse> {
    let quotas = request.quotas.map(stored).unwrap_or_default();
    let (tenant, api_key) = tenants::create(&cx.account(), &request.name, quotas).await?;
    Ok(CreateTenantResponse { tenant_id: tenant.as_str().into(), api_key })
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
    let account = account(&cx, request.tenant_id.as_deref())?;
    let (record, usage) = account.read().await?;
    let retention = Some(data::retention(account.store.retention(&account.tenant).await?));
    Ok(GetTenantResponse { tenant: Some(tenant(&account.tenant, record, usage)), retention })
}

async fn set_quotas(cx: Cx, request: SetQuotasRequest) -> Result<SetQuotasResponse> {
    let account = account(&cx, Some(&request.tenant_id))?;
    let (record, usage) =
        tenants::set_quotas(&account, request.quotas.map(stored).unwrap_or_default()).await?;
    Ok(SetQuotasResponse { tenant: Some(tenant(&account.tenant, record, usage)) })
}

async fn delete_tenant(cx: Cx, request: DeleteTenantRequest) -> Result<DeleteTenantResponse> {
    tenants::delete(&cx.account(), &TenantId::new(&request.tenant_id)).await?;
    Ok(DeleteTenantResponse { success: true })
}
