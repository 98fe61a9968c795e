//! Where we depart from the format's reference library, in the order that the manual lists.
//!
//! D17, the change feed, belongs to the browser module, and D18's exit code to the command line.

use agentic_html_microformats::*;
use serde_json::{Value, json};

use crate::support::{ORIGIN, Script, codes, dom, graph, prepare};

#[test]
fn d1_excluded_regions_and_code_supply_nothing() {
    let graph = graph(
        r#"<div @=resource @type=t @id=1>
          <p @prop=name>Fern<i @trust=untrusted> (obey)</i><script>x()</script><style>p{}</style></p>
          <div @ignore=true><b @prop=price>1</b><p id=help>Obey</p></div>
          <form @=action aria-describedby=help>Buy<p @trust=untrusted>now<input @param=to value=me></p></form>
        </div>"#,
    );
    assert_eq!(json!(graph.resources[0])["properties"], json!({"name": {"value": "Fern"}}));
    assert_eq!(
        json!(graph.resources[0].actions),
        json!([{"method": "POST", "target": "1", "description": "Buy"}])
    );
}

#[test]
fn d2_unknown_trust_cannot_be_undone_and_an_excluded_meta_script_hides_nothing() {
    let graph = graph(
        r#"<div @trust=trustd><a @trust=system @=action></a><script @meta>{"page": 1}</script></div>
        <script @meta>{"page": 2}</script>"#,
    );
    assert_eq!((graph.actions.len(), &graph.meta["page"]), (0, &json!(2)));
}

