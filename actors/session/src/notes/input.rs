//! A note as its author wrote it, checked against the version that they saw.

use std::sync::Arc;

use agentic_html_engine::{Document, NodeId, Quote};
use agentic_html_model::{
    Attachment, Hash, Id, NoteBody, NoteCapture, NoteKind, NoteNo, Pin, Placement, Rect, Rendered, Unknown,
    VersionNo, Viewport,
};
use agentic_html_store::{BlobUse, Write};

use crate::{
    Error, Limit, Limits, Result, Session, Standing, app,
    cores::SLIGHT_BYTES,
    images::{self, Image},
    site::{self, Page},
};

const RENDERED_CHARS: usize = 1000;
const ANCHORS: Limit = Limit::new("anchors", 100, "elements in a note");
const INK: Limit = Limit::new("ink_points", 10_000, "points of ink in a note");
const ATTACHMENTS: Limit = Limit::new("attachments", 8, "images on a note");
const ATTACHMENT_BYTES: Limit = Limit::new("attachment_bytes", 10 << 20, "bytes in an image");

#[derive(Debug, Default)]
pub struct NoteInput {
    /// Where it is in the call, such as `annotations[2]`.
    pub parameter: String,
    /// Its page. By default the one that the session opened at.
    pub path: Option<String>,
    /// `None` for the page as a whole.
    pub anchor: Option<AnchorInput>,
    pub more: Vec<AnchorInput>,
    pub hits: Vec<AnchorInput>,
    pub comment: String,
    pub kind: Option<NoteKind>,
    pub script_made: bool,
    pub rendered: Option<Rendered>,
    pub viewport: Option<Viewport>,
    pub region: Option<Rect>,
    pub ink: Vec<Vec<[f64; 2]>>,
    pub fragment: Option<String>,
    pub attachments: Vec<AttachmentInput>,
    pub draft: Option<Id<NoteNo>>,
}

/// An element, by selector or by its number in the preview. With neither, it is the page's body.
#[derive(Debug, Default)]
pub struct AnchorInput {
    pub selector: Option<String>,
    pub node: Option<u32>,
    pub quote: Option<Quote>,
    pub seen_at: Option<Rect>,
    /// The capture of a running app's page that it was pointed at in. Then `node` is the tab's number.
    pub capture: Option<Id<Hash>>,
}

#[derive(Debug)]
pub enum AttachmentInput {
    New { bytes: Vec<u8>, name: Option<String> },
    Held { image: Id<Hash>, name: Option<String> },
}

pub(super) struct CheckedNote {
    pub(super) path: String,
    pub(super) body: NoteBody,
    pub(super) placement: Arc<Placement>,
    pub(super) images: Vec<Write>,
    pub(super) draft: Option<Id<NoteNo>>,
}

pub(super) async fn check(
    session: &Session,
    version: Id<VersionNo>,
    mut input: NoteInput,
) -> Result<CheckedNote> {
    input.check_limits(session.limits())?;
    let page = input.page(session, version).await?;
    let main = input.anchor.iter().chain(&input.hits).next().filter(|_| page.capture.is_some());
    let element = main.and_then(|anchor| anchor.element(&page.document, "").ok());
    let (capture, held) = hold_capture(session, &page, element).await?.unzip();
    let Page { snapshot, path, document, .. } = page;
    let (mut attachments, mut images) = (Vec::new(), Vec::from_iter(held));
    for (index, attachment) in std::mem::take(&mut input.attachments).into_iter().enumerate() {
        let (image, name) = match attachment {
            AttachmentInput::Held { image, name } => (Some(images::get(session, image).await?), name),
            AttachmentInput::New { bytes, name } => (Image::recognise(bytes), name),
        };
        let parameter = format!("{}.attachments[{index}]", input.parameter);
        let image =
            image.ok_or_else(|| Error::invalid(parameter, "is not a PNG, JPEG, GIF or WebP image"))?;
        ATTACHMENT_BYTES.check(image.bytes.len())?;
        session.limits().check_text(name.as_deref().unwrap_or_default())?;
        let blob = Hash::of(&image.bytes);
        attachments.push(Attachment { blob, media_type: image.media_type.into(), name });
        images.push(session.stage(BlobUse::Attachment, blob, image.bytes.into()).await?);
    }

    let is_reviewers = session.call.principal.standing == Standing::Reviewer;
    let is_slight = document.bytes().len() <= SLIGHT_BYTES && input.needs_no_search(&document);
    let place = move || {
        let placement = Arc::new(input.place(&document)?);
        // A studio cannot tell whether a script rewrote an element's words, so it always says what it saw.
        if is_reviewers && !input.script_made && capture.is_none() {
            input.rendered.take_if(|seen| reads_as_its_source(seen, &document, &placement.main));
        }
        let kind = input.kind.unwrap_or_else(|| input.implied_kind(&placement));
        let NoteInput { comment, script_made, rendered, viewport, region, ink, fragment, draft, .. } = input;
        let body = NoteBody {
            path: (path != snapshot.entry).then(|| path.clone()),
            comment,
            kind,
            script_made: capture.is_none() && (script_made || rendered.is_some()),
            viewport,
            region,
            ink,
            fragment,
            attachments,
            rendered: rendered.map(clipped),
            source_candidates: Vec::new(),
            capture,
            unknown: Unknown::default(),
        };
        Ok(CheckedNote { path, body, placement, images, draft })
    };
    if is_slight { place() } else { session.cores().run_in_place(0, place).await? }
}

