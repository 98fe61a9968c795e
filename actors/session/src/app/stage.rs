//! A captured page, as the renderer loads it.

use std::sync::Arc;

use agentic_html_browser::{self as browser, Fetched, fetch};
use agentic_html_model::DevServer;
use async_trait::async_trait;
use bytes::Bytes;
use percent_encoding::percent_decode_str;

use crate::{CapturedPage, Error, Result, Session};

pub(crate) async fn staged(session: &Session, page: &CapturedPage) -> Result<browser::Page> {
    let server = session.dev_server().await?.ok_or(Error::Busy)?;
    let is_guests = page.capture.guest.is_some();
    // A guest's capture may name any URL, and is not to have it fetched as the owner.
    let cookies = match is_guests {
        true => String::new(),
        false => session.disk().memory(&session.key, |memory| memory.sign_in.cookies.clone()),
    };
    let fingerprint = format!("{} {is_guests}", session.id());
    let assets = Arc::new(Media { server, cookies, is_guests, fingerprint });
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
    is_guests: bool,
    fingerprint: String,
}

#[async_trait]
impl browser::Assets for Media {
    async fn get(&self, _: &str) -> Option<Bytes> {
        None
    }

    async fn fetch(&self, target: &str) -> Option<Fetched> {
        let path = percent_decode_str(target).decode_utf8_lossy().replace('\\', "/");
        // A request alone can open an editor.
        let is_tool = path.contains("/__") && !path.starts_with("/__nextjs_font/");
        if is_tool || (self.is_guests && (path.contains("/@") || path.contains("/."))) {
            return None;
        }
        let is_media = |it: &Fetched| ["image/", "font"].iter().any(|kind| it.media_type.contains(kind));
        fetch(&self.server, target, &self.cookies).await.filter(is_media)
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }
}
