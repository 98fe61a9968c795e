//! From a sketch to what leaves it: a page under review, or a picture.

use std::sync::Arc;

use agentic_html_browser::{self as browser, Rect, Renderer, Subject, Viewport};
use agentic_html_model::{Hash, Id, NoteNo, SessionId};
use agentic_html_sketch::export::{self, PageNote, Picture};
use async_trait::async_trait;
use bytes::Bytes;

use super::{Sketches, drawing};
use crate::{
    Call, Error, Result, Session, Wakeups,
    notes::{self, AnchorInput, NoteInput},
    open::{self, Open, Opened, Source, Uploaded},
};

pub struct MadePage {
    pub opened: Opened,
    pub notes: Vec<Id<NoteNo>>,
}

/// Opens the frame as a page in a new session, and sends its notes there.
pub async fn make_page(
    session: &Session,
    sketches: &Sketches,
    wakeups: &Wakeups,
    frame: String,
) -> Result<MadePage> {
    let (_, drawing) = drawing(session, sketches, None).await?;
    let write = move || {
        drawing.sketch.frame(&frame).map(|it| (file_name(&it.name), export::page(&drawing.sketch, it)))
    };
    let no_frame = |fault| Error::invalid("frame_id", format!("names no frame: {fault}"));
    let (name, export::Page { html, notes }) = session.cores().run(write).await?.map_err(no_frame)?;

    // Each step has a key of its own, so a retry does only those that are missing.
    let step = |number: usize, at: SessionId| {
        let derived = |key: Hash| Hash::of_parts(&[key.to_string().as_bytes(), &number.to_le_bytes()]);
        session.at(at).with_call(Call {
            idempotency_key: session.call.idempotency_key.map(derived),
            run: None,
            ..session.call.clone()
        })
    };
    let source = Source::Upload(Uploaded::page(html.into_bytes().into()));
    let opened =
        open::open(&step(0, SessionId::random()), wakeups, Open { source, name: Some(name), port: None })
            .await?;
    let mut sent = Vec::new();
    for (number, batch) in (1..).zip(notes.chunks(session.limits().notes)) {
        let inputs = batch.iter().map(|PageNote { selector, comment }| NoteInput {
            parameter: "notes".into(),
            anchor: selector.clone().map(|it| AnchorInput { selector: Some(it), ..AnchorInput::default() }),
            comment: comment.chars().take(session.limits().comment_chars).collect(),
            ..NoteInput::default()
        });
        sent.extend(
            notes::submit(&step(number, opened.head.session), None, opened.head, inputs.collect())
                .await?
                .notes,
        );
    }
    Ok(MadePage { opened, notes: sent })
}

/// As a PNG, scaled down if it is larger than a window can be.
pub async fn rasterise(
    session: &Session,
    renderer: &Renderer,
    Picture { svg, width, height }: Picture,
) -> Result<Bytes> {
    let scale = (f64::from(Viewport::MAX_SIDE) / width.max(height)).min(1.0);
    let [width, height] = [width, height].map(|side| ((side * scale) as u32).max(1));
    let html =
        format!("<!doctype html><body style=margin:0><img src=sketch.svg width={width} height={height}>");
    let page = browser::Page {
        document: session.contents().parse(html.into_bytes().into()).await?,
        path: "index.html".into(),
        fragment: String::new(),
        assets: Arc::new(OneFile(svg.into())),
    };
    let whole = Subject::Region(Rect::new(0.0, 0.0, width as f32, height as f32));
    Ok(renderer
        .screenshot(session.key.tenant.as_str(), &page, Viewport::nearest(width, height), whole)
        .await?
        .png)
}

fn file_name(frame: &str) -> String {
    format!("{}.html", export::file_stem(frame))
}

struct OneFile(Bytes);

#[async_trait]
impl browser::Assets for OneFile {
    async fn get(&self, path: &str) -> Option<Bytes> {
        (path == "sketch.svg").then(|| self.0.clone())
    }

    fn fingerprint(&self) -> String {
        Hash::of(&self.0).to_string()
    }
}
