//! The captured pages of a running app.

use std::{mem, sync::Arc};

use agentic_html_engine::{Document, NodeId, encode_page};
use agentic_html_model::{Capture, Hash, Trace};

use crate::{Error, Limits, Result};

const BYTES_PER_TRACE: usize = 1024;

/// A [`Capture`], parsed.
pub struct CapturedPage {
    pub blob: Hash,
    pub document: Arc<Document>,
    /// Its `html` has gone into `document`.
    pub(crate) capture: Capture,
}

impl CapturedPage {
    /// `None` if the blob is no capture.
    pub(crate) fn read(bytes: &[u8], limits: &Limits) -> Result<Option<Self>> {
        let Ok(mut capture) = serde_json::from_slice::<Capture>(bytes) else { return Ok(None) };
        let html = encode_page(&mem::take(&mut capture.html));
        let document = Document::parse(html.into(), limits.of_page()).map_err(Error::Page)?.into();
        Ok(Some(Self { blob: Hash::of(bytes), document, capture }))
    }

    /// As things were when it was captured.
    pub(crate) fn trace(&self, element: NodeId) -> Trace {
        self.capture.traces.get(&self.document.node_number(element)).cloned().unwrap_or_default()
    }

    pub(crate) fn weight(&self) -> usize {
        self.document.heap_size() + BYTES_PER_TRACE * self.capture.traces.len()
    }
}
