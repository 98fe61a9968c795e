//! The kinds of file that a page may load. Anything else in a project stays out of its reach.

use std::{ffi::OsStr, path::Path};

pub(crate) const SAVED_FOLDER: &str = "_files";

pub fn type_of(path: &Path) -> Option<&'static str> {
    named_type_of(path).or_else(|| saved_type_of(path))
}

/// A browser's "Save page as" names what it puts in `<page>_files` after URLs, and renames `a.js` to
/// `a.js.download`, in the user's language. Only a stylesheet needs its true type: pictures are sniffed.
fn saved_type_of(path: &Path) -> Option<&'static str> {
    path.parent()?.to_str()?.strip_suffix(SAVED_FOLDER)?;
    if path.file_stem()?.to_str()?.ends_with(".js") {
        return Some("text/javascript");
    }
    let is_from_a_program =
        |extension: &OsStr| ["php", "asp", "aspx", "ashx", "axd"].iter().any(|it| extension == *it);
    path.extension().is_none_or(is_from_a_program).then_some("text/css")
}

pub fn named_type_of(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "html" | "htm" | "xhtml" => "text/html",
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "wasm" => "application/wasm",
        "webmanifest" => "application/manifest+json",
        "json" | "geojson" => "application/json",
        "csv" => "text/csv",
        "md" => "text/markdown",
        "apng" => "image/apng",
        "avif" => "image/avif",
        "bmp" => "image/bmp",
        "gif" => "image/gif",
        "ico" | "cur" => "image/x-icon",
        "jpg" | "jpeg" | "jfif" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        "eot" => "application/vnd.ms-fontobject",
        "otf" => "font/otf",
        "ttf" => "font/ttf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "aac" => "audio/aac",
        "flac" => "audio/flac",
        "m4a" => "audio/mp4",
        "mp3" => "audio/mpeg",
        "oga" | "ogg" | "opus" => "audio/ogg",
        "wav" => "audio/wav",
        "mov" => "video/quicktime",
        "mp4" | "m4v" => "video/mp4",
        "ogv" => "video/ogg",
        "webm" => "video/webm",
        "vtt" => "text/vtt",
        "glb" => "model/gltf-binary",
        _ => return None,
    })
}

/// Projects keep credentials and records in these, so a page gets them only from a folder that was
/// named as its `root`.
pub(crate) fn is_data(media_type: &str) -> bool {
    matches!(media_type, "application/json" | "text/csv" | "text/markdown")
}
