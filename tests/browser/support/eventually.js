import { setTimeout as sleep } from "node:timers/promises";

export const TIMEOUT_MS = 60_000;

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(40);
    }
  }
}
