//! Seeded random histories, judged on the file's JSON and not by the model's own checks.

use std::collections::{HashMap, HashSet};

use agentic_html_sketch::{
    BlockType, Item, ItemId, Kind, MOST_OPERATIONS, Napkin, Sketch, operations_schema,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Map, Value as Json, json};

use crate::json_of;

const WORDS: [&str; 6] = ["", "Pay", "a | b\nc | d", "<b>\"&'", "\u{0}\u{2028}\\", "語😀"];

/// Makes operations from the tools' schema, so that the schema is tested too.
struct Chance {
    random: StdRng,
    schema: Json,
}

impl Chance {
    fn batch(&mut self, sketch: &Sketch) -> Json {
        let kinds = self.schema["items"]["anyOf"].as_array().unwrap().clone();
        let adds: Vec<_> =
            kinds.iter().filter(|it| it["properties"]["type"].to_string().contains("add")).cloned().collect();
        let operation = |_| {
            let among = if self.random.random_bool(0.4) { &adds } else { &kinds };
            let schema = among.choose(&mut self.random).unwrap();
            self.value("", schema, sketch)
        };
        (0..1 + sketch.last_id() % 3).map(operation).collect()
    }

    fn value(&mut self, name: &str, schema: &Json, sketch: &Sketch) -> Json {
        if self.random.random_bool(0.01) {
            return [json!(null), json!(-1e9), json!("$0"), json!([])]
                .choose(&mut self.random)
                .unwrap()
                .clone();
        }
        match (schema["type"].as_str().unwrap(), schema["enum"].as_array()) {
            (_, Some(choices)) => choices.choose(&mut self.random).unwrap().clone(),
            ("object", _) => self.object(schema, sketch).into(),
            ("number", _) => json!(self.random.random_range(6.0..400.0)),
            ("integer", _) => json!(self.random.random_range(-2..3)),
            ("boolean", _) => json!(self.random.random_bool(0.5)),
            ("null", _) => Json::Null,
            _ if name.ends_with("Id") => self.id(name, sketch),
            _ => json!(WORDS.choose(&mut self.random)),
        }
    }

    fn object(&mut self, schema: &Json, sketch: &Sketch) -> Map<String, Json> {
        let mut fields = Map::new();
        for (name, field) in schema["properties"].as_object().unwrap() {
            if schema["required"].as_array().unwrap().contains(&json!(name)) || self.random.random_bool(0.4) {
                fields.insert(name.clone(), self.value(name, field, sketch));
            }
        }
        fields
    }

    /// One of the oldest two, so that a frame and a block often belong together.
    fn id(&mut self, name: &str, sketch: &Sketch) -> Json {
        let kind = match name {
            "elementId" => Kind::Element,
            "noteId" => Kind::Note,
            "flowId" => Kind::Flow,
            "itemId" => Kind::Shape,
            _ => Kind::Frame,
        };
        let ids: Vec<_> = sketch.items().map(|item| item.id()).filter(|id| id.kind == kind).take(2).collect();
        ids.choose(&mut self.random).map_or(json!("$0"), |id| json!(id))
    }
}

fn assert_nothing_dangles(sketch: &Sketch) {
    let file = json_of(sketch);
    let list = |name: &str| file[name].as_array().unwrap().iter();
    let frames: HashSet<_> = list("frames").map(|frame| &frame["id"]).collect();
    let homes: HashMap<_, _> = list("elements").map(|block| (&block["id"], &block["frameId"])).collect();
    for item in list("elements").chain(list("notes")).chain(list("flows")) {
        let own = item.get("frameId").unwrap_or(&item["fromFrameId"]);
        assert!(frames.contains(own) && item.get("toFrameId").is_none_or(|to| frames.contains(to)), "{item}");
        assert!(item.get("elementId").is_none_or(|block| homes.get(block) == Some(&own)), "{item}");
    }
}

