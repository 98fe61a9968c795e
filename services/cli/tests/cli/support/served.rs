use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value as Json, json};
use tokio::runtime::Runtime;
use tonic::transport::{Channel, Endpoint};

use super::{Project, Running, http_client, string};

/// A command's data, or its error object.
pub(crate) type Outcome = Result<Json, Json>;

/// A project under `agentic-html serve`, and an HTTP client of it.
pub(crate) struct Served {
    pub(crate) process: Running,
    pub(crate) project: Project,
    pub(crate) port: u64,
    pub(crate) runtime: Runtime,
    http: reqwest::Client,
}

impl Served {
    pub(crate) fn new() -> Self {
        Self::start(Project::new(), &[])
    }

    pub(crate) fn start(project: Project, flags: &[&str]) -> Self {
        let (process, port) = project.serve(&[&["--port", "0"], flags].concat());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let http = http_client();
        Self { process, project, port, runtime, http }
    }

    /// Kills the server, if it is still there, and starts another.
    pub(crate) fn restart(self) -> Self {
        drop(self.process);
        Self::start(self.project, &[])
    }

    pub(crate) fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub(crate) fn channel(&self) -> Channel {
        self.runtime.block_on(Endpoint::new(self.origin()).unwrap().connect()).unwrap()
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, self.origin() + path)
    }

    pub(crate) fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub(crate) fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
    }

    /// The status and the body.
    pub(crate) fn send(&self, request: RequestBuilder) -> (u16, Json) {
        self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            let (status, body) = (response.status().as_u16(), response.text().await.unwrap());
            (status, serde_json::from_str(&body).unwrap_or_else(|_| panic!("{status} is not JSON: {body}")))
        })
    }

    /// An error here means that the server gave no answer.
    pub(crate) fn try_call(&self, command: &str, arguments: &Json) -> reqwest::Result<Outcome> {
        self.runtime.block_on(async {
            let response = self.post(&format!("/v1/tools/{command}")).json(arguments).send().await?;
            let succeeded = response.status().is_success();
            let mut reply: Json = response.json().await?;
            Ok(if succeeded { Ok(reply["data"].take()) } else { Err(reply["error"].take()) })
        })
    }

    pub(crate) fn call(&self, command: &str, arguments: Json) -> Outcome {
        self.try_call(command, &arguments).unwrap()
    }

    #[track_caller]
    pub(crate) fn data(&self, command: &str, arguments: Json) -> Json {
        match self.call(command, arguments) {
            Ok(data) => data,
            Err(error) => panic!("{command} was refused: {error}"),
        }
    }

    /// Opens a file of the project, and returns its head.
    pub(crate) fn open(&self, file: &str) -> String {
        string(&self.data("preview_html", json!({ "file_path": self.project.root.join(file) }))["version_id"])
    }

    pub(crate) fn export(&self, version: &str) -> String {
        let exported = self.data("export_version", json!({ "version_id": version }));
        String::from_utf8(BASE64_STANDARD.decode(string(&exported["content_base64"])).unwrap()).unwrap()
    }
}
