//! Which file a URL means, and whether a page may have it.
//!
//! A *path* names a file from the project's folder, with `/`. A *URL path* is decoded, and has no leading slash.

use std::path::{Component, Path, PathBuf};

use agentic_html_model::{SourceFile, UploadedProject};
use url::Url;

use crate::{
    media,
    names::{has_dot_name, real_path, resolve_loosely},
    portable::is_reserved_here,
    private::{has_private_name, is_kept_from_git},
};

/// A page below the top of its site is served under this prefix. Its relative URLs then keep the
/// prefix and its root-relative ones do not, so `../site.css` and `/site.css` can be told apart.
pub const MOUNT: &str = "~site/";

#[derive(Clone)]
pub struct Site {
    /// The path of the page that the session opened at.
    pub entry: String,
    /// Where paths start, and what [`MOUNT`] stands for: the project, or the folder of a page outside it.
    base: PathBuf,
    page: PathBuf,
    named_root: Option<PathBuf>,
    /// See [`SourceFile::root_is_inferred`].
    root_is_inferred: bool,
    /// See [`SourceFile::base_url`].
    base_url: Option<String>,
    is_mounted: bool,
    /// The folder whose pages it holds.
    pub(crate) folder: Option<PathBuf>,
    names_files_by_url: bool,
    is_on_disk: bool,
    /// It is a running app's, whose files are the project's sources.
    holds_sources: bool,
}

impl Site {
    pub fn of(project: &Path, file: &SourceFile) -> Self {
        let page = project.join(&file.path);
        let base = if page.starts_with(project) { project } else { page.parent().unwrap_or(project) };
        let [root, folder] = [&file.root, &file.folder].map(|it| it.as_ref().map(|it| project.join(it)));
        let holds_sources = file.dev_server.is_some();
        Self {
            folder,
            is_on_disk: true,
            holds_sources,
            root_is_inferred: file.root_is_inferred,
            ..Self::new(base.to_owned(), page.clone(), root)
        }
        .under(file.base_url.clone())
    }

    /// It has nothing on disk.
    pub fn of_upload(entry: &str, project: Option<&UploadedProject>) -> Self {
        let top = Path::new("/");
        let root =
            project.map_or(Some(top.into()), |project| project.root.as_ref().map(|root| top.join(root)));
        Self::new(top.into(), top.join(entry), root)
    }

    fn new(base: PathBuf, page: PathBuf, named_root: Option<PathBuf>) -> Self {
        let is_mounted =
            named_root.as_ref().map_or(page.parent() != Some(&base), |root| !page.starts_with(root));
        let entry = relative(&page, &base);
        Self {
            entry,
            base,
            page,
            named_root,
            root_is_inferred: false,
            base_url: None,
            is_mounted,
            folder: None,
            names_files_by_url: false,
            is_on_disk: false,
            holds_sources: false,
        }
    }

    /// See [`SourceFile::base_url`].
    pub fn under(self, base_url: Option<String>) -> Self {
        Self { base_url, ..self }
    }

    /// The URL path that its page expects the site under.
    pub fn base_url(&self) -> &str {
        self.base_url.as_deref().unwrap_or_default()
    }

    /// As a session of the first release does, which was given its files by their URL paths.
    pub fn naming_files_by_url(self) -> Self {
        Self { entry: self.entry_url(), names_files_by_url: true, ..self }
    }

    fn page_folder(&self) -> &Path {
        self.page.parent().unwrap_or(&self.base)
    }

    /// How its URLs are to resolve once its files have been uploaded under their paths.
    pub fn as_uploaded(&self) -> UploadedProject {
        UploadedProject { root: self.named_root.as_ref().map(|root| self.path_of(root)) }
    }

    pub fn entry_url(&self) -> String {
        self.url_of_file(&self.page).unwrap_or_default()
    }

    /// `None` for a file that no URL leads to.
    pub fn url_of(&self, path: &str) -> Option<String> {
        if self.names_files_by_url { Some(path.into()) } else { self.url_of_file(&self.file_named(path)?) }
    }

    fn url_of_file(&self, file: &Path) -> Option<String> {
        if self.is_mounted && file.starts_with(&self.base) {
            return Some(format!("{MOUNT}{}", relative(file, &self.base)));
        }
        let root = self.named_root.as_ref().unwrap_or(&self.base);
        file.starts_with(root).then(|| relative(file, root))
    }

