#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod assets;
mod files;
mod late_writes;
mod notes;
mod recording;
mod restores;
mod runs;
mod sites;
mod standing;
mod support;
mod tracks;
mod undoing;
mod versions;
mod waits;
