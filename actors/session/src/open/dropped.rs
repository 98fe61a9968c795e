//! What someone dropped on the home page: an HTML file, a folder or a zip.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
    path::Path,
};

use agentic_html_files::{
    Document, FileError, FileKind, MOST_FILES, MOUNT, References, Site, Upload, base_url_of,
    has_private_name, is_single_page, links_in, media, url_from, urls_in,
};
use agentic_html_model::UploadedProject;
use zip::ZipArchive;

use super::{Opened, Uploaded, open_upload};
use crate::{Error, Limit, Result, Session, Wakeups};

const FILES: Limit = Limit::new("assets", MOST_FILES, "files in a version");
const MISSING_NAMED: usize = 10;

pub enum Dropped {
    Opened(Opened),
    /// Any of these pages may be meant, so nothing was stored.
    Choice(Vec<String>),
}

pub async fn open_dropped(
    new: &Session,
    wakeups: &Wakeups,
    uploads: Vec<Upload>,
    page: Option<String>,
) -> Result<Dropped> {
    let limit = new.limits().of_assets();
    let unpacked = new.cores().run(move || Parcel::open(uploads)?.unpack(page, limit)).await??;
    let Unpacked { upload, name, warnings } = match unpacked {
        Ok(unpacked) => unpacked,
        Err(pages) => return Ok(Dropped::Choice(pages)),
    };
    new.limits().check_text(&name)?;
    new.once(open_upload(new, wakeups, upload, Some(name), None, warnings)).await.map(Dropped::Opened)
}

struct Unpacked {
    upload: Uploaded,
    name: String,
    warnings: Vec<String>,
}

/// The files that a page may load, by path. A zip's are unpacked only when they are taken.
#[derive(Default)]
struct Parcel {
    files: BTreeMap<String, Packed>,
    zip: Option<(String, ZipArchive<Cursor<Vec<u8>>>)>,
}

enum Packed {
    Bytes(Vec<u8>),
    InZip(usize),
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid("files[0].content_base64", format!("is not a zip that can be read: {cause}"))
}

impl Parcel {
    fn open(mut uploads: Vec<Upload>) -> Result<Self> {
        let mut parcel = Self::default();
        let is_zip = matches!(&uploads[..], [only] if only.path.to_ascii_lowercase().ends_with(".zip"));
        if let Some(Upload { path, bytes, .. }) = uploads.pop_if(|_| is_zip) {
            let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
            for index in 0..zip.len() {
                let entry = zip.by_index_raw(index).map_err(unreadable)?;
                let path = web_path(&entry.name().map_err(unreadable)?)?.filter(|_| entry.is_file());
                parcel.files.extend(path.map(|path| (path, Packed::InZip(index))));
            }
            parcel.zip = Some((Path::new(&path).file_stem().unwrap_or_default().display().to_string(), zip));
        }
        for Upload { path, bytes, offset } in uploads {
            if offset > 0 {
                return Err(Error::invalid("files", "must each be sent whole, with no `offset`"));
            }
            parcel.files.extend(web_path(&path)?.map(|path| (path, Packed::Bytes(bytes))));
        }
        Ok(parcel)
    }

    /// The inner error is the pages among which one must be chosen.
    fn unpack(mut self, page: Option<String>, limit: Limit) -> Result<Result<Unpacked, Vec<String>>> {
        let own: Vec<_> = self.files.keys().filter(|path| is_always_kept(path)).cloned().collect();
        let pages: Vec<_> = own.iter().filter(|path| FileKind::of(path) == FileKind::Page).cloned().collect();
        if pages.is_empty() {
            return Err(FileError::NotHtml("The upload".into()).into());
        }
        let Some(page) = page.or_else(|| front_page(&pages).cloned()) else { return Ok(Err(pages)) };
        if !pages.contains(&page) {
            return Err(Error::invalid("page", "is none of the upload's HTML files"));
        }
        FILES.check(own.len())?;

        // A dropped folder's own name is on every path, and in no URL.
        let top = page
            .split_inclusive('/')
            .next()
            .filter(|top| top.ends_with('/') && own.iter().all(|path| path.starts_with(top)));
        let (top, project) = (top.unwrap_or_default().to_owned(), UploadedProject::default());
        let site = Site::of_upload(&page[top.len()..], Some(&project));
        let (mut taken, mut size, mut references) = (BTreeMap::new(), 0, References::default());
        let (mut wanted, mut missing) = (own, Vec::new());
        while let Some(path) = wanted.pop() {
            if let Some(bytes) = self.take(&path, &mut size, limit)? {
                let path = path[top.len()..].to_owned();
                if let Some(url) = site.url_of(&path) {
                    let is_here = |url: &String| {
                        site.paths_at(url).iter().any(|path| self.files.contains_key(&format!("{top}{path}")))
                    };
                    let mut named = data_named_in(&url, &bytes, &site.entry_url());
                    named.retain(is_here);
                    references.push(&urls_in(&url, &bytes));
                    references.push(&named);
                }
                taken.insert(path, bytes);
            }
            while wanted.is_empty()
                && let Some(url) = references.next()
            {
                let paths = site.paths_at(&url);
                if paths.iter().all(|path| !taken.contains_key(path)) {
                    match paths
                        .iter()
                        .map(|path| format!("{top}{path}"))
                        .find(|path| self.files.contains_key(path))
                    {
                        Some(installed) => wanted.push(installed),
                        None => missing.push(url.strip_prefix(MOUNT).unwrap_or(&url).to_owned()),
                    }
                }
            }
        }

        // A zip's own folder is often only `dist`.
        let folder_name = Some(top.trim_end_matches('/').to_owned()).filter(|top| !top.is_empty());
        let site_name = self.zip.map(|(name, _)| name).or(folder_name);
        let bytes = taken.remove(&site.entry).unwrap_or_default();
        let document = Document::parse(bytes.as_slice().into(), crate::Limits::default().of_page()).ok();
        let site = site.under(document.as_ref().and_then(base_url_of));
        missing.retain(|url| site.paths_at(url).iter().all(|path| !taken.contains_key(path)));
        let assets = taken.into_iter().map(|(path, bytes)| Upload { path, bytes, offset: 0 }).collect();
        // An app must lie at the top, and the front page's folder holds every page.
        let folder = site
            .entry
            .rsplit_once('/')
            .map(|(folder, _)| folder.to_owned())
            .filter(|_| document.is_some_and(|page| is_single_page(&site.entry, &page)));
        let upload = Uploaded {
            page: bytes.into(),
            assets,
            page_path: Some(site.entry),
            project: Some(UploadedProject { root: folder }),
            label: None,
        };
        let name = site_name.filter(|_| pages.len() > 1).unwrap_or(page);
        Ok(Ok(Unpacked { upload, name, warnings: Vec::from_iter(missing_warning(missing)) }))
    }

