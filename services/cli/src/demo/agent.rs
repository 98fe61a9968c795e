//! The demo's agent, which answers one note at a time.

use agentic_html_catalog::typed_to_json;
use agentic_html_client::{Client, Failure, Output};
use agentic_html_proto::v1::*;

use super::rules::{ABILITIES, Wish, wish_in};

pub(super) struct Agent {
    pub(super) client: Client,
    pub(super) output: Output,
}

impl Agent {
    pub(super) async fn work(&self) -> Result<(), Failure> {
        loop {
            let waited: WaitForSubmissionResponse =
                self.client.ask(&WaitForSubmissionRequest::default()).await?;
            if waited.finished {
                return Ok(());
            }
            let Some(note) = waited.annotations.first() else { continue };
            match self.answer(note, &waited.version_id).await {
                // The reviewer cancelled the run, or changed the site meanwhile.
                Err(failure) if matches!(failure.code(), "RUN_ALREADY_FINISHED" | "BASE_VERSION_STALE") => {}
                outcome => outcome?,
            }
        }
    }

    async fn answer(&self, note: &Annotation, version: &str) -> Result<(), Failure> {
        let latest = note.replies.iter().rfind(|reply| reply.from() == Side::Reviewer);
        let Wish { mut patches, is_for_all } = wish_in(latest.map_or(&note.comment, |reply| &reply.message));
        if patches.is_empty() {
            return self.ask_back(note, ABILITIES.into()).await;
        }
        // A circled region has the elements under it, and a note on the whole page has none.
        let circled = note.hit_elements.first().map(|element| &*element.selector);
        let selector =
            circled.or(note.anchor_element.as_ref().map(|anchor| &*anchor.selector)).unwrap_or("body");
        for patch in &mut patches {
            patch.annotation_id = Some(note.id.clone());
            if !is_for_all || patch.action() != Action::ModifyStyle {
                patch.selector = selector.into();
                continue;
            }
            match self.rule_of(version, &note.path, selector).await {
                Ok(Some(rule)) => patch.rule = Some(rule),
                Ok(None) => {
                    return self
                        .ask_back(note, "No CSS rule is for this element. Try a button or a card.".into())
                        .await;
                }
                Err(refusal) => {
                    return self
                        .ask_back(note, format!("I could not find its rule. {}", refusal.message()))
                        .await;
                }
            }
        }
        self.apply(note, version, patches).await
    }

    /// A rule that styles the element itself, and so all that are like it.
    async fn rule_of(&self, version: &str, page: &str, selector: &str) -> Result<Option<String>, Failure> {
        let request = GetStylesRequest {
            version_id: version.into(),
            selector: selector.into(),
            path: Some(page.into()),
            ..Default::default()
        };
        let styles: GetStylesResponse = self.client.ask(&request).await?;
        Ok(styles.declarations.into_iter().filter(|found| !found.inherited).find_map(|found| found.rule))
    }

    async fn ask_back(&self, note: &Annotation, message: String) -> Result<(), Failure> {
        let question = ReplyToAnnotationRequest {
            annotation_id: note.id.clone(),
            message,
            ask: true,
            ..Default::default()
        };
        self.client.ask::<ReplyToAnnotationResponse>(&question).await.map(drop)
    }

    async fn apply(&self, note: &Annotation, version: &str, patches: Vec<Patch>) -> Result<(), Failure> {
        let start = StartRunRequest { base_version_id: version.into(), ..Default::default() };
        let StartRunResponse { run_id, .. } = self.client.ask(&start).await?;
        let target = if patches.iter().any(|patch| patch.rule.is_some()) { "a CSS rule" } else { "the page" };
        let step = ReportStepRequest {
            run_id: run_id.clone(),
            kind: StepKind::Tool.into(),
            summary: format!("The demo agent, which has rules and no model, is changing {target}"),
            ..Default::default()
        };
        let _: ReportStepResponse = self.client.ask(&step).await?;

        let change = ApplyPatchRequest {
            version_id: version.into(),
            patches,
            atomic: true,
            resolve: true,
            run_id: Some(run_id.clone()),
            ..Default::default()
        };
        let (status, failure) = match self.client.ask::<ApplyPatchResponse>(&change).await {
            Ok(made) => {
                self.output.data(&typed_to_json(&made), |text| text.diff(&made.diff))?;
                (RunOutcome::Committed, None)
            }
            Err(refusal) => {
                let (message, offending_annotation_ids) = (refusal.message().into(), vec![note.id.clone()]);
                (
                    RunOutcome::Failed,
                    Some(FailureInput { reason: "gate".into(), message, offending_annotation_ids }),
                )
            }
        };
        let ending = FinishRunRequest { run_id, status: status.into(), failure, ..Default::default() };
        self.client.ask::<FinishRunResponse>(&ending).await.map(drop)
    }
}
