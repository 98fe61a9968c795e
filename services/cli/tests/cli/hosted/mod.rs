//! The server as a service for many tenants, alone and in a cluster.

mod check;
mod cluster;
mod collector;
mod container;
mod data;
mod faults;
mod guests;
mod health;
mod inbox;
mod isolation;
mod keys;
mod overload;
mod page;
mod quotas;
mod races;
mod remote;
mod revocation;
mod sharing;
mod sites;
mod telemetry;
mod upgrade;
mod working_copies;

use std::{fs::File, time::Duration};

use agentic_html_backends::{Postgres, Redis};
use serde_json::{Value as Json, json};

use self::page::{Page, fetch};
use crate::support::{Outcome, PAGE, Project, Running, Served, first_line, http_client, string};

const OPERATOR: &str = "the-operators-own-secret";

/// One key's calls to one node.
#[derive(Clone)]
struct Client {
    port: u64,
    key: String,
}

impl Client {
    /// `None` when there was no answer.
    fn try_call(&self, command: &str, arguments: &Json) -> Option<Outcome> {
        let url = format!("http://127.0.0.1:{}/v1/tools/{command}", self.port);
        let request = http_client().post(url).timeout(Duration::from_secs(20));
        let send =
            async { request.bearer_auth(&self.key).json(arguments).send().await?.json::<Json>().await };
        let mut reply = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(send)
            .ok()?;
        Some(reply.get_mut("data").map(Json::take).ok_or_else(|| reply["error"].take()))
    }

    fn call(&self, command: &str, arguments: Json) -> Outcome {
        self.try_call(command, &arguments).expect("the node did not answer")
    }

    #[track_caller]
    fn data(&self, command: &str, arguments: Json) -> Json {
        self.call(command, arguments).unwrap_or_else(|error| panic!("{command} was refused: {error}"))
    }

    #[track_caller]
    fn refusal(&self, command: &str, arguments: Json) -> String {
        string(&self.call(command, arguments).expect_err("it was accepted")["code"])
    }

    fn at(&self, port: u64) -> Self {
        Self { port, ..self.clone() }
    }

    fn with_key(&self, reply: &Json) -> Self {
        Self { key: string(&reply["api_key"]), ..self.clone() }
    }

    fn new_key(&self, role: &str) -> Self {
        self.with_key(&self.data("create_api_key", json!({ "name": role, "role": role })))
    }

    /// For an operator: a new tenant's id and its admin.
    fn new_tenant(&self, quotas: Json) -> (String, Self) {
        let made = self.data("create_tenant", json!({ "name": "A team", "quotas": quotas }));
        (string(&made["tenant_id"]), self.with_key(&made))
    }

    /// The URL of a new share link.
    fn share(&self, session: &str) -> String {
        string(&self.data("create_share_link", json!({ "session_id": session, "name": "Ada" }))["url"])
    }

    /// A new session, and its head.
    fn open(&self) -> (String, String) {
        let opened = self.data("preview_html", json!({ "html": PAGE }));
        (string(&opened["session_id"]), string(&opened["version_id"]))
    }
}

/// A hosted server on SQLite, and its operator.
fn host() -> (Served, Client) {
    let served = Served::start(Project::new(), &["--auth", "--operator-key", OPERATOR]);
    let operator = Client { port: served.port, key: OPERATOR.into() };
    (served, operator)
}

struct Backends {
    postgres: Postgres,
    redis: Redis,
    database_url: String,
    redis_url: String,
    /// The authority to trust.
    trusted: Option<std::path::PathBuf>,
}

struct Node {
    process: Running,
    port: u64,
    /// Its log is the file `log`.
    project: Project,
}

impl Backends {
    fn start() -> Self {
        let (postgres, redis) = (Postgres::start(None), Redis::start(None));
        Self {
            database_url: postgres.create_database("shared"),
            redis_url: redis.url(),
            postgres,
            redis,
            trusted: None,
        }
    }

    fn node(&self) -> Node {
        self.node_with([])
    }

    fn node_with<'a>(&self, variables: impl IntoIterator<Item = (&'a str, String)>) -> Node {
        let project = Project::new();
        let mut serve = project.command(&["serve", "--json", "--auth", "--operator-key", OPERATOR]);
        serve.envs([
            ("AGENTIC_HTML_PORT", "0"),
            ("AGENTIC_HTML_DATABASE_URL", &self.database_url),
            ("AGENTIC_HTML_REDIS_URL", &self.redis_url),
            ("AGENTIC_HTML_CLUSTER_SECRET", "the-clusters-own-secret"),
        ]);
        serve.envs(self.trusted.iter().map(|file| ("SSL_CERT_FILE", file))).envs(variables);
        let mut process =
            Running(serve.stderr(File::create(project.root.join("log")).unwrap()).spawn().unwrap());
        let ready: Json = serde_json::from_str(&first_line(process.stdout.take().unwrap())).unwrap();
        Node { process, port: ready["port"].as_u64().unwrap(), project }
    }
}

impl Node {
    fn operator(&self) -> Client {
        Client { port: self.port, key: OPERATOR.into() }
    }
}
