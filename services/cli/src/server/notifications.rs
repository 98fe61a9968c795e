//! The flags of `serve` for webhooks and e-mail.

use std::time::Duration;

use agentic_html_catalog::ApiError;
use agentic_html_gateway::{MailSettings, NotificationSettings, Reach, WebhookSettings};
use clap::value_parser;

/// The schedule that Standard Webhooks suggests: ten attempts in three days.
const RETRIES: &str = "5,300,1800,7200,18000,36000,50400,72000,86400";

#[derive(clap::Args)]
#[command(next_help_heading = "Notifications")]
pub(super) struct NotificationOptions {
    /// Private places that webhooks may reach, also by plain HTTP: HOST, HOST:PORT or CIDR, with commas
    #[arg(long, env = "AGENTIC_HTML_WEBHOOK_ALLOW", value_name = "PLACES")]
    webhook_allow: Option<Reach>,
    /// Seconds that a webhook's receiver has to answer
    #[arg(long, env = "AGENTIC_HTML_WEBHOOK_TIMEOUT_S", value_name = "SECONDS", default_value_t = 15, value_parser = value_parser!(u32).range(1..=60))]
    webhook_timeout_s: u32,
    /// The pause after each failed attempt at a delivery, with commas
    #[arg(long, env = "AGENTIC_HTML_WEBHOOK_RETRY_S", value_name = "SECONDS", value_delimiter = ',', default_value = RETRIES, value_parser = value_parser!(u32).range(1..=604_800))]
    webhook_retry_s: Vec<u32>,
    /// Send e-mail through this server: smtps://user:password@host, or smtp://… for STARTTLS
    #[arg(long, env = "AGENTIC_HTML_SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,
    /// The sender of that e-mail, such as `Reviews <reviews@example.com>`
    #[arg(long, env = "AGENTIC_HTML_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// Seconds for which a person's news is gathered into one e-mail
    #[arg(long, env = "AGENTIC_HTML_MAIL_DELAY_S", value_name = "SECONDS", default_value_t = 120, value_parser = value_parser!(u32).range(..=86_400))]
    mail_delay_s: u32,
}

/// It shows no secret.
impl std::fmt::Debug for NotificationOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("NotificationOptions").finish_non_exhaustive()
    }
}

impl NotificationOptions {
    pub(super) fn check(&self, is_hosted: bool, has_public_url: bool) -> Result<(), ApiError> {
        let has_mail = self.smtp_url.is_some();
        let faults = [
            (has_mail && !is_hosted, "--smtp-url", "needs --auth"),
            (has_mail && self.mail_from.is_none(), "--smtp-url", "needs --mail-from"),
            (has_mail && !has_public_url, "--smtp-url", "needs --public-url"),
            (!has_mail && self.mail_from.is_some(), "--mail-from", "needs --smtp-url"),
        ];
        let fault = faults.into_iter().find(|(is_so, ..)| *is_so);
        fault.map_or(Ok(()), |(_, flag, fault)| Err(ApiError::invalid(flag, fault)))
    }

    pub(super) fn settings(&self) -> NotificationSettings {
        let seconds = |count: u32| Duration::from_secs(count.into());
        let mail = |(smtp_url, from)| MailSettings { smtp_url, from, delay: seconds(self.mail_delay_s) };
        NotificationSettings {
            webhooks: WebhookSettings {
                reach: self.webhook_allow.clone().unwrap_or_default(),
                timeout: seconds(self.webhook_timeout_s),
                retries: self.webhook_retry_s.iter().copied().map(seconds).collect(),
            },
            mail: self.smtp_url.clone().zip(self.mail_from.clone()).map(mail),
        }
    }
}
