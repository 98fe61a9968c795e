// A sign-in ends on the team's page. One that an agent's request began goes on from there to that request.

const KEY = "agentic-html:agent-request";

export function rememberRequest() {
  sessionStorage.setItem(KEY, location.search);
}

/** Whether this tab had one, and is now leaving for it. */
export function resumeRequest() {
  const query = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  if (query) location.replace(`/oauth/authorize${query}`);
  return Boolean(query);
}
