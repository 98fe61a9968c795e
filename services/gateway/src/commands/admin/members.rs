use agentic_html_accounts::members;
use agentic_html_model::{Credential, Grant};
use agentic_html_proto::v1::*;

use super::{Cx, Result, account, roles};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(set_member).with(list_members).with(remove_member)
}

fn member(member: Credential) -> Option<Member> {
    let Grant::Member { role } = member.grant else { return None };
    let (role, created_at) = (roles::shown(role).into(), present::time(member.created_at));
    Some(Member { member_id: member.id, email: member.name, role, created_at })
}

async fn set_member(cx: Cx, request: SetMemberRequest) -> Result<SetMemberResponse> {
    let (account, role) = (account(&cx, request.tenant_id.as_deref())?, roles::stored(request.role())?);
    Ok(SetMemberResponse { member: member(members::set(&account, &request.email, role).await?) })
}

async fn list_members(cx: Cx, request: ListMembersRequest) -> Result<ListMembersResponse> {
    let members = members::list(&account(&cx, request.tenant_id.as_deref())?).await?;
    Ok(ListMembersResponse { members: members.into_iter().filter_map(member).collect() })
}

async fn remove_member(cx: Cx, request: RemoveMemberRequest) -> Result<RemoveMemberResponse> {
    members::remove(&account(&cx, request.tenant_id.as_deref())?, &request.member_id).await?;
    Ok(RemoveMemberResponse { success: true })
}
