//! How far the change that was made for one note reaches.

use std::collections::BTreeSet;

use agentic_html_model::{Id, NoteNo};

use crate::{Result, Session, chain::standing::Answer, site};

pub struct Reach {
    /// The files that were changed for this note, and not for others in the same version.
    pub files: BTreeSet<String>,
    /// The pages that are among them, or that use one.
    pub pages: Vec<String>,
}

pub async fn reach(session: &Session, id: Id<NoteNo>) -> Result<Reach> {
    let (state, mut files, mut sources) = (session.state().await?, BTreeSet::new(), Vec::new());
    for version in state.sent_note(id)?.note.answers().collect::<Vec<_>>() {
        let answer = Answer::load(session, &state, id.part, version).await?;
        // A guest is not told the names of the project's other files.
        sources.extend(answer.sources().map(|(path, _)| path).filter(|_| !session.call.is_guest));
        files.extend(answer.paths);
    }
    let pages = site::pages_using(session, &state.record, &*session.head(&state).await?, &files).await?;
    files.extend(sources);
    files.retain(|_| !session.call.is_guest || state.record.dev_server().is_none());
    Ok(Reach { files, pages })
}
