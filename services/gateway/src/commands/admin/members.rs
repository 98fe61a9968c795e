use agentic_html_proto::v1::*;
use agentic_html_store::{self as store, AccountWrite, Credential, Credentials, Grant, Hash};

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

async fn set_member(cx: Cx, request: SetMemberRequest) -> Result<SetMemberResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    if let Some(earlier) = account.earlier_reply().await? {
        return Ok(SetMemberResponse { member: member(earlier) });
    }
    let (email, role) = (checked_email(&request.email)?, roles::stored(request.role())?);
    let (id, members) = (member_id(&email), account.credentials(Credentials::Members).await?);
    let (grant, before) = (Grant::Member { role }, members.iter().find(|member| member.id == id));
    match before {
        Some(same) if same.grant == grant => return Ok(SetMemberResponse { member: member(same.clone()) }),
        None if members.len() >= MOST_MEMBERS => {
            return Err(ApiError::limit(
                "members",
                format!("A tenant may have {MOST_MEMBERS} members. Remove one first."),
            ));
        }
        _ => {}
    }
    let new = Credential::new(id.clone(), email, Hash::random(), grant, account.store().now());
    // Either signs them out. Their links stay only if they could make them again.
    let end = if role >= store::KeyRole::Agent { AccountWrite::RevokeSecrets } else { AccountWrite::Revoke };
    let mut writes = vec![end(id), AccountWrite::Credential(new.clone())];
    writes.extend(before.and_then(|before| account.keeping_an_admin(before)));
    account.commit(writes, &new.id, &new).await?;
    Ok(SetMemberResponse { member: member(new) })
}

async fn list_members(cx: Cx, request: ListMembersRequest) -> Result<ListMembersResponse> {
    let stored = Account::named(&cx, request.tenant_id.as_deref())?.credentials(Credentials::Members).await?;
    let mut members: Vec<_> = stored.into_iter().filter_map(member).collect();
    members.sort_by(|one, other| one.email.cmp(&other.email));
    Ok(ListMembersResponse { members })
}

async fn remove_member(cx: Cx, request: RemoveMemberRequest) -> Result<RemoveMemberResponse> {
    let (account, id) = (Account::named(&cx, request.tenant_id.as_deref())?, request.member_id);
    if account.earlier_reply::<()>().await?.is_none() {
        let Some(member) =
            account.credentials(Credentials::Members).await?.into_iter().find(|it| it.id == id)
        else {
            let message = format!("There is no member {}. list_members lists them.", quoted(&id));
            return Err(ApiError::new(ErrorCode::MemberNotFound, message));
        };
        let writes = [AccountWrite::Revoke(id.clone())].into_iter().chain(account.keeping_an_admin(&member));
        account.commit(writes.collect(), &id, &()).await?;
    }
    Ok(RemoveMemberResponse { success: true })
}
