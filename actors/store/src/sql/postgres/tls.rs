//! When the connection is encrypted. The certificate is then always verified.

use std::net::IpAddr;

use deadpool_postgres::tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use url::form_urlencoded;

use super::certificates::Trust;
use crate::{Result, StoreError};

/// Settles libpq's `sslmode` and `sslrootcert`, so that nothing falls back to plain text. Unless the URL says
/// `disable`, TLS is required of any server that is not on this machine.
pub(super) fn configure(url: &str) -> Result<(Config, Trust)> {
    let (url, mode) = take_setting(url, "sslmode");
    let (url, roots) = take_setting(&url, "sslrootcert");
    let mut config: Config = url.parse()?;
    let is_encrypted = match mode.as_deref() {
        Some("disable") => false,
        None | Some("allow" | "prefer") => roots.is_some() || !is_on_this_machine(&config),
        Some("require" | "verify-ca" | "verify-full") => true,
        Some(_) => {
            let modes = "`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full";
            return Err(StoreError::Backend(modes.into()));
        }
    };
    // PostgreSQL speaks no TLS on a Unix socket, where libpq ignores both settings too.
    let is_tcp = |host: &Host| matches!(host, Host::Tcp(_));
    let is_encrypted =
        is_encrypted && (config.get_hosts().iter().any(is_tcp) || !config.get_hostaddrs().is_empty());
    config.ssl_mode(if is_encrypted { SslMode::Require } else { SslMode::Disable });
    let trust = match roots.filter(|roots| is_encrypted && roots != "system") {
        Some(path) => {
            Trust::File { path, checks_name: !matches!(mode.as_deref(), Some("require" | "verify-ca")) }
        }
        None => Trust::SystemRoots,
    };
    Ok((config, trust))
}

/// The library knows neither of our settings in full, so they are taken out of the URL, or of a list of `name=value`.
fn take_setting(text: &str, name: &str) -> (String, Option<String>) {
    let is_url = ["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme));
    // A password may hold a question mark.
    let host = text.find('@').unwrap_or(0);
    let query = text[host..].find('?').map_or(text.len(), |mark| host + mark + 1);
    let ((head, settings), separator) = if is_url { (text.split_at(query), "&") } else { (("", text), " ") };

    let (mut others, mut found) = (Vec::new(), None);
    for setting in settings.split(separator) {
        match setting.split_once('=') {
            Some((key, value)) if key == name && !is_url => found = Some(value.trim_matches('\'').to_owned()),
            Some((key, _)) if key == name => {
                // In a form, but not here, a plus stands for a space.
                let setting = setting.replace('+', "%2B");
                found =
                    form_urlencoded::parse(setting.as_bytes()).next().map(|(_, value)| value.into_owned());
            }
            _ => others.push(setting),
        }
    }
    ([head, &others.join(separator)].concat(), found.filter(|value| !value.is_empty()))
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    match config.get_hostaddrs() {
        [] => config.get_hosts().iter().all(is_local),
        addresses => addresses.iter().all(IpAddr::is_loopback),
    }
}

/// Adds what to do, if it was TLS that failed.
pub(super) fn with_remedy(error: StoreError) -> StoreError {
    match error {
        StoreError::Backend(cause) if cause.contains("TLS") => StoreError::Backend(format!(
            "{cause}. PostgreSQL needs a certificate that the system's roots vouch for, or else the authority in \
             the file that `sslrootcert` names in the URL. \
             To send everything in plain text over a network that you trust, put `sslmode=disable` in the URL"
        )),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_for_this_machine_or_for_those_who_ask() {
        let plain = [
            "localhost/a",
            "127.0.0.1/a",
            "[::1]/a?sslmode=prefer",
            "/a?host=/run/postgresql",
            "/a?sslmode=require&host=/run/postgresql",
            "localhost/a?sslmode=allow",
            "db.example/a?hostaddr=127.0.0.1",
            "db.example/a?sslmode=disable",
        ];
        let encrypted = [
            "db.example/a",
            "192.0.2.1/a",
            "localhost.example/a",
            "localhost,db.example/a",
            "localhost/a?hostaddr=192.0.2.1",
            "db.example/a?sslmode=prefer",
            "db.example/a?sslmode=allow",
            "localhost/a?sslrootcert=system",
            "localhost/a?sslmode=verify-full",
        ];
        for (urls, mode) in [(&plain[..], SslMode::Disable), (&encrypted[..], SslMode::Require)] {
            for url in urls {
                assert_eq!(configure(&format!("postgres://{url}")).unwrap().0.get_ssl_mode(), mode, "{url}");
            }
        }
    }

    #[test]
    fn a_name_goes_unchecked_only_where_libpq_would_say_so_and_the_roots_are_ones_own() {
        let file = |path: &str, checks_name| Trust::File { path: path.into(), checks_name };
        for (url, trust) in [
            ("postgres://db/a?sslmode=verify-ca", Trust::SystemRoots),
            ("postgres://db/a?sslmode=require&sslrootcert=system", Trust::SystemRoots),
            ("postgres://db/a?sslrootcert=/a%20b+c.pem&port=5", file("/a b+c.pem", true)),
            ("postgres://db/a?sslmode=verify-full&sslrootcert=ca.pem", file("ca.pem", true)),
            ("postgres://db/a?sslrootcert=ca.pem&sslmode=require", file("ca.pem", false)),
            ("host=db sslmode=verify-ca sslrootcert='ca.pem' user=me", file("ca.pem", false)),
        ] {
            assert_eq!(configure(url).unwrap().1, trust, "{url}");
        }
        assert!(configure("postgres://db/a?sslmode=on").unwrap_err().to_string().contains("verify-full"));
        let (config, _) = configure("postgres://me:?sslmode=disable&@db/a").unwrap();
        assert_eq!(
            (config.get_password(), config.get_ssl_mode()),
            (Some(&b"?sslmode=disable&"[..]), SslMode::Require)
        );
    }
}
