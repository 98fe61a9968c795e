//! What a browser does with a review's link, over plain HTTP.

use reqwest::header::HeaderMap;
use serde_json::Value as Json;
use url::Url;

use crate::support::{http_client, string};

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
        let link = Url::parse(link).unwrap();
        let entry = fetch(
            http_client().get(format!("http://127.0.0.1:{port}{}", &link[url::Position::BeforePath..])),
        );
        let (cookie, attributes) =
            entry.headers.get("set-cookie")?.to_str().unwrap().split_once(';').unwrap();
        assert!(attributes.contains("HttpOnly; SameSite=Lax"));
        let mut page = Self { port, path: link.path().into(), cookie: cookie.into(), frame: link };
        page.frame = string(&page.get("viewer").json()["data"]["frame_url"]).parse().unwrap();
        Some(page)
    }

    fn url(&self, route: &str) -> String {
        format!("http://127.0.0.1:{}{}{route}", self.port, self.path)
    }

    pub(super) fn get(&self, route: &str) -> Fetched {
        fetch(http_client().get(self.url(route)).header("cookie", &self.cookie))
    }

    pub(super) fn post(&self, route: &str, body: &Json) -> Fetched {
        fetch(http_client().post(self.url(route)).header("cookie", &self.cookie).json(body))
    }

    pub(super) fn secret(&self) -> &str {
        self.cookie.split_once('=').unwrap().1
    }

    pub(super) fn grant(&self) -> String {
        self.frame.host_str().unwrap().replace(".localhost", "")
    }

    /// A request to the origin that has this label.
    pub(super) fn on_origin(&self, label: &str, path: &str) -> Fetched {
        fetch(
            http_client()
                .get(format!("http://127.0.0.1:{}{path}", self.port))
                .header("host", format!("{label}.localhost")),
        )
    }

    pub(super) fn preview(&self) -> Fetched {
        self.on_origin(&self.grant(), self.frame.path())
    }

    /// What the page gets when it refers to this URL.
    pub(super) fn asset(&self, url: &str) -> String {
        self.on_origin(&self.grant(), self.frame.join(url).unwrap().path()).body
    }
}
