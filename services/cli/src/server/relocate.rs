//! `agentic-html move-to-tenant`

use agentic_html_catalog::ApiError;
use agentic_html_client::{
    Failure, Output, Project,
    local::{Record, dismiss, lock_to_own, lock_to_start},
};
use serde_json::json;

#[derive(clap::Args)]
pub(crate) struct Relocation {
    /// The tenant, from `admin tenant create`
    tenant_id: String,

    /// The hosted server's PostgreSQL database
    #[arg(long, env = "AGENTIC_HTML_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: String,
    /// The bucket that the hosted server keeps large files in, if it has one
    #[arg(long, env = "AGENTIC_HTML_BUCKET", hide_env_values = true, value_name = "URL")]
    bucket: Option<String>,
}

/// It shows no secret.
impl std::fmt::Debug for Relocation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Relocation").field("tenant_id", &self.tenant_id).finish_non_exhaustive()
    }
}

impl Relocation {
    pub(crate) async fn run(&self, project: &Project, output: Output) -> Result<(), Failure> {
        if !project.has_data() {
            return Err(ApiError::invalid(
                "project",
                format!("must have sessions, and {} has none", project.root.display()),
            )
            .into());
        }
        // No server may change a session while it is read.
        let _starting = lock_to_start(&project.service_folder()?).await?;
        if let Some(server) = Record::live(project)? {
            dismiss(&server, project).await?;
        }
        let folder = project.service_folder()?;
        let _owning = lock_to_own(&folder).await?;
        let (copied, skipped) = agentic_html_gateway::move_into_tenant(
            &project.root,
            &self.database_url,
            self.bucket.as_deref(),
            &self.tenant_id,
        )
        .await
        .map_err(ApiError::from)?;
        output.data(&json!({ "copied": copied, "already_there": skipped }), |text| {
            text.line(format!("Sessions copied to {}: {copied}. Already there: {skipped}.", self.tenant_id));
            text.line(format!("This project's own copy stays in {} until you delete it.", folder.display()));
        })
    }
}
