use agentic_html_engine::Diff;
use agentic_html_files::{FileId, FileKind};
use agentic_html_model::SourceChange;

use crate::{Result, Session, Snapshot, app, site::plain_path};

/// The others are only named.
const FILES_COMPARED: usize = 1000;

#[derive(Default)]
pub struct Comparison {
    /// Each file that differs. The diff of one that is not text is empty.
    pub files: Vec<(String, Diff)>,
    /// What agents lose, or are told wrongly, in the later pages' annotations.
    pub warnings: Vec<String>,
}

/// Every file, or `only` that one. Of two sessions' versions, only the pages that they opened at.
pub async fn compare(
    session: &Session,
    earlier: &Snapshot,
    later: &Snapshot,
    only: Option<&str>,
) -> Result<Comparison> {
    let (other, only, mut comparison) = (session.at(earlier.id), only.map(plain_path), Comparison::default());
    let record = session.record().await?;
    app::refuse_guest(session, &record)?;
    let is_wanted = |path: &String| only.as_ref().is_none_or(|only| only == path);
    let pairs: Vec<_> = match earlier.id.session == later.id.session {
        true => earlier
            .files
            .differences(&later.files)
            .into_iter()
            .filter(is_wanted)
            .map(|path| (path.clone(), path))
            .collect(),
        false => vec![(earlier.entry.clone(), later.entry.clone())],
    };
    let is_next = later.version.compared_with().map(|before| later.id.session.id(before)) == Some(earlier.id);
    if is_next && !session.call.is_guest && record.file.is_some() {
        let sources = session.contents().edits(&session.key, later.id.part).await?.sources;
        for (path, SourceChange { before, after }) in
            sources.into_iter().filter(|(path, _)| is_wanted(path)).collect::<Vec<_>>()
        {
            let read = async |file: Option<_>| {
                session.contents().read_file(&session.key, &file.unwrap_or_default()).await
            };
            let (old, new) = (read(before).await?, read(after).await?);
            comparison.files.push((path, session.cores().run(move || Diff::of_bytes(&old, &new)).await?));
        }
    }

    for (number, (old_path, path)) in pairs.into_iter().enumerate() {
        let pages = match later.kind_of(&path) {
            FileKind::Page if number < FILES_COMPARED && record.dev_server().is_none() => other
                .usable_document(earlier, &old_path)
                .await?
                .zip(session.usable_document(later, &path).await?),
            _ => None,
        };
        let diff = if let Some((old, new)) = pages {
            let size = old.bytes().len().max(new.bytes().len());
            let (diff, warnings) = session
                .cores()
                .run_over(size, move || (Diff::between(&old, &new), old.agent_warnings(&new)))
                .await?;
            comparison.warnings.extend(warnings);
            diff
        } else if number < FILES_COMPARED && FileId::Held(path.clone()).can_be_merged() {
            let (old, new) =
                (other.read_or_empty(earlier, &old_path).await?, session.read_or_empty(later, &path).await?);
            session.cores().run_over(old.len().max(new.len()), move || Diff::of_bytes(&old, &new)).await?
        } else {
            Diff::default()
        };
        comparison.files.push((path, diff));
    }
    Ok(comparison)
}
