//! The commands against a hosted server, which knows no files and no "session last used".
//!
//! Both are kept on this side, in the project's data folder, so the same commands work as they do
//! locally.

mod link;
mod memory;
mod mirror;
mod server;

use std::time::Duration;

use agentic_html_files::{FileSource, LocalPage, Terms};
use agentic_html_gateway::{
    ApiError,
    catalog::{self, Command},
};
use agentic_html_session::Limits;
use agentic_html_store::SessionId;
use serde_json::{Value as Json, json};

pub(crate) use self::server::{Options, Server};
use self::{
    memory::{Last, Memory},
    mirror::{BOTH_CHANGED, Mirror},
    server::Connection,
};
use crate::{failure::Failure, output::Output, project::Project};

/// How often a wait brings the file and the session level.
const WATCH: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) struct Remote {
    connection: Connection,
    memory: Memory,
    project: Project,
}

impl Remote {
    pub(crate) fn new(project: &Project, server: Server, identity: Option<String>) -> Result<Self, Failure> {
        let memory = Memory::new(project, &server);
        Ok(Self { connection: Connection::new(server, identity)?, memory, project: project.clone() })
    }

    pub(crate) async fn call(&self, command: &Command, arguments: Json) -> Result<Json, Failure> {
        // A mistake gets the server's own error before any file is read.
        catalog::from_json(&command.input(), arguments.clone())?;
        if command.name == "preview_html" && arguments["file_path"].is_string() {
            return self.preview(arguments).await;
        }
        match self.call_in_step(command, &arguments).await {
            Err(refusal)
                if refusal.0["details"]["parameter"] == "session_id" && arguments["session_id"].is_null() =>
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

    /// Takes in an outside edit before the call, and writes the file after it.
    async fn call_in_step(&self, command: &Command, arguments: &Json) -> Result<Json, Failure> {
        let session = session_in(arguments).filter(|_| !command.is_admin());
        let mirror = session
            .filter(|&session| self.memory.has_link(session))
            .map(|session| self.mirror(session, arguments));
        let Some(mirror) = mirror else {
            let data = self.connection.call(command, arguments).await?;
            self.remember(command, arguments, &data)?;
            return Ok(data);
        };
        let changes_page = command.method.output().get_field_by_name("write_back").is_some();
        let is_wait = command.name == "wait_for_submission";

        // Only a change must not go ahead on a page that the file has left behind.
        match mirror.push().await {
            Err(failure) if changes_page => return Err(failure),
            Ok(true) => Output::new(false).status(&format!("warning: {BOTH_CHANGED}")),
            _ => {}
        }
        let call = self.connection.call(command, arguments);
        let mut data = if is_wait { watching(&mirror, call).await? } else { call.await? };
        self.remember(command, arguments, &data)?;
        if changes_page || is_wait {
            mirror.pull().await.tell(&mut data);
        }
        Ok(data)
    }

    fn mirror(&self, session: SessionId, arguments: &Json) -> Mirror<'_> {
        Mirror { remote: self, session, run_token: arguments["run_token"].clone() }
    }

    fn remember(&self, command: &Command, arguments: &Json, data: &Json) -> Result<(), Failure> {
        // The reply comes first, as it names the page that was made of a sketch.
        let used = session_in(data).or_else(|| session_in(arguments));
        let Some(used) = used.filter(|_| !command.is_admin()) else { return Ok(()) };
        if command.name == "delete_session" {
            return self.memory.forget(used);
        }
        // Reading from a server is no reason to make a data folder.
        if !command.mutates && !self.project.has_data() {
            return Ok(());
        }
        if is_for_sketches(command) {
            let named = arguments["session_id"].as_str().and_then(SessionId::named_by);
            self.memory.set_last(Last::Sketch, named.unwrap_or(used))?;
        }
        self.memory.set_last(Last::Session, used)
    }

    /// Uploads a file and its assets, or resumes the session that it has.
    async fn preview(&self, mut arguments: Json) -> Result<Json, Failure> {
        let mut take =
            |name| arguments.as_object_mut().and_then(|fields| fields.shift_remove(name)).unwrap_or_default();
        let path = |value: Json| value.as_str().map(Into::into);
        let terms = Terms {
            root: path(take("root")),
            watch: take("watch").as_bool(),
            write_back: take("write_back").as_bool(),
        };
        let source =
            FileSource { path: path(take("file_path")).unwrap_or_default(), terms, may_leave_project: true };
        if let Some(name) =
            ["html", "html_base64", "assets", "page_path"].into_iter().find(|name| !arguments[name].is_null())
        {
            return Err(ApiError::invalid(name, "does not go with `file_path`").into());
        }
        let (file, name) = LocalPage::find(&self.project.root, &source, Limits::default().of_files()).await?;

        let _alone = self.memory.lock("opening").await?;
        let mut resumed = None;
        for session in self.memory.sessions_of(&file.path) {
            match self.mirror(session, &json!({})).resume(&source.terms, &file).await {
                // It may be another tenant's, so its link stays.
                Err(gone) if gone.code() == "PREVIEW_SESSION_NOT_FOUND" => {}
                outcome => {
                    resumed = Some(outcome?);
                    break;
                }
            }
        }
        let data = match resumed {
            Some(data) => data,
            None => {
                if arguments["name"].is_null() {
                    arguments["name"] = name.into();
                }
                Mirror::open(self, file, arguments).await?
            }
        };
        session_in(&data).map_or(Ok(()), |session| self.memory.set_last(Last::Session, session))?;
        Ok(data)
    }
}

fn is_for_sketches(command: &Command) -> bool {
    command.profile.as_deref() == Some("sketch")
}

/// Every id names its session.
fn session_in(object: &Json) -> Option<SessionId> {
    let fields =
        object.as_object()?.iter().filter(|(name, _)| !matches!(name.as_str(), "tenant_id" | "key_id"));
    let mut ids = fields.filter(|(name, _)| name.ends_with("_id") || name.starts_with("version_"));
    ids.find_map(|(_, id)| SessionId::named_by(id.as_str()?))
}

/// Follows the file both ways until `wait` ends. A round that is cut short is finished by the next.
async fn watching<T>(mirror: &Mirror<'_>, wait: impl Future<Output = T>) -> T {
    let watch = async {
        loop {
            tokio::time::sleep(WATCH).await;
            if mirror.is_watched() {
                mirror.pull().await;
            }
        }
    };
    tokio::select! {
        outcome = wait => outcome,
        never = watch => never,
    }
}
