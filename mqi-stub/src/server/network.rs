//! The sockets and threads around a [`World`].

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::{Ending, MemberId, SessionId, Settings, World};
use crate::wire::{self, Cut, Envelope, Request};

/// How long a peer may take to introduce itself.
const HELLO_LIMIT: Duration = Duration::from_secs(30);

/// The queue manager's end of a connection.
///
/// Frames are queued under the world's lock, which fixes their order, and written outside it,
/// so that a slow client does not hold up the cluster.
pub(super) struct Link {
    stream: TcpStream,
    outgoing: Mutex<Vec<Outgoing>>,
    writing: Mutex<()>,
    silence: Arc<Silence>,
}

/// While it is on, nothing crosses the network between one queue manager and its clients.
#[derive(Default)]
pub(crate) struct Silence {
    is_on: Mutex<bool>,
    ended: Condvar,
}

impl Silence {
    pub(super) fn set(&self, is_on: bool) {
        *self.is_on.lock() = is_on;
        self.ended.notify_all();
    }

    fn wait_out(&self) {
        self.ended.wait_while(&mut self.is_on.lock(), |is_on| *is_on);
    }
}

pub(super) enum Outgoing {
    Frame(Vec<u8>),
    Close,
}

impl Link {
    fn flush(&self) {
        if *self.silence.is_on.lock() {
            return;
        }
        let _writing = self.writing.lock();
        let outgoing = std::mem::take(&mut *self.outgoing.lock());
        for item in outgoing {
            // The reading thread notices a dead socket.
            let _ = match item {
                Outgoing::Frame(frame) => (&self.stream).write_all(&frame),
                // Closing both ways could reset the connection and lose the frames just written.
                Outgoing::Close => self.stream.shutdown(Shutdown::Write),
            };
        }
    }
}

impl World {
    pub(crate) fn silence(&mut self, member: MemberId) {
        self.members[member].silence.set(true);
    }

    /// What was held up arrives after all, or is lost.
    pub(crate) fn end_silence(&mut self, member: MemberId, is_lost: bool) {
        let silence = Arc::clone(&self.members[member].silence);
        if *silence.is_on.lock() {
            for session in self.sessions_on(member) {
                let link = Arc::clone(&self.session(session).link);
                if is_lost {
                    link.outgoing.lock().clear();
                }
                self.unflushed.push(link);
            }
            silence.set(false);
        }
    }

    pub(super) fn send(&mut self, link: &Arc<Link>, item: Outgoing) {
        link.outgoing.lock().push(item);
        self.unflushed.push(Arc::clone(link));
    }
}

struct Shared {
    world: Mutex<World>,
    changed: Condvar,
    closing: AtomicBool,
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let mut world = self.world.lock();
        let result = change(&mut world);
        world.settle();
        let links = std::mem::take(&mut world.unflushed);
        drop(world);
        self.changed.notify_all();
        links.iter().for_each(|link| link.flush());
        result
    }
}

/// Runs a world until dropped.
pub(crate) struct Network {
    shared: Arc<Shared>,
    listeners: Mutex<Vec<(SocketAddr, JoinHandle<()>)>>,
    /// Dropping it ends the balancer's thread.
    _balancing: mpsc::Sender<()>,
}

impl Network {
    pub(crate) fn start(settings: Settings) -> io::Result<Self> {
        let (uniform, pace) = (settings.uniform, settings.balancer_pace);
        let world = Mutex::new(World::new(settings));
        let shared = Arc::new(Shared { world, changed: Condvar::new(), closing: AtomicBool::new(false) });
        let (balancing, dropped) = mpsc::channel();
        if uniform {
            let shared = Arc::clone(&shared);
            thread::Builder::new().name("stub-balancer".into()).spawn(move || {
                while dropped.recv_timeout(pace) == Err(mpsc::RecvTimeoutError::Timeout) {
                    shared.update(World::balance);
                }
            })?;
        }
        Ok(Self { shared, listeners: Mutex::default(), _balancing: balancing })
    }

