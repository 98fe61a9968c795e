//! The decision in a model's reply.

use serde_json::{Value as Json, json};

use super::provider::Api;

/// What the replies of all three APIs come down to.
struct Turn<'r> {
    /// The first tool call's name and arguments.
    call: Option<(&'r Json, &'r Json)>,
    text: String,
    /// Why the model did not finish, if it did not.
    stop: Option<&'r str>,
    explanation: Option<&'r str>,
}

/// The reply's first tool call, or else its text. A reply that was cut short is an error, since the
/// arguments of its call may be incomplete.
pub(super) fn decision(api: Api, reply: &Json) -> Result<Json, String> {
    let turn = match api {
        Api::Responses => response(reply),
        Api::ChatCompletions => completion(reply),
        Api::Messages => message(reply),
    };
    let turn = turn.ok_or("The endpoint's reply is not in the provider's format. Check --provider.")?;
    if let Some(stop) = turn.stop {
        let explanation = turn.explanation.unwrap_or_default();
        return Err(format!("The model stopped with {stop}. {explanation}").trim_end().into());
    }
    let Some((name, arguments)) = turn.call else {
        return Ok(match decision_in(&turn.text) {
            decision if decision["type"].is_string() || decision == "" => decision,
            _ => json!({ "type": "answer", "text": turn.text.trim() }),
        });
    };
    // Anthropic and some compatible servers send the object itself.
    let mut decision = arguments.as_str().map_or_else(|| arguments.clone(), decision_in);
    if let Some(members) = decision.as_object_mut() {
        members.shift_insert(0, "type".into(), name.clone());
    }
    Ok(decision)
}

fn response(reply: &Json) -> Option<Turn<'_>> {
    let items = reply["output"].as_array()?;
    let call = items.iter().find(|item| item["type"] == "function_call");
    let messages = || items.iter().filter(|item| item["type"] == "message");
    let parts = || messages().filter_map(|message| message["content"].as_array()).flatten();
    let refusal = parts().find_map(|part| part["refusal"].as_str());
    let status = reply["status"].as_str().filter(|&status| status != "completed");
    Some(Turn {
        call: call.map(|call| (&call["name"], &call["arguments"])),
        text: parts().filter_map(|part| part["text"].as_str()).collect(),
        stop: reply["incomplete_details"]["reason"].as_str().or(status).or(refusal.and(Some("refusal"))),
        explanation: refusal.or(reply["error"]["message"].as_str()),
    })
}

fn completion(reply: &Json) -> Option<Turn<'_>> {
    let choice = reply.pointer("/choices/0")?;
    let message = choice.get("message")?;
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    // Compatible servers have words of their own for a good ending.
    let cut =
        choice["finish_reason"].as_str().filter(|&reason| matches!(reason, "length" | "content_filter"));
    Some(Turn {
        call: message.pointer("/tool_calls/0/function").map(|call| (&call["name"], &call["arguments"])),
        text: message["content"].as_str().unwrap_or_default().into(),
        stop: cut.or(refusal.and(Some("refusal"))),
        explanation: refusal,
    })
}

fn message(reply: &Json) -> Option<Turn<'_>> {
    let blocks = reply["content"].as_array()?;
    let call = blocks.iter().find(|block| block["type"] == "tool_use");
    let is_finished = |reason| matches!(reason, "tool_use" | "end_turn" | "stop_sequence");
    Some(Turn {
        call: call.map(|call| (&call["name"], &call["input"])),
        text: blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        stop: reply["stop_reason"].as_str().filter(|&reason| !is_finished(reason)),
        explanation: reply["stop_details"]["explanation"].as_str(),
    })
}

/// The JSON object in a text, which may be fenced or explained. Failing that, the text, to go on record.
pub(super) fn decision_in(text: &str) -> Json {
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    object.and_then(|object| serde_json::from_str(object).ok()).unwrap_or_else(|| text.trim().into())
}
