//! The commands against a hosted server, which knows no files and no "session last used".
//!
//! Both are kept on this side, in the project's data folder, so the same commands work as they do
//! locally.

pub(crate) mod connection;
pub(crate) mod hosted;
mod link;
mod memory;
mod mirror;
mod named_files;
mod preview;
mod sources;

use std::{pin::pin, time::Duration};

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_files::model::SessionId;
use agentic_html_proto::v1::{RecordEditResponse, WaitForSubmissionResponse};
use serde_json::Value as Json;

use self::{
    connection::Connection,
    hosted::Hosted,
    memory::{Last, Memory},
    mirror::{Mirror, When},
};
use crate::{failure::Failure, hosted_server::HostedServer, project::Project};

/// How often a wait brings the file and the session level.
const WATCH: Duration = Duration::from_secs(2);
const BUILD_FIRST: &str = " A hosted server sees only the files that the site's pages load. After an edit to \
    another, such as Sass or a template, build the site and call again.";

#[derive(Clone, Debug)]
pub(crate) struct Remote {
    connection: Connection,
    memory: Memory,
    project: Project,
}

impl Remote {
    pub(crate) fn new(
        project: &Project,
        server: HostedServer,
        identity: Option<String>,
    ) -> Result<Self, Failure> {
        let memory = Memory::new(project, &server);
        Ok(Self { connection: Connection::new(server, identity)?, memory, project: project.clone() })
    }

    pub(crate) async fn call(&self, command: &Command, arguments: Json) -> Result<Json, Failure> {
        // A mistake gets the server's own error before any file is read.
        catalog::from_json(&command.input(), arguments.clone())?;
        if command.name == "preview_html" && text_in(&arguments, "file_path").is_some() {
            let opened = self.preview(catalog::typed_from_json(arguments)?).await?;
            return Ok(catalog::typed_to_json(&opened));
        }
        match self.call_in_step(command, &arguments).await {
            Err(refusal)
                if refusal.details().parameter() == "session_id"
                    && text_in(&arguments, "session_id").is_none() =>
            {
                self.call_on_last(command, arguments, self.memory.last(Last::Session).ok_or(refusal)?).await
            }
            outcome => outcome,
        }
    }

    /// If the session last used is a page, a sketch's command goes to the sketch last used.
    async fn call_on_last(
        &self,
        command: &Command,
        mut arguments: Json,
        last: SessionId,
    ) -> Result<Json, Failure> {
        arguments["session_id"] = last.to_string().into();
        let sketch = match self.call_in_step(command, &arguments).await {
            Err(refusal) if refusal.code() == "WRONG_DOCUMENT_KIND" && is_for_sketches(command) => {
                self.memory.last(Last::Sketch).ok_or(refusal)?
            }
            outcome => return outcome,
        };
        arguments["session_id"] = sketch.to_string().into();
        let data = self.connection.call(command, &arguments).await?;
        // The page stays the session last used, unless the call has made another.
        if let Some(made) = session_in(&data).filter(|&session| session != sketch) {
            self.memory.set_last(Last::Session, made)?;
        }
        Ok(data)
    }

    /// Sends an outside edit before the call, and writes the files after it.
    async fn call_in_step(&self, command: &Command, arguments: &Json) -> Result<Json, Failure> {
        let session = session_named(command, arguments).filter(|_| !command.is_admin());
        let mirror = session
            .filter(|&session| self.memory.has_link(session))
            .map(|session| self.mirror(session, text_in(arguments, "run_token")));
        let Some(mirror) = mirror else {
            let data = self.connection.call(command, arguments).await?;
            self.remember(command, arguments, &data)?;
            return Ok(data);
        };
        if command.name == "delete_session" {
            return self.delete(&mirror, command, arguments).await;
        }
        let changes_page = command.method.output().get_field_by_name("write_back").is_some();
        let is_recording = command.name == "record_edit";

        // Only a change must not go ahead on a page that the file has left behind. But sync_source is
        // how a conflict is settled.
        let mut before = mirror.level(When::Edited).await;
        let must_be_level = is_recording || (changes_page && command.name != "sync_source");
        if let Some(failure) = before.failure.take().filter(|_| must_be_level) {
            return Err(failure);
        }
        let arguments = &mirror.prepare(command, arguments).await?;
        let call = self.connection.call(command, arguments);
        let outcome =
            if command.name == "wait_for_submission" { watching(&mirror, call).await } else { call.await };
        let outcome = match outcome {
            Err(empty) if is_recording && empty.code() == "PATCH_EMPTY" => {
                return Err(empty.followed_by(BUILD_FIRST));
            }
            Err(refusal) if refusal.code() != "BASE_VERSION_STALE" => return Err(refusal),
            outcome => outcome,
        };

        // Any call may be the last, and a reviewer's own edits have no other way to the file.
        let mut after = mirror.level(When::EitherChanged).await;
        let mut data = outcome?;
        self.remember(command, arguments, &data)?;
        if changes_page && arguments["fork"] != true {
            after.amend(&mut data);
        }
        // The call has succeeded, whatever becomes of the sources.
        let about_sources =
            follow_sources(&mirror, command, arguments, &data).await.unwrap_or_else(|failure| {
                Some(format!("Undo will leave an edit in sources such as Sass. {}", failure.message()))
            });
        warn(&mut data, before.into_warnings().chain(after.into_warnings()).chain(about_sources));
        Ok(data)
    }