#[test]
fn random_histories_keep_every_promise() {
    let seeds = agentic_html_scope::count(12, 600);
    let (mut accepted, mut refusals, mut merges, mut conflicts) = (HashSet::new(), 0, 0, 0);
    for seed in 0..seeds {
        let mut chance = Chance { random: StdRng::seed_from_u64(seed), schema: operations_schema() };
        let mut history = vec![Sketch::default()];
        for _ in 0..120 {
            let head = history.last().unwrap().clone();
            let (bytes, batch) = (head.to_bytes(), chance.batch(&head));
            let next = match head.apply(&batch, MOST_OPERATIONS) {
                Ok(applied) => applied.sketch,
                Err(refusal) => {
                    assert_eq!(head.to_bytes(), bytes, "seed {seed}: a refused batch changed the sketch");
                    let sound = &batch.as_array().unwrap()[..refusal.failed_index.unwrap()];
                    assert!(sound.is_empty() || head.apply(&json!(sound), MOST_OPERATIONS).is_ok());
                    refusals += 1;
                    continue;
                }
            };
            accepted.extend(batch.as_array().unwrap().iter().map(|operation| operation["type"].clone()));
            assert_nothing_dangles(&next);

            let undone = next.revert(&head, &next).unwrap();
            assert_eq!(undone.to_bytes(), bytes, "seed {seed}: undo of {batch}");
            assert_eq!(undone.revert(&next, &undone).unwrap(), next, "seed {seed}: redo of {batch}");

            let text = Napkin { sketch: next.clone(), ..Napkin::default() }.write();
            let read = Napkin::read(text.as_bytes()).unwrap();
            assert_eq!((&read.sketch, read.write()), (&next, text), "seed {seed}");

            // Someone takes back an older step.
            history.push(next.clone());
            let step = chance.random.random_range(1..history.len());
            let (before, after) = (&history[step - 1], &history[step]);
            let Ok(merged) = next.revert(before, after) else {
                conflicts += 1;
                continue;
            };
            assert_nothing_dangles(&merged);
            let own: HashSet<_> = after.changes_since(before).map(|change| change.id).collect();
            let is_on_own_block = |item: Option<&Item>| {
                json!(item)["elementId"]
                    .as_str()
                    .is_some_and(|block| own.contains(&block.parse::<ItemId>().unwrap()))
            };
            let mut changes = merged.changes_since(&next);
            assert!(changes.all(|it| own.contains(&it.id) || is_on_own_block(it.after)), "seed {seed}");
            merges += 1;
        }
    }
    assert_eq!(accepted.len(), 19, "only these were ever accepted: {accepted:?}");
    assert!(refusals > 100 && merges > 100 && conflicts > 20, "{refusals}, {merges}, {conflicts}");
}

#[test]
fn any_arrangement_exports_with_each_block_once() {
    use agentic_html_sketch::export;
    for seed in 0..20 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut block = || {
            let [x, y, width, height] = [(); 4].map(|()| random.random_range(1..500));
            let (kind, label) = (BlockType::ALL.choose(&mut random), WORDS.choose(&mut random));
            json!({ "type": "addElement", "frameId": "$0", "blockType": kind, "label": label, "x": x, "y": y, "width": width, "height": height })
        };
        let frame = json!({ "type": "addFrame", "width": 500, "height": 500 });
        let batch = [frame].into_iter().chain((0..40).map(|_| block())).collect();
        let napkin = Napkin { sketch: crate::applied(&Sketch::default(), batch), ..Napkin::default() };
        let page = crate::exports::parsed(
            &export::page(&napkin.sketch, napkin.sketch.frame("frame-1").unwrap()).html,
        );
        assert_eq!(page.select("[id^=block-]").unwrap().len(), 40, "seed {seed}");
        assert!(
            !page.has_errors() && !export::picture(&napkin, None).unwrap().svg.contains("NaN"),
            "seed {seed}"
        );
    }
}
