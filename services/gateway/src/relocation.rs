//! A project's sessions in a new home: a copy of the project, or a tenant of a hosted server.

use std::path::Path;

use agentic_html_files::Site;
use agentic_html_model::{AuditEntry, SessionKey, TenantId};
use agentic_html_store::{AccountWrite, Accounts, Commit, Store, StoreError, Write};

use crate::{
    CallError,
    caller::Caller,
    storage::{connect_postgres, open_sqlite},
};

/// Ends every link, viewer and extra port of the project's own reviews. They stay open, and get new
/// links when next asked for. The project's server must not be running.
pub async fn end_local_links(project: &Path) -> Result<(), CallError> {
    let store = open_sqlite(project)?;
    for (key, _) in store.open_sessions().await? {
        let Some((epoch, mut record)) = store.claim(&key).await? else { continue };
        if let Some(review) = &mut record.review {
            review.port = None;
        }
        let writes = vec![Write::Session(Box::new(record)), Write::RevokeViewers];
        store.commit(&key, epoch, Commit { writes, ..Commit::default() }).await?;
    }
    Ok(())
}

/// Copies every session that the tenant lacks, each whole or not at all, and returns how many it
/// copied and how many were there already. The project's server must not be running.
pub async fn move_into_tenant(
    project: &Path,
    database_url: &str,
    bucket: Option<&str>,
    tenant: &str,
) -> Result<(usize, usize), CallError> {
    let target = connect_postgres(database_url, bucket).await?;
    let (source, local, tenant) = (open_sqlite(project)?, TenantId::local(), TenantId::new(tenant));
    target.tenant(&tenant).await?.ok_or(StoreError::NoTenant)?;

    let mut sessions = source.sessions(&local, 0, u32::MAX).await?;
    // A running app's session holds the project's source, and needs this machine's dev server.
    sessions.retain(|(_, record)| record.dev_server().is_none());
    let (total, mut copied) = (sessions.len(), 0);
    for (session, mut record) in sessions.into_iter().rev() {
        // A hosted server follows no file and opens no port. The page keeps its place among its assets.
        if let Some(site) = record.file.take().map(|file| Site::of(project, &file)) {
            (record.project, record.page_path) = (Some(site.as_uploaded()), Some(site.entry));
        }
        if let Some(review) = &mut record.review {
            review.port = None;
        }
        if target.tenant_of(session).await?.is_some() {
            let copy = target.session(&SessionKey { tenant: tenant.clone(), session }).await?;
            if copy.is_none_or(|copy| copy.updated_at < record.updated_at) {
                let fault = format!(
                    "cannot take {session}, which was moved before, to another tenant or without its latest changes. Keep this project's copy"
                );
                return Err(CallError::invalid("tenant_id", fault));
            }
        }
        if source
            .copy_session(&SessionKey { tenant: local.clone(), session }, record, &target, &tenant)
            .await?
        {
            let (actor, subject) = (Caller::local(None).principal.author, Some(session.to_string()));
            let entry = AuditEntry { at: target.now(), actor, command: "move_to_tenant".into(), subject };
            target.administer(&tenant, vec![AccountWrite::Audit(entry)]).await?;
            copied += 1;
        }
    }
    Ok((copied, total - copied))
}
