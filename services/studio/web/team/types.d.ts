import type { Schemas } from "../core/commands.js";

export type Key = Schemas["ApiKey"];
export type Role = Key["role"];

/** The answer of `/team/me`, which is not a command. */
export interface Me {
  has_sign_in: boolean;
  name: string | null;
  teams: { tenant_id: string; name: string; role: Role }[];
  /** The review that was asked about, if it belongs to one of those. */
  review: { tenant_id: string; open: boolean } | null;
}

/** The answer of `/team/key`. */
export interface KeyHolder {
  name: string;
  team: Me["teams"][number];
}

/** What an MCP client asks for. Each team has the role that the client would get in it. */
export interface AgentRequest extends Pick<Me, "name" | "teams"> {
  client_name: string;
  host: string;
  is_local: boolean;
}

/** One that the member has connected. */
export interface Agent {
  id: string;
  name: string;
  role: Role;
  expires_at: string;
}
