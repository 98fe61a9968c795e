//! A build's output, read whole. Its paths start at its own folder, so they are the same in every checkout.

use std::{collections::HashMap, path::Path, sync::Arc};

use agentic_html_engine::Document;
use agentic_html_model::{FileMap, Hash, SourceFile};

use crate::{
    DiskFile, FileError, FileSource, Limits, Located, Result, Scanner, Site, Stamps, Terms, Upload,
    real_path, urls_in_page, walk,
};

pub struct BuiltSite {
    /// The path of its front page.
    pub entry: String,
    /// The front page among them.
    pub files: Vec<Upload>,
    pub warnings: Vec<String>,
}

/// The client that sends a build goes by these names, so that its versions can be told from all others, whatever its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildCall {
    /// More of the build is to come.
    Part,
    /// The version that it makes holds the whole build.
    Last,
}

impl BuildCall {
    pub fn client(self) -> &'static str {
        match self {
            Self::Part => "agentic-html check, part of a build",
            Self::Last => "agentic-html check, a whole build",
        }
    }

    /// A server ends an author's id with the hash of their client's name.
    pub fn by(author_id: &str) -> Option<Self> {
        let (_, hash) = author_id.rsplit_once("client:")?;
        let is_named = |call: &Self| Hash::of(call.client().as_bytes()).to_string().starts_with(hash);
        [Self::Part, Self::Last].into_iter().find(is_named)
    }
}

impl BuiltSite {
    /// Of a folder, every file that a page may load, whether or not one names it. Of a page, those that it uses.
    pub async fn read(path: &Path, limits: Limits) -> Result<Self> {
        let path = real_path(path).map_err(FileError::at(path))?;
        let top = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let source = FileSource { path: path.clone(), terms: Terms::default(), may_leave_project: false };
        let located = Located::find(top, &source)?;
        let disk = DiskFile::new(top, &located.path);
        let bytes = disk.read_settled(None, limits.page.max_bytes).await?;
        let page = Document::parse(bytes.into(), limits.page)
            .map_err(|cause| FileError::Unusable(disk.path().into(), cause))?;

        // A root that is only inferred keeps private files back.
        let file = SourceFile {
            root: Some(String::new()),
            root_is_inferred: true,
            ..located.source_file(&source.terms, &page)
        };
        let site = Site::of(top, &file);
        let listed = site.folder.as_deref().map(walk::built_files_in).unwrap_or_default().files;
        let paths: Vec<_> = listed.iter().map(|file| site.path_of(file)).collect();
        let mut pieces = HashMap::<_, Arc<[u8]>>::new();
        let (known, keep) = (&FileMap::default(), &mut |hash, bytes| drop(pieces.insert(hash, bytes)));
        let scanner = Scanner { site: &site, file: &file, limits, known, keep };
        let scan = scanner.everything(&urls_in_page(&site.entry_url(), &page), &paths, Stamps::default());

        let warnings = scan.warnings();
        let mut files = vec![Upload { path: site.entry.clone(), bytes: page.bytes().to_vec(), offset: 0 }];
        files.extend(scan.found.into_iter().map(|(path, found)| {
            let chunks = || found.file.chunks.iter().flat_map(|hash| pieces[hash].iter().copied()).collect();
            Upload { path, bytes: found.text.as_deref().map_or_else(chunks, Vec::from), offset: 0 }
        }));
        Ok(Self { entry: site.entry, files, warnings })
    }
}
