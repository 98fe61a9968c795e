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
        assert!(value.to_string().len() < 100_000);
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
    assert!((100..1000).contains(&error["details"]["failed_patches"].as_array().unwrap().len()));
}

#[test]
fn images_become_image_blocks() {
    for (name, data) in [
        ("get_image", json!({ "media_type": "image/png", "content_base64": "QUJD" })),
        ("get_annotation_screenshot", json!({ "data_url": "data:image/png;base64,QUJD" })),
    ] {
        let result = reply::success(catalog::find(name).unwrap(), Answer { data, lowered: None });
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
