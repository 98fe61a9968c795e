//! The quotas that are rates. Those on what is stored are the store's to keep.

use std::time::Duration;

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{TenantId, new_secret};
use prost_reflect::DynamicMessage;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    ApiError,
    catalog::{Command, Field},
    gateway::Gateway,
};

const MINUTE: Duration = Duration::from_mins(1);
const HOUR: Duration = Duration::from_hours(1);
/// How long a dead node's streams go on counting.
const SEAT_LIFE: Duration = Duration::from_secs(30);

/// One of a tenant's open streams, until it is dropped.
pub(crate) struct Seat {
    _stand: DropGuard,
}

impl Gateway {
    pub(crate) async fn meter(
        &self,
        tenant: &TenantId,
        command: &Command,
        request: &DynamicMessage,
    ) -> Result<(), ApiError> {
        let quotas = self.admissions.quotas(tenant).await?;
        let renders =
            command.renders || command.parameters().iter().any(|field| asks_for_a_render(field, request));
        let meters = [
            ("calls_per_minute", quotas.calls_per_minute, MINUTE, ErrorCode::RateLimited),
            ("renders_per_hour", quotas.renders_per_hour.filter(|_| renders), HOUR, ErrorCode::QuotaExceeded),
        ];
        for (name, limit, window, code) in meters {
            if let Some(limit) = limit
                && let Some(wait) = self.meters.take(tenant, name, limit, window).await?
            {
                if code == ErrorCode::RateLimited {
                    self.admissions.rate_limited.insert(tenant.clone(), (limit, Instant::now() + wait));
                }
                return Err(over_limit(code, name, limit, wait));
            }
        }
        Ok(())
    }

    /// Repeats a refusal that still stands, so that the door need not decode a request which may be huge.
    pub(crate) async fn check_known_rate_limit(&self, tenant: &TenantId) -> Result<(), ApiError> {
        let Some((limit, until)) = self.admissions.rate_limited.get(tenant) else { return Ok(()) };
        let wait = until.saturating_duration_since(Instant::now());
        if wait.is_zero() || self.admissions.quotas(tenant).await?.calls_per_minute != Some(limit) {
            return Ok(());
        }
        Err(over_limit(ErrorCode::RateLimited, "calls_per_minute", limit, wait))
    }

    /// `None` for a tenant whose streams are not counted.
    pub(crate) async fn take_seat(&self, tenant: &TenantId) -> Result<Option<Seat>, ApiError> {
        let Some(limit) = self.admissions.quotas(tenant).await?.open_streams else { return Ok(None) };
        let (meters, tenant, seat) = (self.meters.clone(), tenant.clone(), new_secret());
        if !meters.sit(&tenant, &seat, limit, SEAT_LIFE).await? {
            let message = format!("The tenant's `open_streams` is {limit}. Close one, or poll get_activity.");
            let refusal = ApiError::new(ErrorCode::QuotaExceeded, message);
            return Err(refusal.with(|details| details.limit = Some("open_streams".into())));
        }

        let stand = CancellationToken::new();
        let has_stood = stand.clone();
        tokio::spawn(async move {
            // If either call fails, the seat lapses by itself.
            while has_stood.run_until_cancelled(tokio::time::sleep(SEAT_LIFE / 3)).await.is_some() {
                let _ = meters.sit(&tenant, &seat, u64::MAX, SEAT_LIFE).await;
            }
            let _ = meters.stand(&tenant, &seat).await;
        });
        Ok(Some(Seat { _stand: stand.drop_guard() }))
    }
}

pub(crate) fn over_limit(code: ErrorCode, name: &str, limit: u64, wait: Duration) -> ApiError {
    let seconds = wait.as_secs_f64().ceil() as u32;
    ApiError::new(code, format!("The tenant's `{name}` is {limit}. Call again in {seconds} s.")).with(
        |details| {
            details.limit = Some(name.into());
            details.retry_after_s = Some(seconds);
        },
    )
}

fn asks_for_a_render(field: &Field, request: &DynamicMessage) -> bool {
    let wanted = &field.rules.renders_when;
    !wanted.is_empty() && {
        let (given, kind) = (request.get_field(&field.descriptor), field.descriptor.kind());
        let named = kind.as_enum().and_then(|values| values.get_value_by_name(wanted));
        named.map_or(given.as_bool() == Some(true), |named| given.as_enum_number() == Some(named.number()))
    }
}
