//! libpq's `sslmode` and `sslrootcert`, against real servers.

use agentic_html_backends::{Certificate, Postgres};
use agentic_html_store::SqlStore;

async fn refusal(url: &str) -> Option<String> {
    SqlStore::connect_postgres(url).await.err().map(|error| error.to_string())
}

/// The resolver takes this for 127.0.0.1, and neither the store nor a certificate knows that.
fn by_another_name(url: &str) -> String {
    url.replace("127.0.0.1", "127.1")
}

#[tokio::test]
async fn a_server_without_tls_is_refused_unless_it_is_local_or_the_url_allows_it() {
    let server = Postgres::start(None);
    let url = by_another_name(&server.create_database("plain"));
    let said = refusal(&url).await.expect("it fell back to plain text");
    assert!(said.contains("`sslmode=disable`"), "{said}");
    assert_eq!(refusal(&format!("{url}?sslmode=disable")).await, None);
}

#[tokio::test]
async fn a_certificate_is_checked_as_far_as_the_url_says() {
    let (certificate, stranger) = (Certificate::issue(), Certificate::issue());
    let server = Postgres::start(Some(&certificate));
    let named = server.create_database("secure");
    let misnamed = named.replace("127.0.0.1", "other.test") + "?hostaddr=127.0.0.1&";
    let named = named + "?";
    let [authority, itself, key] = ["ca.pem", "cert.pem", "key.pem"].map(|name| certificate.file(name));
    let (stranger, missing) = (stranger.file("ca.pem"), certificate.file("missing.pem"));
    for (url, mode, roots, expected) in [
        (&named, "verify-full", &authority, None),
        (&named, "verify-full", &itself, None),
        (&named, "allow", &authority, None),
        (&misnamed, "verify-ca", &authority, None),
        (&misnamed, "require", &authority, None),
        (&misnamed, "verify-full", &authority, Some("not valid for name")),
        (&misnamed, "verify-full", &itself, Some("not valid for name")),
        (&named, "verify-ca", &stranger, Some("invalid peer certificate")),
        (&named, "require", &"system".into(), Some("`sslrootcert` names")),
        (&named, "verify-full", &key, Some("it has none")),
        (&named, "verify-full", &missing, Some("missing.pem")),
    ] {
        let url = format!("{url}sslmode={mode}&sslrootcert={}", roots.display());
        match (refusal(&url).await, expected) {
            (Some(said), Some(expected)) => assert!(said.contains(expected), "{url}: {said}"),
            (said, expected) => assert_eq!(said.as_deref(), expected, "{url}"),
        }
    }
}
