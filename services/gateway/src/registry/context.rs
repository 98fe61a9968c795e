//! What a handler knows of its call.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use agentic_html_accounts::Account;
use agentic_html_browser::Renderer;
use agentic_html_catalog::Command;
use agentic_html_model::{Admission, Hash, SessionId, ViewerCredential};
use agentic_html_proto::v1::{ErrorCode, Role};
use agentic_html_session::{
    Address, Call, Error, Session, Sessions,
    site::{self, Page},
};
use agentic_html_store::StoreError;
use prost::Message;
use prost_reflect::DynamicMessage;
use tokio::time::Instant;

use super::Gateway;
use crate::{CallError, caller::Caller};

/// An id is echoed in its refusal, and no real one is longer.
const LONGEST_ID: usize = 100;

pub(crate) struct Context {
    pub(crate) gateway: Arc<Gateway>,
    pub(crate) caller: Caller,
    pub(crate) call: Call,
    /// The first session that the call named.
    used: OnceLock<SessionId>,
}

impl Context {
    pub(crate) fn new(gateway: Arc<Gateway>, caller: Caller) -> Self {
        let call = Call::new(caller.tenant.clone(), caller.principal.clone());
        let call = Call { is_guest: caller.is_guest(), ..call };
        Self { gateway, caller, call, used: OnceLock::new() }
    }

    /// Takes the fields that many commands share out of `request`, and returns the rest encoded.
    pub(super) fn of_command(
        gateway: Arc<Gateway>,
        command: &'static Command,
        caller: Caller,
        mut request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<(Arc<Self>, Vec<u8>), CallError> {
        let text = |request: &DynamicMessage, name| {
            Some(request.get_field_by_name(name)?.as_str()?.to_owned()).filter(|text| !text.is_empty())
        };
        let idempotency_key = text(&request, "idempotency_key");
        request.clear_field_by_name("idempotency_key");
        let arguments = request.encode_to_vec();

        let mut context = Self::new(gateway, caller);
        let (principal, name) = (context.caller.principal.author.id.as_bytes(), command.name.as_bytes());
        if command.mutates {
            let is_audited = context.gateway.settings.is_hosted() || command.is_admin();
            context.call.audited_as = is_audited.then_some(&command.name);
            context.call.fingerprint = Hash::of_parts(&[principal, name, &arguments]);
            context.call.idempotency_key = idempotency_key.map(|key| context.key_of(command, &key));
            context.call.run = text(&request, "run_id").map(|run| context.parse(&run)).transpose()?;
        }
        context.call.run_token = text(&request, "run_token").map(|token| Hash::of(token.as_bytes()));
        if let Some(deadline) = timeout.and_then(|timeout| Instant::now().checked_add(timeout)) {
            context.call.deadline = context.call.deadline.min(deadline);
        }
        Ok((Arc::new(context), arguments))
    }

    /// One of the caller's idempotency keys, which is no other caller's or command's.
    pub(crate) fn key_of(&self, command: &Command, key: &str) -> Hash {
        Hash::of_parts(&[self.caller.principal.author.id.as_bytes(), command.name.as_bytes(), key.as_bytes()])
    }

    pub(crate) fn sessions(&self) -> &Sessions {
        &self.gateway.sessions
    }

    pub(crate) fn renderer(&self) -> &Renderer {
        &self.gateway.sessions.renderer
    }

    /// The caller's handle on the session that an id names.
    pub(crate) fn at(&self, address: impl Address) -> Session {
        self.sessions().session(&self.call, address)
    }

    /// See [`site::page`].
    pub(crate) async fn page(
        &self,
        version: &str,
        path: Option<&str>,
        selector: Option<&str>,
    ) -> Result<(Session, Page), CallError> {
        let version = self.id(version)?;
        let session = self.at(version);
        let page = site::page(&session, version, path, selector).await?;
        Ok((session, page))
    }

    /// The caller's own tenant.
    pub(crate) fn account(&self) -> Account<'_> {
        Account {
            store: &*self.gateway.store,
            tenant: self.caller.tenant.clone(),
            call: &self.call,
            credential: self.caller.key,
            // An operator's command line does not know whether the nodes have a sign-in.
            members_can_sign_in: self.gateway.identity.is_some() || self.caller.role == Role::Operator,
        }
    }

    /// The viewer whose studio is calling, as it is now.
    pub(crate) async fn admission(&self) -> Result<Admission, CallError> {
        let visit = self.caller.visit.as_ref().ok_or(StoreError::Revoked)?;
        let found = self.gateway.store.viewer(ViewerCredential::Secret(visit.viewer)).await?;
        Ok(found.ok_or(StoreError::Revoked)?)
    }

    /// Reads an id. One that is malformed, or out of the caller's scope, is one that does not exist.
    pub(crate) fn id<A: Address>(&self, text: &str) -> Result<A, CallError> {
        let id: A = self.parse(text)?;
        self.mark_used(id.session());
        Ok(id)
    }

    /// [`Context::id`], without making its session the one last used.
    pub(crate) fn parse<A: Address>(&self, text: &str) -> Result<A, CallError> {
        let in_scope = |id: &A| self.caller.scope.is_none_or(|scope| scope == id.session());
        let not_found = || Error::NotFound { kind: A::KIND, id: text.chars().take(LONGEST_ID).collect() };
        Ok(text.parse().ok().filter(in_scope).ok_or_else(not_found)?)
    }

    pub(crate) fn optional_id<A: Address>(&self, text: Option<&str>) -> Result<Option<A>, CallError> {
        text.map(|text| self.id(text)).transpose()
    }

    /// The session named, or else the one last used.
    pub(crate) async fn session(&self, text: Option<&str>) -> Result<SessionId, CallError> {
        let named = self.optional_id(text)?.or(self.caller.scope);
        if self.gateway.settings.is_hosted() {
            return named.ok_or_else(|| CallError::invalid("session_id", "is required"));
        }
        if let Some(session) = named.or_else(|| self.gateway.recent.of(&self.caller)) {
            return Ok(session);
        }
        let latest = self.gateway.store.sessions(&self.call.tenant, 0, 1).await?.pop();
        let none = || {
            CallError::new(
                ErrorCode::PreviewSessionNotFound,
                "There is no session yet. preview_html opens one.",
            )
        };
        latest.map(|(session, _)| session).ok_or_else(none)
    }

    pub(crate) fn mark_used(&self, session: SessionId) {
        self.used.get_or_init(|| session);
    }

    pub(crate) fn forget_session(&self, session: SessionId) {
        self.gateway.recent.forget(session);
    }

    /// A studio's calls do not count, or an open tab would keep moving the command line's default.
    pub(super) fn remember_session(&self) {
        if let Some(&session) =
            self.used.get().filter(|_| self.caller.scope.is_none() && !self.gateway.settings.is_hosted())
        {
            self.gateway.recent.remember(&self.caller, session);
        }
    }
}
