//! One key's calls to one node, over HTTP or gRPC.

use std::time::Duration;

use agentic_html_proto::v1::{self, agentic_html_service_client::AgenticHtmlServiceClient};
use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value as Json, json};
use tonic::transport::{Channel, Endpoint};

const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Transport {
    Http,
    Grpc,
}

/// A typed error from the server. Any other failure spoils the run.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub code: String,
    message: String,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

#[derive(Clone)]
pub(crate) struct Client {
    origin: String,
    bearer: Option<String>,
    http: reqwest::Client,
    grpc: AgenticHtmlServiceClient<Channel>,
}

/// The calls that make up a load. Each is about one version and one element.
pub(crate) enum Request<'a> {
    Read,
    ListNotes,
    Note(&'a str),
    SetText { text: &'a str, verify: bool },
}

impl Client {
    pub(crate) fn new(origin: String, key: Option<&str>) -> Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT).build()?;
        let channel = Endpoint::new(origin.clone())?.timeout(TIMEOUT).connect_lazy();
        let grpc = AgenticHtmlServiceClient::new(channel).max_decoding_message_size(usize::MAX);
        Ok(Self { origin, bearer: key.map(|key| format!("Bearer {key}")), http, grpc })
    }

    pub(crate) async fn call(&self, command: &str, arguments: Json) -> Result<Json> {
        let request = self.http.post(format!("{}/v1/tools/{command}", self.origin)).json(&arguments);
        let request = self.bearer.iter().fold(request, |request, key| request.header("authorization", key));
        let mut reply: Json = request.send().await?.json().await?;
        if let Some(error) = reply.get("error") {
            bail!(Refusal { code: text(error, "code")?, message: text(error, "message")? });
        }
        Ok(reply["data"].take())
    }

    /// The id of the note or version that it made, if any.
    pub(crate) async fn send(
        &self,
        transport: Transport,
        version: &str,
        selector: &str,
        request: Request<'_>,
    ) -> Result<Option<String>> {
        match transport {
            Transport::Http => self.over_http(version, selector, request).await,
            Transport::Grpc => self.over_grpc(version.to_owned(), selector.to_owned(), request).await,
        }
    }

    async fn over_http(&self, version: &str, selector: &str, request: Request<'_>) -> Result<Option<String>> {
        let (command, mut arguments, made) = match request {
            Request::Read => ("get_region", json!({ "selector": selector }), None),
            Request::ListNotes => ("get_annotations", json!({}), None),
            Request::Note(comment) => (
                "submit_annotations",
                json!({ "annotations": [{ "anchor_element": { "selector": selector }, "comment": comment }] }),
                Some("/receipts/0/annotation_id"),
            ),
            Request::SetText { text, verify } => (
                "apply_patch",
                json!({ "patches": [{ "selector": selector, "action": "set_text", "content": text }], "require_verified": verify }),
                Some("/new_version_id"),
            ),
        };
        arguments["version_id"] = version.into();
        let data = self.call(command, arguments).await?;
        Ok(made.and_then(|path| data.pointer(path)?.as_str().map(str::to_owned)))
    }

    async fn over_grpc(
        &self,
        version_id: String,
        selector: String,
        request: Request<'_>,
    ) -> Result<Option<String>> {
        let mut grpc = self.grpc.clone();
        let made = match request {
            Request::Read => {
                let request = v1::GetRegionRequest { version_id, selector, ..Default::default() };
                grpc.get_region(self.signed(request)?).await.map(|_| None)
            }
            Request::ListNotes => {
                let request = v1::GetAnnotationsRequest { version_id, ..Default::default() };
                grpc.get_annotations(self.signed(request)?).await.map(|_| None)
            }
            Request::Note(comment) => {
                let anchor_element = Some(v1::AnchorInput { selector: Some(selector), ..Default::default() });
                let note =
                    v1::AnnotationInput { anchor_element, comment: comment.into(), ..Default::default() };
                let request = v1::SubmitAnnotationsRequest {
                    version_id,
                    annotations: vec![note],
                    ..Default::default()
                };
                let sent = grpc.submit_annotations(self.signed(request)?).await;
                sent.map(|sent| sent.into_inner().receipts.pop().map(|receipt| receipt.annotation_id))
            }
            Request::SetText { text, verify } => {
                let (action, content) = (v1::Action::SetText.into(), Some(text.into()));
                let patches = vec![v1::Patch { selector, action, content, ..Default::default() }];
                let request = v1::ApplyPatchRequest {
                    version_id,
                    patches,
                    require_verified: verify,
                    ..Default::default()
                };
                grpc.apply_patch(self.signed(request)?)
                    .await
                    .map(|made| Some(made.into_inner().new_version_id))
            }
        };
        made.map_err(failure)
    }

    pub(crate) async fn open(&self, html: String) -> Result<v1::PreviewHtmlResponse> {
        let request = self.signed(v1::PreviewHtmlRequest { html: Some(html), ..Default::default() })?;
        Ok(self.grpc.clone().preview_html(request).await.map_err(failure)?.into_inner())
    }

    pub(crate) async fn export(&self, version: &str) -> Result<String> {
        let request =
            self.signed(v1::ExportVersionRequest { version_id: version.into(), ..Default::default() })?;
        let exported = self.grpc.clone().export_version(request).await.map_err(failure)?;
        Ok(String::from_utf8(exported.into_inner().content_base64)?)
    }

    /// Has the server rebuild a version, and send next to none of it.
    pub(crate) async fn peek(&self, version: &str) -> Result<()> {
        let request = v1::ExportVersionRequest {
            version_id: version.into(),
            max_bytes: Some(16),
            ..Default::default()
        };
        self.grpc.clone().export_version(self.signed(request)?).await.map(drop).map_err(failure)
    }

    pub(crate) async fn follow(&self, session: &str) -> Result<tonic::Streaming<v1::StreamActivityResponse>> {
        let request =
            self.signed(v1::StreamActivityRequest { session_id: Some(session.into()), after_seq: 0 })?;
        Ok(self.grpc.clone().stream_activity(request).await.map_err(failure)?.into_inner())
    }

    fn signed<T>(&self, message: T) -> Result<tonic::Request<T>> {
        let mut request = tonic::Request::new(message);
        if let Some(bearer) = &self.bearer {
            request.metadata_mut().insert("authorization", bearer.parse()?);
        }
        Ok(request)
    }
}

fn failure(status: tonic::Status) -> anyhow::Error {
    let Some(error) = v1::Error::from_status(&status) else { return status.into() };
    let code = error.code().as_str_name().trim_start_matches("ERROR_CODE_").to_owned();
    anyhow!(Refusal { code, message: error.message })
}

pub(crate) fn text(data: &Json, field: &str) -> Result<String> {
    Ok(data[field].as_str().with_context(|| format!("there is no `{field}` in {data}"))?.to_owned())
}
