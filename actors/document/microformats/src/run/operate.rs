//! The loop of observing, deciding and acting.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::execute::{clear, no_such_tool};
use super::{Executor, HostError, Outcome};
use crate::content::content_of;
use crate::extract::graph_of;
use crate::json::Object;
use crate::naming::find_action;
use crate::origin::{Reach, is_http, reach};
use crate::text::quoted;
use crate::tree::Tree;
use crate::{ActionError, Content, Dom, Graph, TooComplex, Tool, tools};

/// An [`Executor`] that can also load pages and choose what to do.
pub trait Operator: Executor {
    /// Loads a page. An HTTP error page is an error.
    fn fetch(&mut self, url: &str) -> impl Future<Output = Result<Page, HostError>>;

    /// Looks again after an action on the page at `url`. A browser reads what it now shows instead.
    fn refresh(&mut self, url: &str) -> impl Future<Output = Result<Page, HostError>> {
        self.fetch(url)
    }

    /// Chooses the next step, as one of:
    ///
    /// - `{"type": "navigate", "url": …}`
    /// - `{"type": "invoke", "tool": …, "target"?: …, "args"?: {…}}`
    /// - `{"type": "answer", "text": …}`
    ///
    /// Anything else is recorded as that step's error, for the next turn to see. An `Err` ends the episode.
    fn decide(&mut self, state: &State<'_>) -> impl Future<Output = Result<Value, HostError>>;
}

/// A page as an agent sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// Where it came from, after redirects.
    pub url: String,
    /// What it offers.
    pub graph: Graph,
    /// What it says.
    pub content: Content,
}

impl Page {
    /// Observes the page that was loaded from `url`.
    pub fn read(url: impl Into<String>, dom: &impl Dom) -> Result<Self, TooComplex> {
        let tree = Tree::new(dom);
        Ok(Self { url: url.into(), graph: graph_of(&tree)?, content: content_of(&tree)? })
    }
}

/// What to do, and where to begin.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The goal, in words.
    pub goal: String,
    /// The first page's URL.
    pub start: String,
    /// If set, the only origin to navigate to or act from. Either way, each action is gated by the origin
    /// of the page that offers it.
    pub origin: Option<String>,
    /// The most decisions to take. 12 by default.
    pub max_steps: usize,
}

impl Task {
    /// A task with the default limits.
    pub fn new(goal: impl Into<String>, start: impl Into<String>) -> Self {
        Self { goal: goal.into(), start: start.into(), origin: None, max_steps: 12 }
    }

    fn allows(&self, url: &str) -> bool {
        self.origin.is_none() || reach(url, self.origin.as_deref()) == Reach::SameOrigin
    }
}

/// All that a decision is made from.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct State<'a> {
    /// The current page's URL.
    pub url: &'a str,
    /// What it offers.
    pub graph: &'a Graph,
    /// Its actions as tools.
    pub tools: Vec<Tool>,
    /// What it says.
    pub content: &'a Content,
    /// The steps so far.
    pub history: &'a [Step],
    /// Counting this one.
    pub steps_left: usize,
    /// The goal.
    pub task: &'a str,
    /// When the page was read, in ISO 8601.
    pub observed_at: &'a str,
}

/// A decision and what came of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Step {
    /// From 1.
    pub n: usize,
    /// The page on which it was decided.
    pub url: String,
    /// The decision, as it was given.
    pub action: Value,
    /// What an action returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Why a gate stopped an action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// How an action failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_info: Option<ActionError>,
    /// What went wrong, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// The record of one task.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Episode {
    /// The final answer, if there was one.
    pub answer: Option<String>,
    /// Every step.
    pub steps: Vec<Step>,
    /// How many there were.
    pub steps_used: usize,
    /// The steps ran out before an answer.
    pub exhausted: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", expecting = "an object with a type")]
enum Decision {
    Answer { text: String },
    Navigate { url: String },
    Invoke { tool: String, target: Option<String>, args: Option<Object> },
}