/// A capture is kept only for a time, unless a note holds it. `None` if the page is a file.
pub(super) async fn hold_capture(
    session: &Session,
    page: &Page,
    element: Option<NodeId>,
) -> Result<Option<(NoteCapture, Write)>> {
    let Some(page) = &page.capture else { return Ok(None) };
    let bytes = session.store().blob(&session.key, page.blob).await?.ok_or(Error::Busy)?;
    let trace = element.map(|element| page.trace(element)).unwrap_or_default();
    let seen = NoteCapture { blob: page.blob, version: page.capture.version, trace };
    Ok(Some((seen, session.stage(BlobUse::Attachment, page.blob, bytes.into()).await?)))
}

/// The page that `anchors` point into. A tab's numbers among them become those of its document.
pub(crate) async fn page_of(
    session: &Session,
    version: Id<VersionNo>,
    path: Option<&str>,
    selector: Option<&str>,
    anchors: Vec<&mut AnchorInput>,
) -> Result<Page> {
    let named: Vec<_> = anchors.iter().filter_map(|anchor| anchor.capture).collect();
    if named.is_empty() {
        return site::page(session, version, path, selector).await;
    }
    let nodes: Vec<_> = anchors.iter().filter_map(|anchor| anchor.node).collect();
    // Elements that were added to a note one by one may not all be in its first capture.
    for id in named {
        if let Some(page) = app::load(session, id.part).await?
            && nodes.iter().all(|node| page.capture.numbers.contains_key(node))
        {
            for anchor in anchors {
                anchor.node = anchor.node.map(|node| page.capture.numbers[&node]);
            }
            return Ok(Page::of_capture(session.snapshot(version).await?, page.capture.route.clone(), page));
        }
    }
    Err(Error::invalid("capture_id", "names no page that has these elements. Point at them again"))
}

fn reads_as_its_source(seen: &Rendered, document: &Document, pin: &Pin) -> bool {
    let Ok(element) = document.resolve(&pin.original.selector) else { return false };
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let (shown, source) =
        (squeezed(&seen.text), squeezed(&document.region(element, 2 * RENDERED_CHARS).text));
    let is_clipped = seen.text.chars().count() >= RENDERED_CHARS / 2;
    let is_drawn = shown.is_empty() || pin.original.tag == "canvas";
    !is_drawn && (source == shown || is_clipped && source.starts_with(&shown))
}

fn clipped(seen: Rendered) -> Rendered {
    let [selector, text, html] =
        [seen.selector, seen.text, seen.html].map(|it| it.chars().take(RENDERED_CHARS).collect());
    Rendered { selector, text, html, ..seen }
}

