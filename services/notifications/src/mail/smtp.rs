//! Hands a letter to the operator's mail server.

use std::{net::IpAddr, time::Duration};

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::extension::ClientId,
};
use url::Url;

use super::letter::Letter;
use crate::{Error, Result};

pub(super) const TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    /// Our own.
    host: String,
}

pub(super) enum Failure {
    /// The server will never take this mail.
    Rejected,
    /// It may later, or once the operator has mended something.
    Deferred,
}

impl Smtp {
    pub(super) fn new(url: &str, from: &str, host: String) -> Result<Self> {
        let bad_url =
            || Error::invalid("--smtp-url", "must be like smtps://user:password@host, or smtp://host:587");
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(&with_tls(url).ok_or_else(bad_url)?);
        let mut transport = transport.map_err(|_| bad_url())?;
        if let Ok(url::Host::Domain(name)) = url::Host::parse(&host) {
            transport = transport.hello_name(ClientId::Domain(name));
        }
        let from = from
            .parse()
            .map_err(|_| Error::invalid("--mail-from", "must be like `Reviews <a@example.com>`"))?;
        Ok(Self { transport: transport.build(), from, host })
    }

    pub(super) async fn send(&self, to: Address, letter: Letter) -> Result<(), Failure> {
        let message = self.message(to, letter).or(Err(Failure::Rejected))?;
        let Ok(sent) = tokio::time::timeout(TIMEOUT, self.transport.send(message)).await else {
            tracing::warn!("the mail server did not answer in time");
            return Err(Failure::Deferred);
        };
        let Err(error) = sent else { return Ok(()) };
        // A server's own words may quote the address.
        let code = error.status().map(u16::from);
        tracing::warn!(
            code,
            cause = code.is_none().then(|| error.to_string()),
            "the mail server did not take a mail"
        );
        Err(if matches!(code, Some(550..=554)) { Failure::Rejected } else { Failure::Deferred })
    }

    fn message(&self, to: Address, letter: Letter) -> Result<Message, lettre::error::Error> {
        let header = |name, value| HeaderValue::new(HeaderName::new_from_ascii_str(name), value);
        let mut message = Message::builder()
            .from(self.from.clone())
            .to(to.into())
            .subject(letter.subject)
            .message_id(Some(format!("<{:.32}@{}>", letter.id.to_string(), self.host)))
            .header(ContentType::TEXT_PLAIN)
            .raw_header(header("MIME-Version", "1.0".into()))
            .raw_header(header("Auto-Submitted", "auto-generated".into()));
        if let Some(url) = letter.unsubscribe {
            message = message
                .raw_header(header("List-Unsubscribe", format!("<{url}>")))
                .raw_header(header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()));
        }
        message.body(letter.body)
    }
}

/// lettre takes `smtp://` for plain text. Here it means STARTTLS, unless it is on loopback or says `?tls=none`.
fn with_tls(text: &str) -> Option<String> {
    let mut url = Url::parse(text).ok()?;
    let host = url.host_str()?;
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    match (url.scheme(), url.query()) {
        ("smtp", None) if !is_loopback => url.set_query(Some("tls=required")),
        ("smtp", Some("tls=none")) => url.set_query(None),
        ("smtp" | "smtps", None) | ("smtp", Some("tls=required")) => {}
        _ => return None,
    }
    Some(url.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_for_this_machine_or_for_those_who_ask() {
        for (given, used) in [
            ("smtp://a:b@mail.test", Some("smtp://a:b@mail.test?tls=required")),
            ("smtp://mail.test:25?tls=none", Some("smtp://mail.test:25")),
            ("smtp://127.0.0.1:1025", Some("smtp://127.0.0.1:1025")),
            ("smtps://mail.test", Some("smtps://mail.test")),
            ("smtp://mail.test?tls=opportunistic", None),
            ("https://mail.test", None),
        ] {
            assert_eq!(with_tls(given).as_deref(), used);
        }
    }
}