    /// The paths that a URL path may mean, the likeliest first.
    pub fn paths_at(&self, url: &str) -> Vec<String> {
        self.files_at(url).iter().map(|file| self.name(url, file)).collect()
    }

    fn name(&self, url: &str, file: &Path) -> String {
        if self.names_files_by_url { url.into() } else { self.path_of(file) }
    }

    /// What the session calls a file. `None` if no URL leads to it.
    pub(crate) fn name_of(&self, file: &Path) -> Option<String> {
        Some(self.name(&self.url_of_file(file)?, file))
    }

    pub fn path_of(&self, file: &Path) -> String {
        relative(file, &self.base)
    }

    fn files_at(&self, url: &str) -> Vec<PathBuf> {
        let mounted = url.strip_prefix(MOUNT).filter(|_| self.is_mounted);
        let (roots, rests) = match mounted {
            Some(rest) => (vec![&*self.base], vec![rest]),
            None => {
                let below_base = url.strip_prefix(self.base_url()).filter(|rest| *rest != url);
                (self.roots(), [url].into_iter().chain(below_base).collect())
            }
        };
        let is_plain =
            |rest: &&str| Path::new(rest).components().all(|name| matches!(name, Component::Normal(_)));
        rests
            .into_iter()
            .filter(is_plain)
            .flat_map(|rest| roots.iter().map(move |root| root.join(rest)))
            .collect()
    }

    /// Where a root-relative URL may start, the likeliest first.
    fn roots(&self) -> Vec<&Path> {
        let own = self.page_folder();
        match &self.named_root {
            Some(root) => vec![root],
            // Every page of such a site names its top, however deep it lies.
            None if self.base_url.is_some() => {
                own.ancestors().take_while(|it| it.starts_with(&self.base)).collect()
            }
            None if own == self.base => vec![own],
            None => vec![own, &self.base],
        }
    }

    /// `None` unless `path` is spelled as we would spell it.
    fn file_named(&self, path: &str) -> Option<PathBuf> {
        let mut file = self.base.clone();
        for name in Path::new(path).components() {
            match name {
                Component::Normal(name) => file.push(name),
                Component::ParentDir => _ = file.pop(),
                _ => return None,
            }
        }
        (self.path_of(&file) == path).then_some(file)
    }

    /// Whether the session holds it for being in its folder, if it is a page.
    pub fn is_in_folder(&self, path: &str) -> bool {
        self.folder.as_ref().zip(self.file_named(path)).is_some_and(|(folder, file)| file.starts_with(folder))
    }

    /// The path of an asset that a version of schema 1 lists by this URL path.
    ///
    /// With `was_mounted`, the version is from before the page was given a `root` that holds it.
    pub fn path_of_listed(&self, url: &str, was_mounted: bool) -> Option<String> {
        if was_mounted && !self.is_mounted {
            return Self { named_root: None, is_mounted: true, ..self.clone() }.path_of_listed(url, false);
        }
        self.find(url).map(|(path, _)| path).or_else(|| self.paths_at(url).into_iter().next())
    }
}

/// What is on disk.
impl Site {
    /// The files that a URL path may mean and that a page may have, the likeliest first.
    pub(crate) fn candidates(&self, url: &str) -> Vec<PathBuf> {
        self.files_at(url).into_iter().filter(|file| self.admits(file)).collect()
    }

    /// The places where the file with this path may lie.
    pub(crate) fn places(&self, path: &str) -> Vec<PathBuf> {
        if self.names_files_by_url {
            return self.candidates(path);
        }
        Vec::from_iter(
            self.file_named(path).filter(|file| self.admits(file) && self.url_of_file(file).is_some()),
        )
    }

    /// The file behind a candidate, if both its name and what it links to may be served.
    pub(crate) fn resolve(&self, candidate: &Path) -> Option<PathBuf> {
        real_path(candidate).ok().filter(|real| self.admits(real) && real.is_file())
    }