    pub(crate) fn read<T>(&self, look: impl FnOnce(&World) -> T) -> T {
        look(&self.shared.world.lock())
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        self.shared.update(change)
    }

    pub(crate) fn wait_for_change(&self, since_revision: u64, limit: Duration) {
        let mut world = self.shared.world.lock();
        if world.revision == since_revision {
            self.shared.changed.wait_for(&mut world, limit);
        }
    }

    /// Adds a stopped member. Its port stays bound while it is down, so that nothing else can take it.
    pub(crate) fn listen(&self, name: &str, port: u16) -> io::Result<SocketAddr> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}"))
        })?;
        let address = listener.local_addr()?;
        let member = self.update(|world| world.add_member(name, address));
        let shared = Arc::clone(&self.shared);
        let thread = thread::Builder::new().name("stub-listener".into()).spawn(move || {
            for stream in listener.incoming().take_while(|_| !shared.closing.load(Ordering::SeqCst)).flatten()
            {
                let shared = Arc::clone(&shared);
                // If no thread can be had the socket closes, and the client reports that.
                let _ = thread::Builder::new().name("stub-channel".into()).spawn(move || {
                    let _ = serve(&shared, member, stream);
                });
            }
        })?;
        self.listeners.lock().push((address, thread));
        Ok(address)
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.shared.closing.store(true, Ordering::SeqCst);
        self.update(|world| (0..world.members.len()).for_each(|member| world.end(member, Ending::Immediate)));
        for (address, thread) in self.listeners.get_mut().drain(..) {
            // Only a connection wakes a thread that is blocked in accept.
            if TcpStream::connect(address).is_ok() {
                let _ = thread.join();
            }
        }
    }
}

fn serve(shared: &Shared, member: MemberId, stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(HELLO_LIMIT))?;
    let silence = Arc::clone(&shared.world.lock().members[member].silence);
    let link = Arc::new(Link { stream, outgoing: Mutex::default(), writing: Mutex::default(), silence });
    let mut reader = BufReader::new(&link.stream);
    let hello = wire::receive(&mut reader)?;
    link.stream.set_read_timeout(None)?;
    link.silence.wait_out();
    let Some(session) = shared.update(|world| world.admit(member, hello, &link)) else { return Ok(()) };
    let result = converse(shared, session, &link, &mut reader);
    link.silence.wait_out();
    shared.update(|world| world.end_session(session, None));
    result
}

/// Carries out requests until the client closes its end.
fn converse(
    shared: &Shared,
    session: SessionId,
    link: &Link,
    reader: &mut BufReader<&TcpStream>,
) -> io::Result<()> {
    loop {
        let Envelope::<Request> { request, cut } = wire::receive(reader)?;
        link.silence.wait_out();
        let injected = Cut::of(shared.world.lock().fault_for(session, &request));
        let cut = match injected {
            Ok(injected) => cut.or(injected),
            Err(reason) => {
                shared.update(|world| world.fail(session, request, reason));
                continue;
            }
        };
        if let Some(Cut::During(delay)) = cut {
            shared.update(|world| world.sever(session));
            thread::sleep(delay);
        }
        let deadline = shared.update(|world| world.carry_out(session, request, cut));
        if let Some(deadline) = deadline
            && !wait_for_input(reader, deadline)?
        {
            shared.update(|world| world.give_up_waiting(session));
        }
    }
}

/// Times a waiting get. Returns false if the deadline came before the client's next frame.
fn wait_for_input(reader: &mut BufReader<&TcpStream>, deadline: Instant) -> io::Result<bool> {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    let arrived = loop {
        let remaining = deadline.saturating_duration_since(Instant::now());
        if remaining.is_zero() {
            break false;
        }
        reader.get_ref().set_read_timeout(Some(remaining))?;
        match reader.fill_buf() {
            Ok(_) => break true,
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {}
            Err(error) => return Err(error),
        }
    };
    reader.get_ref().set_read_timeout(None)?;
    Ok(arrived)
}
