import type { Schemas } from "../core/commands.js";

export type Key = Schemas["ApiKey"];
export type Role = Key["role"];

/** The answer of `/team/me`, which is not a command. */
export interface Me {
  has_sign_in: boolean;
  name: string | null;
  teams: { tenant_id: string; name: string; role: Role }[];
}
