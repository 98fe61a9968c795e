//! Tool formats, `execute_tool` and `operate`.

use agentic_html_microformats::*;
use serde_json::json;

use crate::support::{ORIGIN, Script, graph};

const SHOP: &str = r#"<a @=action @name=hidden @ignore=true></a>
    <form @=action @name=buy @endpoint=/cart @cost=4.5 @cost-currency=GBP @on-success="It  ships.">Buy
    <input @param=count @typehint=integer value=1></form>
    <p @=action @name=look @method=get @endpoint=/look></p><button @=action @name=toggle @risk=low></button>"#;

#[test]
fn each_sdk_gets_its_own_shape() {
    let first = |sdk| graph(SHOP).sdk_tools(sdk)[0].to_string();
    let schema = r#"{"type":"object","properties":{"count":{"type":"integer","default":1}},"additionalProperties":false}"#;
    let about =
        "Buy — It ships. [not idempotent (avoid blind retry); requires human confirmation; costs 4.5 GBP]";
    let named = format!(r#""name":"buy","description":"{about}""#);
    assert_eq!(
        first(Sdk::OpenAi),
        format!(r#"{{"type":"function","function":{{{named},"parameters":{schema}}}}}"#)
    );
    assert_eq!(first(Sdk::Anthropic), format!(r#"{{{named},"input_schema":{schema}}}"#));
    let hints = r#""readOnlyHint":false,"destructiveHint":false,"idempotentHint":false,"x-humanConfirmationHint":true"#;
    assert_eq!(
        first(Sdk::Mcp),
        format!(
            r#"{{"name":"buy","inputSchema":{schema},"annotations":{{"title":"buy",{hints}}},"description":"Buy — It  ships."}}"#
        )
    );
    assert_eq!(graph(SHOP).sdk_tools(Sdk::Anthropic)[1]["description"], "look [read-only]");
}

#[tokio::test]
async fn nothing_is_sent_until_a_person_agrees() {
    let mut site = Script::answering(201, r#"{"total": 9}"#);
    assert!(site.call(SHOP, "buy", json!({})).await["refused"].is_string());
    assert_eq!((site.asked.len(), site.sent.len()), (1, 0));

    site.agrees = true;
    let outcome = site.call(SHOP, "buy", json!({"count": 2})).await;
    assert_eq!(outcome, json!({"ok": true, "result": {"status": 201, "body": {"total": 9}}}));
    let request = &site.sent[0];
    assert_eq!(request.headers, [("Content-Type".into(), "application/json".into())]);
    assert_eq!((request.url.as_str(), request.idempotent), ("https://shop.example/cart", false));
}

#[tokio::test]
async fn a_page_may_ask_for_form_fields_and_another_origin() {
    let page = r#"<form @=action @name=a @risk=low @endpoint=//b.example @cross-origin=true
        @headers='{"content-type": "application/x-www-form-urlencoded"}'><input @param=a.b value="1 &"></form>"#;
    let mut site = Script::answering(204, "");
    site.call(page, "a", json!({})).await;
    assert_eq!((site.sent[0].body.as_deref(), site.sent[0].cross_origin), (Some("a.b=1+%26"), true));
}

#[tokio::test]
async fn browser_mode_drives_controls_and_sends_the_rest() {
    let mut site = Script { has_browser: true, agrees: true, ..Script::answering(200, "") };
    assert_eq!(site.call(SHOP, "buy", json!({"count": "3"})).await["result"], json!({"bound": "dom-form"}));
    assert_eq!(site.call(SHOP, "toggle", json!({})).await["result"], json!({"bound": "dom-element"}));
    assert_eq!(site.call(SHOP, "look", json!({})).await["result"]["status"], 200);
    assert_eq!(
        json!(site.driven[0]),
        json!({"index": 1, "name": "buy", "inputs": {"count": 3}, "crossOrigin": false})
    );
}

#[tokio::test]
async fn failures_are_typed() {
    let fixed = [
        (400, "validation"),
        (422, "validation"),
        (401, "auth"),
        (403, "forbidden"),
        (410, "not-found"),
        (418, "client"),
    ];
    let passing = [(409, "conflict"), (429, "rate-limit"), (408, "server"), (503, "server")];
    for (status, kind) in fixed.into_iter().chain(passing) {
        let mut site = Script::answering(status, r#"{"message": " ", "error": {}, "detail": "Why"}"#);
        let error = &site.call(SHOP, "look", json!({})).await["error"];
        assert_eq!((&error["kind"], &error["message"]), (&json!(kind), &json!("Why")), "{status}");
        assert_eq!(error["retryable"], passing.contains(&(status, kind)), "{status}");
    }

    let mut site = Script::default();
    let error = site.call(SHOP, "look", json!({})).await["error"].to_string();
    assert_eq!(error, r#"{"kind":"network","retryable":true,"message":"no route"}"#);
    for tool in ["hidden", "toggle"] {
        assert_eq!(site.call(SHOP, tool, json!({})).await["error"]["kind"], "client");
    }
    for (date, seconds) in [("Fri, 02 Jan 1970 00:01:30 GMT", 90), ("Thu, 01 Jan 1970 00:00:00 GMT", 0)] {
        site.responses.push_back(Response::new(503, vec![("Retry-After".into(), date.into())], ""));
        assert_eq!(site.call(SHOP, "look", json!({})).await["error"]["retryAfter"], seconds);
    }
}

#[tokio::test]
async fn an_episode_records_every_mishap_and_carries_on() {
    let decisions = [
        json!("Sure! I will buy it."),
        json!({"type": "invoke", "tool": "buy", "args": [1]}),
        json!({"type": "navigate", "url": "/gone"}),
        json!({"type": "navigate", "url": "https://b.example/"}),
        json!({"type": "navigate", "url": "/shop"}),
        json!({"type": "invoke", "tool": "steal"}),
        json!({"type": "invoke", "tool": "buy"}),
        json!({"type": "invoke", "tool": "look", "args": null}),
        json!({"type": "answer", "text": "Done"}),
    ];
    let shop = "https://shop.example/shop";
    let pages = [(ORIGIN, "<p>Home"), (shop, SHOP)].into();
    let mut site = Script { pages, decisions: decisions.into(), ..Script::answering(200, "ok") };
    let mut task = Task::new("buy", ORIGIN);
    task.origin = Some(ORIGIN.into());
    let episode = operate(&mut site, &task).await.unwrap();

    let failed: Vec<_> =
        episode.steps.iter().filter(|step| step.error.is_some()).map(|step| step.n).collect();
    assert_eq!(failed, [1, 2, 3, 4, 6]);
    assert!(episode.steps[6].refused.is_some() && episode.steps[7].result.is_some());
    assert_eq!((episode.answer.as_deref(), episode.steps_used, episode.exhausted), (Some("Done"), 9, false));
    assert_eq!(
        site.fetched,
        [ORIGIN, "https://shop.example/gone", shop, shop],
        "only a send is followed by a look"
    );

    let last = site.states[8].as_object().unwrap();
    let keys = ["url", "graph", "tools", "content", "history", "stepsLeft", "task", "observedAt"];
    assert!(last.keys().eq(keys));
    assert_eq!((&last["stepsLeft"], &last["observedAt"]), (&json!(4), &json!("1970-01-02T00:00:00.000Z")));
}

#[tokio::test]
async fn an_episode_ends_when_steps_run_out_or_the_model_fails() {
    let mut task = Task::new("wait", ORIGIN);
    task.max_steps = 2;
    let mut site =
        Script { pages: [(ORIGIN, "<p>")].into(), decisions: vec![json!(0); 2].into(), ..Script::default() };
    assert!(operate(&mut site, &task).await.unwrap().exhausted);

    let episode = operate(&mut site, &task).await.unwrap();
    assert_eq!((episode.answer, episode.steps_used, episode.exhausted), (None, 1, false));
    assert_eq!(episode.steps[0].action, json!({"type": "answer", "text": ""}));
    assert!(operate(&mut site, &Task::new("wait", "https://shop.example/gone")).await.is_err());
}

#[test]
fn selection_options_are_obeyed() {
    let ids = ["red-pot", "red-pan", "red-cup", "jug", "bowl"];
    let graph = graph(&ids.map(|id| format!("<p @=resource @id={id}>")).concat());
    let shown = |intent, set: fn(&mut SelectOptions)| {
        let mut options = SelectOptions::default();
        set(&mut options);
        select_tools(&graph, intent, options).shown
    };
    assert_eq!(shown("red", |_| ()), 3);
    assert_eq!(shown("red", |options| options.max_resources = 2), 2);
    assert_eq!(shown("red", |options| options.min_collection_size = 6), 5);
    assert_eq!(shown("red", |options| options.narrow = Narrow::Never), 5);
    assert_eq!(shown("every red", |options| options.narrow = Narrow::Always), 3);
    assert_eq!(shown("red pot", |options| options.relative_threshold = 0.1), 3);
}
