// The inbox with what a role may do there: start, share, reopen and delete reviews.

import { Home } from "../core/home.js";
import { h } from "../ui/dom.js";
import { DropTarget } from "../ui/home/drop-target.js";
import { explain } from "./api.js";
import { Inbox } from "./inbox.js";
import { askToShare, linkSection } from "./links.js";
import { ask, rowButton } from "./parts.js";
import { titleOf } from "./review-row.js";
import { usageSection } from "./usage.js";

/** @import { Session } from "../core/types.js" */
/** @import { Team } from "./api.js" */
/** @import { Role } from "./types.js" */

/**
 * @param {Team} team
 * @param {Role} role
 */
export function reviewSections(team, role) {
  const isAdmin = role === "admin";
  if (!isAdmin && role !== "agent") return { inbox: new Inbox(team, () => []).element };

  const usage = isAdmin ? usageSection(team) : undefined;
  const links = linkSection(team, isAdmin);
  const changed = () => Promise.all([inbox.refresh(), links.reload()]);
  /** @param {Session} review */
  const actionsOf = (review) => {
    const [{ session_id }, title] = [review, titleOf(review)];
    const reopen = () =>
      ask(`Reopen ${title}?`, [h("p", {}, "Its earlier links stay ended.")], "Reopen", () =>
        team.call("resume_preview", { session_id }).then(changed),
      );
    const warning = "Its versions, notes and links go for good.";
    const remove = () =>
      ask(`Delete ${title}?`, [h("p", {}, warning)], "Delete", () =>
        team.call("delete_session", { session_id }).then(changed),
      );
    return [
      review.open
        ? rowButton("Share", title, () => askToShare(team, review, links.reload))
        : rowButton("Reopen", title, reopen),
      isAdmin && rowButton("Delete", title, remove),
    ];
  };
  const inbox = new Inbox(team, actionsOf, usage?.reload);

  /** @param {string} address Its token is left out, since they go in under their own name. */
  const enter = (address) => {
    // With a key the review opens in another tab, and this one stays.
    if (!team.admitsByLink) changed();
    return team.open(new URL(address, location.href).pathname);
  };
  const hint = "Your team reviews a copy of it.";
  const upload = new DropTarget(new Home(team), hint, enter, explain);
  return {
    upload: upload.element,
    inbox: inbox.element,
    usage: usage?.element,
    links: links.element,
  };
}
