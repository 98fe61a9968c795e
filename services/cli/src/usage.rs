//! Clap's refusals as ours.

use agentic_html_catalog::ApiError;
use agentic_html_proto::v1::ErrorCode;
use clap::error::{ContextKind, ContextValue, ErrorKind};

pub(crate) fn usage_error(error: &clap::Error) -> ApiError {
    let code = match error.kind() {
        ErrorKind::InvalidSubcommand => ErrorCode::UnknownTool,
        _ => ErrorCode::InvalidParams,
    };
    let text = error.render().to_string();
    let typed = ApiError::new(code, text.trim_start_matches("error: ").trim_end());
    match culprit(error) {
        Some(parameter) => typed.with(|details| details.parameter = Some(parameter)),
        None => typed,
    }
}

/// The flag that an error is about, as a parameter's name.
pub(crate) fn culprit(error: &clap::Error) -> Option<String> {
    let ContextValue::String(argument) = error.get(ContextKind::InvalidArg)? else { return None };
    Some(argument.strip_prefix("--")?.split([' ', '=', '[']).next()?.replace('-', "_"))
}
