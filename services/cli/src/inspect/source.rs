//! Getting the page to inspect.

use agentic_html_catalog::{self as catalog, ApiError};
use agentic_html_client::{Failure, Project, content, files, http};
use agentic_html_engine::{Document, Limits};
use agentic_html_gateway::inspection;
use serde_json::json;

use crate::site::{self, Web};

pub(super) struct Source {
    pub(super) page: Document,
    /// Where it was fetched from, after redirects.
    pub(super) url: Option<String>,
    /// Its `X-Agent-Annotations` header.
    pub(super) announcement: Option<String>,
}

impl Source {
    pub(super) async fn load(target: &str, project: Result<Project, Failure>) -> Result<Self, Failure> {
        if let Ok(url) = http::parse_url(target) {
            let fetch = async { Web::new()?.get(url.clone(), |_| true).await?.into_page() };
            let (reply, page) = fetch.await.map_err(|error| site::unreachable(&url, &error))?;
            let announcement = reply.header("x-agent-annotations").map(str::to_owned);
            return Ok(Self { page, url: Some(reply.url.into()), announcement });
        }
        let bytes =
            match (files::read_just_past(&files::named_by(target), Limits::default().max_bytes), project) {
                (Ok(bytes), _) => bytes,
                (Err(_), Ok(project))
                    if could_be_an_id(target) && (project.has_data() || project.server.is_some()) =>
                {
                    let export = catalog::find("export_version")?;
                    content(
                        &crate::server::client(project, None)?
                            .call(export, json!({ "version_id": target }))
                            .await?,
                    )?
                }
                (Err(error), _) => return Err(Failure::io(&format!("read {target}"), &error)),
            };
        Ok(Self {
            page: inspection::parse(bytes, Limits::default()).map_err(ApiError::from)?,
            url: None,
            announcement: None,
        })
    }
}

fn could_be_an_id(target: &str) -> bool {
    target.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'))
}
