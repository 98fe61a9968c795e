//! `preview_html` of a file: uploads it with its assets, or resumes the session that it has.

use std::collections::HashMap;

use agentic_html_catalog::ApiError;
use agentic_html_engine::Document;
use agentic_html_files::{
    Base, DiskFile, FileError, FileId, FileSource, Limits, Located, Scanner, Site, Stamps, Terms, Upload,
    urls_in_page,
};
use agentic_html_model::{FileMap, SessionId};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{
    Remote,
    hosted::{UPLOAD_BYTES, in_calls, read},
    link::Link,
    memory::Last,
    mirror::When,
    warn,
};
use crate::failure::Failure;

impl Remote {
    pub(super) async fn preview(&self, mut arguments: Json) -> Result<Json, Failure> {
        let source = take_source(&mut arguments)?;
        let located = Located::find(&self.project.root, &source)?;
        let _alone = self.memory.lock("opening").await?;
        let (session, data) = match self.resume_any(&located, &source.terms).await? {
            Some(resumed) => resumed,
            None => self.open(located, &source.terms, arguments).await?,
        };
        self.memory.set_last(Last::Session, session).map(|()| data)
    }

    async fn resume_any(
        &self,
        located: &Located,
        terms: &Terms,
    ) -> Result<Option<(SessionId, Json)>, Failure> {
        for session in self.memory.sessions_of(&located.path) {
            match self.resume(session, located, terms).await {
                // It may be another tenant's, so its link stays.
                Err(gone) if gone.code() == "PREVIEW_SESSION_NOT_FOUND" => {}
                outcome => return Ok(Some((session, outcome?))),
            }
        }
        Ok(None)
    }

    async fn resume(&self, session: SessionId, located: &Located, terms: &Terms) -> Result<Json, Failure> {
        let mirror = self.mirror(session, &Json::Null);
        let mut data = mirror.hosted.ask("resume_preview", json!({})).await?;
        data["warnings"] = json!([]);
        {
            let _alone = mirror.lock().await?;
            let mut link = Link { scan: None, ..mirror.link()? };
            let file = &mut link.base.file;
            if terms.root.is_some() && located.root != file.root {
                let kept = "The session keeps the `root` that it was opened with. Delete it to use another.";
                warn(&mut data, [kept.into()]);
            }
            file.watch = terms.watch.unwrap_or(file.watch);
            file.write_back = terms.write_back.unwrap_or(file.write_back);
            mirror.keep(&link)?;
        }
        // A conflict is no reason to keep anyone from looking at the session's side of it.
        let mut levelled = mirror.level(When::EitherChanged).await;
        if let Some(failure) = levelled.failure.take_if(|failure| failure.code() != "SOURCE_CONFLICT") {
            return Err(failure);
        }
        warn(&mut data, levelled.into_warnings());
        data["version_id"] = mirror.hosted.head().await?.into();
        data["has_errors"] =
            self.read_page(located, self.connection.limits().await?).await?.has_errors().into();
        Ok(data)
    }

    async fn open(
        &self,
        located: Located,
        terms: &Terms,
        mut arguments: Json,
    ) -> Result<(SessionId, Json), Failure> {
        let limits = self.connection.limits().await?;
        let page = self.read_page(&located, limits).await?;
        let mut base = Base::new(located.source_file(terms, &page));
        let site = Site::of(&self.project.root, &base.file).naming_files_by_url();
        arguments["html_base64"] = BASE64_STANDARD.encode(page.bytes()).into();
        arguments["page_path"] = site.entry.as_str().into();
        if arguments["name"].is_null() {
            arguments["name"] = located.name.into();
        }

        let mut pieces = HashMap::new();
        let (known, keep) = (&FileMap::default(), &mut |hash, bytes| drop(pieces.insert(hash, bytes)));
        let scanner = Scanner { site: &site, file: &base.file, limits, known, keep };
        let scan = scanner.everything(&urls_in_page(&site.entry, &page), &[], Stamps::default());
        let warnings = scan.warnings();
        let uploads = scan.found.into_iter().map(|(path, found)| {
            let chunks = || found.file.chunks.iter().flat_map(|hash| pieces[hash].iter().copied()).collect();
            Upload { path, bytes: found.text.as_deref().map_or_else(chunks, Vec::from), offset: 0 }
        });
        let mut uploads: Vec<_> = uploads.collect();
        // As many as fit go with the page, so that its first version is whole as a rule.
        let mut size = 0;
        uploads.retain(|upload| {
            size += upload.bytes.len();
            size <= UPLOAD_BYTES
        });
        arguments["assets"] = in_calls(&uploads).concat().into();
        for upload in uploads {
            let file = FileId::Held(upload.path);
            base.set(&file, file.digest(&upload.bytes));
        }

        let mut data = self.connection.ask("preview_html", arguments).await?;
        let mirror = self.mirror(read(data["session_id"].clone())?, &Json::Null);
        mirror.keep(&Link { base, version_id: read(data["version_id"].clone())?, scan: None })?;
        if let Some(failure) = mirror.level(When::Edited).await.failure {
            return Err(failure);
        }
        data["version_id"] = mirror.link()?.version_id.into();
        if let Some(of_server) = data["warnings"].as_array_mut() {
            of_server.splice(..0, warnings.into_iter().map(Json::from));
        }
        Ok((mirror.hosted.session, data))
    }

    async fn read_page(&self, located: &Located, limits: Limits) -> Result<Document, FileError> {
        let disk = DiskFile::new(&self.project.root, &located.path);
        let bytes = disk.read_settled(None, limits.page.max_bytes).await?;
        Document::parse(bytes.into(), limits.page)
            .map_err(|cause| FileError::Unusable(disk.path().into(), cause))
    }
}

/// Takes out the arguments that are about this machine.
fn take_source(arguments: &mut Json) -> Result<FileSource, ApiError> {
    if let Some(name) = ["html", "html_base64", "assets", "page_path"]
        .into_iter()
        .find(|name| arguments.get(name).is_some_and(|it| !it.is_null()))
    {
        return Err(ApiError::invalid(name, "does not go with `file_path`"));
    }
    let mut take =
        |name| arguments.as_object_mut().and_then(|fields| fields.shift_remove(name)).unwrap_or_default();
    let path = |value: Json| value.as_str().map(Into::into);
    let terms = Terms {
        root: path(take("root")),
        watch: take("watch").as_bool(),
        write_back: take("write_back").as_bool(),
    };
    Ok(FileSource { path: path(take("file_path")).unwrap_or_default(), terms, may_leave_project: true })
}
