//! An `admin` command that works straight on a hosted server's database, and needs no server.

use agentic_html_catalog::ApiError;
use agentic_html_client::{
    Failure, Output, Project,
    call::{Call, print_all_rows},
    render,
};
use agentic_html_gateway::{Settings, administer};

use crate::server;

#[derive(Debug)]
pub(crate) struct Database {
    pub(crate) url: String,
    /// Where it keeps large files.
    pub(crate) bucket: Option<String>,
}

pub(crate) async fn run(
    Call { command, arguments, .. }: Call,
    Database { url, bucket }: Database,
    project: &Project,
    output: Output,
) -> Result<(), Failure> {
    let settings = Settings {
        database_url: Some(url),
        bucket,
        ..server::Options::from_environment()?.settings(project, 0)
    };
    let call = async |arguments| {
        Ok(administer(settings.clone(), command, arguments).await.map_err(ApiError::from)?)
    };
    if command.name == "export_tenant" && !output.json {
        return print_all_rows(call, arguments, output).await;
    }
    let data = call(arguments).await?;
    output.data(&data, |text| render::reply(text, command, &data))
}
