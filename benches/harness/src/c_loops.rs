//! Calls `c/loops.c`, on a connection of its own.

use anyhow::{Result, ensure};
use libloading::Library;
use mqi::sys::{MQHCONN, MQHOBJ, MQLONG};
use mqi::{Connection, Queue, Reason};

use crate::backend::Backend;
use crate::built;

/// `struct link`.
#[repr(C)]
struct Link {
    verbs: [*const (); 4],
    connection: MQHCONN,
    queue: MQHOBJ,
}

type PutBatch = unsafe extern "C" fn(&Link, *const u8, MQLONG, MQLONG) -> MQLONG;
type GetPutCommit = unsafe extern "C" fn(&Link, MQLONG) -> MQLONG;

pub struct CLoops {
    library: Library,
    queue: Queue,
    connection: Connection,
}

impl CLoops {
    pub fn open(backend: &Backend) -> Result<Self> {
        // SAFETY: `run` built the file from `c/loops.c`, which does nothing when loaded.
        let library = unsafe { Library::new(built("libloops.so")?) }?;
        let (connection, queue) = backend.open()?;
        Ok(Self { library, queue, connection })
    }

    pub fn put_batch(&mut self, body: &[u8], count: usize) -> Result<()> {
        let (length, count) = (body.len().try_into()?, count.try_into()?);
        // SAFETY: the type is that of the C function.
        let put_batch = *unsafe { self.library.get::<PutBatch>("put_batch") }?;
        // SAFETY: it reads `length` bytes of the body.
        self.lend(|link| unsafe { put_batch(link, body.as_ptr(), length, count) })
    }

    pub fn get_put_commit(&mut self, count: usize) -> Result<()> {
        let count = count.try_into()?;
        // SAFETY: the type is that of the C function.
        let get_put_commit = *unsafe { self.library.get::<GetPutCommit>("get_put_commit") }?;
        // SAFETY: it only uses the link.
        self.lend(|link| unsafe { get_put_commit(link, count) })
    }

    fn lend(&mut self, job: impl FnOnce(&Link) -> MQLONG) -> Result<()> {
        let with_link = |raw: &mut mqi::RawConnection<'_>| {
            let mq = raw.verbs();
            let verbs = [mq.MQPUT as _, mq.MQPUT1 as _, mq.MQGET as _, mq.MQCMIT as _];
            raw.object(&self.queue).map(|queue| job(&Link { verbs, connection: raw.handle(), queue }))
        };
        // SAFETY: the loops close nothing, and commit their work. After a failure the connection is dropped.
        let reason = Reason(unsafe { self.connection.with_raw(with_link) }??);
        ensure!(reason == Reason::NONE, "the C loop failed with {reason}");
        Ok(())
    }
}
