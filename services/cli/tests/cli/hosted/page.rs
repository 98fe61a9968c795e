//! What a browser does with a review's link, over plain HTTP.

use reqwest::header::HeaderMap;
use serde_json::{Value as Json, json};
use url::Url;

use crate::support::http_client;

pub(super) struct Fetched {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: String,
}

impl Fetched {
    pub(super) fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub(super) fn fetch(request: reqwest::RequestBuilder) -> Fetched {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request.send().await.unwrap();
        Fetched {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().await.unwrap(),
        }
    })
}

/// One viewer's studio.
#[derive(Clone)]
pub(super) struct Page {
    port: u64,
    /// `/s/<session>/`
    pub(super) path: String,
    cookie: String,
    pub(super) frame: Url,
}

impl Page {
    /// `None` if the link admits nobody.
    pub(super) fn enter(port: u64, link: &str) -> Option<Self> {
        Self::enter_with(port, link, "")
    }

    /// In a browser that has these cookies.
    pub(super) fn enter_with(port: u64, link: &str, cookies: &str) -> Option<Self> {
        Self::enter_sending(port, link, ("cookie", cookies))
    }

    pub(super) fn enter_sending(port: u64, link: &str, (header, value): (&str, &str)) -> Option<Self> {
        let link = Url::parse(link).unwrap();
        let url = format!("http://127.0.0.1:{port}{}", &link[url::Position::BeforePath..]);
        let entry = fetch(http_client().get(url).header(header, value));
        let (cookie, attributes) =
            entry.headers.get("set-cookie")?.to_str().unwrap().split_once(';').unwrap();
        assert!(attributes.contains("HttpOnly; SameSite=Lax"));
        Some(Self::return_to(port, link, cookie))
    }

    /// In a browser that was admitted before.
    pub(super) fn return_to(port: u64, link: Url, cookie: &str) -> Self {
        let page = Self { port, path: link.path().into(), cookie: cookie.into(), frame: link };
        match page.call("get_viewer", json!({})).json()["data"]["frame_url"].as_str() {
            Some(frame) => Self { frame: frame.parse().unwrap(), ..page },
            None => page,
        }
    }

    fn url(&self, route: &str) -> String {
        format!("http://127.0.0.1:{}{}{route}", self.port, self.path)
    }

    pub(super) fn get(&self, route: &str) -> Fetched {
        fetch(http_client().get(self.url(route)).header("cookie", &self.cookie))
    }

    pub(super) fn call(&self, command: &str, arguments: Json) -> Fetched {
        let request = http_client().post(self.url(&format!("v1/tools/{command}")));
        fetch(request.header("cookie", &self.cookie).json(&arguments))
    }

    pub(super) fn secret(&self) -> &str {
        self.cookie.split_once('=').unwrap().1
    }

    pub(super) fn grant(&self) -> String {
        self.frame.host_str().unwrap().replace(".localhost", "")
    }

    fn request_to(&self, label: &str, path: &str) -> reqwest::RequestBuilder {
        http_client()
            .get(format!("http://127.0.0.1:{}{path}", self.port))
            .header("host", format!("{label}.localhost"))
    }

    /// What the frame gets when it follows a link.
    pub(super) fn go_to(&self, url: &str) -> Fetched {
        let request = self.request_to(&self.grant(), self.frame.join(url).unwrap().path());
        fetch(request.header("accept", "text/html,application/xhtml+xml"))
    }

    /// A request to the origin that has this label.
    pub(super) fn on_origin(&self, label: &str, path: &str) -> Fetched {
        fetch(self.request_to(label, path))
    }

    pub(super) fn preview(&self) -> Fetched {
        self.on_origin(&self.grant(), self.frame.path())
    }

    /// What the page gets when it refers to this URL.
    pub(super) fn asset(&self, url: &str) -> String {
        self.on_origin(&self.grant(), self.frame.join(url).unwrap().path()).body
    }
}
