use agentic_html_engine::encode_page;
use agentic_html_model::UploadedProject;
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Error, FileSource, Terms,
    open::{self, Open, Source, Uploaded},
    review, site,
};
use agentic_html_store::StoreError;

use super::{Cx, Result, assets::uploads, opening, review_url};
use crate::{CallError, registry::Handlers};

const LONGEST_PATH: usize = 1024;
const LONGEST_LABEL: usize = 200;
const XHTML_CAUTION: &str = "XHTML is shown and checked as HTML. To keep it well-formed XML, write `<br/>`, quote \
    attributes and use numeric character references.";

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(preview_html).with(close_preview).with(finish_review).with(delete_session)
}

async fn preview_html(cx: Cx, mut request: PreviewHtmlRequest) -> Result<PreviewHtmlResponse> {
    let (name, listeners) =
        (request.name.take().filter(|name| !name.trim().is_empty()), &cx.gateway.listeners);
    let asked_port = request.port.and_then(|port| u16::try_from(port).ok());
    let local_only = [("file_path", request.file_path.is_some()), ("port", request.port.is_some())];
    if let Some((name, _)) =
        local_only.into_iter().find(|(_, is_given)| *is_given && cx.gateway.settings.is_hosted())
    {
        let message = format!("A hosted server takes no `{name}`. Send the page as `html` or `html_base64`.");
        return Err(CallError::new(ErrorCode::Forbidden, message));
    }
    if let Some(url) = &request.url {
        check_app(&cx, url, &request)?;
    }
    check_label(&request)?;
    let has_label = request.label.is_some();
    let is_xhtml =
        request.file_path.iter().chain(&request.page_path).any(|it| it.to_lowercase().ends_with(".xhtml"));
    // Finding the encoding that a text declares takes a parse.
    let (size, context) = (request.html.as_ref().map_or(0, String::len), cx.clone());
    let source = cx.gateway.translate(size, move || source(&context, request)).await?;
    let route = if let Source::App(server) = &source { Some(server.route.clone()) } else { None };
    let bound = match asked_port.filter(|&port| !listeners.serves_studio_on(port)) {
        Some(port) => Some(listeners.bind(port).await?),
        None => None,
    };
    let port = bound.as_ref().map(|bound| bound.address.port()).or(asked_port);

    let call = opening(&cx).await?;
    let (new, wakeups) = (cx.sessions().new_session(&call), &cx.sessions().wakeups);
    let opened =
        open::open(&new, wakeups, Open { source, name, port }).await.map_err(|error| match error {
            Error::Store(StoreError::FileTaken) if has_label => {
                CallError::invalid("label", "is another session's. list_sessions finds that by its `label`")
            }
            error => CallError::of_opening(error),
        })?;
    // A repeated call's reply names the port of the first.
    if let Some(bound) = bound.filter(|_| opened.review.port == port) {
        listeners.serve_for_review(bound);
    }
    let session = opened.head.session;
    cx.mark_used(session);
    let (path, (has_errors, cautions)) = match route {
        Some(route) => (route, Default::default()),
        None => {
            let site::Page { path, document, .. } =
                site::page(&cx.at(session), opened.head, None, None).await?;
            let (size, examine) =
                (document.bytes().len(), move || (document.has_errors(), document.cautions()));
            (path, cx.sessions().cores().run_in_place(size, examine).await?)
        }
    };
    Ok(PreviewHtmlResponse {
        url: review_url(&cx, &call, &opened).await?,
        session_id: session.to_string(),
        version_id: opened.head.to_string(),
        path,
        has_errors,
        warnings: [opened.warnings, cautions, Vec::from_iter(is_xhtml.then(|| XHTML_CAUTION.into()))]
            .concat(),
    })
}

