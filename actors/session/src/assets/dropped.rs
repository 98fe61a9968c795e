//! What someone dropped on the home page: an HTML file, a folder or a zip.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
    iter::successors,
    path::Path,
};

use agentic_html_files::{Upload, media};
use zip::ZipArchive;

use super::bundle::ASSETS;
use crate::{Call, Error, FileError, Limit, Open, Opened, Result, Sessions, Source};

/// The bytes of the files that a page may load, by path.
type Files = BTreeMap<String, Vec<u8>>;

pub enum Dropped {
    Opened(Opened),
    /// Any of these pages may be meant, so nothing was stored.
    Choice(Vec<String>),
}

impl Sessions {
    pub async fn open_dropped(
        &self,
        call: &Call,
        uploads: Vec<Upload>,
        page: Option<String>,
    ) -> Result<Dropped> {
        let limit = self.limits().of_assets();
        let mut files = self.compute(move || web_files(uploads, limit)).await??;
        let pages: Vec<_> = files.keys().filter(|path| is_page(path)).cloned().collect();
        if pages.is_empty() {
            return Err(FileError::NotHtml("The upload".into()).into());
        }
        let Some(page) = page.or_else(|| front_page(&pages).cloned()) else {
            return Ok(Dropped::Choice(pages));
        };
        let bytes = files.remove(&page).filter(|_| is_page(&page));
        let bytes = bytes.ok_or_else(|| Error::invalid("page", "is none of the upload's HTML files"))?;
        let source = Source::Upload { bytes: bytes.into(), assets: seen_from(&page, files), page_path: None };
        Ok(Dropped::Opened(self.open(call, Open { source, name: Some(page), port: None }).await?))
    }
}

fn web_files(uploads: Vec<Upload>, limit: Limit) -> Result<Files> {
    if let [only] = uploads.as_slice()
        && only.path.to_ascii_lowercase().ends_with(".zip")
    {
        return unzip(&only.bytes, limit);
    }
    let mut files = Files::new();
    for Upload { path, bytes, offset } in uploads {
        if offset > 0 {
            return Err(Error::invalid("files", "must each be sent whole, with no `offset`"));
        }
        files.extend(web_path(&path)?.map(|path| (path, bytes)));
    }
    Ok(files)
}

fn unzip(archive: &[u8], limit: Limit) -> Result<Files> {
    let unreadable = |cause: &dyn std::error::Error| {
        Error::invalid("files[0].content_base64", format!("is not a zip that can be read: {cause}"))
    };
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(|cause| unreadable(&cause))?;
    ASSETS.check(archive.len())?;
    let (mut files, mut size) = (Files::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|cause| unreadable(&cause))?;
        let name = entry.name().map_err(|cause| unreadable(&cause))?;
        let Some(path) = web_path(&name)?.filter(|_| entry.is_file()) else { continue };
        // An entry can understate its size, so what comes out is counted.
        let (mut bytes, room) = (Vec::new(), (limit.most - size) as u64);
        size +=
            entry.take(room.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| unreadable(&cause))?;
        limit.check(size)?;
        files.insert(path, bytes);
    }
    Ok(files)
}

/// The path in its plain form. `None` for a file that no page may load, such as `.git/config`.
fn web_path(path: &str) -> Result<Option<String>> {
    let names: Vec<_> = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
    let has_drive = names.first().is_some_and(|name| name.len() == 2 && name.ends_with(':'));
    if path.starts_with(['/', '\\']) || has_drive || names.contains(&"..") {
        return Err(Error::invalid("files[].path", "leads out of the upload's folder"));
    }
    let is_hidden = names.iter().any(|name| name.starts_with('.') || *name == "__MACOSX");
    Ok(Some(names.join("/")).filter(|path| !is_hidden && media::named_type_of(Path::new(path)).is_some()))
}

fn is_page(path: &str) -> bool {
    media::type_of(Path::new(path)) == Some("text/html")
}

/// The only page, or an `index.html` that has all the others in its folder.
fn front_page(pages: &[String]) -> Option<&String> {
    let leads = |page: &&String| {
        let (folder, name) = page.split_at(page.rfind('/').map_or(0, |slash| slash + 1));
        let is_index = matches!(name.to_ascii_lowercase().as_str(), "index.html" | "index.htm");
        pages.len() == 1 || is_index && pages.iter().all(|other| other.starts_with(folder))
    };
    pages.iter().find(leads)
}

/// An uploaded page is served from the root, where `../a.css` and `a.css` are one URL. So each file
/// is named from the nearest of the page's folders that holds it, and the nearer of two wins.
fn seen_from(page: &str, files: Files) -> Vec<Upload> {
    let folders: Vec<_> = successors(Path::new(page).parent(), |folder| folder.parent()).collect();
    let mut named: Vec<_> = files
        .into_iter()
        .filter_map(|(path, bytes)| {
            let distance = folders.iter().position(|folder| Path::new(&path).starts_with(folder))?;
            let path = Path::new(&path).strip_prefix(folders[distance]).ok()?.to_str()?.to_owned();
            Some((distance, Upload { path, bytes, offset: 0 }))
        })
        .collect();
    named.sort_by(|(a_distance, a), (b_distance, b)| (&a.path, a_distance).cmp(&(&b.path, b_distance)));
    named.dedup_by(|(_, farther), (_, nearer)| farther.path == nearer.path);
    named.into_iter().map(|(_, upload)| upload).collect()
}
