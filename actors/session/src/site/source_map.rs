//! From a place in a built stylesheet to the line of its source.

use std::sync::Arc;

use agentic_html_browser::Position;
use agentic_html_engine::{Edit, Stylesheet, original_position};
use agentic_html_files::{Site, read_source, url_from};
use agentic_html_model::{Origin, Place, VersionNo};
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{Result, Session, Snapshot, cores::blocking};

const MAP_BYTES: u64 = 32 << 20;
const VERSIONS_SEARCHED: u32 = 1000;

#[derive(Clone)]
pub(super) struct SourceMap {
    site: Arc<Site>,
    /// Its sources' URLs start from here.
    path: String,
    json: Arc<[u8]>,
    /// The stylesheet as its build wrote it, which is what the map describes.
    built: Arc<Stylesheet>,
    now: Arc<Stylesheet>,
    patches: Arc<Edit>,
}

impl SourceMap {
    /// A map names the project's other files, so a guest gets none.
    pub(super) async fn of(session: &Session, snapshot: &Snapshot, sheet: &str) -> Result<Option<Self>> {
        let (now, state) = (session.stylesheet(snapshot, sheet).await?, session.state().await?);
        if now.source_map_url().is_none() || session.call.is_guest || state.record.file.is_none() {
            return Ok(None);
        }
        // The map on disk is the last build's, whichever version is asked about.
        let heads = session
            .heads_from(&state, VersionNo(state.record.head.0.saturating_sub(VERSIONS_SEARCHED)))
            .await?;
        let is_build = |[before, after]: &&[Arc<Snapshot>; 2]| {
            let has_changed = before.files.digest(sheet) != after.files.digest(sheet);
            has_changed
                && (matches!(after.version.origin, Origin::OutsideEdit | Origin::Assets)
                    || !before.files.contains(sheet))
        };
        let build = heads.array_windows().rfind(is_build).map(|[_, after]| after).or(heads.first());
        let Some(build) = build.filter(|build| build.files.contains(sheet)) else { return Ok(None) };

        let (built, site, sheet) = (
            session.stylesheet(build, sheet).await?,
            Arc::new(session.site(&state.record)),
            sheet.to_owned(),
        );
        blocking(move || {
            let url = built.source_map_url()?;
            let (path, json) = match url.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
                Some((_, encoded)) => (sheet, BASE64_STANDARD.decode(encoded).ok()?),
                None => url_from(&sheet, url)
                    .and_then(|path| Some((path.clone(), read_source(&site, &path, MAP_BYTES)?)))?,
            };
            let patches = Edit::between(built.text().as_bytes(), now.text().as_bytes()).into();
            Some(Self { site, path, json: json.into(), built, now, patches })
        })
        .await
    }

    /// Only a source that is there is named.
    pub(super) async fn source_of(&self, at: Position) -> Result<Option<Place>> {
        let Self { site, path, json, built, now, patches } = self.clone();
        blocking(move || {
            let at = position_at(built.text(), before(&patches, offset_of(now.text(), at)?)?)?;
            let (source, line) = original_position(&json, at.line, at.column)?;
            Some(Place { path: site.source_named(&path, &source)?, line })
        })
        .await
    }
}

/// `None` for a place that the edit wrote.
fn before(edit: &Edit, offset: usize) -> Option<usize> {
    let Some(splice) = edit.splices.iter().rfind(|splice| splice.new.start <= offset) else {
        return Some(offset);
    };
    Some(splice.old.end + offset.checked_sub(splice.new.end)?)
}

fn offset_of(text: &str, Position { line, column }: Position) -> Option<usize> {
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units =
        text[start..].char_indices().flat_map(|(at, letter)| std::iter::repeat_n(at, letter.len_utf16()));
    Some(start + units.nth(column)?)
}

fn position_at(text: &str, offset: usize) -> Option<Position> {
    let before = text.get(..offset)?;
    Some(Position {
        line: before.matches('\n').count(),
        column: before.rsplit('\n').next()?.encode_utf16().count(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_in_a_patched_sheet_leads_to_where_the_build_put_it() {
        let (built, now) =
            ("a{content:'😀';top:0}\nb{left:0}\n", "i{\n  right:0\n}\na{content:'😀';top:0}\nb{left:1px}\n");
        let patches = Edit::between(built.as_bytes(), now.as_bytes());
        let as_built = |line, column| {
            let at = position_at(built, before(&patches, offset_of(now, Position { line, column })?)?)?;
            Some((at.line, at.column))
        };
        assert_eq!([as_built(3, 15), as_built(4, 2), as_built(1, 2)], [Some((0, 15)), Some((1, 2)), None]);
    }
}
