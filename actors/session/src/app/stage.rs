//! A captured page, as the renderer loads it.

use std::sync::Arc;

use agentic_html_browser::{self as browser, Fetched, fetch};
use agentic_html_model::DevServer;
use async_trait::async_trait;
use bytes::Bytes;

use super::rules::dev_server;
use crate::{CapturedPage, Error, Result, Session};

pub(crate) async fn staged(session: &Session, page: &CapturedPage) -> Result<browser::Page> {
    let server = dev_server(session).await?.ok_or(Error::Busy)?;
    // A guest's capture may name any picture, so it gets none that needs the owner's sign-in.
    let cookies = match session.call.is_guest {
        true => String::new(),
        false => session.disk().memory(&session.key, |memory| memory.sign_in.cookies.clone()),
    };
    let fingerprint = format!("{} {}", session.id(), session.call.is_guest);
    let assets = Arc::new(Media { server, cookies, fingerprint });
    Ok(browser::Page {
        document: page.document.clone(),
        path: String::new(),
        fragment: String::new(),
        assets,
    })
}

/// A capture holds its own styles, and needs only the app's pictures and fonts.
struct Media {
    server: DevServer,
    cookies: String,
    fingerprint: String,
}

#[async_trait]
impl browser::Assets for Media {
    async fn get(&self, _: &str) -> Option<Bytes> {
        None
    }

    async fn fetch(&self, target: &str) -> Option<Fetched> {
        // A request alone can open an editor.
        if target.starts_with("/__") && !target.starts_with("/__nextjs_font/") {
            return None;
        }
        let is_media = |it: &Fetched| ["image/", "font"].iter().any(|kind| it.media_type.contains(kind));
        fetch(&self.server, target, &self.cookies).await.filter(is_media)
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }
}
