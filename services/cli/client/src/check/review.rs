//! The review that has a given name, on a hosted server.

use agentic_html_catalog::ApiError;
use agentic_html_files::{BuildCall, BuiltSite, Upload};
use agentic_html_proto::v1::*;

use crate::{
    failure::Failure,
    remote::{
        connection::Connection,
        hosted::{Hosted, UPLOAD_BYTES, parse},
    },
};

pub(super) struct Review<'a> {
    pub(super) hosted: Hosted<'a>,
    name: &'a str,
    /// It admits anyone.
    pub(super) url: String,
}

/// The versions that the check sent, as opposed to the edits that were made in the review.
#[derive(Default)]
pub(super) struct Builds {
    /// The head at the end of the first upload that was finished.
    pub(super) first: Option<String>,
    /// It holds only part of a build if its run was stopped.
    pub(super) latest: Option<String>,
}

impl<'a> Review<'a> {
    /// Makes it if there is none, and opens it again if it was closed.
    pub(super) async fn open(
        connection: &'a Connection,
        name: &'a str,
        title: Option<&str>,
        site: &BuiltSite,
    ) -> Result<Self, Failure> {
        // An empty name would find every session.
        if name.trim().is_empty() {
            return Err(ApiError::invalid("--name", "is empty").into());
        }
        let session = match find(connection, name).await? {
            Some(found) => found.session_id,
            None => match create(connection, name, title, site).await {
                Ok(opened) => opened.session_id,
                // Another run may have been quicker.
                Err(refusal) if refusal.details().parameter() == "label" => {
                    let unfit = || ApiError::invalid("--name", "must be one line of at most 200 characters");
                    find(connection, name).await?.ok_or_else(unfit)?.session_id
                }
                Err(refusal) => return Err(refusal),
            },
        };
        let hosted = Hosted { connection, session: parse(&session)?, run_token: None };
        Ok(Self { url: hosted.resume().await?.url, hosted, name })
    }

    pub(super) async fn summary(&self) -> Result<SessionSummary, Failure> {
        let deleted =
            || Failure::new(ErrorCode::PreviewSessionNotFound, "The review was deleted. Run again.");
        find(self.hosted.connection, self.name).await?.ok_or_else(deleted)
    }

    pub(super) async fn builds(&self) -> Result<Builds, Failure> {
        let session_id = Some(self.hosted.session.to_string());
        let mut request = GetVersionHistoryRequest { session_id, ..Default::default() };
        let mut builds = Builds::default();
        loop {
            let page: GetVersionHistoryResponse = self.hosted.connection.ask(&request).await?;
            for version in page.versions {
                // Another program may have opened the review under this name.
                let opened = (version.origin() == VersionOrigin::Opened).then_some(BuildCall::Last);
                let sent = version.author.and_then(|author| BuildCall::by(&author.id));
                let Some(call) = sent.or(opened) else { continue };
                if call == BuildCall::Last {
                    builds.first.get_or_insert_with(|| version.id.clone());
                }
                builds.latest = Some(version.id);
            }
            request.cursor = page.next_cursor;
            if request.cursor.is_none() {
                return Ok(builds);
            }
        }
    }
}

async fn find(connection: &Connection, name: &str) -> Result<Option<SessionSummary>, Failure> {
    let request = ListSessionsRequest { label: Some(name.into()), limit: Some(1), ..Default::default() };
    Ok(connection.ask::<ListSessionsResponse>(&request).await?.sessions.pop())
}

async fn create(
    connection: &Connection,
    name: &str,
    title: Option<&str>,
    site: &BuiltSite,
) -> Result<PreviewHtmlResponse, Failure> {
    let request = first_upload(name, title, site);
    let is_whole = request.assets.len() == site.files.iter().filter(|file| file.path != site.entry).count();
    let call = if is_whole { BuildCall::Last } else { BuildCall::Part };
    connection.named(call.client()).ask(&request).await
}

/// As many files as fit in one call, the smallest first. The update that follows sends the rest.
fn first_upload(name: &str, title: Option<&str>, site: &BuiltSite) -> PreviewHtmlRequest {
    let (entry, mut others): (Vec<_>, Vec<_>) = site.files.iter().partition(|file| file.path == site.entry);
    others.sort_by_key(|file| file.bytes.len());
    let mut room = UPLOAD_BYTES;
    let assets = others.into_iter().map_while(|Upload { path, bytes, .. }| {
        room = room.checked_sub(bytes.len())?;
        Some(Asset { path: path.clone(), content_base64: bytes.clone(), ..Default::default() })
    });
    PreviewHtmlRequest {
        html_base64: entry.first().map(|page| page.bytes.clone()),
        assets: assets.collect(),
        page_path: Some(site.entry.clone()),
        in_project: true,
        root: Some(String::new()),
        name: Some(title.filter(|title| !title.trim().is_empty()).unwrap_or(name).into()),
        label: Some(name.into()),
        ..Default::default()
    }
}
