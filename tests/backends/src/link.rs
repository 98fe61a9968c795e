//! A network link between two of a test's processes, which the test can cut or make longer.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

const CHUNKS_IN_FLIGHT: usize = 64;

#[derive(Default)]
struct State {
    target: Option<u16>,
    is_cut: bool,
    holds_answers: bool,
    is_dropped: bool,
}

#[derive(Default)]
struct Switch {
    state: Mutex<State>,
    changed: Condvar,
}

impl Switch {
    fn set(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock().unwrap());
        self.changed.notify_all();
    }

    /// The target, once bytes may pass. `None` if they never will.
    fn passage(&self, is_answer: bool) -> Option<u16> {
        let is_shut = |state: &mut State| {
            !state.is_dropped && (state.is_cut || state.target.is_none() || is_answer && state.holds_answers)
        };
        let state = self.changed.wait_while(self.state.lock().unwrap(), is_shut).unwrap();
        state.target.filter(|_| !state.is_dropped)
    }
}

/// While it is cut nothing passes and nobody is told, and what was sent arrives late, as over TCP.
pub struct Link {
    pub port: u16,
    switch: Arc<Switch>,
}

impl Link {
    /// It leads nowhere until [`Link::lead_to`].
    pub fn open() -> Self {
        Self::with_round_trip(Duration::ZERO)
    }

    /// Bytes take half of this in each direction, however many are on their way.
    pub fn with_round_trip(round_trip: Duration) -> Self {
        let (listener, switch) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Switch>::default());
        let this = Self { port: listener.local_addr().unwrap().port(), switch: switch.clone() };
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Some(target) = switch.passage(false) else { return };
                let Ok(far) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                for (from, to, is_answer) in
                    [(near.try_clone().unwrap(), far.try_clone().unwrap(), false), (far, near, true)]
                {
                    let switch = switch.clone();
                    thread::spawn(move || {
                        let _ = carry(&from, &to, || switch.passage(is_answer).is_some(), round_trip / 2);
                        let _ = to.shutdown(Shutdown::Both);
                    });
                }
            }
        });
        this
    }

    pub fn lead_to(&self, port: u16) {
        self.switch.set(|state| state.target = Some(port));
    }

    pub fn cut(&self) {
        self.switch.set(|state| state.is_cut = true);
    }

    /// Cuts only the way back.
    pub fn hold_answers(&self) {
        self.switch.set(|state| state.holds_answers = true);
    }

    pub fn mend(&self) {
        self.switch.set(|state| (state.is_cut, state.holds_answers) = (false, false));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.switch.set(|state| state.is_dropped = true);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn carry(
    from: &TcpStream,
    mut to: &TcpStream,
    may_pass: impl Fn() -> bool + Send,
    delay: Duration,
) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 64 << 10];
    let (sender, in_flight) = mpsc::sync_channel::<(Instant, Vec<u8>)>(CHUNKS_IN_FLIGHT);
    thread::scope(|scope| {
        scope.spawn(move || {
            for (arrival, bytes) in in_flight {
                thread::sleep(arrival.saturating_duration_since(Instant::now()));
                if !may_pass() || to.write_all(&bytes).is_err() {
                    let _ = from.shutdown(Shutdown::Read);
                    return;
                }
            }
        });
        // Moved here, so that the thread above ends when the reading does.
        let (sender, mut from) = (sender, from);
        loop {
            let count = from.read(&mut buffer)?;
            if sender.send((Instant::now() + delay, buffer[..count].into())).is_err() || count == 0 {
                return Ok(());
            }
        }
    })
}
