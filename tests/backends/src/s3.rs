//! A mock of the three S3 calls that the store makes, as the S3 API reference gives them. It checks whose
//! key signed a request, but not the signature.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use tokio::{net::TcpListener, task::JoinHandle};

const ACCESS_KEY: &str = "tester";

#[derive(Default)]
struct Contents {
    objects: BTreeMap<String, Bytes>,
    is_down: bool,
    bytes_sent: usize,
}

/// It has one bucket, `bucket`.
pub struct S3 {
    port: u16,
    contents: Arc<Mutex<Contents>>,
    server: JoinHandle<()>,
}

impl S3 {
    pub async fn start() -> Self {
        let (listener, contents) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
        let port = listener.local_addr().unwrap().port();
        let routes = Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::disable())
            .with_state(Arc::clone(&contents));
        Self { port, contents, server: tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }) }
    }

    /// What a client needs. With a key among them, it looks for credentials nowhere else.
    pub fn variables(&self) -> Vec<(String, String)> {
        variables(self.port)
    }

    pub fn keys(&self) -> Vec<String> {
        self.contents.lock().unwrap().objects.keys().cloned().collect()
    }

    /// Of objects, since it started.
    pub fn bytes_sent(&self) -> usize {
        self.contents.lock().unwrap().bytes_sent
    }

    pub fn set_down(&self, is_down: bool) {
        self.contents.lock().unwrap().is_down = is_down;
    }
}

pub(crate) fn variables(port: u16) -> Vec<(String, String)> {
    let variables = [
        ("AWS_ENDPOINT_URL", &*format!("http://127.0.0.1:{port}")),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", ACCESS_KEY),
        ("AWS_SECRET_ACCESS_KEY", "not-a-secret"),
    ];
    variables.map(|(name, value)| (name.into(), value.into())).into()
}

impl Drop for S3 {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(contents): State<Arc<Mutex<Contents>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut contents = contents.lock().unwrap();
    let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let (bucket, key) = uri.path()[1..].split_once('/').unwrap_or((&uri.path()[1..], ""));
    match (method, uri.query()) {
        _ if contents.is_down => error(StatusCode::SERVICE_UNAVAILABLE, "ServiceUnavailable"),
        _ if !header(header::AUTHORIZATION)
            .starts_with(&format!("AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/")) =>
        {
            error(StatusCode::FORBIDDEN, "InvalidAccessKeyId")
        }
        _ if bucket != "bucket" => error(StatusCode::NOT_FOUND, "NoSuchBucket"),
        (Method::PUT, None) => {
            contents.objects.insert(key.into(), body);
            [(header::ETAG, "\"1\"")].into_response()
        }
        (Method::GET, None) => contents.get_range(key, header(header::RANGE)),
        (Method::POST, Some("delete")) => contents.delete(str::from_utf8(&body).unwrap()),
        _ => error(StatusCode::NOT_IMPLEMENTED, "NotImplemented"),
    }
}

impl Contents {
    fn get_range(&mut self, key: &str, range: &str) -> Response {
        let Some(object) = self.objects.get(key) else { return error(StatusCode::NOT_FOUND, "NoSuchKey") };
        let (first, last) = range.strip_prefix("bytes=").and_then(|range| range.split_once('-')).unwrap();
        let (first, last): (usize, usize) = (first.parse().unwrap(), last.parse().unwrap());
        if first >= object.len() {
            return error(StatusCode::RANGE_NOT_SATISFIABLE, "InvalidRange");
        }
        let last = last.min(object.len() - 1);
        self.bytes_sent += last + 1 - first;
        let range = [(header::CONTENT_RANGE, format!("bytes {first}-{last}/{}", object.len()))];
        (StatusCode::PARTIAL_CONTENT, range, object.slice(first..=last)).into_response()
    }

    /// A key that is not there is reported as deleted too.
    fn delete(&mut self, request: &str) -> Response {
        let mut deleted = String::new();
        for (key, _) in request.split("<Key>").filter_map(|rest| rest.split_once("</Key>")) {
            self.objects.remove(key);
            deleted += &format!("<Deleted><Key>{key}</Key></Deleted>");
        }
        format!("<DeleteResult>{deleted}</DeleteResult>").into_response()
    }
}

fn error(status: StatusCode, code: &str) -> Response {
    (status, format!("<Error><Code>{code}</Code></Error>")).into_response()
}
