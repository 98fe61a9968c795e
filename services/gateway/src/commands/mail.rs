//! The calls with which a studio's viewer turns their e-mail on and off.

use agentic_html_model::Subscription;
use agentic_html_notifications::mail::subscriptions;
use agentic_html_proto::studio::v1::*;

use super::{Cx, Result};
use crate::{CallError, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_mail).with(set_mail)
}

async fn get_mail(cx: Cx, _: GetMailRequest) -> Result<GetMailResponse> {
    let (subscriber, state) =
        subscriptions::of_viewer(&*cx.gateway.store, &cx.admission().await?).await?.unzip();
    Ok(GetMailResponse {
        is_on: state == Some(Subscription::On),
        is_unconfirmed: state == Some(Subscription::Unconfirmed),
        address: subscriber.and_then(|subscriber| Some(subscriber.guest?.address)),
    })
}

async fn set_mail(cx: Cx, request: SetMailRequest) -> Result<SetMailResponse> {
    let (store, admission) = (&*cx.gateway.store, cx.admission().await?);
    match (request.on, cx.gateway.mailer()) {
        (true, Some(mailer)) => subscriptions::turn_on(store, mailer, &admission, request.address()).await?,
        (true, None) => return Err(CallError::invalid("on", "needs a server that has --smtp-url")),
        (false, _) => subscriptions::turn_off(store, &admission).await?,
    }
    Ok(SetMailResponse {})
}
