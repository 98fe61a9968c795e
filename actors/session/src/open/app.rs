//! Opens a running app whose source is in the project.

use std::collections::BTreeMap;

use agentic_html_browser::connect;
use agentic_html_model::{DevServer, EventKind, FileMap, Hash, Review, SessionRecord, SourceFile};
use url::{Host, Url};

use super::{FirstFiles, Opened, create_site, page_record};
use crate::{Error, Result, Session, Wakeups, app::checked_route, sync};

/// Every version has an entry. An app's is no file, and is never shown.
const ENTRY: &[u8] = b"<!doctype html><title>A running app</title>";

/// The server that a caller's `url` names.
pub fn dev_server_at(url: &str) -> Result<DevServer> {
    let fault = |what: &str| Error::invalid("url", format!("{what}, such as http://localhost:5173"));
    let url = Url::parse(url).map_err(|_| fault("must be the address of a running app"))?;
    let host = match url.host() {
        Some(Host::Domain(name)) if name == "localhost" || name.ends_with(".localhost") => name.to_owned(),
        Some(Host::Ipv4(ip)) if ip.is_loopback() => ip.to_string(),
        Some(Host::Ipv6(ip)) if ip.is_loopback() => format!("[{ip}]"),
        // Servers that listen on every address print this one.
        Some(Host::Ipv4(ip)) if ip.is_unspecified() => "localhost".into(),
        _ => {
            let fault =
                "must be on this machine, such as http://localhost:5173. Save any other page as a file first";
            return Err(Error::invalid("url", fault));
        }
    };
    if url.scheme() != "http" || !url.username().is_empty() || url.password().is_some() {
        return Err(fault("must be plain HTTP, with no password"));
    }
    let route = checked_route("url", &url[url::Position::BeforePath..url::Position::AfterQuery])?;
    Ok(DevServer { host, port: url.port().unwrap_or(80), route, fragment: url.fragment().map(Into::into) })
}

pub(super) async fn open(
    new: &Session,
    wakeups: &Wakeups,
    server: DevServer,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    connect(&server).await.map_err(|_| Error::AppIsDown(server.origin()))?;
    let path = format!("dev-server-{}", server.port);
    let _alone = new.lock_name(Hash::of(path.as_bytes())).await?;
    let (session, mut opened) = match new.store().session_of_file(&new.key.tenant, &path).await? {
        Some(known) => (new.at(known), reopen(&new.at(known), server, name, port).await?),
        None => (new.clone(), create(new, wakeups, path, server, name, port).await?),
    };
    sync::refresh(&session, None).await;
    opened.head = session.state().await?.head();
    Ok(opened)
}

async fn create(
    new: &Session,
    wakeups: &Wakeups,
    path: String,
    server: DevServer,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    let record = page_record(new, name.unwrap_or_else(|| server.authority()), port);
    let file = SourceFile { dev_server: Some(server), ..SourceFile::new(path, Hash::of(ENTRY)) };
    let record = SessionRecord { file: Some(file), ..record };
    let files: BTreeMap<_, _> = sync::changed_sources(new, &record, FileMap::default()).await?;
    let nothing_here =
        "This folder has no source files, so no note can lead to one. Run agentic-html in the app's folder.";
    let warnings = Vec::from_iter(files.is_empty().then(|| nothing_here.into()));
    let page = new.contents().parse(ENTRY.into()).await?;
    create_site(new, wakeups, record, FirstFiles { page, files, blobs: Vec::new() }, warnings).await
}

async fn reopen(
    session: &Session,
    server: DevServer,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    let reopen = session.decide(move |turn| {
        let record = &mut turn.state.record;
        if let Some(file) = &mut record.file {
            file.dev_server = Some(server);
        }
        record.name = name.unwrap_or_else(|| record.name.clone());
        let review = record.review.insert(Review { port, ..Review::default() }).clone();
        turn.log(EventKind::PreviewOpened, format!("Opened {}", turn.state.record.name));
        turn.reply(Opened { head: turn.state.head(), review, warnings: Vec::new(), token: None })
    });
    reopen.await
}

#[cfg(test)]
mod tests {
    use super::dev_server_at;

    #[test]
    fn only_a_plain_address_on_loopback_is_an_app() {
        for (url, origin, route) in [
            ("http://localhost:5173", "http://localhost:5173", "/"),
            ("http://127.0.0.1:8000/a?b=c#d", "http://127.0.0.1:8000", "/a?b=c"),
            ("http://[::1]:3000/", "http://[::1]:3000", "/"),
            ("http://0.0.0.0:4321/", "http://localhost:4321", "/"),
        ] {
            let server = dev_server_at(url).unwrap();
            assert_eq!((server.origin().as_str(), server.route.as_str()), (origin, route));
        }
        assert_eq!(dev_server_at("http://localhost/#/tables").unwrap().fragment.unwrap(), "/tables");
        for url in [
            "http://a.test",
            "http://localhost.a.test",
            "http://localhost@a.test",
            "https://localhost",
            "5173",
        ] {
            assert!(dev_server_at(url).is_err(), "{url}");
        }
    }
}
