//! A loopback relay in front of the queue manager, through which the probe breaks its own connections.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

pub(crate) struct Relay {
    pub address: SocketAddr,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    sockets: Mutex<Vec<Arc<TcpStream>>>,
    loses_next_answer: AtomicBool,
    closed: AtomicBool,
}

impl Relay {
    pub(crate) fn to(queue_manager: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let relay = Self { address: listener.local_addr()?, state: Arc::default() };
        let state = Arc::clone(&relay.state);
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !state.closed.load(SeqCst)) {
                // If the queue manager refuses, the client sees its socket close.
                if let Ok(server) = TcpStream::connect(queue_manager) {
                    state.join(Arc::new(client), Arc::new(server));
                }
            }
        });
        Ok(relay)
    }

    /// Breaks the open connections. New ones get through.
    pub(crate) fn cut(&self) {
        self.state.cut();
    }

    /// Lets the next call reach the queue manager, and cuts in place of its answer.
    pub(crate) fn lose_next_answer(&self) {
        self.state.loses_next_answer.store(true, SeqCst);
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.state.closed.store(true, SeqCst);
        // Wakes the listener, which then sees the flag.
        drop(TcpStream::connect(self.address));
    }
}

impl State {
    fn join(self: &Arc<Self>, client: Arc<TcpStream>, server: Arc<TcpStream>) {
        self.sockets.lock().unwrap().extend([Arc::clone(&client), Arc::clone(&server)]);
        for (from, to, answers) in [(Arc::clone(&client), Arc::clone(&server), false), (server, client, true)]
        {
            let state = Arc::clone(self);
            thread::spawn(move || {
                drop(state.copy(&from, &to, answers));
                drop(to.shutdown(Shutdown::Both));
            });
        }
    }

    fn copy(&self, mut from: &TcpStream, mut to: &TcpStream, answers: bool) -> io::Result<()> {
        to.set_nodelay(true)?;
        let mut buffer = [0; 16 << 10];
        while let length @ 1.. = from.read(&mut buffer)? {
            if answers && self.loses_next_answer.swap(false, SeqCst) {
                self.cut();
                break;
            }
            to.write_all(&buffer[..length])?;
        }
        Ok(())
    }

    fn cut(&self) {
        for socket in self.sockets.lock().unwrap().drain(..) {
            drop(socket.shutdown(Shutdown::Both));
        }
    }
}
