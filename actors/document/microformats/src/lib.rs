//! Reads [Agentic Microformats] 0.3: the `data-agent-*` attributes with which a web page tells agents
//! what it shows and what they can do there.
//!
//! The library does no I/O and needs no particular runtime. It reads any parser's tree through
//! [`Dom`], and reaches sites, models and people through [`Executor`] and [`Operator`].
//!
//! ```
//! use agentic_html_microformats::{extract, prepare_action};
//! use serde_json::json;
//!
//! let html = r#"
//!   <article data-agent="resource" data-agent-type="product" data-agent-id="FERN">
//!     <b data-agent-prop="price" data-agent-typehint="currency">€1.299,50</b>
//!     <form data-agent="action" data-agent-name="buy" data-agent-endpoint="/cart">
//!       <input data-agent-param="sku" type="hidden" value="FERN">
//!       <input data-agent-param="count" data-agent-typehint="integer" data-agent-max="5">
//!     </form>
//!   </article>"#;
//! # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
//! let graph = extract(&dom)?;
//! assert_eq!(graph.resources[0].properties[0].value, 1299.5);
//!
//! let buy = graph.find_action("buy", Some("FERN")).ok_or("no such action")?;
//! let prepared = prepare_action(buy, json!({"count": 2}).as_object(), Some("https://shop.example"))?;
//! assert_eq!(json!(prepared.body), json!({"sku": "FERN", "count": 2}));
//! assert!(prepared.confirmation_required, "it changes something, and does not say its risk is low");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Stability
//!
//! Code written against this library keeps compiling in later releases. The tiers say how settled its results are.
//!
//! | Tier | Its results | Items |
//! |---|---|---|
//! | Stable | Change only to correct a fault | [`Dom`], [`extract`], [`Graph`] and its JSON, [`coerce`], [`validate`], [`prepare_action`], [`to_json`] |
//! | Beta | May gain fields and cases | [`observe_content`], [`Graph::tools`], [`Graph::sdk_tools`], [`execute_tool`], [`ActionError`], [`operate`] |
//! | Experimental | Rest on heuristics that may be tuned | [`Graph::compact`], [`expand`], [`select_tools`], [`compare`] |
//!
//! Sentences meant for people (`message`, `reason`, `warnings`) may be reworded in any release.
//!
//! [Agentic Microformats]: https://github.com/ikangai/agentic-microformats

#![warn(missing_docs)]

mod arguments;
mod coerce;
mod compact;
mod compare;
mod content;
mod dom;
mod error;
mod extract;
mod graph;
mod json;
mod methods;
mod naming;
mod origin;
mod prepare;
mod response;
mod run;
mod sdk;
mod select;
mod text;
mod tools;
mod tree;
mod validate;
mod vocabulary;

pub use coerce::coerce;
pub use compact::{FormatError, expand};
pub use compare::{Change, ChangeKind, compare};
pub use content::{Content, Envelope, Field, Quarantined, Section, Selector, observe_content};
pub use dom::{Dom, TooComplex};
pub use error::{ActionError, ErrorKind};
pub use extract::{announced_version, extract};
pub use graph::{Action, Graph, Hints, Param, Property, Resource};
pub use json::{to_json, to_json_pretty};
pub use prepare::{Prepared, prepare_action};
pub use response::Response;
pub use run::{
    Control, Episode, Executor, HostError, Mode, Operator, Outcome, Page, Request, State, Step, Task,
    execute_tool, operate,
};
pub use sdk::Sdk;
pub use select::{Intent, Narrow, Ranked, SelectOptions, Selection, select_tools};
pub use tools::{Annotations, Binding, Cost, Tool};
pub use validate::{Issue, Level, validate};
pub use vocabulary::{Method, Provenance, Risk, Role, TypeHint};
