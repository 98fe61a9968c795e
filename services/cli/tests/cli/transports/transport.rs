//! How a call is made, and its answer read, at each transport.

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_proto::v1;
use prost::Message;
use serde_json::{Value as Json, json};

use super::is_a_tool;
use crate::support::{Agent, Outcome, Served, call_dynamically, data, error, string};

#[derive(Clone, Copy, Debug)]
pub(super) enum Transport {
    Http,
    Grpc,
    McpOverHttp,
    McpOnStdio,
    Cli,
}

impl Transport {
    pub(super) const ALL: [Self; 5] =
        [Self::Http, Self::Grpc, Self::McpOverHttp, Self::McpOnStdio, Self::Cli];
}

/// A client that keeps to one transport.
pub(super) struct Visitor {
    transport: Transport,
    agent: Option<Agent>,
    pub(super) served: Served,
}

impl Visitor {
    pub(super) fn new(transport: Transport) -> Self {
        Self { transport, agent: None, served: Served::new() }
    }

    /// `None` if the transport has no way to make the call.
    pub(super) fn call(&mut self, command: &Command, arguments: &Json) -> Option<Outcome> {
        let served = &self.served;
        let mut tool_call = json!({ "name": command.tool_name(), "arguments": arguments });
        tool_call["arguments"]["full"] = true.into();
        match self.transport {
            Transport::Http => Some(served.call(&command.name, arguments.clone())),
            Transport::Grpc => call_grpc(served, command, arguments),
            Transport::McpOverHttp => {
                let message =
                    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool_call });
                read_tool_result(
                    command,
                    &served.send(served.post("/mcp?tools=all").json(&message)).1["result"],
                )
            }
            Transport::McpOnStdio => {
                let agent =
                    self.agent.get_or_insert_with(|| Agent::connect(&served.project, &["--tools", "all"]));
                read_tool_result(command, &agent.request("tools/call", tool_call))
            }
            Transport::Cli => Some(call_cli(served, command, arguments)),
        }
    }
}

/// Protobuf has no way to write an unknown name, or a value of the wrong type.
fn call_grpc(served: &Served, command: &Command, arguments: &Json) -> Option<Outcome> {
    let request = catalog::from_json(&command.input(), arguments.clone()).ok()?;
    let call = call_dynamically(served.channel(), &command.method, request.encode_to_vec());
    Some(match served.runtime.block_on(call) {
        Ok(reply) => Ok(catalog::to_json(&reply)),
        Err(status) => Err(catalog::typed_to_json(&v1::Error::from_status(&status).expect("a typed error"))),
    })
}

fn read_tool_result(command: &Command, result: &Json) -> Option<Outcome> {
    let mut reply: Json = serde_json::from_str(&string(&result["content"][0]["text"])).unwrap();
    if !is_a_tool(command) {
        assert_eq!(reply["error"]["code"], "UNKNOWN_TOOL");
        return None;
    }
    if result["isError"] == true {
        return Some(Err(reply["error"].take()));
    }
    reply.as_object_mut().unwrap().shift_remove("untrusted");
    // MCP moves an image from the data to a block of its own.
    if let Some(image) = result["content"].as_array().unwrap().iter().find(|block| block["type"] == "image") {
        let (media_type, base64) = (string(&image["mimeType"]), string(&image["data"]));
        let has_field = |name| command.method.output().get_field_by_name(name).is_some();
        if has_field("data_url") {
            reply["data_url"] = format!("data:{media_type};base64,{base64}").into();
        } else if has_field("content_base64") {
            reply["content_base64"] = base64.into();
        }
    }
    Some(Ok(reply))
}

/// Gives by position whatever can be, and the rest as flags.
fn call_cli(served: &Served, command: &Command, arguments: &Json) -> Outcome {
    let word = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut rest = arguments.as_object().unwrap().clone();
    let positionals: Vec<_> = command.positionals.iter().map_while(|name| rest.remove(name)).collect();
    let flags = rest.iter().map(|(name, value)| format!("--{}={}", name.replace('_', "-"), word(value)));

    let mut cli = served.project.command(&["--json"]);
    let output = cli.args(&command.words).args(positionals.iter().map(word)).args(flags).output().unwrap();
    if output.status.success() { Ok(data(&output)) } else { Err(error(&output)) }
}
