//! Puts a picture that the session holds, such as a note's attachment, among the site's files.

use agentic_html_engine::{Diff, Edit, EditKind, FailureCode, Splice};
use agentic_html_files::{FileKind, MOUNT, folded, is_reserved_on_windows, media};
use agentic_html_model::{Hash, Id, Mark, SessionRecord};

use super::report::FileEdit;
use crate::{
    Error, Result, Session, Snapshot,
    chain::{Change, Text},
    cores::blocking,
    images,
};

/// The inner error fails this patch alone.
pub(super) async fn add_file(
    session: &Session,
    record: &SessionRecord,
    base: &Snapshot,
    (index, path, image): (usize, String, Option<Id<Hash>>),
) -> Result<Result<FileEdit, (FailureCode, String)>> {
    let refusal = |reason: String| Ok(Err((FailureCode::ApplyError, reason)));
    let Some(id) = image else {
        return Ok(Err((FailureCode::MissingContent, "add_file needs `image_id`".into())));
    };
    if session.call.is_guest {
        return refusal("a guest cannot add a file".into());
    }
    let image = match images::get(session, id).await {
        Err(missing @ Error::NotFound { .. }) => return refusal(missing.to_string()),
        image => image?,
    };
    let taken = format!("{path} exists, and add_file never overwrites; choose another name");
    if base.files.contains(&path) {
        return refusal(taken);
    }
    // The site may be checked out on any system.
    let wanted = folded(&path);
    if let Some(twin) = base.files.paths().find(|known| folded(known) == wanted) {
        return refusal(format!(
            "{twin} exists, and on Windows and macOS that is {path}; choose another name"
        ));
    }
    if media::named_type_of(path.as_ref()) != Some(image.media_type) {
        return refusal(format!("the picture is {}, so give `path` that extension", image.media_type));
    }
    let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['\0', ':']);
    let is_under_a_file = path.match_indices('/').any(|(end, _)| base.files.contains(&path[..end]));
    let is_plain = path.split('/').all(is_plain) && !is_under_a_file && !path.starts_with(MOUNT);
    let outside = format!(
        "no page could load {path}; choose a path in the site's folder, with no name that starts with a dot"
    );
    if !is_plain || session.site(record).url_of(&path).is_none() {
        return refusal(outside);
    }
    if let Some(name) = path.split('/').find(|name| is_reserved_on_windows(name)) {
        return refusal(format!("Windows allows no file or folder called {name}; choose another name"));
    }
    if record.file.is_some() {
        let (site, path) = (session.site(record), path.clone());
        match blocking(move || (site.is_vacant(&path), site.file_at(&path))).await? {
            (true, _) => {}
            (false, Some(_)) => return refusal(taken),
            (false, None) => return refusal(outside),
        }
    }

    let size = image.bytes.len();
    let mut text = session.cores().run_over(size, || Text::new(FileKind::Image, image.bytes.into())).await?;
    // The splice ties the file to its patch, and so to that patch's note.
    let splices = vec![Splice { new: 0..size, patch: Some(index), ..Splice::default() }];
    (text.edit, text.file.mark) = (Some(Edit { kind: EditKind::Patched, splices }), Some(Mark::Added));
    Ok(Ok(FileEdit::ungated(path, Some(Change::Written(text)), Diff::default())))
}
