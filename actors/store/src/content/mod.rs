//! How a version's bytes are stored: as a zstd frame that holds either the page or a delta.

mod delta;

use std::{io::Read, mem, sync::Arc};

use agentic_html_engine::Edit;
use zstd::{stream::read::Decoder, zstd_safe::DCtx};

use crate::{Result, StoreError};

/// Bounds the deltas that reading a version has to apply.
const GENERATIONS_BETWEEN_FULL_COPIES: u32 = 64;
const COMPRESSION_LEVEL: i32 = 3;

#[derive(Debug)]
pub(crate) struct Content {
    pub(crate) is_delta: bool,
    pub(crate) frame: Arc<[u8]>,
}

impl Content {
    pub(crate) fn pack(generation: u32, bytes: &[u8], parent: Option<(&[u8], &Edit)>) -> Result<Self> {
        let delta = parent
            .filter(|_| !generation.is_multiple_of(GENERATIONS_BETWEEN_FULL_COPIES))
            .and_then(|(parent, edit)| delta::of(parent, edit, bytes))
            .filter(|delta| delta.len() <= bytes.len() / 2);
        let frame = zstd::bulk::compress(delta.as_deref().unwrap_or(bytes), COMPRESSION_LEVEL)
            .map_err(|error| StoreError::Backend(error.to_string()))?;
        Ok(Self { is_delta: delta.is_some(), frame: frame.into() })
    }

    /// Rebuilds a version from its nearest full copy and the deltas after it, oldest first.
    pub(crate) fn unpack(chain: impl IntoIterator<Item = Self>) -> Option<Vec<u8>> {
        // A chain is mostly tiny deltas, for which setting up would cost more than the work.
        let (mut context, mut bytes, mut spare) = (DCtx::try_create()?, Vec::new(), Vec::new());
        for content in chain {
            let mut plain = Vec::new();
            Decoder::with_context(&*content.frame, &mut context).read_to_end(&mut plain).ok()?;
            if content.is_delta {
                delta::apply(&bytes, &plain, &mut spare)?;
                mem::swap(&mut bytes, &mut spare);
            } else {
                bytes = plain;
            }
        }
        Some(bytes)
    }
}
