export type Role = "viewer" | "reviewer" | "agent" | "admin";

export interface Me {
  has_sign_in: boolean;
  name: string | null;
  teams: { tenant_id: string; name: string; role: Role }[];
}

export interface Key {
  key_id: string;
  name: string;
  role: Role;
  expires_at?: string;
}

export interface Tenant {
  name: string;
  usage: { sessions: number; bytes: number };
  quotas: Partial<
    Record<"sessions" | "bytes" | "calls_per_minute" | "renders_per_hour" | "open_streams", number>
  >;
}

export interface Replies {
  get_tenant: { tenant: Tenant };
  list_share_links: {
    links: { link_id: string; session_id: string; name: string; expires_at: string }[];
  };
  create_share_link: { url: string };
  revoke_share_link: unknown;
  list_api_keys: { keys: Key[] };
  create_api_key: { api_key: string };
  rotate_api_key: { api_key: string };
  revoke_api_key: unknown;
  list_members: { members: { member_id: string; email: string; role: Role }[] };
  set_member: unknown;
  remove_member: unknown;
}
