use agentic_html_catalog as catalog;
use serde_json::{Value as Json, json};

use super::{
    INSTRUCTIONS, Profiles,
    clip::{BUDGET, clip, cost},
    narrow::Answer,
    reply, tool,
};

fn tree(depth: usize) -> Json {
    let children: Vec<_> = (0..if depth == 0 { 0 } else { 4 }).map(|_| tree(depth - 1)).collect();
    json!({ "tag": "DIV", "selector": "body > div", "textContent": "word ".repeat(depth * 40), "children": children })
}

#[test]
fn every_shape_is_cut_to_the_budget_and_says_so() {
    let attributes: serde_json::Map<_, _> = (0..50_000).map(|n| (format!("data-{n}"), json!("x"))).collect();
    let chain =
        (0..32).fold(json!([]), |inner, _| json!([{ "text": "語".repeat(30_000), "children": inner }]));
    for mut value in [
        json!({ "html": "<p>é😀\u{1}\"".repeat(200_000), "tree": tree(7) }),
        json!({ "attributes": attributes }),
        json!({ "attributes": { "n".repeat(500_000): "" } }),
        json!({ "children": chain }),
        json!({ "numbers": vec![1; 100_000] }),
    ] {
        assert!(!clip(&mut value, BUDGET).is_empty());
        assert!(cost("", &value, usize::MAX) <= BUDGET + BUDGET / 20);
        assert!(value.to_string().len() < 32_000);
    }
}

#[test]
fn a_reply_that_fits_is_untouched() {
    let mut value = tree(3);
    assert!(clip(&mut value, BUDGET).is_empty());
    assert_eq!(value, tree(3));
}

#[test]
fn base64_and_selectors_are_whole_or_absent() {
    let mut value =
        json!({ "id": "v1", "content_base64": "QUJD".repeat(50_000), "selector": "a > ".repeat(90_000) });
    assert_eq!(clip(&mut value, BUDGET), ["selector: left out", "content_base64: left out"]);
    assert_eq!(value, json!({ "id": "v1" }));
}

#[test]
fn a_clipped_error_keeps_its_code_and_total() {
    let failed = vec![json!({ "code": "ANCHOR_NOT_FOUND", "reason": "No such element. ".repeat(9) }); 1000];
    let result =
        reply::refusal(json!({ "code": "PATCH_ALL_FAILED", "details": { "failed_patches": failed } }));
    let error = &result.structured_content.unwrap()["error"];
    assert_eq!(error["code"], "PATCH_ALL_FAILED");
    assert_eq!((&error["details"]["truncated"], &error["details"]["total"]), (&json!(true), &json!(1000)));
    assert!((50..1000).contains(&error["details"]["failed_patches"].as_array().unwrap().len()));
}

#[test]
fn images_become_image_blocks() {
    for (name, data) in [
        ("get_image", json!({ "media_type": "image/png", "content_base64": "QUJD" })),
        ("get_annotation_screenshot", json!({ "data_url": "data:image/png;base64,QUJD" })),
    ] {
        let command = catalog::find(name).unwrap();
        let result = reply::success(command, Answer::new(command, data, false));
        let image = result.content[1].as_image().unwrap();
        assert_eq!((image.data.as_str(), image.mime_type.as_str()), ("QUJD", "image/png"));
        assert!(!result.content[0].as_text().unwrap().text.contains("QUJD"));
        assert_eq!(result.structured_content, None);
    }
}

#[test]
fn descriptions_fit_what_clients_keep() {
    assert!(INSTRUCTIONS.len() < 2048);
    for tool in "all".parse::<Profiles>().unwrap().commands().map(tool) {
        assert!((20..2048).contains(&tool.description.unwrap().len()), "{}", tool.name);
        assert!(tool.name.len() <= 64);
    }
}

