use agentic_html_files::FileKind;
use agentic_html_model::Place;

use crate::{Result, Session, Snapshot};

const MOST_PLACES: usize = 50;
const PLACES_IN_A_FILE: usize = 10;
const BYTES_SEARCHED: u64 = 64 << 20;

/// The lines of the version's stylesheets and scripts, or of a running app's sources, that hold `words`, in any case.
pub async fn find_text(session: &Session, snapshot: &Snapshot, words: &str) -> Result<Vec<Place>> {
    let is_app = session.dev_server().await?.is_some();
    let is_searched = |path: &str| match snapshot.kind_of(path) {
        FileKind::Stylesheet | FileKind::Script => true,
        _ => is_app && path != snapshot.entry,
    };
    let files = snapshot.files.iter().filter(|(path, _)| is_searched(path));
    // A site's own files are small, and its libraries large.
    let mut files: Vec<_> = files.map(|(path, file)| (file.size, path)).collect();
    files.sort_unstable();

    let (mut places, mut searched) = (Vec::new(), 0);
    for (size, path) in files {
        searched += size;
        if searched > BYTES_SEARCHED || places.len() >= MOST_PLACES {
            break;
        }
        let (bytes, words) = (session.read(snapshot, path).await?, words.trim().to_ascii_lowercase());
        let lines = session.cores().run_over(bytes.len(), move || {
            let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
            let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(&words));
            lines.map(|(number, _)| number).take(PLACES_IN_A_FILE).collect::<Vec<_>>()
        });
        places.extend(lines.await?.into_iter().map(|line| Place { path: path.into(), line }));
    }
    Ok(places)
}
