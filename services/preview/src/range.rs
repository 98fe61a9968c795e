//! Byte ranges, without which a browser cannot seek in audio or video.

use std::ops::Range;

use agentic_html_session::site::OpenFile;
use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};

/// A player asks for the rest of a file and then reads slowly, so it gets a piece at a time.
const LONGEST_PIECE: u64 = 4 << 20;

pub(crate) fn respond(request: &HeaderMap, file: OpenFile) -> Response {
    let size = file.size;
    let body = |range: Range<u64>| {
        ([(header::CONTENT_LENGTH, range.end - range.start)], Body::from_stream(file.stream(range)))
    };
    let asked = request.get(header::RANGE).and_then(|range| range.to_str().ok());
    match asked.and_then(|asked| piece(asked, size)) {
        Some(piece) => {
            let range = format!("bytes {}-{}/{size}", piece.start, piece.end - 1);
            (StatusCode::PARTIAL_CONTENT, [(header::CONTENT_RANGE, range)], body(piece)).into_response()
        }
        None => ([(header::ACCEPT_RANGES, "bytes")], body(0..size)).into_response(),
    }
}

/// `None` for anything but one range that holds a byte. A server may answer those with the whole.
fn piece(asked: &str, size: u64) -> Option<Range<u64>> {
    let (start, end) = match asked.strip_prefix("bytes=")?.split_once('-')? {
        ("", count) => (size.saturating_sub(count.parse().ok()?), size),
        (first, "") => (first.parse().ok()?, size),
        (first, last) => (first.parse().ok()?, size.min(last.parse::<u64>().ok()?.saturating_add(1))),
    };
    (start < end).then(|| start..end.min(start + LONGEST_PIECE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_range_is_served_and_any_other_is_ignored() {
        for (asked, wanted) in
            [("0-1", Some(0..2)), ("4-", Some(4..10)), ("-3", Some(7..10)), ("8-99", Some(8..10))]
        {
            assert_eq!(piece(&format!("bytes={asked}"), 10), wanted, "{asked}");
        }
        for asked in ["10-", "5-4", "-0", "0-1,4-5", "x-"] {
            assert_eq!(piece(&format!("bytes={asked}"), 10), None, "{asked}");
        }
        assert_eq!(piece("bytes=1-", u64::MAX), Some(1..1 + LONGEST_PIECE));
    }
}