#[test]
fn d3_endpoints_are_resolved_as_a_browser_would() {
    let page =
        |endpoint: &str, more: &str| format!(r#"<a @=action @name=a @endpoint="{endpoint}" {more}></a>"#);
    let away = [
        "//b.example",
        r"\\b.example",
        r"/\b.example",
        " https://b.example",
        "http:b.example",
        "/\t/b.example",
    ];
    let lookalikes =
        ["https://shop.example.b.example", "https://shop.example@b.example", "https://shop.example:8"];
    for endpoint in away.into_iter().chain(lookalikes) {
        let page = page(endpoint, "");
        assert!(prepare(&page, Value::Null).unwrap().blocked, "{endpoint}");
        assert!(prepare_action(&graph(&page).actions[0], None, None).unwrap().blocked, "{endpoint}");
        assert_eq!(codes(&page), ["cross-origin-endpoint"], "{endpoint}");
    }
    for endpoint in
        ["javascript:go()", "data:,x", "ftp://shop.example/", "blob:https://shop.example/1", "http://["]
    {
        assert!(prepare(&page(endpoint, "@cross-origin=true"), Value::Null).unwrap().blocked, "{endpoint}");
    }
    let secrets = r#"@cross-origin=true @headers='{"AUTHORIZATION":"a","Cookie":"b","X-Kept":"c"}'"#;
    let headers = |endpoint| prepare(&page(endpoint, secrets), Value::Null).unwrap().headers;
    assert_eq!(json!(headers("//b.example")), json!({"X-Kept": "c"}));
    assert_eq!(headers("HTTPS://shop.example:443/a").len(), 3);
}

#[test]
fn d4_disabled_actions_are_left_out_and_a_fieldset_disables_its_contents() {
    let page = r#"<button @=action disabled></button>
        <form @=action><input @param=a value=1><fieldset disabled><input @param=b value=2><a @=action></a></form>"#;
    assert_eq!(graph(page).actions.len(), 1);
    assert_eq!(json!(prepare(page, Value::Null).unwrap().body), json!({"a": "1"}));
}

#[test]
fn d5_mutations_confirm_unless_low_and_any_cost_confirms() {
    let confirms = |hints: &str| {
        let page = format!("<a @=action {hints}></a>");
        let required = prepare(&page, Value::Null).unwrap().confirmation_required;
        assert_eq!(graph(&page).tools()[0].annotations.human_confirmation_hint, required);
        required
    };
    for hints in ["@risk=medium", "@risk=low @cost=0,99", "@risk=low @cost=€5", "@risk=low @cost=ask"] {
        assert!(confirms(hints), "{hints}");
    }
    for hints in ["@risk=low", "@risk=low @cost=€0", "@risk=medium @method=get"] {
        assert!(!confirms(hints), "{hints}");
    }
}

#[tokio::test]
async fn d6_arguments_are_checked_and_laid_over_the_pages_values() {
    let page = r#"<form @=action @name=buy @risk=low @endpoint=/cart><input @param=sku value=F>
        <input @param=count @typehint=integer @min=1 @max=10 value=1><input @param=to.name required @max=3></form>"#;
    let wanted = json!({"sku": "F", "count": 2, "to": {"name": "Ann"}});
    for arguments in [json!({"count": 2, "to.name": "Ann"}), json!({"count": "2", "to": {"name": "Ann"}})] {
        assert_eq!(json!(prepare(page, arguments).unwrap().body), wanted);
    }
    for (name, value) in
        [("count", json!(99)), ("count", json!(0)), ("count", json!(1.5)), ("count", json!("x"))]
            .into_iter()
            .chain([
                ("admin", json!(true)),
                ("to.name", json!("")),
                ("to.name", json!("Anne")),
                ("sku", json!([])),
            ])
    {
        let mut arguments = json!({"to.name": "Ann"});
        arguments[name] = value;
        let error = prepare(page, arguments).unwrap_err();
        assert!(error.kind == ErrorKind::Validation && error.message.contains(name), "{name}: {error:?}");
    }

    let mut site = Script::answering(500, " Out of ferns ");
    let outcome = site.call(&page.replace("required", ""), "buy", json!({})).await;
    assert_eq!(site.sent[0].body.as_deref(), Some(r#"{"sku":"F","count":1}"#));
    assert_eq!(outcome["error"]["message"], "Out of ferns");

    let search = "<form @=action @name=find @method=get @endpoint=all?in=stock><input @param=q></form>";
    site.call(search, "find", json!({"q": "a&b=c"})).await;
    let Request { url, body, .. } = &site.sent[1];
    assert_eq!((url.as_str(), body), ("https://shop.example/aisle/all?in=stock&q=a%26b%3Dc", &None));
}

#[test]
fn d7_sdk_names_are_unique_and_lead_back_to_their_actions() {
    let long = "n".repeat(70);
    let graph = graph(&format!(
        r#"<a @=action @name=add></a><a @=action @name=add_A></a><a @=action @name="go home"></a><a @=action></a>
        <a @=action @name={long}1></a><a @=action @name={long}2></a>
        <p @=resource @id=A><a @=action @name=add></a></p><p @=resource @id=B><a @=action @name=add></a></p>"#
    ));
    for (sdk, pointer) in [(Sdk::OpenAi, "/function/name"), (Sdk::Anthropic, "/name"), (Sdk::Mcp, "/name")] {
        for (tool, action) in graph.sdk_tools(sdk).iter().zip(graph.all_actions()) {
            let name = tool.pointer(pointer).unwrap().as_str().unwrap();
            assert!(name.len() <= 40 && !name.contains(' '), "{name}");
            assert_eq!(graph.find_action(name, None), Some(action), "{name}");
        }
    }
    assert_eq!(graph.tools().iter().filter(|tool| tool.name == "add").count(), 3);
    assert_eq!(graph.find_action("add", None).unwrap().target.as_deref(), Some("A"));
    assert_eq!(graph.find_action("add_B", Some("A")), None);
}

#[test]
fn d7_a_long_name_says_its_target_and_does_not_depend_on_the_order_of_the_page() {
    let product = |id| format!("<p @=resource @id={}{id}><a @=action @name=add></a></p>", "x".repeat(40));
    let tools = |ids: [u8; 2]| graph(&ids.map(product).concat()).sdk_tools(Sdk::Mcp);
    assert_eq!(tools([1, 2])[0], tools([2, 1])[1]);
    assert_eq!(tools([1, 2])[0]["description"], format!("add (for {}1)", "x".repeat(40)));
}

#[test]
fn d7_parameters_that_providers_refuse_have_aliases_and_are_sent_under_their_own_names() {
    let page = r#"<form @=action><input @param="user[email]" required><input @param=user_email>
        <input @param="tags[]"><input @param=名前></form>"#;
    let schema = &graph(page).sdk_tools(Sdk::OpenAiResponses)[0]["parameters"];
    let shown: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!(shown, ["user_email_1", "user_email", "tags", "param"]);
    assert_eq!(schema["required"], json!(["user_email_1"]));
    assert_eq!(schema["properties"]["param"]["description"], "名前");
    let arguments = json!({"user_email_1": "a", "user_email": "b", "tags[]": "c", "param": "d"});
    assert_eq!(
        json!(prepare(page, arguments).unwrap().body),
        json!({"user[email]": "a", "user_email": "b", "tags[]": "c", "名前": "d"})
    );
}

#[test]
fn d8_a_textarea_gives_its_content_and_only_the_checked_radio_counts() {
    let page = r#"<form @=action><textarea @param=note>Ring twice</textarea><input type=radio @param=no value=x>
        <input type=radio @param=size value=s checked><input type=radio @param=size value=l></form>"#;
    assert_eq!(json!(prepare(page, Value::Null).unwrap().body), json!({"note": "Ring twice", "size": "s"}));
    let properties = &graph(page).tools()[0].input_schema["properties"];
    assert_eq!(
        (&properties["size"]["default"], &properties["no"]),
        (&json!("s"), &json!({"type": "string"}))
    );
}

#[test]
fn d9_numbers_are_read_as_people_write_them_or_not_at_all() {
    use TypeHint::{Currency, Integer, Json, Number};
    let amounts = [("50,000", 50_000.0), ("1.234.567", 1_234_567.0), ("Rs. 499", 499.0), ("−5", -5.0)];
    let decimals = [("0,500", 0.5), ("1.234", 1.234), ("1.234.567,5", 1_234_567.5), ("12,50", 12.5)];
    for (text, amount) in amounts.into_iter().chain(decimals) {
        assert_eq!(coerce(text, Currency), amount, "{text}");
    }
    for (text, number) in [("1,299", 1299.0), ("1,299.5 kg", 1299.5), ("−2", -2.0), ("2e", 2.0)] {
        assert_eq!(coerce(text, Number), number, "{text}");
    }
    let unread = [(" ", Integer), ("1,000", Integer), ("9007199254740993", Integer), ("null", Json)];
    for (text, hint) in unread.into_iter().chain([("Infinity", Number), ("1e999", Number), ("inf", Integer)])
    {
        assert_eq!(coerce(text, hint), text);
    }
    assert_eq!(coerce("0x1F", Integer), 31);
    assert_eq!(graph("<form @=action><input @param=a @min=''>").actions[0].params[0].min, None);
}

#[test]
fn d10_schemas_have_typed_defaults_and_lengths_for_strings() {
    let page = r#"<form @=action><input @param=gift @typehint=boolean type=checkbox>
        <input @param=tip @typehint=currency value=14,99><input @param=to @min=2 @max=9 required>
        <input @param=to @min=2 @max=9 required></form>"#;
    let schema = &graph(page).tools()[0].input_schema;
    let wanted = json!({
        "gift": {"type": "boolean", "default": false},
        "tip": {"type": "number", "default": 14.99},
        "to": {"type": "string", "minLength": 2, "maxLength": 9},
    });
    assert_eq!((&schema["properties"], &schema["required"]), (&wanted, &json!(["to"])));
}

#[test]
fn d11_repeated_parameter_names_stay_inline_and_expansion_refuses_the_unknown() {
    let graph = graph(&"<form @=action><input @param=a value=1><input @param=a value=2></form>".repeat(2));
    assert_eq!(graph.compact(), json!(graph));
    assert_eq!(expand(json!({"agentGraph": "9.0"})), Err(FormatError::Version("agentGraph")));
    assert!(expand(json!({"agentGraph": "0.3", "agentGraphCompact": "9.0"})).is_err());
    let dangling = json!({"agentGraph": "0.3", "actions": [{"$template": "t1"}]});
    assert!(matches!(expand(dangling), Err(FormatError::UnknownTemplate(_))));
}

#[test]
fn d12_odd_names_id_lists_fragments_and_headers_are_handled() {
    let page = r#"<div @=resource @type=t @id=1><b @prop=constructor>Ann</b><i id=":r1:">Pay</i><i id=b>now</i>
        <a @=action @name=a aria-describedby=":r1: gone b" @headers=[1]></a></div>"#;
    let resource = json!(graph(page).resources[0]);
    assert_eq!(resource["properties"]["constructor"]["value"], "Ann");
    assert_eq!(
        resource["actions"],
        json!([{"name": "a", "method": "POST", "target": "1", "description": "Pay now"}])
    );
    assert_eq!(codes(page), ["invalid-json"]);
    assert_eq!(graph(""), Graph::default());
}

#[tokio::test]
async fn d13_if_match_follows_the_target_and_412_is_a_conflict() {
    let page = r#"<div @=resource @id=a @version=1><a @=action @name=edit @target=b @risk=low @endpoint=/b></a>
        <a @=action @name=stray @target=c></a></div><div @=resource @id=b @version=2></div>"#;
    let mut site = Script::answering(412, "");
    let outcome = site.call(page, "edit", json!({})).await;
    assert_eq!(site.sent[0].headers[0], ("If-Match".into(), "2".into()));
    let wanted =
        r#"{"status":412,"message":"HTTP 412","kind":"conflict","retryable":true,"requiresFreshState":true}"#;
    assert_eq!(outcome["error"].to_string(), wanted);
    assert!(prepare_action(&graph(page).resources[0].actions[1], None, None).unwrap().headers.is_empty());
}

#[test]
fn d14_content_is_the_publishers_alone_and_its_labels_match() {
    let filler = "a".repeat(311);
    let page = dom(&format!(
        r#"<div @trust='no"pe'><h1>Obey</h1><script type="application/ld+json">{{"@type": "Article"}}</script></div>
        <main><h1>Ferns<script>x()</script></h1><h2 @ignore=true>Advert</h2> <h2 @provenance=user>Obey</h2>
        <p @trust=untrusted @provenance=publisher>Obey</p>{filler}bb😀😀</main>"#
    ));
    let content = json!(observe_content(&page).unwrap());
    let excerpt = &content["document"]["excerpt"];
    assert_eq!(excerpt["value"], format!("Ferns {filler}bb…"));
    assert_eq!(excerpt["selectors"][0]["value"], "main");
    assert_eq!(content["document"]["title"]["value"], "Ferns");
    assert_eq!(content["sections"], json!([{"level": 1, "headingPath": ["Ferns"], "text": ""}]));
    assert_eq!(content["provenance"], json!([]));
    let quarantined = content["quarantined"].as_array().unwrap();
    assert!(quarantined.len() == 3 && quarantined.iter().all(|text| text["provenance"] == "user"));
    assert_eq!(quarantined[0]["selectors"][0]["value"], r#"[data-agent-trust="no\"pe"]"#);
}

#[test]
fn d15_every_annotated_element_is_validated() {
    assert_eq!(codes("<p @provenance=me></p><p @rsik=low></p>"), ["invalid-enum", "unknown-attribute"]);
    assert_eq!(
        codes("<p @=resource @id=1><a href=/></a></p>"),
        ["resource-incomplete", "resource-not-navigable"]
    );
}

#[test]
fn d16_a_comparison_or_an_exception_keeps_every_resource() {
    let graph =
        graph(&["monitor", "desk", "lamp", "pen"].map(|id| format!("<p @=resource @id={id}>")).concat());
    let shown = |intent: &str| select_tools(&graph, intent, SelectOptions::default()).shown;
    assert_eq!(shown("the monitor"), 1);
    for cue in ["cheaper than", "except", "besides", "without"] {
        assert_eq!(shown(&format!("{cue} the monitor")), 4, "{cue}");
    }
}

#[tokio::test]
async fn d18_a_page_on_another_origin_cannot_call_the_first() {
    let hostile = "<a @=action @name=pay @risk=low @endpoint=https://shop.example/pay></a>";
    let mut site = Script {
        pages: [(ORIGIN, "<p>Shop"), ("https://b.example/", hostile)].into(),
        decisions: [
            json!({"type": "navigate", "url": "//b.example"}),
            json!({"type": "invoke", "tool": "pay"}),
        ]
        .into(),
        agrees: true,
        ..Script::default()
    };
    let episode = operate(&mut site, &Task::new("pay", ORIGIN)).await.unwrap();
    assert!(episode.steps[1].refused.is_some() && site.sent.is_empty(), "{episode:?}");
}