    fn take(&mut self, path: &str, size: &mut usize, limit: Limit) -> Result<Option<Vec<u8>>> {
        let bytes = match (self.files.remove(path), &mut self.zip) {
            (Some(Packed::Bytes(bytes)), _) => bytes,
            (Some(Packed::InZip(index)), Some((_, zip))) => {
                // An entry can understate its size, so what comes out is counted.
                let (mut bytes, room) = (Vec::new(), limit.most.saturating_sub(*size) as u64);
                zip.by_index(index)
                    .map_err(unreadable)?
                    .take(room.saturating_add(1))
                    .read_to_end(&mut bytes)
                    .map_err(unreadable)?;
                bytes
            }
            _ => return Ok(None),
        };
        *size += bytes.len();
        limit.check(*size).map(|()| Some(bytes))
    }
}

fn missing_warning(mut missing: Vec<String>) -> Option<String> {
    missing.retain(|path| media::type_of(path.as_ref()).is_some());
    missing.sort();
    let (count, more) = (missing.len(), if missing.len() > MISSING_NAMED { ", …" } else { "" });
    missing.truncate(MISSING_NAMED);
    (count > 0).then(|| {
        format!("The upload lacks {count} of the files that its pages use: {}{more}", missing.join(", "))
    })
}

/// Guests can read all of an upload. So what is installed, private, source or a document is kept only if a page uses it.
fn is_always_kept(path: &str) -> bool {
    let file = Path::new(path);
    let is_private = media::is_data(file) && (!media::is_site_data(file) || has_private_name(file));
    !is_private && path.split('/').all(|name| name != "node_modules")
}

/// The URL paths of the data that the file at `url` links to or names in quotes, as it would to fetch it.
fn data_named_in(url: &str, bytes: &[u8], entry_url: &str) -> Vec<String> {
    let (from, page) = match FileKind::of(url) {
        FileKind::Page => (url, Document::parse(bytes.into(), crate::Limits::default().of_page()).ok()),
        FileKind::Script => (entry_url, None),
        _ if url.ends_with(".gltf") => (url, None),
        _ => return Vec::new(),
    };
    let is_data = |name: &str| media::is_data(Path::new(name)) && !media::is_source(Path::new(name));
    let text = String::from_utf8_lossy(bytes);
    let quoted = text.split(['"', '\'', '`']).filter_map(|piece| piece.split(['?', '#']).next());
    let mut urls: Vec<String> =
        quoted.filter(|name| is_data(name)).filter_map(|name| url_from(from, name)).collect();
    urls.extend(page.iter().flat_map(|page| links_in(url, page)));
    urls.retain(|url| is_data(url) && !has_private_name(Path::new(url)));
    urls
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

/// The only page, or an `index.html` that has all the others in its folder.
fn front_page(pages: &[String]) -> Option<&String> {
    let leads = |page: &&String| {
        let (folder, name) = page.split_at(page.rfind('/').map_or(0, |slash| slash + 1));
        let is_index = matches!(name.to_ascii_lowercase().as_str(), "index.html" | "index.htm");
        pages.len() == 1 || is_index && pages.iter().all(|other| other.starts_with(folder))
    };
    pages.iter().find(leads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_is_kept_only_if_a_page_names_it() {
        let page = "<a href=menu.pdf>Menu</a><script>fetch('sales.tsv?v=1')</script>";
        let others = ["a.json", "menu.pdf", "sales.tsv", "pay.pdf", "deploy.yml", "notes.txt"];
        let files = others.into_iter().map(|path| (path, "x")).chain([("index.html", page)]);
        let uploads = files.map(|(path, text)| Upload { path: path.into(), bytes: text.into(), offset: 0 });
        let Ok(parcel) = Parcel::open(uploads.collect()) else { panic!("it was refused") };
        let Ok(Ok(unpacked)) = parcel.unpack(None, FILES) else { panic!("it has no front page") };
        let kept: Vec<_> = unpacked.upload.assets.iter().map(|asset| asset.path.as_str()).collect();
        assert_eq!(kept, ["a.json", "menu.pdf", "sales.tsv"]);
    }
}
