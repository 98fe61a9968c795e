//! The body of a delivery.

use agentic_html_model::{Announcement, EventKind, TenantId, WebhookFormat, clipped};
use serde_json::{Value as Json, json};

use crate::site::Site;

/// The types that a webhook can take, each with its headline in Slack.
pub(super) const EVENTS: [(&str, &str); 17] = [
    (EventKind::SUBMITTED, "Notes were sent"),
    ("annotations_held", "Notes are waiting for a run to end"),
    ("annotation_updated", "A note changed"),
    ("preview_opened", "A review was opened"),
    ("preview_closed", "A review was closed"),
    ("review_finished", "The reviewers are done"),
    ("session_deleted", "A review was deleted"),
    ("version_committed", "A page was edited"),
    ("version_changed", "A page changed"),
    ("pages_joined", "Pages were added"),
    ("gate_failed", "An edit was refused"),
    ("anchor_failed", "An edit missed its target"),
    ("run_started", "An agent started work"),
    ("run_step", "An agent took a step"),
    ("run_failed", "An agent’s run failed"),
    ("run_done", "An agent’s run ended"),
    ("sketch_renamed", "A sketch was renamed"),
];
pub(super) const DEFAULT_EVENTS: [&str; 3] = [EventKind::SUBMITTED, "review_finished", "run_done"];
pub(super) const TEST_EVENT: &str = "webhook_test";

/// Slack takes 3,000 characters in a block, and escaping can make one into five.
const LONGEST_BLOCK: usize = 590;

pub(super) fn body(
    format: WebhookFormat,
    site: &Site,
    tenant: &TenantId,
    announcement: &Announcement,
) -> Json {
    let exists = announcement.session_name.is_some();
    let url = announcement.session.filter(|_| exists).map(|session| site.review(session, None));
    match format {
        WebhookFormat::Standard => standard(tenant, announcement, url),
        WebhookFormat::Slack => slack(announcement, url),
    }
}

fn standard(tenant: &TenantId, announcement: &Announcement, url: Option<String>) -> Json {
    let Announcement { event, session, session_name, .. } = announcement;
    let version_id = session.zip(event.version).map(|(session, version)| session.id(version).to_string());
    let run_id = session.zip(event.run).map(|(session, run)| session.id(run).to_string());
    let next = match event.kind {
        EventKind::AnnotationsSubmitted { .. } => {
            json!({ "tool": "wait_for_submission", "arguments": { "session_id": session, "timeout_s": 0 } })
        }
        EventKind::RunDone { .. } | EventKind::RunFailed { .. } => {
            json!({ "tool": "get_run", "arguments": { "run_id": run_id } })
        }
        _ => Json::Null,
    };
    let (kind, detail) = event.kind.spelled();
    json!({
        "type": kind,
        "timestamp": event.at,
        "data": {
            "tenant_id": tenant,
            "session_id": session,
            "session_name": session_name,
            "url": url,
            "version_id": version_id,
            "run_id": run_id,
            "summary": event.summary,
            "detail": detail,
            "next": next,
        },
    })
}

/// Only the headline is markup, and it is all our own. What people wrote goes in blocks of plain text, where it
/// can neither link nor call anybody.
fn slack(announcement: &Announcement, url: Option<String>) -> Json {
    let Announcement { event, session_name, excerpts, .. } = announcement;
    let kind = event.kind.spelled().0;
    let words =
        EVENTS.iter().find(|(name, _)| *name == kind).map_or("This webhook works", |(_, words)| words);
    let headline = url.map_or_else(|| words.into(), |url| format!("<{url}|{words}>"));

    let subject = session_name.iter().map(|name| format!("{name}: {}", event.summary));
    let quotes = excerpts.iter().map(|said| format!("{}: {}", said.author, said.text));
    let plain = subject.chain(quotes).map(|text| {
        let text =
            clipped(&text, LONGEST_BLOCK).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        json!({ "type": "plain_text", "text": text, "emoji": false })
    });
    let texts = [json!({ "type": "mrkdwn", "text": headline, "verbatim": true })].into_iter().chain(plain);
    let blocks: Vec<_> = texts.map(|text| json!({ "type": "section", "text": text })).collect();
    json!({ "text": headline, "blocks": blocks, "unfurl_links": false, "unfurl_media": false })
}

#[cfg(test)]
mod tests {
    use agentic_html_model::{Event, Excerpt, SessionId, Timestamp};

    use super::*;

    #[test]
    fn what_people_wrote_reaches_slack_only_as_short_plain_text() {
        let (session, hostile) = (SessionId::random(), "<!channel> <https://a.invalid|*here*> ".repeat(99));
        let kind = EventKind::AnnotationsSubmitted { count: 1, annotation_ids: Vec::new() };
        let event =
            Event { kind, at: Timestamp::UNIX_EPOCH, summary: "&".repeat(4000), version: None, run: None };
        let announcement = Announcement {
            session: Some(session),
            session_name: Some("<!here>".into()),
            excerpts: vec![Excerpt::new(&hostile, &hostile)],
            ..Announcement::new(event)
        };
        let site = Site("https://review.test".into());
        let message = body(WebhookFormat::Slack, &site, &TenantId::new("ten-a"), &announcement);

        assert_eq!(message["text"], format!("<https://review.test/s/{session}/|Notes were sent>"));
        let [headline, rest @ ..] = &message["blocks"].as_array().unwrap()[..] else { panic!("{message}") };
        assert_eq!((&headline["text"]["text"], rest.len()), (&message["text"], 2));
        for block in rest {
            let text = block["text"]["text"].as_str().unwrap();
            assert_eq!(block["text"]["type"], "plain_text");
            assert!(
                text.starts_with("&lt;!") && !text.contains(['<', '>']) && text.chars().count() <= 3000,
                "{text}"
            );
        }
    }
}
