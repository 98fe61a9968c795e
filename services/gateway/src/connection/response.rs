//! Gives up on a response that its peer has stopped reading.
//!
//! hyper asks a body for more only when the peer has made room. So the body notes since when it has not been
//! asked, and the task that writes it is ended if that lasts. Over HTTP/1 that task is the connection. Over
//! HTTP/2 it is one stream, and the others, which behind a proxy are other people's, go on.

use std::{
    cell::Cell,
    future::poll_fn,
    pin::{Pin, pin},
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use hyper::{
    body::{Body, Frame, SizeHint},
    rt::Executor,
};
use tokio::time::{Instant, sleep};

use super::activity::OpenRequest;

/// hyper takes a frame of any size at once, which would hide both a stall and a slow reader's progress.
const FRAME_BYTES: usize = 64 << 10;
/// A slice that is left unread keeps all of its frame in memory, so the pieces of a larger one are copied.
const SHARED_BYTES: usize = 2 << 20;

tokio::task_local! {
    static UNREAD_SINCE: Cell<Option<Instant>>;
}

fn set_unread_since(since: Option<Instant>) {
    let _ = UNREAD_SINCE.try_with(|unread| unread.set(since));
}

#[derive(Clone, Copy)]
pub(super) struct WriteTimeout(pub(super) Duration);

impl WriteTimeout {
    /// Runs a task that writes one [`ResponseBody`] at a time.
    pub(super) async fn watch(self, task: impl Future) {
        let (mut task, mut alarm) = (pin!(task), pin!(sleep(self.0)));
        let watched = poll_fn(|cx| {
            if task.as_mut().poll(cx).is_ready() {
                return Poll::Ready(());
            }
            let Some(since) = UNREAD_SINCE.with(Cell::get) else { return Poll::Pending };
            alarm.as_mut().reset(since + self.0);
            alarm.as_mut().poll(cx)
        });
        UNREAD_SINCE.scope(Cell::new(None), watched).await;
    }
}

impl<F: Future + Send + 'static> Executor<F> for WriteTimeout {
    fn execute(&self, stream: F) {
        tokio::spawn(self.watch(stream));
    }
}

pub(super) struct ResponseBody {
    body: axum::body::Body,
    /// What is left of a long frame.
    rest: Bytes,
    is_shared: bool,
    _open: OpenRequest,
}

impl ResponseBody {
    pub(super) fn new(body: axum::body::Body, open: OpenRequest) -> Self {
        set_unread_since(Some(Instant::now()));
        Self { body, rest: Bytes::new(), is_shared: false, _open: open }
    }

    fn poll_short_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        if self.rest.is_empty() {
            let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
            match frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref()) {
                Some(data) if data.len() > FRAME_BYTES => {
                    (self.rest, self.is_shared) = (data.clone(), data.len() <= SHARED_BYTES);
                }
                _ => return Poll::Ready(frame),
            }
        }
        let piece = self.rest.split_to(self.rest.len().min(FRAME_BYTES));
        Poll::Ready(Some(Ok(Frame::data(if self.is_shared {
            piece
        } else {
            Bytes::copy_from_slice(&piece)
        }))))
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = self.get_mut().poll_short_frame(cx);
        set_unread_since(frame.is_ready().then(Instant::now));
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint() + SizeHint::with_exact(self.rest.len() as u64)
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        set_unread_since(None);
    }
}
