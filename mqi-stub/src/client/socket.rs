//! The client's end of a link.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;

use crate::wire;

/// Clones share one descriptor, since a test with hundreds of clients is soon at the process's limit.
#[derive(Clone)]
pub(super) struct Socket(Arc<Shared>);

struct Shared {
    stream: TcpStream,
    writing: Mutex<()>,
}

impl Socket {
    pub(super) fn connect(address: SocketAddr, limit: Duration) -> io::Result<Self> {
        let stream = TcpStream::connect_timeout(&address, limit)?;
        stream.set_nodelay(true)?;
        Ok(Self(Arc::new(Shared { stream, writing: Mutex::default() })))
    }

    pub(super) fn limit_reads(&self, limit: Option<Duration>) -> io::Result<()> {
        self.0.stream.set_read_timeout(limit)
    }

    /// A failure is left for the reader to notice.
    pub(super) fn send(&self, value: &impl Serialize) {
        let frame = wire::encode(value);
        let _writing = self.0.writing.lock();
        let _ = (&self.0.stream).write_all(&frame);
    }

    pub(super) fn close(&self) {
        let _ = self.0.stream.shutdown(Shutdown::Both);
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0.stream).read(buffer)
    }
}
