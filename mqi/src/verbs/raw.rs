use mqi_sys::{MQHCONN, MQHOBJ, Verbs};

use crate::recovery::{Call, Effect, Session};
use crate::{Connection, Queue, Result};

/// The MQI handles behind a [`Connection`]. They change with each recovery, so they are only lent.
pub struct RawConnection<'a> {
    connection: &'a Connection,
    session: &'a mut Session,
}

impl RawConnection<'_> {
    /// The functions to call.
    pub fn verbs(&self) -> &'static Verbs {
        self.session.link.verbs
    }

    /// The connection handle.
    pub fn handle(&self) -> MQHCONN {
        self.session.link.handle
    }

    /// The object handle of a queue of this connection.
    pub fn object(&mut self, queue: &Queue) -> Result<MQHOBJ> {
        let slot = queue.slot_in(&self.connection.core)?;
        Ok(self.session.objects.usable(slot, self.session.link)?.handle)
    }
}

impl Connection {
    /// Lends the raw handles, for what the safe API does not reach.
    ///
    /// # Safety
    ///
    /// `job` must not disconnect, close a lent handle, replace a callback, or leave a unit of work open.
    /// It must not call this connection or its queues, which wait until it returns.
    pub unsafe fn with_raw<T>(&mut self, job: impl FnOnce(&mut RawConnection<'_>) -> T) -> Result<T> {
        let mut job = Some(job);
        self.core.run(Call::new(Effect::Once), |session| {
            let job = job.take().expect("an operation that succeeds is not run again");
            Ok(job(&mut RawConnection { connection: self, session }))
        })
    }
}
