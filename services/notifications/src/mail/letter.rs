//! The words of a mail. It is plain text, in which what people wrote can start no line of its own.

use agentic_html_model::{Hash, Notice, NoticeKind, SessionId, clipped};
use agentic_html_store::Batch;

use crate::site::Site;

const LONGEST_NAME: usize = 60;

pub(super) struct Letter {
    /// The same if the same mail is sent again, so that a mailbox can show it once.
    pub(super) id: Hash,
    pub(super) subject: String,
    pub(super) body: String,
    pub(super) unsubscribe: Option<String>,
}

impl Letter {
    /// Anyone with a link can have this sent to any address, so none of its words are theirs.
    pub(super) fn invitation(site: &Site, token: &str) -> Self {
        let host = site.host();
        let body = format!(
            "Someone who is reviewing a page at {host} asked for replies to their notes to be sent to this address.\n\n\
             If that was you, confirm it:\n{}\n\n\
             If not, do nothing. No replies will be sent.\n",
            site.subscribe(token)
        );
        Self {
            id: Hash::random(),
            subject: format!("Confirm your address for {host}"),
            body,
            unsubscribe: None,
        }
    }

    /// `None` for an empty batch. `token` admits a guest to their review.
    pub(super) fn digest(site: &Site, batch: &Batch, token: Option<&str>) -> Option<Self> {
        let notices = || batch.notices.iter().map(|(_, notice)| notice);
        let lead = notices().find(|notice| notice.kind == NoticeKind::Question).or(notices().next())?;
        let mut subject = format!("{} on {}", headline(lead), name(&lead.session_name));
        if batch.total > 1 {
            subject += &format!(", and {} more", batch.total - 1);
        }

        let mut reviews: Vec<(SessionId, String)> = Vec::new();
        for notice in notices() {
            let (_, text) = match reviews.iter().position(|(session, _)| *session == notice.session) {
                Some(index) => &mut reviews[index],
                None => {
                    reviews.push_mut((notice.session, format!("On “{}”:\n\n", name(&notice.session_name))))
                }
            };
            *text += &entry(notice);
        }
        let section =
            |(session, text)| format!("{text}Open the review:\n{}\n\n", site.review(session, token));
        let mut body: String = reviews.into_iter().map(section).collect();
        if let left_out @ 1.. = batch.total.saturating_sub(batch.notices.len() as u64) {
            body += &format!("And {left_out} more.\n\n");
        }
        if token.is_some() {
            body += "That link lets its holder review in your name, so keep it to yourself.\n\n";
        }
        let unsubscribe = site.unsubscribe(&batch.subscriber.token);
        body +=
            &format!("-- \nAnswer in the review, not by e-mail. To get no more of these:\n{unsubscribe}\n");

        let id = format!("{} {} {}", batch.subscriber.id(), batch.notices.first()?.0, batch.total);
        // A mail program would decode what follows these two.
        let subject = subject.replace("=?", "= ?");
        Some(Self { id: Hash::of(id.as_bytes()), subject, body, unsubscribe: Some(unsubscribe) })
    }
}

fn headline(notice: &Notice) -> String {
    let deed = match notice.kind {
        NoticeKind::Reply => "replied",
        NoticeKind::Mention => "mentioned you",
        NoticeKind::Question => "has a question",
        NoticeKind::Done => "dealt with a note",
        NoticeKind::RunCommitted => "finished its work",
        NoticeKind::RunFailed => "could not finish its work",
        NoticeKind::RunCancelled => "was stopped",
    };
    format!("{} {deed}", name(&notice.said.author))
}

fn entry(notice: &Notice) -> String {
    let about = notice.note.as_ref().map(|note| format!(" (note: “{}”)", one_line(note))).unwrap_or_default();
    let quote: String = notice.said.text.lines().map(|line| format!("> {}\n", one_line(line))).collect();
    format!("* {}{about}\n{quote}\n", headline(notice))
}

fn name(text: &str) -> String {
    clipped(&one_line(text), LONGEST_NAME)
}

/// Without line breaks, controls, or the marks that would turn our own words around.
fn one_line(text: &str) -> String {
    let is_gap = |letter: char| {
        letter.is_whitespace()
            || letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use agentic_html_model::{Excerpt, Subscriber, Timestamp};

    use super::*;

    #[test]
    fn what_people_wrote_starts_no_line_and_a_question_leads() {
        let hostile = "A\r\nBcc: eve\rBcc\u{2028}Bcc\u{85}Bcc\u{202e} =?utf-8?q?x?=";
        let session = SessionId::random();
        let notice = |kind| {
            let (said, note) = (Excerpt::new(hostile, hostile), Some(hostile.into()));
            (Hash::random(), Notice { kind, session, session_name: hostile.into(), said, note })
        };
        let batch = Batch {
            subscriber: Subscriber::member("member-a", "ada@example.com", "Ada"),
            notices: vec![notice(NoticeKind::Reply), notice(NoticeKind::Question)],
            total: 5,
            oldest: Timestamp::UNIX_EPOCH,
        };
        let Letter { subject, body, .. } =
            Letter::digest(&Site("https://review.test".into()), &batch, None).unwrap();

        let name = "A Bcc: eve Bcc Bcc Bcc = ?utf-8?q?x?=";
        assert_eq!(subject, format!("{name} has a question on {name}, and 4 more"));
        assert!(
            !body.contains("\nBcc") && !body.contains(['\r', '\u{85}', '\u{2028}', '\u{202e}']),
            "{body}"
        );
        assert_eq!(body.matches(&format!("\nhttps://review.test/s/{session}/\n")).count(), 1);
        assert!(body.contains("And 3 more."), "{body}");
    }
}
