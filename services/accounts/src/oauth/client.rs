//! A client's id is its registration, encoded.
//!
//! Anyone may register anything, so an id that someone made up gains them nothing, and strangers can fill no table.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::Refusal;

const LONGEST_NAME: usize = 60;
/// It has to fit in a URL, beside a redirect URI and a state.
const LONGEST_ID: usize = 2000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    /// Its own claim.
    #[serde(default)]
    pub client_name: Option<String>,
    pub redirect_uris: Vec<String>,
}

impl Client {
    /// Keeps what is acceptable of what the client asked for, and gives its id.
    pub fn register(mut self) -> Result<(String, Self), Refusal> {
        self.client_name = Some(self.name());
        self.redirect_uris.retain(|uri| uri.parse().is_ok_and(|uri| is_safe_redirect(&uri)));
        if self.redirect_uris.is_empty() {
            let rule = "A redirect URI must use HTTPS, or HTTP on localhost, and have no fragment or user.";
            return Err(Refusal::new("invalid_redirect_uri", rule));
        }
        let id = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&self).expect("strings are valid JSON"));
        if id.len() > LONGEST_ID {
            return Err(Refusal::new("invalid_client_metadata", "Register fewer or shorter redirect URIs."));
        }
        Ok((id, self))
    }

    pub(super) fn with_id(id: &str) -> Result<Self, Refusal> {
        let json = Some(id)
            .filter(|id| id.len() <= LONGEST_ID)
            .and_then(|id| BASE64_URL_SAFE_NO_PAD.decode(id).ok());
        let registered = json.and_then(|json| serde_json::from_slice::<Self>(&json).ok()?.register().ok());
        let unknown = || Refusal::new("invalid_client", "The client is unknown. It must register again.");
        registered.filter(|(own_id, _)| own_id == id).map(|(_, client)| client).ok_or_else(unknown)
    }

    pub fn name(&self) -> String {
        let letters = self.client_name.iter().flat_map(|name| name.trim().chars());
        let name: String = letters.filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect();
        Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("An agent").into()
    }

    /// One that it registered, exactly. A program on the member's computer gets any free port, so that may differ.
    pub(super) fn redirect(&self, named: Option<&str>) -> Result<Url, Refusal> {
        let only = self.redirect_uris.first().filter(|_| self.redirect_uris.len() == 1);
        let is_registered = |uri: &&str| {
            let is_same = |known: &String| {
                known == uri || without_port(known).is_some_and(|known| Some(known) == without_port(uri))
            };
            self.redirect_uris.iter().any(is_same)
        };
        let uri = named.or(only.map(String::as_str)).filter(is_registered).and_then(|uri| uri.parse().ok());
        uri.ok_or_else(|| {
            Refusal::new("invalid_request", "The redirect_uri is not one that the client registered.")
        })
    }
}

fn without_port(uri: &str) -> Option<Url> {
    let mut uri = uri.parse().ok().filter(is_loopback)?;
    uri.set_port(None).ok().map(|()| uri)
}

pub(super) fn is_loopback(uri: &Url) -> bool {
    match uri.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether nobody on the way can read what is sent there.
pub(super) fn is_private(uri: &Url) -> bool {
    uri.scheme() == "https" || (uri.scheme() == "http" && is_loopback(uri))
}

fn is_safe_redirect(uri: &Url) -> bool {
    is_private(uri) && uri.fragment().is_none() && uri.username().is_empty() && uri.password().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(uris: &[&str]) -> Client {
        Client {
            client_name: Some(" Ours\n".into()),
            redirect_uris: uris.iter().map(|&uri| uri.into()).collect(),
        }
    }

    #[test]
    fn only_safe_redirects_are_registered_and_an_id_cannot_claim_others() {
        for uri in
            ["http://a.example/", "javascript:1", "app://back", "https://a.example/#b", "https://a@b.example"]
        {
            assert!(client(&[uri]).register().is_err(), "{uri}");
            let made_up = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&client(&[uri])).unwrap());
            assert!(Client::with_id(&made_up).is_err(), "{uri}");
        }
        let (id, registered) = client(&["app://back", "https://a.example/back"]).register().unwrap();
        assert_eq!((registered.name().as_str(), registered.redirect_uris.len()), ("Ours", 1));
        assert_eq!(Client::with_id(&id).unwrap(), registered);
        assert!(client(&["https://a.example/back"; 100]).register().is_err());
    }

    #[test]
    fn a_redirect_matches_exactly_but_for_a_port_on_loopback() {
        let client = client(&["https://a.example/back", "http://127.0.0.1:5000/back"]);
        for (uri, matches) in [
            ("https://a.example/back", true),
            ("https://a.example:444/back", false),
            ("https://a.example/back?next=1", false),
            ("http://127.0.0.1:6000/back", true),
            ("http://127.0.0.1:5000/other", false),
            ("http://localhost:5000/back", false),
        ] {
            assert_eq!(client.redirect(Some(uri)).is_ok(), matches, "{uri}");
        }
        assert!(client.redirect(None).is_err());
    }
}
