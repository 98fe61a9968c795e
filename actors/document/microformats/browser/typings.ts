// What TypeScript sees of the package: the functions, and the types that they name.

export * from "./library.js";
export type * from "./types.js";
