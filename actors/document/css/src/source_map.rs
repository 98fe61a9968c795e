//! Follows a source map.

use oxc_sourcemap::SourceMap;

/// From a position in a built file (line from 0, UTF-16 column) to its source's URL, as the map spells it with
/// its `sourceRoot`, and the line there, from 1.
pub fn original_position(source_map: &[u8], line: usize, column: usize) -> Option<(String, usize)> {
    let json = str::from_utf8(source_map).ok()?.trim_start_matches('\u{feff}');
    // A server may put this line first, so that the map cannot be run as a script.
    let json = if json.starts_with(")]}") { json.split_once('\n')?.1 } else { json };
    let map = SourceMap::from_json_string(json).ok()?;
    // A look-up table would take memory for every line that the map claims to have.
    let token = map
        .get_tokens()
        .filter(|token| token.get_dst_line() as usize == line && token.get_dst_col() as usize <= column)
        .max_by_key(|token| token.get_dst_col())?;
    let source = map.get_source(token.get_source_id()?)?;
    let root = map.get_source_root().unwrap_or_default();
    let slash = if root.is_empty() || root.ends_with('/') { "" } else { "/" };
    Some((format!("{root}{slash}{source}"), token.get_src_line() as usize + 1))
}