    /// The files get the session's last edits first, as there will be no other copy.
    async fn delete(
        &self,
        mirror: &Mirror<'_>,
        command: &Command,
        arguments: &Json,
    ) -> Result<Json, Failure> {
        let mut levelled = mirror.level(When::EitherChanged).await;
        if let Some(failure) = levelled.failure.take() {
            if failure.code() == "SOURCE_CONFLICT" || mirror.has_edits_to_write().await? {
                return Err(failure);
            }
            levelled.failure = Some(failure);
        }
        let mut data = self.connection.call(command, arguments).await?;
        self.remember(command, arguments, &data)?;
        warn(&mut data, levelled.into_warnings());
        Ok(data)
    }

    fn mirror(&self, session: SessionId, run_token: Option<&str>) -> Mirror<'_> {
        let Self { connection, memory, project } = self;
        Mirror {
            project,
            memory,
            hosted: Hosted { connection, session, run_token: run_token.map(Into::into) },
        }
    }

    fn remember(&self, command: &Command, arguments: &Json, data: &Json) -> Result<(), Failure> {
        // The reply comes first, as it names the page that was made of a sketch.
        let used = session_in(data).or_else(|| session_named(command, arguments));
        let Some(used) = used.filter(|_| !command.is_admin()) else { return Ok(()) };
        if command.name == "delete_session" {
            return self.memory.forget(used);
        }
        // Reading from a server is no reason to make a data folder.
        if !command.mutates && !self.project.has_data() {
            return Ok(());
        }
        if is_for_sketches(command) {
            let named = session_in(arguments);
            self.memory.set_last(Last::Sketch, named.unwrap_or(used))?;
        }
        self.memory.set_last(Last::Session, used)
    }
}

fn is_for_sketches(command: &Command) -> bool {
    command.profile.as_deref() == Some("sketch")
}

fn text_in<'a>(object: &'a Json, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str()
}

fn session_in(object: &Json) -> Option<SessionId> {
    SessionId::named_by(text_in(object, "session_id")?)
}

/// The ids that route a call each name its session.
fn session_named(command: &Command, arguments: &Json) -> Option<SessionId> {
    let routing = command.parameters().iter().filter(|field| field.rules.routes);
    let mut ids =
        routing.flat_map(|field| [&field.name, &field.rules.alias]).filter_map(|name| arguments.get(name));
    ids.find_map(|id| SessionId::named_by(id.get(0).unwrap_or(id).as_str()?))
}

/// In the reply itself, since an MCP client sees nothing else.
fn warn(data: &mut Json, warnings: impl IntoIterator<Item = String>) {
    let Some(fields) = data.as_object_mut() else { return };
    for warning in warnings.into_iter().map(Json::from) {
        if let Json::Array(said) = fields.entry("warnings").or_insert(Json::Array(Vec::new()))
            && !said.contains(&warning)
        {
            said.push(warning);
        }
    }
}

/// Returns what to tell the caller.
async fn follow_sources(
    mirror: &Mirror<'_>,
    command: &Command,
    arguments: &Json,
    data: &Json,
) -> Result<Option<String>, Failure> {
    match command.name.as_str() {
        "wait_for_submission" => {
            let waited: WaitForSubmissionResponse = catalog::read_reply(data)?;
            if waited.submitted {
                mirror.with_ledger(|ledger, link, site| ledger.receive(link, site, &waited)).await?;
            }
            Ok(None)
        }
        "record_edit" => {
            let request = catalog::typed_from_json(arguments.clone())?;
            let RecordEditResponse { new_version_id, .. } = catalog::read_reply(data)?;
            mirror
                .with_ledger(|ledger, link, site| ledger.record(link, site, &request, &new_version_id))
                .await
        }
        _ => Ok(None),
    }
}

/// Follows the files both ways until `wait` ends. What goes wrong is met again, and told, after it.
async fn watching<T>(mirror: &Mirror<'_>, wait: impl Future<Output = T>) -> T {
    let mut wait = pin!(wait);
    loop {
        if let Ok(outcome) = tokio::time::timeout(WATCH, &mut wait).await {
            return outcome;
        }
        if mirror.link().is_ok_and(|link| link.base.file.watch) {
            mirror.level(When::EitherChanged).await;
        }
    }
}
