//! Asking the person through their MCP client, by a channel that the model cannot write to.
//!
//! Older revisions of MCP let a server ask in the middle of a call. In the stateless one, the call ends
//! with the question and the client makes it again with the answer.

use agentic_html_model::new_secret;
use rmcp::{
    RoleServer,
    model::{CallToolRequestParams, ClientResult, InputRequiredResult, ServerRequest},
    service::RequestContext,
};
use serde_json::{Value as Json, from_value, json};

/// A question that a stateless client has yet to answer. One answer is good for this one request.
pub(super) struct Pending {
    token: String,
    question: String,
}

pub(super) struct Consent<'a> {
    call: &'a CallToolRequestParams,
    context: &'a RequestContext<RoleServer>,
    asked_before: Option<Pending>,
    to_ask: Option<String>,
}

pub(super) fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

impl<'a> Consent<'a> {
    pub(super) fn new(
        call: &'a CallToolRequestParams,
        context: &'a RequestContext<RoleServer>,
        asked_before: Option<Pending>,
    ) -> Self {
        Self { call, context, asked_before, to_ask: None }
    }

    /// No, unless the person says yes to this very question.
    pub(super) async fn ask(&mut self, question: String) -> bool {
        if self.context.client_capabilities().is_none_or(|client| client.elicitation.is_none()) {
            return false;
        }
        if !is_stateless(self.context) {
            let Ok(request) = from_value(elicitation(&question)) else { return false };
            let answer = self.context.peer.send_request(ServerRequest::ElicitRequest(request)).await;
            return matches!(answer, Ok(ClientResult::ElicitResult(answer)) if is_yes(&json!(answer)));
        }
        let is_answered = self.asked_before.take().is_some_and(|asked| {
            asked.question == question && self.call.request_state.as_ref() == Some(&asked.token)
        });
        if !is_answered {
            self.to_ask = Some(question);
            return false;
        }
        self.call.input_responses.as_ref().and_then(|answers| answers.get("confirm")).is_some_and(is_yes)
    }

    /// The question with which a stateless call must end, if there is one.
    pub(super) fn into_question(self) -> Option<(Pending, InputRequiredResult)> {
        let (question, token) = (self.to_ask?, new_secret());
        let mut request = InputRequiredResult::from_request_state(token.clone());
        request.input_requests = Some(from_value(json!({ "confirm": elicitation(&question) })).ok()?);
        Some((Pending { token, question }, request))
    }
}

fn elicitation(question: &str) -> Json {
    let confirm = json!({ "type": "boolean", "title": "Go ahead", "default": false });
    let schema = json!({ "type": "object", "properties": { "confirm": confirm }, "required": ["confirm"] });
    json!({
        "method": "elicitation/create",
        "params": { "mode": "form", "message": question, "requestedSchema": schema },
    })
}

fn is_yes(answer: &Json) -> bool {
    answer["action"] == "accept" && answer["content"]["confirm"] == true
}
