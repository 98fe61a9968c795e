//! How an edited file is stored: as a zstd frame that holds either the file or a delta.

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
        let parent = parent.filter(|_| !generation.is_multiple_of(GENERATIONS_BETWEEN_FULL_COPIES));
        let delta = parent.map(|(parent, edit)| Self::delta(parent, edit, bytes)).transpose()?.flatten();
        delta.map_or_else(|| Self::compress(bytes, false), Ok)
    }

    /// `None` unless it is much smaller than `bytes`.
    pub(crate) fn delta(base: &[u8], edit: &Edit, bytes: &[u8]) -> Result<Option<Self>> {
        let delta = delta::of(base, edit, bytes).filter(|delta| delta.len() <= bytes.len() / 2);
        delta.map(|delta| Self::compress(&delta, true)).transpose()
    }

    fn compress(plain: &[u8], is_delta: bool) -> Result<Self> {
        let frame = zstd::bulk::compress(plain, COMPRESSION_LEVEL)
            .map_err(|error| StoreError::Backend(error.to_string()))?;
        Ok(Self { is_delta, frame: frame.into() })
    }

    /// Applies a chain to `bytes`, oldest first. One that starts with a full copy needs none.
    pub(crate) fn unpack(mut bytes: Vec<u8>, chain: impl IntoIterator<Item = Self>) -> Option<Vec<u8>> {
        // A chain is mostly tiny deltas, for which setting up would cost more than the work.
        let (mut context, mut spare) = (DCtx::try_create()?, Vec::new());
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
