//! A record of what a page looks like at one viewport: its pixels, and the boxes that made them.

mod canvas;
mod color;
mod layout;
mod shortfall;
mod snapshot;
mod style;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use agentic_html_engine::{Document, NodeId};
use agentic_html_picture::Bitmap;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::task::spawn_blocking;

use crate::chromium::{Clock, Job, Outcome, Request, Tab};
use crate::error::{RenderError, Result};
use crate::network::{Policy, Served, Site};
use crate::{AllowList, Image, Page, Rect, Viewport};
pub(crate) use canvas::Canvas;
pub(crate) use color::Color;
pub(crate) use layout::{Layout, Node};
pub(crate) use shortfall::{ScriptError, shortfalls};
pub(crate) use style::{Paints, Property, Style};

const SETTLE: &str = include_str!("../../page/settle.js");
const TOUR: &str = include_str!("../../page/tour.js");
const SHOW_STAMPS: &str = "window[Symbol.for('agentic-html.stamps')].show()";
const POSE: &str = include_str!("../../page/pose.js");
/// The attribute in which a served element carries its number in the source.
pub(crate) const STAMP: &str = "data-agentic-node";

/// The page's own milliseconds that pass in each round of settling. What the first round's timers
/// fetch, the second's can show.
const ROUND_MS: u32 = 1000;
/// One capture stops at 16,384 px. Smaller tiles let a comparison decode less.
const TILE_HEIGHT: f32 = 8192.0;
/// Further down, only what is asked for by [`Focus`] is captured.
const MAX_TILES: usize = 4;

/// A place that a plain render would miss: far down the page, or scrolled out of a box inside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Focus {
    /// By its number in the source.
    Element(u32),
    Row(u32),
}

/// Which render of a page is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shot {
    pub viewport: Viewport,
    pub focus: Option<Focus>,
    /// Above 0 it is rendered again, to learn what differs by chance.
    pub take: u8,
}

impl Shot {
    pub(crate) fn plain(viewport: Viewport) -> Self {
        Self { viewport, focus: None, take: 0 }
    }
}

pub(crate) struct Tile {
    pub top: usize,
    pub image: Image,
    /// Too large for the cache, so it lasts only while someone reads it.
    decoded: Mutex<Weak<Bitmap>>,
}

impl Tile {
    pub(crate) fn pixels(&self) -> Option<Arc<Bitmap>> {
        let mut decoded = self.decoded.lock();
        let pixels = decoded.upgrade().or_else(|| self.image.decode().map(Arc::new))?;
        *decoded = Arc::downgrade(&pixels);
        Some(pixels)
    }
}

pub(crate) struct Render {
    pub viewport: Viewport,
    pub focus: Option<Focus>,
    pub layout: Layout,
    /// Adjoining, from top to bottom, and as wide as the viewport.
    pub tiles: Vec<Tile>,
    /// What came of each thing that the page asked for.
    pub requests: BTreeMap<Request, Outcome>,
    pub served: BTreeMap<String, Served>,
    /// What its scripts threw and did not catch.
    pub errors: Vec<ScriptError>,
}

/// What `page/pose.js` returns.
#[derive(Deserialize)]
struct Pose {
    sizes: HashMap<u32, String>,
    errors: Vec<ScriptError>,
}

impl Render {
    /// The part of the page that the tiles show.
    pub(crate) fn captured(&self) -> Rect {
        let area =
            |tile: &Tile| Rect::new(0.0, tile.top as f32, tile.image.width as f32, tile.image.height as f32);
        Rect::around(self.tiles.iter().map(area))
    }

    pub(crate) fn heap_size(&self) -> usize {
        let sheets = self.served.values().map(|served| match served {
            Served::Stylesheet(text) => text.len(),
            _ => 0,
        });
        self.layout.heap_size()
            + self.tiles.iter().map(|tile| tile.image.png.len()).chain(sheets).sum::<usize>()
    }
}

/// A version, ready to be shown in a tab.
pub(crate) struct Stage {
    site: Arc<Site>,
    pub job: Job,
}

