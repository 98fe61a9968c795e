//! From the path that a caller gave to the one that a session keeps.

use std::{
    io,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use agentic_html_engine::Document;
use agentic_html_model::{Hash, SourceFile};

use crate::{
    FileError, base_url_of,
    names::{has_dot_name, is_html, real_path, resolve_loosely},
    walk,
};

#[derive(Clone)]
pub struct FileSource {
    /// A page or a folder. Absolute, or from the project.
    pub path: PathBuf,
    pub terms: Terms,
    pub may_leave_project: bool,
}

/// How a session treats its file. What is not given stays as it was, and for a new session is on.
#[derive(Clone, Default)]
pub struct Terms {
    pub root: Option<PathBuf>,
    pub watch: Option<bool>,
    pub write_back: Option<bool>,
}

/// Canonical paths, from the project where they lie in it.
pub struct Located {
    pub path: String,
    pub root: Option<String>,
    /// Set if a folder was named. `path` is then its front page.
    pub folder: Option<String>,
    pub name: String,
}

impl Located {
    pub fn find(project: &Path, source: &FileSource) -> Result<Self, FileError> {
        let given = project.join(&source.path);
        let real = |path: &Path| {
            // Before existence, so that a refusal tells nothing of what lies outside.
            if !source.may_leave_project && !resolve_loosely(path).starts_with(project) {
                return Err(FileError::OutsideProject(path.into()));
            }
            real_path(path).map_err(FileError::at(path))
        };
        let may_be_a_folder = || given.extension().is_none() || real(&given).is_ok_and(|it| it.is_dir());
        if source.path.as_os_str().is_empty() || !(is_html(&given) || may_be_a_folder()) {
            return Err(FileError::NotHtml(given));
        }
        let named = real(&given)?;
        let folder = named.is_dir().then(|| named.clone());
        let file = folder.as_deref().map_or(Ok(named.clone()), |folder| real(&front_page(folder)?))?;
        if !is_html(&file) || !file.is_file() {
            return Err(FileError::NotHtml(file));
        }
        let root = source.terms.root.as_ref().map(|root| real(&project.join(root))).transpose()?;
        // Naming the whole project is not to open all its data files to its pages.
        let root = root.or_else(|| folder.clone().filter(|it| it != project));
        if let Some(root) = root.as_ref().filter(|root| !root.is_dir()) {
            return Err(FileError::Io(root.clone(), io::ErrorKind::NotADirectory.into()));
        }
        // A page's own folder may be hidden, since it was opened by name.
        let is_hidden = |root: &&PathBuf| {
            !file.starts_with(root) && has_dot_name(root.strip_prefix(project).unwrap_or(root))
        };
        if let Some(root) = root.as_ref().filter(is_hidden) {
            return Err(FileError::Io(
                root.clone(),
                io::Error::other("a hidden folder cannot be a page's root"),
            ));
        }
        Ok(Self {
            name: if folder.is_some() { &named } else { &given }
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            path: stored(project, &file)?,
            root: root.map(|root| stored(project, &root)).transpose()?,
            folder: folder.map(|folder| stored(project, &folder)).transpose()?,
        })
    }

    /// How a new session starts to follow the file, which holds `page`.
    pub fn source_file(&self, terms: &Terms, page: &Document) -> SourceFile {
        // An app reads its route from the URL, so it must lie at the top.
        let own_folder = Path::new(&self.path).parent().and_then(Path::to_str).filter(|it| !it.is_empty());
        let app_root = own_folder.filter(|_| is_single_page(&self.path, page)).map(Into::into);
        let root = self.root.clone().or(app_root);
        SourceFile {
            root_is_inferred: root.is_some() && terms.root.is_none(),
            root,
            folder: self.folder.clone(),
            base_url: base_url_of(page),
            watch: terms.watch.unwrap_or(true),
            write_back: terms.write_back.unwrap_or(true),
            ..SourceFile::new(self.path.clone(), Hash::of(page.bytes()))
        }
    }
}

/// Whether the page is a built single-page app, with all that it loads in its own folder.
pub fn is_single_page(path: &str, page: &Document) -> bool {
    Path::new(path).file_name().is_some_and(|name| name == "index.html")
        && page.is_app_shell()
        && page.asset_urls().urls.iter().all(|url| !url.starts_with("../"))
}

/// Its `index.html`, or else its first page.
fn front_page(folder: &Path) -> Result<PathBuf, FileError> {
    let pages = walk::pages_in(folder).files;
    let is_index =
        |page: &&PathBuf| page.parent() == Some(folder) && page.file_stem().is_some_and(|it| it == "index");
    pages.iter().find(is_index).or(pages.first()).cloned().ok_or_else(|| FileError::NoPages(folder.into()))
}

fn stored(project: &Path, path: &Path) -> Result<String, FileError> {
    let text = path.strip_prefix(project).unwrap_or(path).to_str();
    text.map(|text| text.replace(MAIN_SEPARATOR, "/"))
        .ok_or_else(|| FileError::Io(path.into(), io::Error::other("its name is not Unicode")))
}
