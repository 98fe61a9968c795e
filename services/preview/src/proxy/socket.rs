//! WebSockets, which carry hot reloads.

use std::future::ready;

use axum::http::{HeaderMap, header};
use futures_util::{StreamExt, TryStreamExt, future::try_join};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::copy_bidirectional;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::protocol::{Role, WebSocketConfig},
};

use super::{guest, headers::text};

const LONGEST_FROM_A_GUEST: usize = 4 << 20;

/// Any other upgrade would be a tunnel whose requests nobody judges.
pub(super) fn is_asked_for(request: &HeaderMap) -> bool {
    text(request, header::UPGRADE).eq_ignore_ascii_case("websocket")
}

/// The owner's bytes pass as they are. A guest's messages are read, both ways.
pub(super) async fn relay(browser: OnUpgrade, app: OnUpgrade, guard: Option<guest::Socket>) {
    let Ok((browser, app)) = try_join(browser, app).await else { return };
    let (mut browser, mut app) = (TokioIo::new(browser), TokioIo::new(app));
    let Some(guard) = guard else {
        // However it ends, the other side learns by being closed.
        let _ = copy_bidirectional(&mut browser, &mut app).await;
        return;
    };
    let limit = Some(LONGEST_FROM_A_GUEST);
    let limits = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let (to_guest, from_guest) =
        WebSocketStream::from_raw_socket(browser, Role::Server, Some(limits)).await.split();
    let (to_app, from_app) = WebSocketStream::from_raw_socket(app, Role::Client, None).await.split();
    tokio::select! {
        _ = from_guest.try_filter(move |message| ready(guard.may_send(message))).forward(to_app) => {}
        _ = from_app.try_filter_map(move |message| ready(Ok(guard.shown(message)))).forward(to_guest) => {}
    }
}
