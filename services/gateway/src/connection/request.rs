//! Gives up on a request whose body stalls or trickles.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::BoxError;
use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::time::{Instant, Sleep, sleep_until};

use super::Timeouts;

pub(super) struct RequestBody {
    body: Incoming,
    stall: Duration,
    deadline: Instant,
    /// Set while a reader waits for the peer.
    alarm: Option<Pin<Box<Sleep>>>,
}

impl RequestBody {
    pub(super) fn new(body: Incoming, timeouts: Timeouts) -> Self {
        Self { body, stall: timeouts.stall, deadline: Instant::now() + timeouts.body, alarm: None }
    }
}

impl Body for RequestBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Self { body, stall, deadline, alarm } = self.get_mut();
        if let Poll::Ready(frame) = Pin::new(body).poll_frame(cx) {
            *alarm = None;
            return Poll::Ready(frame).map_err(Into::into);
        }
        let alarm =
            alarm.get_or_insert_with(|| Box::pin(sleep_until((Instant::now() + *stall).min(*deadline))));
        ready!(alarm.as_mut().poll(cx));
        Poll::Ready(Some(Err(io::Error::from(io::ErrorKind::TimedOut).into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
