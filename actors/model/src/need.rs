//! What a note waits for, and from whom.

use crate::{Author, Note, NoteState, Side};

/// Every need but [`Need::Approval`] is a pending note's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// An agent has yet to deal with it.
    Work,
    /// The agent has asked a question, or has failed.
    Answer,
    /// A patch named it, and nobody has said that it is done.
    Check,
    /// The agent has resolved it. It lapses when the reviewer finishes the review.
    Approval,
}

impl Need {
    pub const ALL: [Self; 4] = [Self::Work, Self::Answer, Self::Check, Self::Approval];

    /// As it is stored.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Work => "work",
            Self::Answer => "answer",
            Self::Check => "check",
            Self::Approval => "approval",
        }
    }
}

impl Note {
    pub fn need(&self) -> Option<Need> {
        match self.state {
            NoteState::Open => Some(Need::Work),
            NoteState::Asked | NoteState::Failed { .. } => Some(Need::Answer),
            NoteState::Patched => Some(Need::Check),
            NoteState::Resolved => Some(Need::Approval),
            NoteState::Draft | NoteState::Accepted | NoteState::Dropped => None,
        }
    }

    /// The reviewer who spoke last, if it is now their turn.
    pub fn awaited_person(&self) -> Option<&Author> {
        let last_reply = self.replies.iter().rfind(|reply| reply.from == Side::Reviewer);
        let person = last_reply.map_or(&self.author, |reply| &reply.author);
        self.need().filter(|need| *need != Need::Work).map(|_| person)
    }
}
