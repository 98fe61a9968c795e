//! Which pages use which files.

use std::collections::{BTreeMap, BTreeSet};

use agentic_html_files::{FileKind, References, Site, urls_in};
use agentic_html_model::SessionRecord;

use crate::{Error, Result, Session, Snapshot};

/// The files that one file refers to, among those that the version holds.
async fn used_directly(
    session: &Session,
    site: &Site,
    snapshot: &Snapshot,
    path: &str,
) -> Result<Vec<String>> {
    let Some(url) = site.url_of(path).filter(|_| snapshot.kind_of(path).leads_on()) else {
        return Ok(Vec::new());
    };
    let bytes = session.read(snapshot, path).await?;
    let urls = session.cores().run_over(bytes.len(), move || urls_in(&url, &bytes)).await?;
    Ok(urls
        .iter()
        .filter_map(|url| site.paths_at(url).into_iter().find(|path| snapshot.files.contains(path)))
        .collect())
}

/// For `pages` and all that they lead to, the files that each refers to.
async fn graph(
    session: &Session,
    record: &SessionRecord,
    snapshot: &Snapshot,
    pages: &[String],
) -> Result<BTreeMap<String, Vec<String>>> {
    let (site, mut graph, mut paths) = (session.site(record), BTreeMap::new(), References::of(pages));
    while let Some(path) = paths.next() {
        let used = used_directly(session, &site, snapshot, &path).await?;
        paths.push(&used);
        graph.insert(path, used);
    }
    Ok(graph)
}

/// `pages` are among them.
pub(crate) async fn files_used_by(
    session: &Session,
    record: &SessionRecord,
    snapshot: &Snapshot,
    pages: &[String],
) -> Result<BTreeSet<String>> {
    Ok(graph(session, record, snapshot, pages).await?.into_keys().collect())
}

/// The pages that are among `changed`, or that use one of its other files. The entry comes first.
pub(crate) async fn pages_using(
    session: &Session,
    record: &SessionRecord,
    snapshot: &Snapshot,
    changed: &BTreeSet<String>,
) -> Result<Vec<String>> {
    // Nothing says which routes a running app's file reaches.
    if record.dev_server().is_some() {
        return Ok(Vec::new());
    }
    let mut pages: Vec<String> = snapshot.pages().map(Into::into).collect();
    let mut reached = changed.clone();
    let mut next: Vec<_> =
        changed.iter().filter(|path| snapshot.kind_of(path) != FileKind::Page).cloned().collect();
    if !next.is_empty() {
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for (user, used) in graph(session, record, snapshot, &pages).await? {
            used.into_iter().for_each(|path| users.entry(path).or_default().push(user.clone()));
        }
        while let Some(path) = next.pop() {
            next.extend(
                users.remove(&path).into_iter().flatten().filter(|user| reached.insert(user.clone())),
            );
        }
    }
    pages.retain(|page| reached.contains(page));
    Ok(pages)
}

/// The pages of `later` that may look different from how they did in `earlier`.
pub async fn affected_pages(session: &Session, earlier: &Snapshot, later: &Snapshot) -> Result<Vec<String>> {
    pages_using(session, &session.record().await?, later, &earlier.files.differences(&later.files)).await
}

/// What `list_assets` calls each file. A local session's assets go by their URL paths there.
pub async fn listed_url(session: &Session) -> Result<impl Fn(&str) -> String + use<>> {
    let record = session.record().await?;
    if record.dev_server().is_some() {
        return Err(Error::IsAnApp);
    }
    let site = record.file.is_some().then(|| session.site(&record));
    Ok(move |path: &str| site.as_ref().and_then(|site| site.url_of(path)).unwrap_or_else(|| path.into()))
}
