//! Prints the OpenAPI document that `npm run types` turns into the studio's types.

use std::io;

fn main() -> serde_json::Result<()> {
    serde_json::to_writer(io::stdout().lock(), &agentic_html_catalog::studio_openapi())
}
