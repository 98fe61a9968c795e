use std::{
    collections::HashSet,
    io::{self, Cursor, Write},
    sync::Arc,
};

use agentic_html_files::{FileId, MOUNT};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{Error, Result, Session, Snapshot};

/// The whole version. The same version always gives the same bytes, so it can be fetched in pieces.
pub async fn zip(session: &Session, snapshot: &Snapshot) -> Result<Arc<[u8]>> {
    // A version only ever gains files, when pages join.
    let key = (snapshot.id.part, snapshot.files.paths().count());
    let load = async { pack(session, snapshot).await.map(|zip| (zip.as_slice().into(), zip.len())) };
    session.contents().archives.get_or_load(&session.key, key, load).await
}

async fn pack(session: &Session, snapshot: &Snapshot) -> Result<Vec<u8>> {
    let mut files = Vec::new();
    for path in snapshot.files.paths().collect::<Vec<_>>() {
        files.push((path.to_owned(), session.read(snapshot, path).await?));
    }
    let size = files.iter().map(|(_, bytes)| bytes.len()).sum();
    let pack = move || -> io::Result<Vec<u8>> {
        // A page outside the project may have assets above its folder, and no name in a zip may lead up.
        let most_up = files.iter().map(|(path, _)| path.matches("../").count()).max().unwrap_or(0);
        let (mut archive, mut names) = (ZipWriter::new(Cursor::new(Vec::new())), HashSet::new());
        for (path, bytes) in files {
            let below = "site/".repeat(most_up - path.matches("../").count());
            let name = below + path.strip_prefix(MOUNT).unwrap_or(&path).trim_start_matches("../");
            let is_text = FileId::Held(path.clone()).can_be_merged();
            let method = if is_text { CompressionMethod::Deflated } else { CompressionMethod::Stored };
            if names.insert(name.clone()) {
                archive.start_file(name, SimpleFileOptions::DEFAULT.compression_method(method))?;
                archive.write_all(&bytes)?;
            }
        }
        Ok(archive.finish()?.into_inner())
    };
    session
        .cores()
        .run_over(size, pack)
        .await?
        .map_err(|error| Error::invalid("format", format!("cannot be zip: {error}")))
}
