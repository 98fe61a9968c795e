//! Each patch is judged, whatever the others in its batch do.

use agentic_html_browser::{Comparison, Renderer};
use agentic_html_engine::Action::{Replace, ReplaceText, SetText};
use agentic_html_engine::Patch;
use agentic_html_model::FindingKind::NoVisibleEffect;
use agentic_html_model::Verdict;

use crate::support::*;
use crate::want::Want::{Find, Pass};
use crate::want::expect_all;

const TOP: &str = "<style id=sheet>.firm { color: #222 !important; background-color: #eee !important }
#state { color: #123 } li { font-size: 16px } svg { width: 30px }</style>
<p><span id=word>Tea</span> <svg id=icon width=20 height=20><rect width=20 height=20 /></svg></p><p>Leaves</p>";
const FOOT: &str =
    "<p id=state class=firm>Pending</p><p id=made>Old</p><script>made.textContent = 'Made'</script>";

/// With 17 more that all show, and that move the foot of the page.
fn among_others(odd: Patch) -> Comparison {
    let before = page(&format!("{TOP}<ul>{}</ul>{FOOT}", "<li>Item</li>".repeat(17)));
    let mut patches: Vec<_> =
        (1..=17).map(|k| style(&format!("li:nth-of-type({k})"), "margin-top:3px")).collect();
    patches.push(odd);
    patched(&before, &patches)
}

fn rule(old: &str, new: &str) -> Patch {
    Patch { old_content: Some(old.to_owned()), ..patch("#sheet", ReplaceText, new) }
}

#[tokio::test]
async fn one_patch_among_many_that_does_nothing_is_found() {
    let idle = |selector, words| Find(NoVisibleEffect, selector, words);
    expect_all(vec![
        ("!important", among_others(style("#state", "background:#fff3cd")), idle("#state", "`.firm` wins")),
        ("a rule", among_others(rule("#123", "#8a6100")), idle("#state", "`.firm` wins")),
        ("a typing error", among_others(style("#made", "color:gren")), idle("#made", "typing error")),
        ("rewritten text", among_others(patch("#made", SetText, "New")), idle("#made", "A script")),
        ("an inline's size", among_others(style("#word", "width:300px")), idle("#word", "does not apply")),
        ("an attribute", among_others(attribute("#icon", "width", "90")), idle("#icon", "`svg` wins")),
        ("a margin", among_others(style("#state", "margin-left:9px")), Pass),
        (
            "a hook in a rewrite",
            among_others(patch("#state", Replace, "<p id=state class='firm hook'>Paid</p>")),
            Pass,
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_patch_that_shows_in_part_gets_a_warning() {
    let change = patched(&page(&format!("{TOP}{FOOT}")), &[style("#state", "color:#8a6100;font-weight:700")]);
    let result = Renderer::new(settings()).verify(TENANT, &change).await;
    assert_eq!(result.verdict, Verdict::Passed, "{result:#?}");
    assert!(result.warnings[0].starts_with("Part of the edit to `#state`"), "{:?}", result.warnings);
}
