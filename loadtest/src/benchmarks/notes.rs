//! What 500 notes add to a patch, in time and in storage, over many versions.

use std::time::Instant;

use agentic_html_engine::{Action, Anchor, Document, Patch, Quote};
use anyhow::{Context, Result, ensure};
use rand::prelude::*;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value as Json, json};

use super::{by_contender, edits};
use crate::{
    client::{Client, text},
    pages,
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
};

/// The most that one call takes.
const NOTES_IN_A_CALL: usize = 100;
/// These are also followed through each edit by the engine alone, which is slow.
const NOTES_CHECKED: usize = 10;

/// With what the edits add, or so many would use up a small page's links.
const EDITED: &str = "body a, body span, body strong, body small";

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, versions) = (Report::default(), rig.size(7, 504));
    for saved in rig.size(&[][..], &[pages::SMALL, pages::MEDIUM]) {
        let page = pages::parse(&saved.read()?)?;
        compare(rig, &mut report, saved.0, &page, &edits::chain_among(&page, versions, EDITED)?).await?;
    }
    // Each of these changes the selector of nearly every note.
    let list = pages::parse(&pages::plain(rig.size(5_000, 125_000)).replace(" id=", " title="))?;
    let row = |number| Patch {
        content: Some(format!("<section class=\"pot\"><p>New pot no. {number}</p></section>")),
        ..Patch::new("body", Action::Prepend)
    };
    compare(rig, &mut report, "A list that grows at its top", &list, &Vec::from_iter((0..versions).map(row)))
        .await?;
    Ok(report)
}

async fn compare(
    rig: &Rig,
    report: &mut Report,
    name: &str,
    page: &Document,
    patches: &[Patch],
) -> Result<()> {
    let anchors = anchors(page, rig.size(NOTES_CHECKED, 500))?;
    let (mut bare, mut noted) =
        (Subject::open(rig, page, &[]).await?, Subject::open(rig, page, &anchors).await?);
    let before = [bare.spent()?, noted.spent()?];
    let mut rounds = Vec::new();
    for patches in patches.chunks(rig.size(7, 21)) {
        rounds.push([bare.apply(patches).await?, noted.apply(patches).await?]);
    }
    let [without, with] = by_contender(&rounds);
    let [bare_cpu, bare_bytes] = each(bare.spent()?, before[0], patches.len());
    let [cpu, bytes] = each(noted.spent()?, before[1], patches.len());
    noted.check(page, &anchors[..NOTES_CHECKED], patches).await?;

    report.add_median(format!("{name}: a patch beside {} notes", anchors.len()), &with, "ms");
    report.add_ratio(format!("{name}: that ÷ with none"), &with, &without).at_most(1.5);
    report.add(format!("{name}: the server's CPU ÷ with none"), cpu / bare_cpu, "×").at_most(1.5);
    report.add(format!("{name}: stored for each of {} versions", patches.len()), bytes, "bytes");
    report.add(format!("{name}: those bytes ÷ with none"), bytes / bare_bytes, "×").at_most(2.0);
    Ok(())
}

fn each(now: [f64; 2], before: [f64; 2], count: usize) -> [f64; 2] {
    [0, 1].map(|measure| (now[measure] - before[measure]) / count as f64)
}

/// On elements all over the page. A third of those that hold only text have the note on their first word.
fn anchors(page: &Document, count: usize) -> Result<Vec<Anchor>> {
    let (elements, mut rng) = (page.select("body *")?, StdRng::seed_from_u64(3));
    let anchor = |number: usize| {
        let element = *elements.choose(&mut rng).context("the page is empty")?;
        let whole = page.anchor(element, None)?;
        let is_leaf = page.tree().child_elements(element).next().is_none();
        let word = whole.quote.as_ref().and_then(|quote| quote.exact.split(' ').next());
        let quote = word
            .filter(|_| is_leaf && number.is_multiple_of(3))
            .map(|it| Quote { exact: it.into(), ..Quote::default() });
        Ok(page.anchor(element, quote.as_ref()).unwrap_or(whole))
    };
    (0..count).map(anchor).collect()
}

/// One session, on a server of its own.
struct Subject {
    server: Server,
    client: Client,
    head: String,
    notes: Vec<Json>,
}

impl Subject {
    async fn open(rig: &Rig, page: &Document, anchors: &[Anchor]) -> Result<Self> {
        // Else each note would start a browser, to work out its styles.
        let server = Server::in_project(rig, rig.scratch()?.into(), &["--chromium", "/nonexistent"])?;
        let client = server.client(None)?;
        let (head, mut notes) = (client.open(page.text().into()).await?.version_id, Vec::new());
        let note = |Anchor { selector, quote, text_selection, .. }: &Anchor| {
            let quote =
                quote.as_ref().filter(|_| *text_selection).map(|quote| json!({ "exact": quote.exact }));
            json!({ "anchor_element": { "selector": selector, "quote": quote }, "comment": "Shorter" })
        };
        for anchors in anchors.chunks(NOTES_IN_A_CALL) {
            let annotations: Json = anchors.iter().map(note).collect();
            let sent = json!({ "version_id": head, "annotations": annotations });
            let sent = client.call("submit_annotations", sent).await?;
            notes.extend(
                sent["receipts"].as_array().into_iter().flatten().map(|it| it["annotation_id"].clone()),
            );
        }
        Ok(Self { server, client, head, notes })
    }

    /// The milliseconds for each.
    async fn apply(&mut self, patches: &[Patch]) -> Result<f64> {
        let start = Instant::now();
        for Patch { selector, action, content, name, .. } in patches {
            let patch =
                json!({ "selector": selector, "action": action.as_str(), "content": content, "name": name });
            let made =
                self.client.call("apply_patch", json!({ "version_id": self.head, "patches": [patch] }));
            self.head = text(&made.await?, "new_version_id")?;
        }
        Ok(ms_since(start) / patches.len() as f64)
    }

    /// The server's seconds of CPU, and the bytes that it counts as stored.
    fn spent(&self) -> Result<[f64; 2]> {
        let file = self.server.data().join("sessions.db");
        let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let bytes = database.query_row("SELECT total(bytes) FROM tenants", [], |row| row.get(0))?;
        Ok([self.server.cpu_time()?.as_secs_f64(), bytes])
    }

    /// Fails unless the first notes are where the engine's long way takes their `anchors`.
    async fn check(&self, first: &Document, anchors: &[Anchor], patches: &[Patch]) -> Result<()> {
        let (mut page, mut anchors) = (first.clone(), Vec::from_iter(anchors.iter().cloned().map(Some)));
        for patch in patches {
            let candidate = page.patch(std::slice::from_ref(patch)).candidate.context("a patch failed")?;
            let next = candidate.document?;
            for anchor in &mut anchors {
                *anchor = anchor.as_ref().and_then(|anchor| page.reanchor(anchor, &candidate.edit, &next));
            }
            page = next;
        }
        let listing = json!({ "version_id": self.head, "limit": NOTES_CHECKED });
        let listing = self.client.call("get_annotations", listing).await?;
        for (id, expected) in self.notes.iter().zip(anchors) {
            let listed =
                listing["annotations"].as_array().into_iter().flatten().find(|note| note["id"] == *id);
            let listed = listed.with_context(|| format!("{id} is not listed"))?;
            let is_right = match expected {
                Some(anchor) => listed["anchor_element"]["selector"] == anchor.selector,
                None => listed["anchor_status"] == "orphaned",
            };
            ensure!(is_right, "{id} is not where it belongs: {listed}");
        }
        Ok(())
    }
}
