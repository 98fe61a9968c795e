//! Small pictures of pages, for a list of reviews.
//!
//! Nobody asked for these renders, so no quota counts them and nothing stores them. In return a node makes one
//! at a time, and only while no other render is waiting.

use std::time::Duration;

use agentic_html_browser::{Image, Rect, RenderError, Subject, Viewport};
use agentic_html_model::{Id, TenantId, VersionNo};
use tokio::{sync::Mutex, time::timeout};

use crate::{Error, Result, Session, contents::Cache, keyed_lock::KeyedLock, site};

const CACHE_BYTES: u64 = 32 << 20;
/// What an entry takes besides its picture.
const ENTRY_BYTES: usize = 256;
const WINDOW: (u32, u32) = (1280, 800);
const WIDTH: u32 = 256;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Thumbnails {
    /// `None` for a page that cannot be rendered, so that it is not tried again.
    made: Cache<VersionNo, Option<Image>>,
    /// A tenant has one place in the queue, so its long list delays another's by one picture.
    places: KeyedLock<TenantId>,
    turn: Mutex<()>,
}

impl Default for Thumbnails {
    fn default() -> Self {
        Self { made: Cache::new(CACHE_BYTES), places: KeyedLock::default(), turn: Mutex::default() }
    }
}

impl Thumbnails {
    /// The top of the version's entry. `None` if the page or this node cannot give a picture.
    pub async fn get(&self, session: &Session, version: Id<VersionNo>) -> Result<Option<Image>> {
        // First, since the cache does not know that a session was deleted.
        session.record().await?;
        let make = async {
            let image = self.make(session, version).await?;
            let bytes = image.as_ref().map_or(0, |image| image.png.len());
            Ok((image, ENTRY_BYTES + bytes))
        };
        match self.made.get_or_load(&session.key, version.part, make).await {
            Err(Error::Render(cause)) if !cause.is_transient() => Ok(None),
            outcome => outcome,
        }
    }

    async fn make(&self, session: &Session, version: Id<VersionNo>) -> Result<Option<Image>> {
        let (tenant, renderer) = (&session.key.tenant, session.renderer());
        let queue = async { Some((self.places.lock(tenant.clone()).await?, self.turn.lock().await)) };
        let turn = timeout(LONGEST_WAIT, queue).await.ok().flatten();
        let _turn = turn.filter(|_| renderer.usage().waiting == 0).ok_or(RenderError::Busy)?;

        let page = site::page(session, version, None, None).await?.staged(session, "").await?;
        let (width, height) = WINDOW;
        let top = Subject::Region(Rect { x: 0.0, y: 0.0, width: width as f32, height: height as f32 });
        let shot = renderer.screenshot(tenant.as_str(), &page, Viewport::nearest(width, height), top);
        match Box::pin(shot).await {
            Ok(image) => session.cores().run(move || image.pieces(WIDTH, 1)?.pop()).await,
            Err(RenderError::Page(_) | RenderError::NotShown) => Ok(None),
            Err(cause) => Err(cause.into()),
        }
    }
}
