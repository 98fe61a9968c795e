//! Which file a local page's URL means, and whether the page may have it.

use std::path::{Component, Path, PathBuf};

use agentic_html_engine::Document;
use agentic_html_model::{Manifest, SourceFile};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{
    locate::{has_dot_name, is_html, resolve_loosely},
    media,
};

/// A page below the top of its site is served under this prefix. Its relative URLs then keep the
/// prefix and its root-relative ones do not, so `../site.css` and `/site.css` can be told apart.
pub(crate) const MOUNT: &str = "~site/";

pub struct Site {
    pub page_path: String,
    /// What [`MOUNT`] stands for: the project, or the folder of a page outside it.
    base: PathBuf,
    folder: PathBuf,
    named_root: Option<PathBuf>,
    /// Where a browser that saved this page put its assets.
    saved_folder: PathBuf,
}

impl Site {
    pub fn of(project: &Path, file: &SourceFile) -> Self {
        let page = project.join(&file.path);
        let folder = page.parent().unwrap_or(project).to_owned();
        let base = if page.starts_with(project) { project.to_owned() } else { folder.clone() };
        let named_root = file.root.as_ref().map(|root| project.join(root));
        let page_path = match named_root.as_ref().or((folder == base).then_some(&base)) {
            Some(top) if page.starts_with(top) => url_path(&page, top),
            _ => format!("{MOUNT}{}", url_path(&page, &base)),
        };
        let saved_folder =
            folder.join(format!("{}{}", page.file_stem().unwrap_or_default().display(), media::SAVED_FOLDER));
        Self { page_path, base, folder, named_root, saved_folder }
    }

    /// The files that a URL path may mean, the likeliest first.
    pub(crate) fn candidates(&self, path: &str) -> Vec<PathBuf> {
        let (mut roots, rest) = match (path.strip_prefix(MOUNT), &self.named_root) {
            // Only a page that lies outside its `root` needs the way round it.
            (Some(_), Some(_)) if !self.page_path.starts_with(MOUNT) => return Vec::new(),
            (Some(rest), _) => (vec![&self.base], rest),
            (None, Some(root)) => (vec![root], path),
            (None, None) => (vec![&self.folder, &self.base], path),
        };
        roots.dedup();
        let is_plain = Path::new(rest).components().all(|name| matches!(name, Component::Normal(_)));
        let files = roots.into_iter().filter(|_| is_plain).map(|root| root.join(rest));
        files.filter(|file| self.admits(file)).collect()
    }

    /// The file behind a candidate, if both its name and what it links to may be served.
    pub(crate) fn resolve(&self, candidate: &Path) -> Option<PathBuf> {
        candidate.canonicalize().ok().filter(|real| self.admits(real) && real.is_file())
    }

    fn admits(&self, file: &Path) -> bool {
        let is_visible_from =
            |root: &PathBuf| file.strip_prefix(root).is_ok_and(|below| !has_dot_name(below));
        match media::named_type_of(file) {
            Some(media_type) if media::is_data(media_type) => self.named_root.iter().any(is_visible_from),
            Some(_) => self.named_root.iter().chain([&self.folder, &self.base]).any(is_visible_from),
            None => {
                media::type_of(file).is_some()
                    && file.parent() == Some(&self.saved_folder)
                    && is_visible_from(&self.saved_folder)
            }
        }
    }

    pub fn find(&self, path: &str) -> Option<PathBuf> {
        self.candidates(path).iter().find_map(|candidate| self.resolve(candidate))
    }

    /// The file that a URL path means, or where it would be made.
    pub fn place_of(&self, path: &str) -> Option<PathBuf> {
        self.find(path).or_else(|| {
            let mut places = self.candidates(path).into_iter().map(|candidate| resolve_loosely(&candidate));
            places.find(|place| self.admits(place) && place.symlink_metadata().is_err())
        })
    }

    /// The assets of a version from before the page was given its `root`, by the URL paths that they have now.
    /// `None` for any other version.
    ///
    /// Only a path under [`MOUNT`] says which file it was. The others may mean another file now, and are left out.
    pub fn under_root(&self, earlier: &Manifest) -> Option<Manifest> {
        let root = self.named_root.as_ref().filter(|_| !self.page_path.starts_with(MOUNT))?;
        let mut mounted = earlier
            .assets
            .iter()
            .filter_map(|(path, asset)| Some((self.base.join(path.strip_prefix(MOUNT)?), asset)))
            .peekable();
        mounted.peek()?;
        let within = mounted.filter(|(file, _)| file.starts_with(root));
        let assets = within.map(|(file, asset)| (url_path(&file, root), asset.clone())).collect();
        Some(Manifest { assets, ..Manifest::default() })
    }

    /// The page's URL, on an origin that stands for its own.
    pub(crate) fn page_url(&self) -> Url {
        let mut url = Url::parse("http://page.invalid/").expect("it is a valid URL");
        url.path_segments_mut().expect("an http URL has a path").clear().extend(self.page_path.split('/'));
        url
    }

    pub fn has_link(&self, page: &Document, path: &str) -> bool {
        let from = self.page_url();
        let base = page.asset_urls().base.and_then(|base| from.join(&base).ok()).unwrap_or(from);
        let links = page.select("a[href], area[href]").unwrap_or_default();
        let mut targets =
            links.into_iter().filter_map(|link| base.join(page.tree().attribute(link, "href")?).ok());
        targets.any(|target| {
            percent_decode_str(target.path()).decode_utf8_lossy().strip_prefix('/') == Some(path)
        })
    }

    /// Static hosts take `/docs` for `docs.html` or `docs/index.html`.
    pub fn linked_page(&self, path: &str) -> Option<PathBuf> {
        let spellings = [with_index(path), format!("{path}.html"), format!("{path}/index.html")];
        spellings.iter().filter_map(|path| self.find(path)).find(|file| is_html(file))
    }
}

pub fn with_index(path: &str) -> String {
    if path.is_empty() || path.ends_with('/') { format!("{path}index.html") } else { path.to_owned() }
}

fn url_path(file: &Path, top: &Path) -> String {
    let names = file.strip_prefix(top).unwrap_or(file).iter();
    names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}