#[test]
fn the_list_of_tools_is_small_and_every_parameter_has_a_type() {
    fn check_types(name: &str, schema: &Json) {
        assert!(schema["type"].is_string(), "{name} has no type");
        let members = schema["properties"].as_object().into_iter().flatten();
        members.for_each(|(name, member)| check_types(name, member));
        schema.get("items").into_iter().for_each(|item| check_types(name, item));
        for required in schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str) {
            assert!(schema["properties"].get(required).is_some(), "{name} does not list {required}");
        }
    }
    let size = json!(Profiles::default().commands().map(tool).collect::<Vec<_>>()).to_string().len();
    assert!(size <= 24_000, "the default tools take {size} bytes: shorten a `brief` in the protos");
    for tool in "all".parse::<Profiles>().unwrap().commands().map(tool) {
        let schema = Json::from((*tool.input_schema).clone());
        // Codex drops the detail of a longer one.
        assert!(schema.to_string().len() < 5_000, "{}", tool.name);
        check_types(&tool.name, &schema);
    }
}

#[test]
fn operations_are_one_object_that_says_what_each_takes() {
    let schema = tool(catalog::find("napkin_apply_operations").unwrap()).input_schema;
    let members = &schema["properties"]["operations"]["items"]["properties"];
    let signatures = members["type"]["description"].as_str().unwrap();
    assert!(signatures.contains(" moveFrame(frameId,x,y) "));
    assert!(signatures.contains("updateFlow(flowId,patch{intent?,fromFrameId?,elementId?,toFrameId?})"));
    assert_eq!(members["patch"]["properties"]["bounds"]["properties"]["x"]["type"], "number");
}

fn answered(name: &str, data: &Json, is_full: bool) -> Json {
    let command = catalog::find(name).unwrap();
    let mut reply =
        reply::success(command, Answer::new(command, data.clone(), is_full)).structured_content.unwrap();
    reply.as_object_mut().unwrap().shift_remove("untrusted");
    reply
}

#[test]
fn a_long_wait_names_each_rule_once_and_says_what_it_lacks() {
    let declaration = |property, important| {
        json!({ "property": property, "value": "0", "computed": "0px", "rule": "r1", "important": important,
                "inherited": false, "matches": 4, "variables": [] })
    };
    let note = json!({ "id": "n1", "author": { "id": "local" }, "replies": [], "held": false,
                       "styles": [declaration("margin", false), declaration("padding", true)] });
    let wait = |notes| json!({ "finished": false, "annotations": vec![note.clone(); notes] });
    assert_eq!(answered("wait_for_submission", &wait(1), false), wait(1));
    assert_eq!(answered("wait_for_submission", &wait(9), true), wait(9));

    let short = answered("wait_for_submission", &wait(9), false);
    let rule = json!({ "rule": "r1", "matches": 4, "css": "margin: 0; padding: 0 !important" });
    assert_eq!(
        (&short["annotations"][8], &short["finished"]),
        (&json!({ "id": "n1", "styles": [rule] }), &json!(false))
    );
    assert_eq!(
        short["clipped"]["cuts"],
        json!(["left out: author, inherited and minor styles, and details of the others"])
    );
}

#[test]
fn a_gate_keeps_its_checks_only_if_it_refused() {
    let preview = |ok| {
        let gate = json!({ "ok": ok, "checks": [{ "code": "TAG_BALANCED", "ok": ok }] });
        json!({ "preview_html": "<p>".repeat(2000), "diff": " a\n-b\n+c\n", "gate": gate })
    };
    let [passed, refused] = [true, false].map(|ok| answered("preview_patch", &preview(ok), false));
    assert_eq!((&passed["gate"], &passed["diff"]), (&json!({ "ok": true }), &json!("-b\n+c\n")));
    assert_eq!((&refused["gate"], &refused["preview_html"]), (&preview(false)["gate"], &Json::Null));
}

#[test]
fn profiles_choose_tools() {
    let names = |list: &str| -> Vec<_> {
        list.parse::<Profiles>().unwrap().commands().map(|command| command.name.as_str()).collect()
    };
    assert_eq!(names(" patch,"), ["apply_patch", "record_edit", "preview_patch", "fix_wording"]);
    assert_eq!(
        names("all").len(),
        catalog::commands().iter().filter(|command| command.profile.is_some()).count()
    );
    assert!(!names("all").contains(&"sync_source"));
    assert!("core,pach".parse::<Profiles>().unwrap_err().to_string().contains("`pach`"));
    assert!("".parse::<Profiles>().is_err());
}