    fn admits(&self, file: &Path) -> bool {
        let is_visible_from = |root: &Path| file.strip_prefix(root).is_ok_and(|below| !has_dot_name(below));
        let is_in_root = || self.named_root.as_deref().is_some_and(is_visible_from);
        match media::named_type_of(file) {
            _ if !self.is_on_disk || is_reserved_here(file) => false,
            Some(_) if media::is_data(file) => self.is_in_given_root(file) || self.is_public_data(file),
            Some(_) => is_in_root() || is_visible_from(self.page_folder()) || is_visible_from(&self.base),
            None => {
                let stem = self.page.file_stem().unwrap_or_default().display();
                let saved_folder = self.page_folder().join(format!("{stem}{}", media::SAVED_FOLDER));
                media::type_of(file).is_some()
                    && file.parent() == Some(&saved_folder)
                    && is_visible_from(&saved_folder)
            }
        }
    }

    /// Whether it lies under a `root` that a caller gave, and so opened to the page.
    pub(crate) fn is_in_given_root(&self, file: &Path) -> bool {
        let root = self.named_root.as_ref().filter(|_| !self.root_is_inferred);
        root.is_some_and(|root| file.strip_prefix(root).is_ok_and(|below| !has_dot_name(below)))
    }

    fn is_public_data(&self, file: &Path) -> bool {
        let is_public_in = |folder: &Path| {
            file.strip_prefix(folder).is_ok_and(|below| !has_dot_name(below) && !has_private_name(below))
        };
        let opened = self.folder.as_deref().filter(|_| self.folder == self.named_root);
        let is_in_opened = opened.is_some_and(is_public_in);
        // A project's top, or a folder such as Downloads, holds much that is not the page's.
        let has_own_folder = self.page_folder() != self.base;
        (is_in_opened && media::is_site_data(file))
            || (has_own_folder
                && (is_in_opened || is_public_in(self.page_folder()))
                && !is_kept_from_git(&self.base, self.page_folder(), file))
    }

    /// Whether a URL path means a data file that exists, and that only a `root` would let the page have.
    pub fn withholds(&self, url: &str) -> bool {
        let is_withheld = |file: &PathBuf| {
            media::is_data(file) && !has_dot_name(url.as_ref()) && !self.admits(file) && file.is_file()
        };
        self.is_on_disk && self.files_at(url).iter().any(is_withheld)
    }

    /// The path of the file at a URL path, and where it really lies.
    pub fn find(&self, url: &str) -> Option<(String, PathBuf)> {
        self.candidates(url).iter().find_map(|file| Some((self.name(url, file), self.resolve(file)?)))
    }

    /// Where the file with this path really lies.
    pub fn file_at(&self, path: &str) -> Option<PathBuf> {
        self.places(path).iter().find_map(|place| self.resolve(place))
    }

    /// The file with this path, or where it would be made.
    pub fn place_of(&self, path: &str) -> Option<PathBuf> {
        if self.holds_sources {
            return self.place_of_source(path);
        }
        self.file_at(path).or_else(|| {
            let mut places = self.places(path).into_iter().map(|place| resolve_loosely(&place));
            places.find(|place| self.admits(place) && place.symlink_metadata().is_err())
        })
    }

    /// Whether a file with this path could be made: the site allows one, and nothing is in its way.
    pub fn is_vacant(&self, path: &str) -> bool {
        let is_missing =
            |place: PathBuf| place.metadata().is_err_and(|it| it.kind() == std::io::ErrorKind::NotFound);
        self.place_of(path).is_some_and(is_missing)
    }

    /// Whether the session is of a folder, and that has any page left.
    pub fn has_pages_in_folder(&self) -> bool {
        self.folder.as_deref().is_some_and(|folder| !crate::walk::pages_in(folder).files.is_empty())
    }

    /// Where one of the project's other files lies, or would be made. No link on the way may lead elsewhere.
    pub(crate) fn place_of_source(&self, path: &str) -> Option<PathBuf> {
        let is_allowed = self.is_on_disk && !has_dot_name(path.as_ref()) && !is_reserved_here(path.as_ref());
        self.file_named(path).filter(|file| is_allowed && resolve_loosely(file) == *file)
    }

    pub fn has_source(&self, path: &str) -> bool {
        self.place_of_source(path).is_some_and(|place| place.is_file())
    }

