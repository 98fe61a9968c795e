use agentic_html_proto::v1::*;
use agentic_html_store::{AccountWrite, Credential, Grant, Hash};

use super::{Account, Cx, Result, present, roles};
use crate::{ApiError, catalog::quoted, hosting::member_id, registry::Handlers};

const MOST_MEMBERS: usize = 10_000;
const LONGEST_ADDRESS: usize = 254;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(set_member).with(list_members).with(remove_member)
}

fn member(member: Credential) -> Option<Member> {
    let Grant::Member { role } = member.grant else { return None };
    let (role, created_at) = (roles::shown(role).into(), present::time(member.created_at));
    Some(Member { member_id: member.id, email: member.name, role, created_at })
}

fn checked_email(email: &str) -> Result<String> {
    let email = email.trim().to_ascii_lowercase();
    let has_parts =
        email.rsplit_once('@').is_some_and(|(name, domain)| !name.is_empty() && !domain.is_empty());
    let is_plain = email.len() <= LONGEST_ADDRESS
        && !email.contains(|letter: char| letter.is_whitespace() || letter.is_control());
    (has_parts && is_plain)
        .then_some(email)
        .ok_or_else(|| ApiError::invalid("email", "must be an e-mail address"))
}

impl Account<'_> {
    async fn members(&self) -> Result<Vec<Member>> {
        Ok(self.credentials().await?.into_iter().filter_map(member).collect())
    }
}

async fn set_member(cx: Cx, request: SetMemberRequest) -> Result<SetMemberResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    if let Some(earlier) = account.earlier_reply().await? {
        return Ok(SetMemberResponse { member: member(earlier) });
    }
    let (email, role) = (checked_email(&request.email)?, roles::stored(request.role())?);
    let (id, members) = (member_id(&email), account.members().await?);
    match members.iter().find(|member| member.member_id == id) {
        Some(same) if same.role == request.role => {
            return Ok(SetMemberResponse { member: Some(same.clone()) });
        }
        None if members.len() >= MOST_MEMBERS => {
            return Err(ApiError::limit(
                "members",
                format!("A tenant may have {MOST_MEMBERS} members. Remove one first."),
            ));
        }
        _ => {}
    }
    let new = Credential {
        // The same each time, so that two calls at once make one member.
        secret: Hash::of_parts(&[b"member", account.tenant.as_str().as_bytes(), id.as_bytes()]),
        id: id.clone(),
        name: email,
        grant: Grant::Member { role },
        created_at: account.store().now(),
        expires_at: None,
        superseded: false,
    };
    account
        .commit(vec![AccountWrite::Revoke(id), AccountWrite::Credential(new.clone())], &new.id, &new)
        .await?;
    Ok(SetMemberResponse { member: member(new) })
}

async fn list_members(cx: Cx, request: ListMembersRequest) -> Result<ListMembersResponse> {
    let mut members = Account::named(&cx, request.tenant_id.as_deref())?.members().await?;
    members.sort_by(|one, other| one.email.cmp(&other.email));
    Ok(ListMembersResponse { members })
}

async fn remove_member(cx: Cx, request: RemoveMemberRequest) -> Result<RemoveMemberResponse> {
    let (account, id) = (Account::named(&cx, request.tenant_id.as_deref())?, request.member_id);
    if account.earlier_reply::<()>().await?.is_none() {
        if account.members().await?.iter().all(|member| member.member_id != id) {
            let message = format!("There is no member {}. list_members lists them.", quoted(&id));
            return Err(ApiError::new(ErrorCode::MemberNotFound, message));
        }
        account.commit(vec![AccountWrite::Revoke(id.clone())], &id, &()).await?;
    }
    Ok(RemoveMemberResponse { success: true })
}
