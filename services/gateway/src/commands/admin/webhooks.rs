use agentic_html_model::{self as model, TenantId, Timestamp};
use agentic_html_notifications::webhooks::{self, NewWebhook};
use agentic_html_proto::v1::*;
use agentic_html_store::DeliveryQuery;

use super::{Cx, Result, account, seconds};
use crate::{CallError, commands::bad_cursor, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(create_webhook)
        .with(list_webhooks)
        .with(rotate_webhook_secret)
        .with(delete_webhook)
        .with(test_webhook)
        .with(list_deliveries)
        .with(replay_deliveries)
}

fn webhook(webhook: model::Webhook, is_enabled: bool) -> Webhook {
    let format = match webhook.format {
        model::WebhookFormat::Standard => WebhookFormat::Standard,
        model::WebhookFormat::Slack => WebhookFormat::Slack,
    };
    Webhook {
        webhook_id: webhook.id,
        url: webhook.url,
        events: webhook.events,
        format: format.into(),
        created_at: present::time(webhook.created_at),
        disabled: !is_enabled,
    }
}

fn delivery(model::Delivery { announcement, status, due_at, log, .. }: model::Delivery) -> Delivery {
    let status = match status {
        model::DeliveryStatus::Pending => DeliveryStatus::Pending,
        model::DeliveryStatus::Delivered => DeliveryStatus::Delivered,
        model::DeliveryStatus::Failed => DeliveryStatus::Failed,
    };
    let attempt = |model::DeliveryAttempt { at, duration_ms, http_status, error }| DeliveryAttempt {
        at: present::time(at),
        http_status: http_status.map(Into::into),
        error,
        duration_ms,
    };
    Delivery {
        delivery_id: announcement.id,
        r#type: announcement.event.kind.spelled().0,
        session_id: announcement.session.map(Into::into),
        status: status.into(),
        created_at: present::time(announcement.event.at),
        next_attempt_at: due_at.and_then(present::time),
        attempts: log.attempts,
        last_attempts: log.latest.into_iter().map(attempt).collect(),
    }
}

/// So that what was just made due goes at once.
fn ring(cx: &Cx) {
    if let Some(notifier) = &cx.gateway.notifier {
        notifier.bell.notify_one();
    }
}

async fn create_webhook(cx: Cx, request: CreateWebhookRequest) -> Result<CreateWebhookResponse> {
    let account = account(&cx, request.tenant_id.as_deref())?;
    if account.tenant == TenantId::local() && !cx.gateway.settings.is_hosted() {
        return Err(CallError::invalid("tenant_id", "is required: only a server with --auth sends webhooks"));
    }
    let format = match request.format() {
        WebhookFormat::Slack => model::WebhookFormat::Slack,
        _ => model::WebhookFormat::Standard,
    };
    let new = NewWebhook { url: request.url, events: request.events, format };
    let (made, secret) =
        webhooks::create(&account, &cx.gateway.settings.notifications.webhooks.reach, new).await?;
    Ok(CreateWebhookResponse { webhook: Some(webhook(made, true)), secret })
}

async fn list_webhooks(cx: Cx, request: ListWebhooksRequest) -> Result<ListWebhooksResponse> {
    let all = webhooks::list(&account(&cx, request.tenant_id.as_deref())?).await?;
    Ok(ListWebhooksResponse {
        webhooks: all.into_iter().map(|(it, is_enabled)| webhook(it, is_enabled)).collect(),
    })
}

async fn rotate_webhook_secret(
    cx: Cx,
    request: RotateWebhookSecretRequest,
) -> Result<RotateWebhookSecretResponse> {
    let (account, grace) = (account(&cx, request.tenant_id.as_deref())?, seconds(request.grace_s()));
    Ok(RotateWebhookSecretResponse { secret: webhooks::rotate(&account, &request.webhook_id, grace).await? })
}

async fn delete_webhook(cx: Cx, request: DeleteWebhookRequest) -> Result<DeleteWebhookResponse> {
    webhooks::delete(&account(&cx, request.tenant_id.as_deref())?, &request.webhook_id).await?;
    Ok(DeleteWebhookResponse { success: true })
}

async fn test_webhook(cx: Cx, request: TestWebhookRequest) -> Result<TestWebhookResponse> {
    let delivery_id =
        webhooks::test(&account(&cx, request.tenant_id.as_deref())?, &request.webhook_id).await?;
    ring(&cx);
    Ok(TestWebhookResponse { delivery_id })
}

async fn list_deliveries(cx: Cx, request: ListDeliveriesRequest) -> Result<ListDeliveriesResponse> {
    let (account, limit) = (account(&cx, request.tenant_id.as_deref())?, request.limit());
    let status = match request.status() {
        DeliveryStatus::Pending => Some(model::DeliveryStatus::Pending),
        DeliveryStatus::Delivered => Some(model::DeliveryStatus::Delivered),
        DeliveryStatus::Failed => Some(model::DeliveryStatus::Failed),
        _ => None,
    };
    let cursor = request.cursor.as_deref().filter(|text| !text.is_empty());
    let before = cursor.map(|text| place_of(text).ok_or_else(bad_cursor)).transpose()?;
    let query = DeliveryQuery { status, before, limit: limit + 1 };
    let mut found = webhooks::deliveries(&account, &request.webhook_id, query).await?;
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let last = found.last().filter(|_| has_more).map(|last| &last.announcement);
    let next_cursor = last.map(|last| format!("{}.{}", last.event.at.as_microsecond(), last.id));
    Ok(ListDeliveriesResponse { deliveries: found.into_iter().map(delivery).collect(), next_cursor })
}

fn place_of(cursor: &str) -> Option<(Timestamp, String)> {
    let (microseconds, id) = cursor.split_once('.')?;
    Some((Timestamp::from_microsecond(microseconds.parse().ok()?).ok()?, id.into()))
}

async fn replay_deliveries(cx: Cx, request: ReplayDeliveriesRequest) -> Result<ReplayDeliveriesResponse> {
    let account = account(&cx, request.tenant_id.as_deref())?;
    let count = webhooks::replay(&account, &request.webhook_id, request.delivery_id).await?;
    ring(&cx);
    Ok(ReplayDeliveriesResponse { count })
}
