//! HTTP to other people's servers: with cookies, and with limits on time, size and redirects.

use std::time::Duration;

use agentic_html_client::http;
use agentic_html_engine::{Document, Limits, encode_page};
use agentic_html_gateway::inspection;
use agentic_html_microformats::{HostError, Request, Response};
use reqwest::{
    Method, RequestBuilder, StatusCode,
    cookie::{CookieStore, Jar},
    header::{self, HeaderMap},
};
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;
/// A reply to an action goes into a model's context, on every later turn too.
const MAX_RESULT_BYTES: usize = 16 << 10;
/// Headers that a browser would not let a page set either.
const RESERVED: [&str; 9] = [
    "connection",
    "content-length",
    "cookie",
    "expect",
    "host",
    "origin",
    "te",
    "transfer-encoding",
    "upgrade",
];
const SHOWN: [&str; 4] = ["content-type", "etag", "location", "retry-after"];

pub(crate) struct Web {
    pub(crate) client: reqwest::Client,
    pub(super) cookies: Jar,
}

pub(crate) struct Reply {
    pub(crate) url: Url,
    pub(crate) status: StatusCode,
    headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

impl Web {
    pub(crate) fn new() -> Result<Self, HostError> {
        let builder = || http::builder().user_agent(concat!("agentic-html/", env!("CARGO_PKG_VERSION")));
        // A system without root certificates can still use plain HTTP.
        let client = builder().build().or_else(|_| builder().tls_certs_only([]).build()).map_err(explain)?;
        Ok(Self { client, cookies: Jar::default() })
    }

    /// Follows redirects to wherever `may_visit` allows.
    pub(crate) async fn get(&self, url: Url, may_visit: impl Fn(&Url) -> bool) -> Result<Reply, HostError> {
        let request = |url| self.client.get(url).header(header::ACCEPT, "text/html, */*;q=0.1");
        self.follow(url, true, request, |_, next| may_visit(next)).await
    }

    /// A redirect is itself the reply, unless it stays on the origin and asks for the same request again.
    pub(super) async fn send(&self, action: &Request) -> Result<Response, HostError> {
        let (method, url) =
            (Method::from_bytes(action.method.as_str().as_bytes())?, Url::parse(&action.url)?);
        let is_reserved = |name: &str| RESERVED.iter().any(|reserved| name.eq_ignore_ascii_case(reserved));
        let request = |url| {
            let headers = action.headers.iter().filter(|(name, _)| !is_reserved(name));
            let request = self.client.request(method.clone(), url);
            let request = headers.fold(request, |request, (name, value)| request.header(name, value));
            action.body.iter().fold(request, |request, body| request.body(body.clone()))
        };
        let origin = url.origin();
        let is_repeat = |status: StatusCode| method.is_safe() || matches!(status.as_u16(), 307 | 308);
        let may_follow = |status, next: &Url| next.origin() == origin && is_repeat(status);
        Ok(self.follow(url, !action.cross_origin, request, may_follow).await?.to_response())
    }

    async fn follow(
        &self,
        mut url: Url,
        with_cookies: bool,
        request: impl Fn(Url) -> RequestBuilder,
        may_follow: impl Fn(StatusCode, &Url) -> bool,
    ) -> Result<Reply, HostError> {
        for _ in 0..=MAX_REDIRECTS {
            let mut request = request(url.clone()).timeout(TIMEOUT);
            if let Some(cookies) = self.cookies.cookies(&url).filter(|_| with_cookies) {
                request = request.header(header::COOKIE, cookies);
            }
            let reply = Reply::to(request).await?;
            if with_cookies {
                self.cookies.set_cookies(&mut reply.headers.get_all(header::SET_COOKIE).iter(), &url);
            }
            match reply.redirect().filter(|next| may_follow(reply.status, next)) {
                Some(next) => url = next,
                None => return Ok(reply),
            }
        }
        Err(format!("There were more than {MAX_REDIRECTS} redirects.").into())
    }
}

impl Reply {
    pub(crate) async fn to(request: RequestBuilder) -> Result<Self, HostError> {
        let mut response = request.send().await.map_err(explain)?;
        let (limit, mut body) = (Limits::default().max_bytes, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(explain)? {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(format!("The reply is larger than {limit} bytes.").into());
            }
        }
        Ok(Self {
            url: response.url().clone(),
            status: response.status(),
            headers: response.headers().clone(),
            body,
        })
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn redirect(&self) -> Option<Url> {
        self.url.join(self.header("location").filter(|_| self.status.is_redirection())?).ok()
    }

    pub(crate) fn to_response(&self) -> Response {
        let headers = SHOWN.iter().filter_map(|&name| Some((name.to_owned(), self.header(name)?.to_owned())));
        response(self.status.as_u16(), headers.collect(), &String::from_utf8_lossy(&self.body))
    }

    /// The page, unless this is an error or a redirect that was not followed.
    pub(crate) fn into_page(mut self) -> Result<(Self, Document), HostError> {
        if let Some(next) = self.redirect() {
            return Err(format!("It redirects to {next}, which is not an allowed origin.").into());
        }
        if !self.status.is_success() {
            return Err(format!("The server answered with HTTP {}.", self.status).into());
        }
        let body = std::mem::take(&mut self.body);
        let charset = self.header("content-type").and_then(|media| media.split_once("charset="));
        let label = charset.and_then(|(_, label)| label.trim_start_matches('"').split(['"', ';']).next());
        let bytes = match label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes())) {
            Some(encoding) => encode_page(&encoding.decode(&body).0),
            None => body,
        };
        Ok((self, parse(bytes)?))
    }
}

pub(super) fn parse(bytes: Vec<u8>) -> Result<Document, HostError> {
    inspection::parse(bytes, Limits::default()).map_err(Into::into)
}

pub(super) fn response(status: u16, headers: Vec<(String, String)>, text: &str) -> Response {
    match &text[..text.floor_char_boundary(MAX_RESULT_BYTES)] {
        part if part.len() < text.len() => Response::new(status, headers, &format!("{part}…")),
        whole => Response::new(status, headers, whole),
    }
}

fn explain(error: reqwest::Error) -> HostError {
    format!("The request failed: {}.", http::root_cause(&error)).into()
}