impl NoteInput {
    async fn page(&mut self, session: &Session, version: Id<VersionNo>) -> Result<Page> {
        let state = session.likely_state().await?;
        if state.record.dev_server().is_none() {
            return site::page(session, version, self.path.as_deref(), None).await;
        }
        let selector = self.anchor.iter().chain(&self.hits).next().and_then(|it| it.selector.clone());
        let anchors: Vec<_> = self.anchor.iter_mut().chain(&mut self.more).chain(&mut self.hits).collect();
        // A draft that is sent from another tab goes on pointing into its own capture.
        let draft = self.draft.and_then(|draft| state.any_note(draft)).map(|tracked| &tracked.note);
        let draft = draft.filter(|note| note.author.id == session.call.principal.author.id);
        let draft = draft.and_then(|note| note.body.capture.as_ref());
        if let Some(seen) = draft.filter(|_| anchors.iter().all(|anchor| anchor.capture.is_none()))
            && let Some(page) = app::load(session, seen.blob).await?
        {
            return Ok(Page::of_capture(session.snapshot(version).await?, page.capture.route.clone(), page));
        }
        let is_from_tab = anchors.iter().any(|anchor| anchor.capture.is_some());
        let path = self.path.as_deref().or(state.record.dev_server().map(|server| server.route.as_str()));
        let page = Box::pin(page_of(session, version, path, selector.as_deref(), anchors)).await?;
        if !session.call.is_guest {
            let (head, address) =
                (session.head(&state).await?, app::address(&page.path, self.fragment.as_deref()));
            let preparing = Box::pin(app::prepare_verdicts(session, head, address));
            // A program may edit as soon as it has sent the note. A person is not to wait.
            if is_from_tab { drop(tokio::spawn(preparing)) } else { preparing.await }
        }
        Ok(page)
    }

    fn check_limits(&self, limits: &Limits) -> Result<()> {
        limits.check_text(&self.comment)?;
        limits.check_text(self.fragment.as_deref().unwrap_or_default())?;
        if self.region.is_some_and(|region| region.width < 0.0 || region.height < 0.0) {
            return Err(Error::invalid(format!("{}.region", self.parameter), "has a negative size"));
        }
        ANCHORS.check(self.more.len() + self.hits.len())?;
        INK.check(self.ink.iter().map(|stroke| stroke.len().max(1)).sum())?;
        ATTACHMENTS.check(self.attachments.len())
    }

    fn needs_no_search(&self, document: &Document) -> bool {
        let is_at_hand = |anchor: &AnchorInput| {
            anchor.quote.is_none() && document.indexed_element(anchor.selector.as_deref()).is_some()
        };
        self.more.is_empty() && self.hits.is_empty() && self.anchor.as_ref().is_none_or(is_at_hand)
    }

    fn place(&self, document: &Document) -> Result<Placement> {
        let pins = |field: &str, anchors: &[AnchorInput]| -> Result<Vec<Pin>> {
            let pins = anchors.iter().enumerate();
            pins.map(|(index, anchor)| anchor.pin(document, format!("{}.{field}[{index}]", self.parameter)))
                .collect()
        };
        let (more, hits) = (pins("more_anchors", &self.more)?, pins("hit_elements", &self.hits)?);
        let parameter = format!("{}.anchor_element", self.parameter);
        let main = match (&self.anchor, hits.first()) {
            (Some(anchor), _) => anchor.pin(document, parameter)?,
            (None, Some(most_specific)) => most_specific.clone(),
            (None, None) => AnchorInput::default().pin(document, parameter)?,
        };
        Ok(Placement { main, more, hits })
    }

    fn implied_kind(&self, placement: &Placement) -> NoteKind {
        let names_an_element = |anchor: &AnchorInput| anchor.selector.is_some() || anchor.node.is_some();
        if self.region.is_some() || !self.ink.is_empty() || !self.hits.is_empty() {
            NoteKind::Region
        } else if placement.main.original.text_selection {
            NoteKind::Text
        } else if self.anchor.as_ref().is_some_and(names_an_element) {
            NoteKind::Element
        } else {
            NoteKind::Page
        }
    }
}

impl AnchorInput {
    pub(crate) fn element(&self, document: &Document, parameter: &str) -> Result<NodeId> {
        match (&self.selector, self.node) {
            (Some(selector), _) => document
                .resolve(selector)
                .map_err(|cause| Error::Anchor { parameter: parameter.into(), cause }),
            (None, Some(node)) => document
                .element_numbered(node)
                .ok_or_else(|| Error::invalid(format!("{parameter}.node"), "is no element of this version")),
            (None, None) => Ok(document.body()),
        }
    }

    pub(super) fn pin(&self, document: &Document, parameter: String) -> Result<Pin> {
        let element = self.element(document, &parameter)?;
        let anchor = document
            .anchor(element, self.quote.as_ref())
            .map_err(|cause| Error::Quote { parameter, cause })?;
        Ok(Pin { current: Some(anchor.clone()), original: anchor, seen_at: self.seen_at })
    }
}