impl Stage {
    pub(crate) async fn new(page: &Page, viewport: Viewport, allow: &AllowList) -> Result<Self> {
        let page = page.clone();
        let site = Arc::new(compute(move || Site::new(&page)).await?);
        let network = Policy { site: Some(site.clone()), allow: allow.clone() };
        Ok(Self { site, job: Job { network, clock: Clock::Frozen, viewport } })
    }

    pub(crate) async fn load(&self, tab: &Tab) -> Result<()> {
        tab.navigate(&self.site.url()).await?;
        settle(tab).await
    }

    pub(crate) async fn render(&self, tab: Tab, focus: Option<Focus>) -> Result<Render> {
        let viewport = self.job.viewport;
        self.load(&tab).await?;
        // Reading a hidden element's style starts to load its pictures, which no reader's browser would.
        let asked = tab.requests();
        let element = if let Some(Focus::Element(number)) = focus { Some(number) } else { None };
        let Pose { sizes, errors } = tab.run(POSE, json!({ "focus": element })).await?;
        let snapshot = tab.call(snapshot::command()).await?;
        let layout = compute(move || snapshot::read(&snapshot, sizes, viewport)).await?;
        let layout =
            layout.ok_or_else(|| RenderError::Page("the page removed its own content".to_owned()))?;

        let mut tiles = Vec::new();
        for part in parts(&layout, viewport, focus) {
            let image = tab.capture(part).await?;
            tiles.push(Tile { top: part.y as usize, image, decoded: Mutex::default() });
        }
        let mut requests = tab.requests();
        let is_shown = |url: &str| layout.nodes.iter().any(|node| node.shows_picture(url));
        requests.retain(|request, _| asked.contains_key(request) || is_shown(&request.url));
        Ok(Render { viewport, focus, layout, tiles, requests, served: self.site.served(), errors })
    }
}

pub(crate) async fn settle(tab: &Tab) -> Result<()> {
    let round = (SETTLE, json!({ "span": ROUND_MS }));
    let tour = (TOUR, json!({ "maxHeight": TILE_HEIGHT * MAX_TILES as f32 }));
    tab.quiet().await?;
    for (script, argument) in [round.clone(), tour, round] {
        tab.run::<()>(script, argument).await?;
        tab.quiet().await?;
    }
    tab.evaluate(SHOW_STAMPS).await
}

/// Finds a source element in its rendered page. One that the parser implied has no stamp.
pub(crate) fn stamp_selector(document: &Document, element: NodeId) -> String {
    let tree = document.tree();
    match tree.parent(element).filter(|&parent| tree.is_element(parent)) {
        None => ":root".to_owned(),
        Some(_) if tree.start_tag(element).is_some() => {
            format!("[{STAMP}='{}']", document.node_number(element))
        }
        Some(parent) => {
            let name = tree.name(element);
            let earlier = tree.child_elements(parent).take_while(|&it| it != element);
            let place = earlier.filter(|&it| tree.name(it) == name).count() + 1;
            format!("{} > {name}:nth-of-type({place})", stamp_selector(document, parent))
        }
    }
}

fn parts(layout: &Layout, viewport: Viewport, focus: Option<Focus>) -> impl Iterator<Item = Rect> + use<> {
    const LEAD: f32 = 2048.0;
    let page = Rect::new(0.0, 0.0, viewport.width() as f32, layout.height.ceil());
    let row = focus.map(|focus| match focus {
        Focus::Row(row) => row as f32,
        Focus::Element(number) => layout.find(number).map_or(0.0, |node| layout.extent(node).y),
    });
    let (top, count) =
        row.map_or((0.0, MAX_TILES), |row| ((row.min(page.height) - LEAD).max(0.0).floor(), 1));
    let tile = move |index| Rect { y: top + index as f32 * TILE_HEIGHT, height: TILE_HEIGHT, ..page };
    (0..count).map(move |index| tile(index).intersect(page)).filter(|part| !part.is_empty())
}

/// Runs work that would hold up the async threads.
pub(crate) async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    spawn_blocking(work)
        .await
        .map_err(|error| RenderError::Page(format!("the render could not be read: {error}")))
}
