//! The whole loop over gRPC: `cargo run --example agent HOST:PORT`, with AGENTIC_HTML_API_KEY if the server is
//! hosted. It makes each element that a reviewer points at say what their note says.

use std::{env, error::Error, time::Duration};

use agentic_html_proto::v1::{agentic_html_service_client::AgenticHtmlServiceClient, *};
use tonic::{Code, Request, Response, Status, metadata::AsciiMetadataValue, transport::Endpoint};

/// Tries again while the server is away. An idempotency key makes a repeated change happen once.
async fn call<T: Clone, Reply>(
    request: T,
    mut rpc: impl AsyncFnMut(T) -> Result<Response<Reply>, Status>,
) -> Result<Reply, Status> {
    // tonic has no status of its own for a connection that breaks in the middle of a call.
    let is_passing = |status: &Status| status.code() == Code::Unavailable || status.source().is_some();
    let mut pause = Duration::from_millis(200);
    loop {
        match rpc(request.clone()).await {
            Err(status) if is_passing(&status) && pause.as_secs() < 15 => tokio::time::sleep(pause).await,
            outcome => return outcome.map(Response::into_inner),
        }
        pause *= 2;
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1).ok_or("give the server's HOST:PORT")?;
    let bearer = env::var("AGENTIC_HTML_API_KEY")
        .ok()
        .map(|key| AsciiMetadataValue::try_from(format!("Bearer {key}")))
        .transpose()?;
    let channel = Endpoint::new(format!("http://{address}"))?.connect_lazy();
    let mut client = AgenticHtmlServiceClient::with_interceptor(channel, |mut request: Request<()>| {
        if let Some(bearer) = &bearer {
            request.metadata_mut().insert("authorization", bearer.clone());
        }
        Ok(request)
    });
    let key = || Some(rand::random::<u128>().to_string());

    let open = PreviewHtmlRequest {
        html: Some("<h1>Hello</h1>".into()),
        idempotency_key: key(),
        ..Default::default()
    };
    let opened = call(open, async |it| client.preview_html(it).await).await?;
    println!("{} {}", opened.version_id, opened.url);
    loop {
        let wait =
            WaitForSubmissionRequest { session_id: Some(opened.session_id.clone()), ..Default::default() };
        let waited = call(wait, async |it| client.wait_for_submission(it).await).await?;
        if waited.finished {
            return Ok(());
        }
        let Some(note) = waited.annotations.into_iter().next() else { continue };
        let start = StartRunRequest {
            base_version_id: waited.version_id.clone(),
            idempotency_key: key(),
            ..Default::default()
        };
        let run_id = call(start, async |it| client.start_run(it).await).await?.run_id;
        let patch = Patch {
            selector: note.anchor_element.unwrap_or_default().selector,
            action: Action::SetText.into(),
            content: Some(note.comment),
            annotation_id: Some(note.id.clone()),
            ..Default::default()
        };
        let apply = ApplyPatchRequest {
            version_id: waited.version_id,
            patches: vec![patch],
            idempotency_key: key(),
            ..Default::default()
        };
        call(apply, async |it| client.apply_patch(it).await).await?;
        let resolve =
            ResolveAnnotationRequest { annotation_id: note.id, idempotency_key: key(), ..Default::default() };
        call(resolve, async |it| client.resolve_annotation(it).await).await?;
        let finish = FinishRunRequest {
            run_id,
            status: RunOutcome::Committed.into(),
            idempotency_key: key(),
            ..Default::default()
        };
        call(finish, async |it| client.finish_run(it).await).await?;
    }
}
