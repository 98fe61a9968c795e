//! The engine through its public interface.

mod edits;
