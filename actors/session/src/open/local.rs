//! Opens a page or a folder of the project.

use std::mem;

use agentic_html_files::{DiskFile, FileError, FileSource, Located, Scanner, Stamps, Terms, urls_in_page};
use agentic_html_model::{EventKind, FileMap, Hash, Review, SessionRecord};

use super::{FirstFiles, Opened, create_site, page_record};
use crate::{
    Address, Result, Session, Wakeups, chain,
    cores::blocking,
    sync::{self, Import, read_entry},
};

pub(super) async fn open(
    new: &Session,
    wakeups: &Wakeups,
    source: FileSource,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    let (project, asked) = (new.disk().project.clone(), source.clone());
    let located = blocking(move || Located::find(&project, &asked)).await??;
    let _alone = new.lock_name(Hash::of(located.path.as_bytes())).await?;
    match new.store().session_of_file(&new.key.tenant, &located.path).await? {
        Some(known) => Box::pin(reopen(&new.at(known), located, source.terms, name, port)).await,
        None => Box::pin(create(new, wakeups, located, &source.terms, name, port)).await,
    }
}

async fn create(
    new: &Session,
    wakeups: &Wakeups,
    located: Located,
    terms: &Terms,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    let disk = DiskFile::new(&new.disk().project, &located.path);
    let page =
        read_entry(new, &located.path, None).await?.ok_or_else(|| FileError::Missing(disk.path().into()))?;
    let (mut file, entry) = (located.source_file(terms, &page), page.clone());
    let everything = move |scanner: Scanner| {
        let urls = urls_in_page(&scanner.site.entry_url(), &entry);
        scanner.everything(&urls, &[], Stamps::default())
    };
    let (mut scan, blobs) = chain::scan(new, &file, FileMap::default(), everything).await?;
    let warnings = scan.warnings().into_iter().chain(disk.warning(&file)).collect();
    file.large_files = mem::take(&mut scan.large_files);

    let (watches, files) =
        (file.watch, scan.found.into_iter().map(|(path, found)| (path, found.into())).collect());
    let record = SessionRecord { file: Some(file), ..page_record(new, name.unwrap_or(located.name), port) };
    let opened = create_site(new, wakeups, record, FirstFiles { page, files, blobs }, warnings).await?;
    new.disk().memory(&new.key, |memory| memory.stamps = scan.stamps);
    if watches {
        scan.looked_at.insert(disk.path().into());
        new.disk().watcher.watch(&new.key, scan.looked_at);
        // What changed between the scan and the watch would go unseen.
        new.disk().watcher.retry(&new.key);
    }
    Ok(opened)
}

async fn reopen(
    session: &Session,
    located: Located,
    terms: Terms,
    name: Option<String>,
    port: Option<u16>,
) -> Result<Opened> {
    let lock = session.lock_chain().await?;
    let state = sync::catch_up(session, &lock, &[]).await?;
    let mut file = state.record.file.clone().ok_or_else(|| session.id().not_found())?;
    let head = session.head(&state).await?;
    // A folder is only the default for a root that was never named.
    if terms.root.is_some() || file.root.is_none() {
        file.root_is_inferred = located.root.is_some() && terms.root.is_none();
        file.root = located.root;
    }
    let widened = located.folder.clone().filter(|_| located.folder != file.folder);
    file.folder = located.folder.or(file.folder);
    file.watch = terms.watch.unwrap_or(file.watch);
    file.write_back = terms.write_back.unwrap_or(file.write_back);
    let mut warnings = Vec::from_iter(DiskFile::new(&session.disk().project, &file.path).warning(&file));
    warnings.extend(
        widened.map(|_| {
            "The page's session now holds the whole folder, also for those who have its links.".into()
        }),
    );

    // Edits that were kept from the files must not reach them with the next one.
    let drops_unwritten =
        file.write_back && (file.disk_hash != head.version.hash || !file.unwritten.is_empty());
    let saved = if drops_unwritten { read_entry(session, &file.path, None).await? } else { None };
    if drops_unwritten {
        warnings.push(format!(
            "The file lacks the edits made while `write_back` was off. Check out {} to write them.",
            head.id
        ));
    }
    let new_terms = file.clone();
    let mut state = state.as_ref().clone();
    state.record.file = Some(file);
    warnings.extend(
        sync::import(session, &lock, &state, Import { saved, drops_unwritten, ..Import::default() })
            .await?
            .warnings(),
    );

    let opened = session.decide(move |turn| {
        let record = &mut turn.state.record;
        if let Some(file) = &mut record.file {
            file.root_is_inferred = new_terms.root_is_inferred;
            (file.root, file.folder, file.watch, file.write_back) =
                (new_terms.root, new_terms.folder, new_terms.watch, new_terms.write_back);
        }
        record.name = name.unwrap_or_else(|| record.name.clone());
        let review = record.review.insert(Review { finished: false, port }).clone();
        turn.log(EventKind::PreviewOpened, format!("Opened {}", turn.state.record.name));
        turn.reply(Opened { head: turn.state.head(), review, warnings, token: None })
    });
    let opened = opened.await?;
    drop(lock);
    sync::refresh(session, None).await;
    Ok(opened)
}