    /// The project's file that the source map at the path `map` calls `source`, if it is there.
    ///
    /// Tools write a URL from the map, a `file:` URL, or a path from the project behind a scheme of their own.
    pub fn source_named(&self, map: &str, source: &str) -> Option<String> {
        let from_map =
            Url::from_file_path(self.file_named(map)?).ok()?.join(source).ok()?.to_file_path().ok();
        let from_top =
            source.rsplit_once("/./").map_or(source, |(_, path)| path).trim_start_matches(['.', '/']);
        from_map
            .map(|file| self.path_of(&file))
            .into_iter()
            .chain([from_top.into()])
            .find(|path| self.has_source(path))
    }

    pub(crate) fn base(&self) -> &Path {
        &self.base
    }
}

pub fn with_index(url: &str) -> String {
    if url.is_empty() || url.ends_with('/') { format!("{url}index.html") } else { url.to_owned() }
}

/// The way from a folder to a file.
fn relative(file: &Path, from: &Path) -> String {
    let shared = file.iter().zip(from).take_while(|(a, b)| a == b).count();
    let (up, down) = (from.iter().skip(shared).map(|_| "..".into()), file.iter().skip(shared));
    up.chain(down.map(|name| name.to_string_lossy())).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use agentic_html_model::Hash;

    use super::*;

    fn site(page: &str, root: Option<&str>) -> Site {
        let file = SourceFile { root: root.map(Into::into), ..SourceFile::new(page.into(), Hash::of(b"")) };
        Site::of("/home/project".as_ref(), &file)
    }

    #[test]
    fn a_path_and_its_url_lead_to_each_other() {
        for (page, root, path, url) in [
            ("index.html", None, "css/a.css", "css/a.css"),
            ("site/index.html", None, "css/a.css", "~site/css/a.css"),
            ("site/index.html", Some("site"), "site/css/a.css", "css/a.css"),
            ("/other/docs/a.html", Some("/other"), "../css/a.css", "css/a.css"),
            ("/other/docs/a.html", Some("/other"), "a.html", "docs/a.html"),
        ] {
            assert_eq!(site(page, root).url_of(path).as_deref(), Some(url));
            assert_eq!(site(page, root).paths_at(url), [path]);
        }
        assert_eq!(site("site/index.html", None).paths_at("a.css"), ["site/a.css", "a.css"]);
    }

    #[test]
    fn a_base_url_leads_to_the_files_around_the_page() {
        let site = site("site/blog/post.html", None).under(Some("shop/".into()));
        let paths = site.paths_at("shop/a.css");
        assert_eq!(paths[3..], ["site/blog/a.css", "site/a.css", "a.css"]);
        assert_eq!(paths[0], "site/blog/shop/a.css");
        assert_eq!(site.paths_at("shop/../a.css"), [""; 0]);
        assert_eq!(site.paths_at("shop//etc/a.css").iter().filter(|it| it.starts_with("..")).count(), 0);
    }

    #[test]
    fn a_page_with_no_folder_of_its_own_gets_data_only_from_a_given_root() {
        for (page, root, path, is_served) in [
            ("index.html", None, "config/production.yml", false),
            ("index.html", None, "a.json", false),
            ("/other/a.html", None, "tax.pdf", false),
            ("/other/a.html", Some("/other"), "tax.pdf", true),
            ("site/index.html", None, "site/a.tsv", true),
        ] {
            assert_eq!(!site(page, root).places(path).is_empty(), is_served, "{page} {path}");
        }
    }

    #[test]
    fn an_inferred_root_keeps_private_files_back() {
        for folder in [None, Some(PathBuf::from("/home/project/site"))] {
            let given = Site { folder, ..site("site/index.html", Some("site")) };
            let inferred = Site { root_is_inferred: true, ..given.clone() };
            for path in ["site/secrets.yaml", "site/credentials.txt", "site/token.json"] {
                assert_eq!((given.places(path).len(), inferred.places(path).len()), (1, 0), "{path}");
            }
            assert_eq!(inferred.places("site/sales.json").len(), 1);
        }
        let downloaded = Site { root_is_inferred: true, ..site("/other/index.html", Some("/other")) };
        assert!(downloaded.places("tax.pdf").is_empty());
    }

    #[test]
    fn no_path_leads_out_of_the_site() {
        let site = site("site/index.html", Some("site"));
        for path in ["a.css", "../a.css", "/etc/a.css", "site/../a.css", "site/.git/a.css", "site//a.css"] {
            assert_eq!(site.places(path), [""; 0].map(PathBuf::from), "{path}");
        }
    }
}