/// Works on a task until the operator answers or the steps run out. It fails only if the first page cannot
/// be loaded; everything later is in the record.
///
/// ```
/// use agentic_html_microformats::{Executor, HostError, Operator, Page, Request, Response, State, Task, operate};
/// use serde_json::{Value, json};
///
/// struct Reader;
///
/// impl Executor for Reader {
///     async fn send(&mut self, _: &Request) -> Result<Response, HostError> {
///         Err("this agent only reads".into())
///     }
/// }
///
/// impl Operator for Reader {
///     async fn fetch(&mut self, url: &str) -> Result<Page, HostError> {
///         let html = "<title>Open until six</title>";
///         # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
///         Ok(Page::read(url, &dom)?)
///     }
///
///     async fn decide(&mut self, state: &State<'_>) -> Result<Value, HostError> {
///         Ok(json!({"type": "answer", "text": state.content.envelope.title}))
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), HostError> {
/// let episode = operate(&mut Reader, &Task::new("When do they close?", "https://shop.example/")).await?;
/// assert_eq!(episode.answer.as_deref(), Some("Open until six"));
/// # Ok(())
/// # }
/// ```
pub async fn operate(operator: &mut impl Operator, task: &Task) -> Result<Episode, HostError> {
    let page = operator.fetch(&task.start).await?;
    let mut visit = Visit { observed_at: timestamp(operator), operator, task, page };
    let (mut steps, mut answer) = (Vec::new(), None);
    while answer.is_none() && steps.len() < task.max_steps {
        let mut step = Step { n: steps.len() + 1, url: visit.page.url.clone(), ..Step::default() };
        match visit.decide(&steps).await {
            Ok(action) => step.action = action,
            Err(error) => {
                let error = Some(format!("No decision was made: {error}"));
                steps.push(Step { action: json!({"type": "answer", "text": ""}), error, ..step });
                break;
            }
        }
        match Decision::deserialize(&step.action) {
            Ok(Decision::Answer { text }) => answer = Some(text),
            Ok(Decision::Navigate { url }) => {
                step.error = visit.navigate(&url).await.err().map(|error| error.to_string());
            }
            Ok(Decision::Invoke { tool, target, args }) => {
                visit.invoke(&tool, target.as_deref(), &args.unwrap_or_default(), &mut step).await;
            }
            Err(error) => step.error = Some(format!("The decision is malformed: {error}.")),
        }
        steps.push(step);
    }
    let exhausted = answer.is_none() && steps.len() == task.max_steps;
    Ok(Episode { answer, steps_used: steps.len(), steps, exhausted })
}

fn timestamp(executor: &impl Executor) -> String {
    format!("{:.3}", Timestamp::try_from(executor.now()).unwrap_or_default())
}

struct Visit<'a, O> {
    operator: &'a mut O,
    task: &'a Task,
    page: Page,
    observed_at: String,
}

impl<O: Operator> Visit<'_, O> {
    fn adopt(&mut self, page: Page) {
        (self.page, self.observed_at) = (page, timestamp(self.operator));
    }

    async fn decide(&mut self, history: &[Step]) -> Result<Value, HostError> {
        let Page { url, graph, content } = &self.page;
        let (task, observed_at) = (&self.task.goal, &self.observed_at);
        let (tools, steps_left) = (tools::of(graph), self.task.max_steps - history.len());
        self.operator
            .decide(&State { url, graph, tools, content, history, steps_left, task, observed_at })
            .await
    }

    async fn navigate(&mut self, to: &str) -> Result<(), HostError> {
        let url = Url::parse(&self.page.url).and_then(|here| here.join(to)).ok().filter(is_http);
        let url = url.ok_or_else(|| format!("{} is not an HTTP URL.", quoted(to)))?;
        if !self.task.allows(url.as_str()) {
            return Err(format!("{} is outside the task's origin.", quoted(to)).into());
        }
        let page = self.operator.fetch(url.as_str()).await?;
        self.adopt(page);
        Ok(())
    }

    async fn invoke(&mut self, tool: &str, target: Option<&str>, arguments: &Object, step: &mut Step) {
        let Some(action) = find_action(&self.page.graph, tool, target) else {
            step.error = Some(no_such_tool(tool, target));
            return;
        };
        if !self.task.allows(&self.page.url) {
            step.refused = Some("This page is outside the task's origin.".into());
            return;
        }
        let outcome = match clear(self.operator, action, &self.page.url, arguments).await {
            Ok(call) => {
                let outcome = call.make(self.operator).await;
                if let Ok(page) = self.operator.refresh(&self.page.url).await {
                    self.adopt(page);
                }
                outcome
            }
            Err(stopped) => stopped,
        };
        match outcome {
            Outcome::Done(result) => step.result = Some(result),
            Outcome::Refused(reason) => step.refused = Some(reason),
            Outcome::Failed(error) => (step.error, step.error_info) = (Some(error.to_string()), Some(error)),
        }
    }
}
