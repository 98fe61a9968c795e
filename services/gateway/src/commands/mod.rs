//! One handler for each RPC. A handler turns a request into a call on the sessions, and the result
//! into a reply. The rules are theirs.

pub(crate) mod activity;
mod admin;
mod annotations;
mod apps;
mod assets;
mod documents;
mod download;
mod export;
mod files;
mod images;
mod listing;
mod mail;
mod microformats;
mod note_actions;
mod note_input;
mod note_output;
mod patches;
pub(crate) mod review;
mod review_url;
mod runs;
mod sessions;
pub(crate) mod sketch;
mod studio;
mod versions;

use std::{str::FromStr, sync::Arc};

use self::review_url::{opening, review_url};
use crate::{
    CallError,
    registry::{Context, Handlers},
};

type Cx = Arc<Context>;
type Result<T> = std::result::Result<T, CallError>;

pub(crate) fn handlers() -> Handlers {
    let modules = [
        activity::register,
        admin::register,
        annotations::register,
        apps::register,
        assets::register,
        documents::register,
        download::register,
        export::register,
        files::register,
        images::register,
        mail::register,
        listing::register,
        microformats::register,
        note_actions::register,
        patches::register,
        review::register,
        runs::register,
        sessions::register,
        sketch::register,
        studio::register,
        versions::register,
    ];
    modules.into_iter().fold(Handlers::default(), |handlers, register| register(handlers))
}

/// Where a page of a list starts.
fn cursor<T: FromStr>(text: Option<&str>) -> Result<Option<T>> {
    text.filter(|text| !text.is_empty()).map(|text| text.parse().map_err(|_| bad_cursor())).transpose()
}

fn bad_cursor() -> CallError {
    CallError::invalid("cursor", "is not the `next_cursor` of an earlier reply")
}

#[cfg(test)]
mod tests {
    use agentic_html_catalog as catalog;

    #[test]
    fn every_command_has_one_handler_that_gives_its_reply() {
        let all = catalog::commands().iter().chain(catalog::studio_commands());
        let types: Vec<_> = all.map(|command| (command.input(), command.method.output())).collect();
        let wanted = types.iter().map(|(request, reply)| (request.full_name(), reply.full_name())).collect();
        assert_eq!(super::handlers().signatures(), wanted);
    }
}
