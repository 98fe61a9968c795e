//! From a sketch to what leaves it: pages under review, or a picture.

use std::sync::Arc;

use agentic_html_browser::{self as browser, Rect, Renderer, Subject, Viewport};
use agentic_html_files::Upload;
use agentic_html_model::{self as model, Hash, Id, NoteNo, SessionId, UploadedProject};
use agentic_html_sketch::{
    Fault, Sketch,
    export::{self, Page, PageNote, Picture, Site, Spot},
};
use async_trait::async_trait;
use bytes::Bytes;

use super::{Sketches, drawing};
use crate::{
    Call, Error, Result, Session, Wakeups,
    notes::{self, AnchorInput, NoteInput},
    open::{self, Open, Opened, Source, Uploaded},
};

/// How much of a sketch becomes HTML.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Frame,
    /// The frame, and all that its flows lead on to.
    Flow,
}

pub struct MadePage {
    pub opened: Opened,
    pub notes: Vec<Id<NoteNo>>,
    /// Of a site's pages.
    pub paths: Vec<String>,
}

/// What is to be opened.
struct Written {
    name: String,
    upload: Uploaded,
    notes: Vec<NoteInput>,
    paths: Vec<String>,
}

/// Opens the frame as a page or a site in a new session, and sends the notes there.
pub async fn make_page(
    session: &Session,
    sketches: &Sketches,
    wakeups: &Wakeups,
    frame: String,
    extent: Extent,
) -> Result<MadePage> {
    let (name, drawing) = drawing(session, sketches, None).await?;
    let written = session.cores().run(move || write(name, &drawing.sketch, &frame, extent)).await?;
    let Written { name, upload, notes, paths } =
        written.map_err(|fault| Error::invalid("frame_id", format!("names no frame: {fault}")))?;

    // Each step has a key of its own, so a retry does only those that are missing.
    let step = |number: usize, at: SessionId| {
        let derived = |key: Hash| Hash::of_parts(&[key.to_string().as_bytes(), &number.to_le_bytes()]);
        session.at(at).with_call(Call {
            idempotency_key: session.call.idempotency_key.map(derived),
            run: None,
            ..session.call.clone()
        })
    };
    let open = Open { source: Source::Upload(upload), name: Some(name), port: None };
    let opened = open::open(&step(0, SessionId::random()), wakeups, open).await?;
    let (limits, mut unsent, mut sent) = (session.limits(), notes.into_iter(), Vec::new());
    for number in 1..=unsent.len().div_ceil(limits.notes) {
        let mut batch: Vec<_> = unsent.by_ref().take(limits.notes).collect();
        for note in &mut batch {
            note.comment = note.comment.chars().take(limits.comment_chars).collect();
        }
        sent.extend(notes::submit(&step(number, opened.head.session), None, opened.head, batch).await?.notes);
    }
    Ok(MadePage { opened, notes: sent, paths })
}

fn write(name: String, sketch: &Sketch, frame: &str, extent: Extent) -> Result<Written, Fault> {
    let frame = sketch.frame(frame)?;
    let bytes = |page: &Page| Arc::from(page.html.as_bytes());
    Ok(match extent {
        Extent::Frame => {
            let page = export::page(sketch, frame);
            let (upload, notes) = (Uploaded::page(bytes(&page)), notes_of(&page, None).collect());
            Written { name: page.path, upload, notes, paths: Vec::new() }
        }
        Extent::Flow => {
            let Site { front, others, stylesheet } = export::site(sketch, frame);
            let files =
                others.iter().map(|page| (page.path.as_str(), page.html.as_str())).chain([stylesheet]);
            let assets =
                files.map(|(path, text)| Upload { path: path.into(), bytes: text.into(), offset: 0 });
            let upload = Uploaded {
                assets: assets.collect(),
                page_path: Some(front.path.clone()),
                project: Some(UploadedProject::default()),
                ..Uploaded::page(bytes(&front))
            };
            let pages = || [&front].into_iter().chain(&others);
            let notes = pages().flat_map(|page| notes_of(page, Some(&page.path))).collect();
            Written { name, upload, notes, paths: pages().map(|page| page.path.clone()).collect() }
        }
    })
}

/// An area is given with where its blocks were, so its mark follows them in a window of any width.
fn notes_of(page: &Page, path: Option<&str>) -> impl Iterator<Item = NoteInput> {
    let measured = |agentic_html_sketch::Rect { x, y, width, height }| model::Rect { x, y, width, height };
    let anchor = move |spot: &Spot| AnchorInput {
        selector: Some(spot.selector.clone()),
        seen_at: Some(measured(spot.rect)),
        ..AnchorInput::default()
    };
    page.notes.iter().map(move |PageNote { comment, spots, area }| {
        let body = AnchorInput { seen_at: Some(measured(page.window)), ..AnchorInput::default() };
        NoteInput {
            parameter: "notes".into(),
            path: path.map(Into::into),
            anchor: spots.first().map(anchor).or(area.map(|_| body)),
            hits: if area.is_some() { spots.iter().map(anchor).collect() } else { Vec::new() },
            comment: comment.clone(),
            viewport: Some(Viewport::nearest(page.window.width as u32, page.window.height as u32).into()),
            region: area.map(measured),
            ..NoteInput::default()
        }
    })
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
