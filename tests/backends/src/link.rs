//! A network link between two of a test's processes, which the test can cut.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex},
    thread,
};

#[derive(Default)]
struct State {
    target: Option<u16>,
    is_cut: bool,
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
    fn passage(&self) -> Option<u16> {
        let is_shut = |state: &mut State| !state.is_dropped && (state.is_cut || state.target.is_none());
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
        let (listener, switch) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Switch>::default());
        let this = Self { port: listener.local_addr().unwrap().port(), switch: switch.clone() };
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Some(target) = switch.passage() else { return };
                let Ok(far) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                for (from, to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                    let switch = switch.clone();
                    thread::spawn(move || {
                        let _ = carry(&from, &to, &switch);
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

    pub fn mend(&self) {
        self.switch.set(|state| state.is_cut = false);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.switch.set(|state| state.is_dropped = true);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn carry(mut from: &TcpStream, mut to: &TcpStream, switch: &Switch) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 64 << 10];
    loop {
        let count = from.read(&mut buffer)?;
        if switch.passage().is_none() || count == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..count])?;
    }
}
