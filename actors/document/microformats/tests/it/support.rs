use std::collections::{HashMap, VecDeque};
use std::time::{Duration, SystemTime};

use agentic_html_engine::{Document, Limits, encode_page};
use agentic_html_microformats::*;
pub(crate) use agentic_html_scope::count as rounds;
use serde_json::{Value, json};

pub(crate) const ORIGIN: &str = "https://shop.example";

/// In tests' pages, `@` is short for `data-agent-`.
pub(crate) fn dom(html: &str) -> Document {
    let html = html.replace("@=", "data-agent=").replace(" @", " data-agent-");
    Document::parse(encode_page(&format!("<!doctype html>{html}")).into(), Limits::default()).unwrap()
}

pub(crate) fn graph(html: &str) -> Graph {
    extract(&dom(html)).unwrap()
}

pub(crate) fn codes(html: &str) -> Vec<&'static str> {
    validate(&dom(html), Some(ORIGIN)).unwrap().iter().map(|issue| issue.code).collect()
}

/// The first action of a page, with arguments unless they are null.
pub(crate) fn prepare(html: &str, arguments: Value) -> Result<Prepared, ActionError> {
    prepare_action(graph(html).all_actions().next().unwrap(), arguments.as_object(), Some(ORIGIN))
}

/// Plays site, person and model from a script, and records what reaches each.
#[derive(Default)]
pub(crate) struct Script {
    pub pages: HashMap<&'static str, &'static str>,
    pub decisions: VecDeque<Value>,
    /// When they run out, the network is down.
    pub responses: VecDeque<Response>,
    pub agrees: bool,
    pub has_browser: bool,
    pub asked: Vec<String>,
    pub sent: Vec<Request>,
    pub driven: Vec<Control>,
    pub fetched: Vec<String>,
    pub states: Vec<Value>,
}

impl Script {
    pub(crate) fn answering(status: u16, text: &str) -> Self {
        Self { responses: [Response::new(status, Vec::new(), text)].into(), ..Self::default() }
    }

    pub(crate) async fn call(&mut self, html: &str, tool: &str, arguments: Value) -> Value {
        let arguments = arguments.as_object().unwrap();
        json!(execute_tool(self, &graph(html), "https://shop.example/aisle/", tool, None, arguments).await)
    }
}

impl Executor for Script {
    async fn send(&mut self, request: &Request) -> Result<Response, HostError> {
        self.sent.push(request.clone());
        Ok(self.responses.pop_front().ok_or("no route")?)
    }

    async fn confirm(&mut self, tool: &str, _: &Prepared) -> bool {
        self.asked.push(tool.to_owned());
        self.agrees
    }

    fn mode(&self) -> Mode {
        if self.has_browser { Mode::Browser } else { Mode::Http }
    }

    async fn drive(&mut self, control: &Control) -> Result<(), HostError> {
        self.driven.push(control.clone());
        Ok(())
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(86_400)
    }
}

impl Operator for Script {
    async fn fetch(&mut self, url: &str) -> Result<Page, HostError> {
        self.fetched.push(url.to_owned());
        Ok(Page::read(url, &dom(self.pages.get(url).ok_or("HTTP 404")?))?)
    }

    async fn decide(&mut self, state: &State<'_>) -> Result<Value, HostError> {
        self.states.push(json!(state));
        Ok(self.decisions.pop_front().ok_or("the model is down")?)
    }
}
