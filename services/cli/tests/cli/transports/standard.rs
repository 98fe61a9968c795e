//! What generic clients and tools rely on: statuses, health, reflection and the lists of tools.

use agentic_html_catalog::{self as catalog, SERVICE};
use agentic_html_proto::v1::{self, ErrorCode};
use futures_util::stream;
use prost::Message;
use prost_reflect::DescriptorPool;
use serde_json::json;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::support::{Served, call_dynamically};

#[test]
fn an_error_has_its_http_and_grpc_status() {
    let served = Served::new();
    let version = served.open("page.html");
    served.data("start_run", json!({ "base_version_id": version }));
    let miss = json!({ "selector": "nav", "action": "delete" });
    for (name, arguments, http, grpc) in [
        ("get_region", json!({}), 400, Code::InvalidArgument),
        ("start_run", json!({ "base_version_id": version }), 400, Code::Aborted),
        ("preview_html", json!({ "file_path": "../elsewhere.html" }), 403, Code::PermissionDenied),
        ("get_run", json!({ "run_id": "nothing" }), 404, Code::NotFound),
        ("get_region", json!({ "version_id": version, "selector": "li" }), 409, Code::FailedPrecondition),
        (
            "apply_patch",
            json!({ "version_id": version, "patches": vec![&miss; 1001] }),
            413,
            Code::ResourceExhausted,
        ),
        ("apply_patch", json!({ "version_id": version, "patches": [miss] }), 422, Code::FailedPrecondition),
    ] {
        let (status, reply) = served.send(served.post(&format!("/v1/tools/{name}")).json(&arguments));
        let command = catalog::find(name).unwrap();
        let request = catalog::from_json(&command.input(), arguments).unwrap().encode_to_vec();
        let refused = served.runtime.block_on(call_dynamically(served.channel(), &command.method, request));
        assert_eq!((status, refused.unwrap_err().code()), (http, grpc), "{reply}");
    }
}

#[test]
fn a_grpc_message_that_cannot_be_read_gets_a_typed_error() {
    let served = Served::new();
    let method = &catalog::find("preview_html").unwrap().method;
    for (request, code) in
        [(vec![0xff; 8], ErrorCode::InvalidParams), (vec![0; 98 << 20], ErrorCode::LimitExceeded)]
    {
        let status =
            served.runtime.block_on(call_dynamically(served.channel(), method, request)).unwrap_err();
        assert_eq!(v1::Error::from_status(&status).map(|error| error.code()), Some(code), "{status}");
    }
}

#[test]
fn grpc_health_knows_the_server_and_the_service() {
    let served = Served::new();
    let mut client = HealthClient::new(served.channel());
    let mut check = |service: &str| {
        let reply = served.runtime.block_on(client.check(HealthCheckRequest { service: service.into() }));
        reply.map(|reply| reply.into_inner().status()).map_err(|status| status.code())
    };
    assert_eq!(check(""), Ok(ServingStatus::Serving));
    assert_eq!(check(SERVICE), Ok(ServingStatus::Serving));
    assert_eq!(check("another.Service"), Err(Code::NotFound));
}

#[test]
fn reflection_alone_is_enough_to_make_a_call() {
    let served = Served::new();
    let mut client = ServerReflectionClient::new(served.channel());
    let mut ask = |question| {
        let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
        served.runtime.block_on(async {
            let mut answers =
                client.server_reflection_info(stream::iter([request])).await.unwrap().into_inner();
            answers.message().await.unwrap().unwrap().message_response.unwrap()
        })
    };
    let MessageResponse::ListServicesResponse(listed) = ask(MessageRequest::ListServices(String::new()))
    else {
        panic!("no list of services");
    };
    assert!(listed.service.iter().any(|service| service.name == SERVICE));

    let mut pool = DescriptorPool::new();
    add_file(&mut pool, &mut ask, MessageRequest::FileContainingSymbol(SERVICE.into()));
    let service = pool.get_service_by_name(SERVICE).unwrap();
    assert!(service.methods().len() > catalog::commands().len());
    served.open("page.html");
    let method = service.methods().find(|method| method.name() == "ListSessions").unwrap();
    let reply = served.runtime.block_on(call_dynamically(served.channel(), &method, Vec::new())).unwrap();
    assert_eq!(reply.get_field_by_name("sessions").unwrap().as_list().unwrap().len(), 1);
}

/// Fetches a file, after those that it imports.
fn add_file(
    pool: &mut DescriptorPool,
    ask: &mut impl FnMut(MessageRequest) -> MessageResponse,
    question: MessageRequest,
) {
    let MessageResponse::FileDescriptorResponse(answer) = ask(question) else { panic!("no such file") };
    let bytes = answer.file_descriptor_proto[0].as_slice();
    for import in prost_reflect::prost_types::FileDescriptorProto::decode(bytes).unwrap().dependency {
        if pool.get_file_by_name(&import).is_none() {
            add_file(pool, ask, MessageRequest::FileByFilename(import));
        }
    }
    pool.decode_file_descriptor_proto(bytes).unwrap();
}

#[test]
fn http_describes_every_command_and_takes_either_name() {
    let served = Served::new();
    let [health, tools, openai, openapi] =
        ["/v1/health", "/v1/tools", "/v1/tools/openai", "/v1/openapi.json"]
            .map(|path| served.send(served.get(path)).1);
    assert_eq!(health["tools"], catalog::commands().len());
    assert_eq!(
        openapi["paths"].as_object().unwrap().len(),
        catalog::commands().len(),
        "none is the studio's"
    );
    for (index, command) in catalog::commands().iter().enumerate() {
        let (tool, function) = (&tools["tools"][index], &openai["tools"][index]["function"]);
        assert_eq!((&tool["name"], &function["name"]), (&json!(command.name), &json!(command.tool_name())));
        assert_eq!(tool["input_schema"], function["parameters"]);
        assert!(openapi["paths"][format!("/v1/tools/{}", command.name)]["post"].is_object());
    }
    assert_eq!(served.data("agentic_html_list_sessions", json!({})), served.data("list_sessions", json!({})));
}
