//! The symmetric signatures of Standard Webhooks.

use agentic_html_model::{Timestamp, Webhook};
use base64::{Engine, engine::general_purpose::STANDARD};
use ring::hmac;

const PREFIX: &str = "whsec_";

pub(super) fn new_secret() -> String {
    format!("{PREFIX}{}", STANDARD.encode(rand::random::<[u8; 32]>()))
}

/// While a rotation's grace lasts, the old secret signs too.
pub(super) fn headers(
    webhook: &Webhook,
    id: &str,
    now: Timestamp,
    body: &str,
) -> [(&'static str, String); 3] {
    let old = webhook.old_secret.iter().filter(|(_, until)| now < *until).map(|(secret, _)| secret);
    let signed = format!("{id}.{}.{body}", now.as_second());
    let signatures: Vec<_> =
        [&webhook.secret].into_iter().chain(old).filter_map(|it| sign(it, &signed)).collect();
    [
        ("webhook-id", id.into()),
        ("webhook-timestamp", now.as_second().to_string()),
        ("webhook-signature", signatures.join(" ")),
    ]
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, &STANDARD.decode(secret.strip_prefix(PREFIX)?).ok()?);
    Some(format!("v1,{}", STANDARD.encode(hmac::sign(&key, content.as_bytes()))))
}
