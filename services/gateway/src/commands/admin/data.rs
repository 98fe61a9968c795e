//! How long a tenant's data is kept, and taking all of it away.

use agentic_html_accounts::tenants;
use agentic_html_model as model;
use agentic_html_proto::v1::*;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value as Json, json};

use super::{Cx, Result, account};
use crate::{commands::bad_cursor, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(set_retention).with(export_tenant)
}

pub(super) fn retention(
    model::Retention { events_s, images_s, idle_sessions_s, audit_s }: model::Retention,
) -> Retention {
    Retention { events_s, images_s, idle_sessions_s, audit_s }
}

async fn set_retention(cx: Cx, request: SetRetentionRequest) -> Result<SetRetentionResponse> {
    let account = account(&cx, request.tenant_id.as_deref())?;
    let Retention { events_s, images_s, idle_sessions_s, audit_s } = request.retention.unwrap_or_default();
    let stored = model::Retention { events_s, images_s, idle_sessions_s, audit_s };
    tenants::set_retention(&account, stored).await?;
    cx.sessions().apply_retention(account.tenant);
    Ok(SetRetentionResponse { retention: Some(retention(stored)) })
}

async fn export_tenant(cx: Cx, request: ExportTenantRequest) -> Result<ExportTenantResponse> {
    let account = account(&cx, request.tenant_id.as_deref())?;
    let (record, _) = account.read().await?;
    let decode = |text| String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok();
    let cursor = request.cursor.filter(|text| !text.is_empty());
    let cursor = cursor.map(|text| decode(text).ok_or_else(bad_cursor)).transpose()?;
    let page = account.store.export(&account.tenant, cursor.as_deref()).await?.ok_or_else(bad_cursor)?;

    let mut rows = Vec::new();
    if cursor.is_none() {
        let retention = account.store.retention(&account.tenant).await?;
        let columns = json!({ "id": account.tenant, "record": record, "retention": retention }).to_string();
        rows.push(ExportedRow { table: "tenants".into(), columns, ..Default::default() });
        tenants::record_export(&account).await?;
    }
    rows.extend(page.rows.into_iter().map(|row| ExportedRow {
        table: row.table.into(),
        columns: Json::from(row.columns).to_string(),
        offset: row.content.as_ref().map(|_| row.offset),
        content_base64: row.content.map(|content| content.to_vec()),
    }));
    Ok(ExportTenantResponse { rows, next_cursor: page.next.map(|next| BASE64_URL_SAFE_NO_PAD.encode(next)) })
}