fn check_app(cx: &Cx, url: &str, request: &PreviewHtmlRequest) -> Result<()> {
    let for_pages = PreviewHtmlRequest { url: None, port: None, ..request.clone() };
    let fault = if cx.gateway.settings.is_hosted() {
        "cannot be reached from a hosted server. Review a running app on its own machine, without --server"
    } else if for_pages != PreviewHtmlRequest::default() {
        "goes with no other parameter but `name` and `port`"
    } else if cx.gateway.listeners.serves_studio_on(open::dev_server_at(url)?.port) {
        "is this review server's own address. Give that of your app's dev server"
    } else {
        return Ok(());
    };
    Err(CallError::invalid("url", fault))
}

fn check_label(request: &PreviewHtmlRequest) -> Result<()> {
    let Some(label) = &request.label else { return Ok(()) };
    if request.file_path.is_some() {
        return Err(CallError::invalid("label", "goes with `html`. A file's session is found by the file"));
    }
    if !(1..=LONGEST_LABEL).contains(&label.chars().count()) || label.contains(char::is_control) {
        return Err(CallError::invalid(
            "label",
            format!("must be one line of 1 to {LONGEST_LABEL} characters"),
        ));
    }
    Ok(())
}

fn source(cx: &Cx, request: PreviewHtmlRequest) -> Result<Source> {
    if let Some(url) = &request.url {
        return Ok(Source::App(open::dev_server_at(url)?));
    }
    let PreviewHtmlRequest {
        file_path,
        html,
        html_base64,
        assets,
        root,
        watch,
        write_back,
        page_path,
        in_project,
        label,
        ..
    } = request;
    let bytes = match (file_path, html, html_base64) {
        (Some(_), None, None) if !assets.is_empty() => {
            return Err(CallError::invalid(
                "assets",
                "go with `html`. A file's assets are read from its folder",
            ));
        }
        (Some(_), None, None) if page_path.is_some() => {
            return Err(CallError::invalid("page_path", "goes with `html`. For a file, give `root`"));
        }
        (Some(path), None, None) => {
            let terms = Terms { root: root.map(Into::into), watch, write_back };
            return Ok(Source::File(FileSource {
                path: path.into(),
                terms,
                may_leave_project: cx.caller.has_token,
            }));
        }
        (None, Some(html), None) => encode_page(&html),
        (None, None, Some(bytes)) => bytes,
        _ => {
            return Err(CallError::invalid(
                "file_path",
                "or `url`, `html` or `html_base64` is required, and only one of them",
            ));
        }
    };
    if root.is_some() && !in_project {
        return Err(CallError::invalid("root", "goes with `file_path`. Send this page's files as `assets`"));
    }
    let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['\\', '\0']);
    if page_path.as_ref().is_some_and(|path| path.len() > LONGEST_PATH || !path.split('/').all(is_plain)) {
        return Err(CallError::invalid("page_path", "must be a path such as docs/start.html, with no `..`"));
    }
    if root
        .as_ref()
        .is_some_and(|root| root.len() > LONGEST_PATH || !(root.is_empty() || root.split('/').all(is_plain)))
    {
        return Err(CallError::invalid("root", "must be a folder such as public, with no `..`"));
    }
    let project = in_project.then_some(UploadedProject { root });
    Ok(Source::Upload(Uploaded { page: bytes.into(), assets: uploads(assets), page_path, project, label }))
}

async fn close_preview(cx: Cx, request: ClosePreviewRequest) -> Result<ClosePreviewResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    review::close(&cx.at(session)).await?;
    cx.gateway.listeners.close_unused(&*cx.gateway.store).await?;
    Ok(ClosePreviewResponse { success: true, session_id: session.to_string() })
}

async fn finish_review(cx: Cx, request: FinishReviewRequest) -> Result<FinishReviewResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    review::finish(&cx.at(session)).await?;
    Ok(FinishReviewResponse { success: true, session_id: session.to_string() })
}

async fn delete_session(cx: Cx, request: DeleteSessionRequest) -> Result<DeleteSessionResponse> {
    let session = cx.parse(&request.session_id)?;
    review::delete(&cx.at(session)).await?;
    cx.forget_session(session);
    cx.gateway.listeners.close_unused(&*cx.gateway.store).await?;
    Ok(DeleteSessionResponse { success: true })
}
