//! `agentic-html check`: keeps a pull request's review level with its build, and says whether it is settled.
//!
//! All that it knows is on the server, so it works from a fresh checkout and writes no file.

mod review;
mod update;
mod verify;

use std::{path::PathBuf, process::ExitCode};

use agentic_html_catalog::{ApiError, typed_to_json};
use agentic_html_files::BuiltSite;
use agentic_html_proto::v1::*;
use serde_json::json;

use self::{review::Review, update::Update, verify::Verified};
use crate::{
    failure::Failure,
    hosted_server::HostedServer,
    output::Output,
    remote::connection::Connection,
    render::{BAD, GOOD, PLAIN},
};

/// Every error exits with 1.
const UNSETTLED: u8 = 2;

#[derive(Debug, clap::Args)]
#[group(id = "check")]
pub struct Options {
    /// The folder of the built site, or one page
    path: PathBuf,
    /// Finds the same review in every run, such as acme/site#12
    #[arg(long, allow_hyphen_values = true)]
    name: String,
    /// What the team's inbox calls a new review [default: the name]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Also render this build and the review's first, and fail if something broke since
    #[arg(long)]
    verify: bool,
    /// Print a link that admits whoever reads it, and not only members who sign in
    #[arg(long)]
    guest_link: bool,
}

pub async fn run(
    options: &Options,
    server: Option<HostedServer>,
    output: Output,
) -> Result<ExitCode, Failure> {
    let local = || ApiError::invalid("--server", "is needed, as the review must outlive this checkout");
    let connection = Connection::new(server.ok_or_else(local)?, None)?;
    let site = BuiltSite::read(&options.path, connection.limits().await?).await?;
    let review = Review::open(&connection, &options.name, options.title.as_deref(), &site).await?;
    let (update, summary) = (update::send(&review, &site).await?, review.summary().await?);
    let verified = match options.verify {
        true => verify::since_first_build(&review, &summary.latest_version_id).await?,
        false => Verified::default(),
    };

    let reasons = [reasons(&summary, &update), verified.reasons].concat();
    let mut warnings = site.warnings;
    if let Update::Replaced(edits) = &update {
        warnings.push(format!("This build took the place of edits that were made in the review. {edits}"));
    }
    warnings.extend(verified.warnings);
    // Anyone may read the log of a public project's build.
    let url = if options.guest_link { &review.url } else { review.url.split('?').next().unwrap_or_default() };

    let data = json!({
        "passed": reasons.is_empty(),
        "url": url,
        "session_id": summary.session_id,
        "version_id": summary.latest_version_id,
        "open_notes": summary.open_notes,
        "verification": verified.verification.as_ref().map(typed_to_json),
        "reasons": reasons,
        "warnings": warnings,
    });
    output.data(&data, |text| {
        text.field("review", url);
        text.warnings(&warnings);
        reasons.iter().for_each(|reason| text.parts(&[(BAD, "not settled"), (PLAIN, reason)]));
        if reasons.is_empty() {
            text.parts(&[(GOOD, "settled"), (PLAIN, "No note is open, and no verdict has failed.")]);
        }
    })?;
    Ok(if reasons.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(UNSETTLED) })
}

/// They quote no note, since a CI runner obeys some lines of its log, and a guest can write any.
fn reasons(summary: &SessionSummary, update: &Update) -> Vec<String> {
    let notes = match summary.open_notes {
        0 => None,
        1 => Some("1 note is open.".into()),
        count => Some(format!("{count} notes are open.")),
    };
    let edit =
        summary.failed_verdict.as_ref().map(|summary| format!("An edit failed its verification. {summary}"));
    let files = match update {
        Update::Level | Update::Replaced(_) => None,
        Update::Lacks(edits) => Some(format!("This build lacks edits that were made in the review. {edits}")),
        Update::Locked => Some(
            "An agent is editing the review, so this build was not sent. Run again when it is done.".into(),
        ),
    };
    [notes, edit, files].into_iter().flatten().collect()
}
