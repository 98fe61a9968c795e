// Turns the OpenAPI document on standard input into the studio's types.
// With `--check` it writes nothing, and fails if the committed file is stale.

import fs from "node:fs";
import { json } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";

const TARGET = new URL("openapi.d.ts", import.meta.url);
const HEADER = "// Generated from the protos by `npm run types`. Do not edit.\n\n";

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const schemaOf = (body) => body.content["application/json"].schema;

/** Every route is the same POST, so one table by name says it all in a fraction of the lines. */
function commandTable(paths) {
  const rows = Object.values(paths).map(({ post: { operationId, requestBody, responses } }) => [
    operationId,
    object({ arguments: schemaOf(requestBody), reply: schemaOf(responses[200]).properties.data }),
  ]);
  return object(Object.fromEntries(rows));
}

const { openapi, info, paths, components } = await json(process.stdin);
const schemas = { Commands: commandTable(paths), ...components.schemas };
const nodes = await openapiTS(
  { openapi, info, components: { schemas } },
  // An argument that has a default may be left out.
  { defaultNonNullable: false },
);
const types = HEADER + astToString(nodes, { formatOptions: { removeComments: true } });

if (!process.argv.includes("--check")) {
  fs.writeFileSync(TARGET, types);
} else if (fs.readFileSync(TARGET, "utf8") !== types) {
  console.error("The studio's types are stale. Renew them with `npm run types`.");
  process.exitCode = 1;
}
