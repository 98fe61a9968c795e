//! Reads HTML as a browser does and edits it by splicing bytes.
