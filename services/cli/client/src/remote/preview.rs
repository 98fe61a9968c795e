//! `preview_html` of a page or a folder: uploads the site, or resumes the session that it has.

use std::collections::{BTreeMap, HashMap};

use agentic_html_catalog::ApiError;
use agentic_html_files::model::{FileMap, SessionId, SourceFile};
use agentic_html_files::{
    Base, DiskFile, Document, FileError, FileId, FileSource, Limits, Located, Scanner, Site, Stamps, Terms,
    Upload, urls_in_page,
};
use agentic_html_proto::v1::{PreviewHtmlRequest, PreviewHtmlResponse, ResumePreviewResponse};

use super::{
    Remote,
    hosted::{UPLOAD_BYTES, in_calls, parse},
    link::Link,
    memory::Last,
    mirror::When,
};
use crate::failure::Failure;

impl Remote {
    pub(super) async fn preview(
        &self,
        mut request: PreviewHtmlRequest,
    ) -> Result<PreviewHtmlResponse, Failure> {
        let source = take_source(&mut request)?;
        let located = Located::find(&self.project.root, &source)?;
        let _alone = self.memory.lock("opening").await?;
        let opened = match self.resume_any(&located, &source.terms).await? {
            Some(resumed) => resumed,
            None => self.open(located, &source.terms, request).await?,
        };
        self.memory.set_last(Last::Session, parse(&opened.session_id)?).map(|()| opened)
    }

    async fn resume_any(
        &self,
        located: &Located,
        terms: &Terms,
    ) -> Result<Option<PreviewHtmlResponse>, Failure> {
        for session in self.memory.sessions_of(&located.path) {
            match self.resume(session, located, terms).await {
                // It may be another tenant's, so its link stays.
                Err(gone) if gone.code() == "PREVIEW_SESSION_NOT_FOUND" => {}
                outcome => return outcome.map(Some),
            }
        }
        Ok(None)
    }

    async fn resume(
        &self,
        session: SessionId,
        located: &Located,
        terms: &Terms,
    ) -> Result<PreviewHtmlResponse, Failure> {
        let mirror = self.mirror(session, None);
        let ResumePreviewResponse { url, session_id, .. } = mirror.hosted.resume().await?;
        let change_terms = |link: &mut Link| {
            let file = &mut link.base.file;
            file.folder = located.folder.clone().or(file.folder.take());
            file.watch = terms.watch.unwrap_or(file.watch);
            file.write_back = terms.write_back.unwrap_or(file.write_back);
            link.scan = None;
        };
        let base = mirror.edit_link(change_terms).await?.base;
        let kept = (terms.root.is_some() && (located.root != base.file.root || base.file.root_is_inferred))
            .then(|| {
                "The session keeps the `root` that it was opened with. Delete it to use another.".into()
            });

        // A conflict is no reason to keep anyone from looking at the session's side of it.
        let mut levelled = mirror.level(When::EitherChanged).await;
        if let Some(failure) = levelled.failure.take_if(|failure| failure.code() != "SOURCE_CONFLICT") {
            return Err(failure);
        }
        Ok(PreviewHtmlResponse {
            url,
            session_id,
            version_id: mirror.hosted.head().await?,
            has_errors: self.read_page(located, self.connection.limits().await?).await?.has_errors(),
            warnings: kept.into_iter().chain(levelled.into_warnings()).collect(),
            path: base.site(&self.project.root).entry,
        })
    }

    async fn open(
        &self,
        located: Located,
        terms: &Terms,
        request: PreviewHtmlRequest,
    ) -> Result<PreviewHtmlResponse, Failure> {
        let limits = self.connection.limits().await?;
        let page = self.read_page(&located, limits).await?;
        let mut base = Base::new(&self.project.root, located.source_file(terms, &page));
        let site = base.site(&self.project.root);
        let (uploads, warnings) = first_uploads(&site, &base.file, &page, limits);
        let request = PreviewHtmlRequest {
            html_base64: Some(page.bytes().to_vec()),
            page_path: Some(site.entry.clone()),
            in_project: base.in_project,
            root: site.as_uploaded().root.filter(|_| base.in_project),
            name: request.name.or(Some(located.name)),
            assets: in_calls(&uploads).concat(),
            ..request
        };
        for upload in uploads {
            let file = FileId::Held(upload.path);
            base.set(&file, file.digest(&upload.bytes));
        }

        let mut opened: PreviewHtmlResponse = self.connection.ask(&request).await?;
        let mirror = self.mirror(parse(&opened.session_id)?, None);
        mirror.keep(&Link {
            base,
            version_id: opened.version_id,
            scan: None,
            successors: BTreeMap::new(),
        })?;
        if let Some(failure) = mirror.level(When::Edited).await.failure {
            return Err(failure);
        }
        opened.version_id = mirror.link()?.version_id;
        opened.warnings.splice(..0, warnings);
        Ok(opened)
    }

    async fn read_page(&self, located: &Located, limits: Limits) -> Result<Document, FileError> {
        let disk = DiskFile::new(&self.project.root, &located.path);
        let bytes = disk.read_settled(None, limits.page.max_bytes).await?;
        Document::parse(bytes.into(), limits.page)
            .map_err(|cause| FileError::Unusable(disk.path().into(), cause))
    }
}

/// As many files as fit go with the page, so that its first version is whole as a rule. With them come
/// the warnings about the whole site.
fn first_uploads(
    site: &Site,
    file: &SourceFile,
    page: &Document,
    limits: Limits,
) -> (Vec<Upload>, Vec<String>) {
    let mut pieces = HashMap::new();
    let (known, keep) = (&FileMap::default(), &mut |hash, bytes| drop(pieces.insert(hash, bytes)));
    let scanner = Scanner { site, file, limits, known, keep };
    let scan = scanner.everything(&urls_in_page(&site.entry_url(), page), &[], Stamps::default());
    let (warnings, mut room) = (scan.warnings(), UPLOAD_BYTES as u64);
    let uploads = scan.found.into_iter().filter_map(|(path, found)| {
        room = room.checked_sub(found.file.size)?;
        let chunks = || found.file.chunks.iter().flat_map(|hash| pieces[hash].iter().copied()).collect();
        Some(Upload { path, bytes: found.text.as_deref().map_or_else(chunks, Vec::from), offset: 0 })
    });
    (uploads.collect(), warnings)
}

/// Takes out the arguments that are about this machine.
fn take_source(request: &mut PreviewHtmlRequest) -> Result<FileSource, ApiError> {
    let for_uploads = [
        ("html", request.html.is_some()),
        ("html_base64", request.html_base64.is_some()),
        ("assets", !request.assets.is_empty()),
        ("page_path", request.page_path.is_some()),
    ];
    if let Some((name, _)) = for_uploads.into_iter().find(|(_, is_given)| *is_given) {
        return Err(ApiError::invalid(name, "does not go with `file_path`"));
    }
    let terms = Terms {
        root: request.root.take().map(Into::into),
        watch: request.watch.take(),
        write_back: request.write_back.take(),
    };
    Ok(FileSource {
        path: request.file_path.take().unwrap_or_default().into(),
        terms,
        may_leave_project: true,
    })
}
