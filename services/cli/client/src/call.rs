//! Runs one of the catalog's commands and delivers its result.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use agentic_html_catalog::{ApiError, Command};
use agentic_html_proto::v1::ErrorCode;
use serde_json::Value as Json;

use crate::{
    client::Client, desktop, endpoint::content, failure::Failure, files, notes_export, output::Output,
    render, spelling::synopsis, wait,
};

#[derive(Debug)]
pub struct Call {
    pub command: &'static Command,
    pub arguments: Json,
    /// Where the bytes in the reply go.
    pub out: Option<PathBuf>,
}

pub async fn run(
    Call { command, arguments, out }: Call,
    client: &Client,
    output: Output,
) -> Result<(), Failure> {
    let is_zip = command.name == "export_version" && arguments["format"] == "zip";
    if is_zip && out.is_none() && !output.json && io::stdout().is_terminal() {
        return Err(ApiError::invalid("--out", "is needed, as a terminal cannot show a zip").into());
    }
    if command.name == "export_tenant" && !output.json {
        return print_all_rows(async |arguments| client.call(command, arguments).await, arguments, output)
            .await;
    }
    let sandbox_warning = client.sandbox_warning();
    let mut data = match command.name.as_str() {
        "wait_for_submission" if arguments.get("timeout_s").is_none() => {
            wait::until_submission(client, command, arguments, output).await?
        }
        "export_annotations" if !output.json => {
            let export = notes_export::all_pages(client, command, arguments);
            output
                .with_progress(&command.title(), export)
                .await
                .map_err(|failure| with_usage(failure, command))?
        }
        _ if output.json => client.call(command, arguments).await?,
        _ => {
            let call = async {
                client.call(command, arguments).await.map_err(|failure| with_usage(failure, command))
            };
            if command.waits { call.await? } else { output.with_progress(&command.title(), call).await? }
        }
    };
    // A picture has no place for warnings, nor has every reply to which a hosted server's client adds some.
    let is_picture = command.name.ends_with("screenshot");
    if !output.json && (is_picture || command.method.output().get_field_by_name("warnings").is_none()) {
        let warnings =
            data.as_object_mut().and_then(|fields| fields.shift_remove("warnings")).unwrap_or_default();
        for warning in render::items(&warnings) {
            output.status(&format!(
                "warning: {}",
                render::plain(warning).replace(render::is_unsafe_to_print, " ")
            ));
        }
    }
    // Under `--json` a refused change to a sketch is data, as on every transport.
    if let (false, Some(refusal)) = (output.json, data["error"].as_str().filter(|_| data["ok"] == false)) {
        return Err(Failure::new(ErrorCode::InvalidParams, refusal));
    }
    if let ("preview_html" | "create_sketch", Some(url)) = (command.name.as_str(), data["url"].as_str()) {
        desktop::offer(url, output);
        if let Some(warning) = sandbox_warning {
            output.status(warning);
        }
    }
    if let Some(reason) = data["reason"].as_str().filter(|_| out.is_some() && data["available"] == false) {
        return Err(Failure::new(ErrorCode::RenderFailed, format!("No file was written. {reason}")));
    }
    match (out, command.name.as_str()) {
        (Some(path), _) if path == Path::new("-") => output.document(&content(&data)?),
        (Some(path), _) => save(data, &path, output),
        (None, "export_version" | "export_sketch") if !output.json => output.document(&content(&data)?),
        (None, "export_annotations") if !output.json => {
            output.document(data["content"].as_str().unwrap_or_default().as_bytes())
        }
        (None, _) => output.data(&data, |text| render::reply(text, command, &data)),
    }
}

/// Prints every page of an export, one row a line.
pub async fn print_all_rows(
    call: impl AsyncFn(Json) -> Result<Json, Failure>,
    mut arguments: Json,
    output: Output,
) -> Result<(), Failure> {
    loop {
        let mut page = call(arguments.clone()).await?;
        let rows = page["rows"].as_array().into_iter().flatten();
        output.document(rows.map(|row| format!("{row}\n")).collect::<String>().as_bytes())?;
        arguments["cursor"] = page["next_cursor"].take();
        if arguments["cursor"].is_null() {
            return Ok(());
        }
    }
}

/// The server names a parameter, and a person also needs to see where it is typed.
fn with_usage(failure: Failure, command: &Command) -> Failure {
    match failure.code() {
        "INVALID_PARAMS" => {
            failure.followed_by(&format!("\n\nUsage: agentic-html {} [OPTIONS]", synopsis(command)))
        }
        _ => failure,
    }
}

/// Writes the bytes to `path`, which takes their place in the data.
fn save(mut data: Json, path: &Path, output: Output) -> Result<(), Failure> {
    let bytes = content(&data)?;
    files::write_atomically(path, &bytes)?;
    if let Some(fields) = data.as_object_mut() {
        fields
            .retain(|name, _| !["content_base64", "content", "data_url", "napkin"].contains(&name.as_str()));
        fields.insert("path".into(), path.to_string_lossy().into());
    }
    output.data(&data, |text| text.line(format!("Wrote {} bytes to {}", bytes.len(), path.display())))
}
