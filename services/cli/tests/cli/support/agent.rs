use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{ChildStdout, Stdio},
};

use serde_json::{Value as Json, json};

use super::{Project, Running, string};

/// A client of `agentic-html mcp`, at the level of the wire.
pub(crate) struct Agent {
    pub(crate) process: Running,
    replies: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

pub(crate) fn greeting() -> Json {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

pub(crate) fn stateless_meta() -> Json {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
    })
}

impl Agent {
    pub(crate) fn spawn(project: &Project, flags: &[&str]) -> Self {
        let mut command = project.command(&[&["mcp"], flags].concat());
        let mut process = Running(command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap());
        Self { replies: BufReader::new(process.stdout.take().unwrap()).lines(), process, last_id: 0 }
    }

    pub(crate) fn connect(project: &Project, flags: &[&str]) -> Self {
        let mut agent = Self::spawn(project, flags);
        assert!(string(&agent.request("initialize", greeting())["instructions"]).contains("apply_patch"));
        agent.send(json!({ "method": "notifications/initialized" }));
        agent
    }

    pub(crate) fn send(&self, mut message: Json) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(message.to_string().as_bytes());
    }

    pub(crate) fn send_line(&self, line: &[u8]) {
        self.process.stdin.as_ref().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub(crate) fn request(&mut self, method: &str, params: Json) -> Json {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        let mut replies =
            self.replies.by_ref().map(|line| serde_json::from_str::<Json>(&line.unwrap()).unwrap());
        let mut reply = replies.find(|reply| reply["id"] == self.last_id).unwrap();
        assert_eq!(reply["error"], Json::Null);
        reply["result"].take()
    }

    pub(crate) fn result(&mut self, tool: &str, arguments: Json) -> Json {
        self.request("tools/call", json!({ "name": format!("agentic_html_{tool}"), "arguments": arguments }))
    }

    /// The data, or `{error}`, without the mark on what is untrusted.
    pub(crate) fn call(&mut self, tool: &str, arguments: Json) -> Json {
        let result = self.result(tool, arguments);
        let text = string(&result["content"][0]["text"]);
        assert!(text.len() <= 32_000, "{tool} replied with {} bytes", text.len());
        let mut reply: Json = serde_json::from_str(&text).unwrap();
        assert_eq!(result["structuredContent"], reply);
        assert_eq!(result["isError"], reply.get("error").is_some());
        reply.as_object_mut().unwrap().shift_remove("untrusted");
        reply
    }
}
