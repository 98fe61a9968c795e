//! Empties inline source maps, which hold the text of the files that a script was made from.

use memchr::memmem;

const MARK: &[u8] = b"sourceMappingURL=data:";
/// Room for the mark, a media type and the first bytes of the map.
const LONGEST_START: usize = 96;
/// How `{` begins in each encoding. Code that only mentions the mark goes on otherwise.
const MAP_STARTS: [&[u8]; 3] = [b"ey", b"ew", b"%7B"];

#[derive(Default)]
pub(super) struct MapFilter {
    held: Vec<u8>,
    is_in_map: bool,
}

impl MapFilter {
    /// `None` is the end.
    pub(super) fn filter(&mut self, chunk: Option<&[u8]>) -> Vec<u8> {
        self.held.extend(chunk.unwrap_or_default());
        let (mut out, mut rest) = (Vec::new(), &self.held[..]);
        loop {
            if self.is_in_map {
                let end =
                    rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+/=%._-".contains(byte));
                (rest, self.is_in_map) = (&rest[end.unwrap_or(rest.len())..], end.is_none());
            }
            let unfinished = (1..MARK.len()).rev().find(|&length| rest.ends_with(&MARK[..length]));
            let mark = memmem::find(rest, MARK).unwrap_or(rest.len() - unfinished.unwrap_or(0));
            out.extend(&rest[..mark]);
            rest = &rest[mark..];
            if rest.is_empty() || rest.len() < LONGEST_START && chunk.is_some() {
                break;
            }
            let comma = rest.iter().take(LONGEST_START).position(|&byte| byte == b',');
            let map =
                comma.map(|at| at + 1).filter(|&at| MAP_STARTS.iter().any(|it| rest[at..].starts_with(it)));
            let (start, after) = rest.split_at(map.unwrap_or(1));
            out.extend(start);
            (rest, self.is_in_map) = (after, map.is_some());
        }
        self.held = rest.to_vec();
        out
    }
}

pub(super) fn without_maps(text: &str) -> String {
    let mut maps = MapFilter::default();
    String::from_utf8_lossy(&[maps.filter(Some(text.as_bytes())), maps.filter(None)].concat()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_goes_and_code_about_maps_stays_however_they_are_cut() {
        let (start, map) =
            ("sourceMappingURL=data:application/json;base64,", "eyJzb3VyY2VzQ29udGVudCI6".repeat(9));
        let script =
            |map: &str| format!("/{start}/.test(a); css = \"/*# {start}{map} */\"\n//# {start}{map}\nsource");
        for size in [1, 5, 100, 1000] {
            let (mut maps, whole) = (MapFilter::default(), script(&map));
            let chunks = whole.as_bytes().chunks(size).map(Some).chain([None]);
            let kept: Vec<_> = chunks.flat_map(|chunk| maps.filter(chunk)).collect();
            assert_eq!(String::from_utf8_lossy(&kept), script(""), "in chunks of {size}");
        }
    }
}
