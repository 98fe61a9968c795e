// The agents that this member has connected.

import { Commands } from "../core/api.js";
import { h } from "../ui/dom.js";
import { ask, list, rowButton, section, when } from "./parts.js";

/** @import { Agent } from "./types.js" */

class Agents extends Commands {
  /** @returns {Promise<Agent[]>} */
  list() {
    return this.request("agents");
  }

  /** @param {string} id */
  disconnect(id) {
    return this.request(`agents/${id}/disconnect`, {});
  }
}

/** @param {Commands} team */
export function agentSection(team) {
  const agents = new Agents(team.base);
  /** @param {Agent} agent */
  const disconnect = ({ id, name }) =>
    ask(`Disconnect ${name}?`, [h("p", {}, "Its calls stop working at once.")], "Disconnect", () =>
      agents.disconnect(id).then(reload),
    );
  const { element, reload } = section("Your agents", async () => {
    const rows = (await agents.list()).map((agent) => ({
      title: agent.name,
      detail: `As ${agent.role}, until ${when(agent.expires_at)}`,
      actions: [rowButton("Disconnect", agent.name, () => disconnect(agent))],
    }));
    return list(rows, `To connect one, give it the MCP address ${location.origin}/mcp.`);
  });
  return element;
}
