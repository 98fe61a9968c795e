//! Events, sent to a tenant's programs as [Standard Webhooks](https://www.standardwebhooks.com) says.

mod courier;
mod manage;
mod payload;
mod post;
mod reach;
mod seats;
mod signature;

pub(crate) use self::courier::Courier;
pub use self::{
    courier::WebhookSettings,
    manage::{NewWebhook, create, delete, deliveries, list, replay, rotate, test},
    reach::{InvalidReach, Reach},
};
