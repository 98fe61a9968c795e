//! Mail to members and guests about replies, mentions, questions and runs.

mod letter;
mod mailer;
mod smtp;
pub mod subscriptions;

pub use self::mailer::{MailSettings, Mailer};
