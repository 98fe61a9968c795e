// What each command takes and returns, by its name.

import type { components } from "../../codegen/openapi.js";

export type Schemas = components["schemas"];

export type Command = keyof Schemas["Commands"];
export type Arguments<Name extends Command> = Schemas["Commands"][Name]["arguments"];
export type Reply<Name extends Command> = Schemas["Commands"][Name]["reply"];

/** The server refuses an unknown argument, which TypeScript alone notices only in a literal. */
export type Exact<Name extends Command, Given> = Given &
  Record<Exclude<keyof Given, keyof Arguments<Name>>, never>;
