//! Versions, and the record of who did what.

use agentic_html_catalog::{spelling, typed_to_json};
use agentic_html_proto::v1::*;

use super::{
    fields::fields,
    text::{CAUTION, Text},
    words::{counted, time},
};

const PATHS_NAMED: usize = 3;

pub(super) fn versions(text: &mut Text, reply: &GetVersionHistoryResponse) {
    text.table(reply.versions.iter().map(|version| {
        let mark = match &reply.graph {
            Some(graph) if graph.current_id == version.id => "latest",
            _ if version.fork => "fork",
            _ => "",
        };
        [
            version.id.clone(),
            version.version.clone(),
            time(version.timestamp),
            spelling(version.origin().as_str_name()).into(),
            counted(version.html_size, "byte", "bytes"),
            counted(version.annotation_count, "note", "notes"),
            mark.into(),
            changed_files(version),
        ]
    }));
}

fn changed_files(version: &Version) -> String {
    let named = &version.paths[..version.paths.len().min(PATHS_NAMED)];
    match (version.file_count as usize).saturating_sub(named.len()) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

pub(super) fn activity(text: &mut Text, reply: &GetActivityResponse) {
    if reply.events.is_empty() {
        text.line("No events.");
    }
    let row =
        |event: &Event| [event.seq.to_string(), time(event.ts), event.r#type.clone(), event.summary.clone()];
    text.table(reply.events.iter().map(row));
    if reply.has_more {
        more_after(text, reply.last_seq);
    }
}

pub(super) fn run(text: &mut Text, reply: &GetRunResponse) {
    reply.run.iter().for_each(|run| fields(text, &typed_to_json(run)));
    text.table(reply.steps.iter().map(|step| {
        [
            step.seq.to_string(),
            time(step.ts),
            spelling(step.kind().as_str_name()).into(),
            step.summary.clone(),
        ]
    }));
    if let Some(last) = reply.steps.last().filter(|_| reply.has_more) {
        more_after(text, last.seq.into());
    }
}

fn more_after(text: &mut Text, seq: u64) {
    text.parts(&[(CAUTION, &format!("There is more: add --after-seq {seq}"))]);
}
