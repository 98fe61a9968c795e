use agentic_html_engine::{Document, Limits};
use agentic_html_sketch::{BlockType, Frame, Napkin, Sketch, Text, export};
use serde_json::json;

use crate::{applied, sample};

pub(crate) fn parsed(markup: &str) -> Document {
    Document::parse(markup.as_bytes().into(), Limits::default()).unwrap()
}

#[test]
fn words_stay_text_in_every_export() {
    let words = "\"><script>go()</script></title></style> [a](b) *c* {{d}} www.e.test\n# f";
    let block = |kind| json!({ "type": "addElement", "frameId": "$0", "blockType": kind, "label": words, "x": 0, "y": 0, "width": 2000 });
    let bounds = json!({ "x": 0, "y": 0, "width": 9, "height": 9 });
    let others = [
        json!({ "type": "addNote", "frameId": "$0", "bounds": bounds, "intent": words, "note": words }),
        json!({ "type": "addFlow", "fromFrameId": "$0", "elementId": "$1", "toFrameId": "$0", "intent": words }),
        json!({ "type": "addFlow", "fromFrameId": "$0", "toFrameId": "$0", "intent": words }),
        json!({ "type": "addCanvasItem", "kind": "text", "x": 0, "y": 0, "text": words }),
    ];
    let frame = [json!({ "type": "addFrame", "name": words })];
    let batch = frame.into_iter().chain(BlockType::ALL.iter().map(block)).chain(others).collect();
    let napkin = Napkin {
        name: Text::clipped(words),
        sketch: applied(&Sketch::default(), batch),
        ..Napkin::default()
    };

    let frame = napkin.sketch.frame("frame-1").unwrap();
    let (page, site) = (export::page(&napkin.sketch, frame), export::site(&napkin.sketch, frame));
    for markup in [page.html, site.front.html, export::picture(&napkin, None).unwrap().svg] {
        assert!(parsed(&markup).select("script").unwrap().is_empty() && !markup.contains("{{"));
        assert!(markup.contains("&quot;&gt;&lt;script&gt;go()"));
    }
    let brief = export::brief(&napkin, None);
    assert!(brief.contains(r"\<script\>go(\)\</script\>"), "{brief}");
    assert!(
        ["<script>", "[a](", "*c*", "www.e", "\n# f"].iter().all(|live| !brief.contains(live)),
        "{brief}"
    );
}

#[test]
fn a_frame_becomes_semantic_html_with_its_notes_on_the_matching_elements() {
    let sketch = sample().sketch;
    let frames: Vec<_> = sketch.all::<Frame>().collect();
    let [home, checkout] = [0, 1].map(|index| export::page(&sketch, frames[index]));
    let count = |page: &export::Page, css| parsed(&page.html).select(css).unwrap().len();
    for css in ["body > header nav", "main h1", "body > footer", "button[data-leads-to=Checkout]"] {
        assert_eq!(count(&home, css), 1, "{css} in {}", home.html);
    }
    assert_eq!(count(&home, ".row > article.card"), 3);
    assert_eq!(count(&checkout, "form input[type=email][aria-label=Email]"), 1);
    assert!(count(&home, ".overlay") == 0 && !home.html.contains(" style="));

    let anchored = |page: &export::Page| {
        let document = parsed(&page.html);
        let tag = |note: &export::PageNote| {
            document.tree().name(document.resolve(&note.spots[0].selector).unwrap()).to_string()
        };
        page.notes.iter().map(tag).collect::<Vec<_>>()
    };
    // The note on the picture names no block: its area covers one.
    assert_eq!([anchored(&home), anchored(&checkout)].concat(), ["h1", "div", "button"]);
}

#[test]
fn no_pile_of_boxes_nests_without_end_or_loses_one() {
    let card = |step: i32| {
        let (at, side) = (500 - 5 * step, 1 + 10 * step);
        json!({ "type": "addElement", "frameId": "frame-1", "blockType": "card", "x": at, "y": at, "width": side, "height": side })
    };
    let frame = applied(&Sketch::default(), json!([{ "type": "addFrame", "width": 1001, "height": 1001 }]));
    for batch in [(0..100).map(card).collect(), (0..100).rev().map(card).collect()] {
        let sketch = applied(&frame, batch);
        let page = parsed(&export::page(&sketch, sketch.frame("frame-1").unwrap()).html);
        let nested = |depth| page.select(&vec!["article"; depth].join(" ")).unwrap().len();
        assert!(nested(1) == 100 && nested(2) > 0 && nested(10) == 0);
    }
}

#[test]
fn the_brief_and_the_picture_hold_frames_notes_and_flows() {
    let napkin = sample();
    let (brief, svg) = (export::brief(&napkin, None), export::picture(&napkin, None).unwrap().svg);
    for expected in
        ["## Checkout", "| button (active) | Pay now |", "- Note 1, on `block-", "leads to Thank you"]
    {
        assert!(brief.contains(expected), "{expected} in {brief}");
    }
    let count = |css| parsed(&svg).select(css).unwrap().len();
    assert_eq!(["path.flow", "rect.noted", "image"].map(count), [3, 3, 1]);
    let one = export::picture(&napkin, napkin.sketch.frame("frame-1").ok()).unwrap();
    assert!(one.svg.contains("Basil") && !one.svg.contains("Pay now"));
}

#[test]
fn a_picture_that_would_be_huge_is_not_made() {
    let mut napkin = sample();
    assert!(export::picture(&napkin, None).is_some());
    napkin.images.values_mut().for_each(|png| *png = vec![0; export::MOST_PICTURE_BYTES * 3 / 4].into());
    assert!(export::picture(&napkin, None).is_none());
}

#[test]
fn a_page_has_no_more_of_a_label_s_items_than_the_canvas_draws() {
    let (entries, rows) = ("a,".repeat(2000), format!("{}\n", ",".repeat(60)).repeat(60));
    for (kind, label, css, most) in [
        ("tabs", &entries, "li", 40),
        ("list", &entries, "li", 40),
        ("select", &entries, "option", 40),
        ("table", &rows, "th, td", 40 * 40),
    ] {
        let block = json!({ "type": "addElement", "frameId": "$0", "blockType": kind, "label": label, "x": 0, "y": 0 });
        let sketch = applied(&Sketch::default(), json!([{ "type": "addFrame" }, block]));
        let page = parsed(&export::page(&sketch, sketch.frame("frame-1").unwrap()).html);
        assert_eq!(page.select(css).unwrap().len(), most, "{kind}");
    }
}
