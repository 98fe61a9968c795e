import { ApiError, Commands } from "../core/api.js";

/** @import { Me } from "./types.js" */

/** Who the browser's cookie says this is. */
export class Account extends Commands {
  constructor() {
    super("/team/");
  }

  /** @returns {Promise<Me>} */
  me() {
    return this.request("me");
  }

  signOut() {
    return this.request("sign-out", {});
  }
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError && error.code !== "OFFLINE")
    return error.message.replaceAll("`", "");
  console.warn(error);
  return "The server did not answer. Please try again.";
}
