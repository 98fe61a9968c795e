//! From a place in the code that a dev server serves to a place in a file, through source maps.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use oxc_sourcemap::SourceMap;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::project::{Files, normalised};

/// What the app's origin answered, by path and query. `None` is any failure.
pub type Served = BTreeMap<String, Option<Vec<u8>>>;

const MAP_COMMENT: &[u8] = b"//# sourceMappingURL=";
const SCRIPT_EXTENSIONS: [&str; 7] = [".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".mdx"];

/// How far the way to a module's source map has got.
pub(crate) enum MapOf<'a> {
    Wants(String),
    Encoded(&'a [u8]),
    Json(&'a [u8]),
    Nothing,
}

/// A module's name is the page's word, so only scripts and their maps are ever asked for.
pub(crate) fn map_of<'a>(module: &str, served: &'a Served) -> MapOf<'a> {
    let fetched = |path: String, then: &dyn Fn(&'a [u8]) -> MapOf<'a>| match served.get(&path) {
        Some(Some(body)) => then(body),
        Some(None) => MapOf::Nothing,
        None => MapOf::Wants(path),
    };
    // React names a server component's module `about://React/Server/<its URL>?<a counter>`.
    if let Some((_, rest)) = module.split_once("://React/").filter(|_| !module.starts_with('/')) {
        let url = rest.split_once('/').map_or(rest, |(_, url)| url);
        let url = url.rsplit_once('?').map_or(url, |(url, _)| url);
        let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let name = utf8_percent_encode(url.strip_prefix("file://").unwrap_or(&url), NON_ALPHANUMERIC);
        return fetched(format!("/__nextjs_source-map?filename={name}"), &MapOf::Json);
    }
    let path = path_of(module);
    if !is_plain_path(module)
        || hot_module(module).is_some()
        || !SCRIPT_EXTENSIONS.iter().any(|end| path.ends_with(end))
    {
        return MapOf::Nothing;
    }
    fetched(module.to_owned(), &|code| {
        let Some(comment) = memchr::memmem::rfind(code, MAP_COMMENT) else { return MapOf::Nothing };
        let url =
            code[comment + MAP_COMMENT.len()..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
        if url.starts_with(b"data:") {
            return MapOf::Encoded(url.splitn(2, |&byte| byte == b',').last().unwrap_or_default());
        }
        match str::from_utf8(url).map(|url| format!("/{}", joined(path, url))) {
            Ok(map) if is_plain_path(&map) && path_of(&map).ends_with(".map") => fetched(map, &MapOf::Json),
            _ => MapOf::Nothing,
        }
    })
}

pub(crate) fn path_of(module: &str) -> &str {
    module.split('?').next().unwrap_or(module)
}

fn is_plain_path(url: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'\\' | b'#');
    url.starts_with('/') && !url.starts_with("//") && !url.starts_with("/__") && url.bytes().all(is_plain)
}

/// Turbopack runs a module's update under its chunk's URL, whose map is not that of the update.
fn hot_module(module: &str) -> Option<&str> {
    let (_, id) = module.split_once("?id=")?;
    id.split(['+', ' ']).next()?.split("%20").next()
}

fn joined(base: &str, relative: &str) -> String {
    normalised(&if relative.starts_with('/') { relative.to_owned() } else { format!("{base}/../{relative}") })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Original {
    /// With the offset, if the map was made from the file as it is now.
    In(usize, Option<usize>),
    OutsideProject,
    Unknown,
}

/// Where each line and column of a module, counted from 1, comes from.
pub(crate) fn originals(
    module: &str,
    places: &[(u32, u32)],
    served: &Served,
    files: &Files,
) -> Vec<Original> {
    let json: Cow<[u8]> = match map_of(module, served) {
        MapOf::Encoded(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default().into(),
        MapOf::Json(json) => json.into(),
        MapOf::Wants(_) | MapOf::Nothing => Cow::default(),
    };
    let by_name = match files.named(hot_module(module).unwrap_or(module))[..] {
        [file] => Original::In(file, None),
        _ => Original::Unknown,
    };
    let Some(map) = str::from_utf8(&json).ok().and_then(|json| SourceMap::from_json_string(json).ok()) else {
        return vec![by_name; places.len()];
    };
    // A look-up table would take memory for every line that the map claims to have.
    let mut tokens: Vec<_> = map.get_tokens().collect();
    tokens.sort_by_key(|token| (token.get_dst_line(), token.get_dst_col()));
    let original = |&(line, column): &(u32, u32)| {
        let place = (line.checked_sub(1)?, column.checked_sub(1)?);
        let before = tokens.partition_point(|token| (token.get_dst_line(), token.get_dst_col()) <= place);
        let token = tokens[..before].last().filter(|token| token.get_dst_line() == place.0)?;
        let id = token.get_source_id()?;
        let (name, content) = (map.get_source(id)?, map.get_source_content(id));
        let is_relative = !name.starts_with('/') && !name.contains(':') && module.starts_with('/');
        let named = files.named(&if is_relative { joined(path_of(module), name) } else { name.to_owned() });
        let is_current =
            |&file: &usize| content.is_none_or(|content| is_same_text(content, files[file].text));
        let current: Vec<usize> = named.iter().copied().filter(is_current).collect();
        let (line, column) = (token.get_src_line() as usize + 1, token.get_src_col() as usize + 1);
        Some(match (&named[..], &current[..]) {
            (_, &[file]) => Original::In(file, files[file].offset(line, column)),
            (&[file], _) => Original::In(file, None),
            ([], _) => Original::OutsideProject,
            _ => Original::Unknown,
        })
    };
    places.iter().map(|place| original(place).unwrap_or(by_name)).collect()
}

fn is_same_text(one: &str, other: &str) -> bool {
    one == other
        || one.trim_start_matches('\u{feff}').lines().eq(other.trim_start_matches('\u{feff}').lines())
}
