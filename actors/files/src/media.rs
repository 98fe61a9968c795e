//! The kinds of file that a page may load. Anything else in a project stays out of its reach.

use std::{ffi::OsStr, path::Path};

use agentic_html_model::{File, Hash};

pub(crate) const SAVED_FOLDER: &str = "_files";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Page,
    Stylesheet,
    Script,
    Image,
    Other,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        match type_of(path.as_ref()).unwrap_or_default() {
            "text/html" => Self::Page,
            "text/css" => Self::Stylesheet,
            "text/javascript" => Self::Script,
            image if image.starts_with("image/") => Self::Image,
            _ => Self::Other,
        }
    }

    /// A patch can change it.
    pub fn is_editable(self) -> bool {
        matches!(self, Self::Page | Self::Stylesheet)
    }

    /// Its bytes may refer to other files.
    pub fn leads_on(self) -> bool {
        matches!(self, Self::Page | Self::Stylesheet | Self::Script)
    }

    /// How a version lists these bytes. What can be patched is in one piece, so that it can be kept as a delta.
    pub fn file(self, bytes: &[u8]) -> File {
        if self.is_editable() && !bytes.is_empty() {
            File::whole(bytes.len() as u64, Hash::of(bytes))
        } else {
            File::of(bytes)
        }
    }
}

pub fn is_text(media_type: &str) -> bool {
    media_type.starts_with("text/") || media_type.ends_with("json") || media_type.ends_with("xml")
}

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
    Some(match extension_of(path)?.as_str() {
        "html" | "htm" | "xhtml" => "text/html",
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "wasm" => "application/wasm",
        "webmanifest" => "application/manifest+json",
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
        "gltf" => "model/gltf+json",
        "obj" => "model/obj",
        "mtl" => "model/mtl",
        "stl" => "model/stl",
        "hdr" => "image/vnd.radiance",
        "lottie" | "riv" => "application/octet-stream",
        other => return data_type(other).or_else(|| source_type(other)),
    })
}

fn data_type(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "json" | "geojson" | "topojson" => "application/json",
        "jsonl" | "ndjson" => "application/x-ndjson",
        "csv" => "text/csv",
        "tsv" => "text/tab-separated-values",
        "md" | "markdown" => "text/markdown",
        "txt" | "srt" | "mmd" => "text/plain",
        "yaml" | "yml" => "text/yaml",
        "ics" => "text/calendar",
        "xml" | "xsl" | "xslt" | "rss" | "atom" | "gpx" | "kml" => "application/xml",
        "pdf" => "application/pdf",
        "bin" => "application/octet-stream",
        _ => return None,
    })
}

/// What a script in the page compiles or fills in.
fn source_type(extension: &str) -> Option<&'static str> {
    match extension {
        "jsx" | "ts" | "tsx" | "vue" | "less" | "hbs" | "handlebars" | "mustache" => Some("text/plain"),
        "glsl" | "vert" | "frag" | "wgsl" => Some("text/plain"),
        _ => None,
    }
}

fn extension_of(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Projects keep credentials, records and server code in such files, so a page gets fewer of them.
pub fn is_data(path: &Path) -> bool {
    extension_of(path).is_some_and(|it| data_type(&it).or_else(|| source_type(&it)).is_some())
}

/// The data that a site's folder is taken to publish, whether or not its pages name it.
pub fn is_site_data(path: &Path) -> bool {
    extension_of(path).is_some_and(|it| matches!(it.as_str(), "json" | "geojson" | "csv" | "md"))
}

pub fn is_source(path: &Path) -> bool {
    extension_of(path).is_some_and(|it| source_type(&it).is_some())
}
