//! Getting the page to inspect.

use std::{
    fs::File,
    io::{self, Read},
};

use agentic_html_engine::{Document, Limits};
use agentic_html_gateway::{catalog, inspection};
use agentic_html_proto::v1::ErrorCode;
use serde_json::json;
use url::Url;

use crate::{call, client::Client, failure::Failure, project::Project, site::Web};

pub(super) struct Source {
    pub(super) page: Document,
    /// Where it was fetched from, after redirects.
    pub(super) url: Option<String>,
    /// Its `X-Agent-Annotations` header.
    pub(super) announcement: Option<String>,
}

impl Source {
    pub(super) async fn load(target: &str, project: Result<Project, Failure>) -> Result<Self, Failure> {
        if let Some(url) = Url::parse(target).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            let fetch = async { Web::new()?.get(url, |_| true).await?.into_page() };
            let (reply, page) = fetch.await.map_err(|error| {
                Failure::new(ErrorCode::FileNotAccessible, format!("Could not load {target}: {error}"))
            })?;
            let announcement = reply.header("x-agent-annotations").map(str::to_owned);
            return Ok(Self { page, url: Some(reply.url.into()), announcement });
        }
        let bytes = match (read(target), project) {
            (Ok(bytes), _) => bytes,
            (Err(_), Ok(project))
                if could_be_an_id(target) && (project.has_data() || project.server.is_some()) =>
            {
                let export = catalog::find("export_version")?;
                call::content(
                    &Client::new(project, None)?.call(export, json!({ "version_id": target })).await?,
                )?
            }
            (Err(error), _) => return Err(Failure::io(&format!("read {target}"), &error)),
        };
        Ok(Self { page: inspection::parse(bytes, Limits::default())?, url: None, announcement: None })
    }
}

/// Reads just past the limit, so that the parser can refuse a file that has no end.
fn read(path: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Limits::default().max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn could_be_an_id(target: &str) -> bool {
    target.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'))
}
