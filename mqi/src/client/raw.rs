//! The way out to the raw MQI.
#![allow(unsafe_code, reason = "declares an unsafe function, and has no unsafe block")]

use mqi_sys::{MQHCONN, MQHOBJ, Verbs};

use crate::client::{Connection, Queue};
use crate::engine::{Effect, Holder, Wait};
use crate::types::Result;
use crate::verbs::Link;

/// The MQI handles behind a [`Connection`]. They change with each recovery, so they are only lent.
pub struct RawConnection<'a> {
    link: Link,
    object: &'a mut (dyn FnMut(&Queue) -> Result<MQHOBJ> + 'a),
}

impl RawConnection<'_> {
    /// The functions to call.
    pub fn verbs(&self) -> &'static Verbs {
        self.link.raw().0
    }

    /// The connection handle.
    pub fn handle(&self) -> MQHCONN {
        self.link.raw().1
    }

    /// The object handle of a queue of this connection.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the queue belongs to another connection, or the error of
    /// opening it again after a reconnect.
    pub fn object(&mut self, queue: &Queue) -> Result<MQHOBJ> {
        (self.object)(queue)
    }
}

impl Connection {
    /// Lends the raw handles, for what the safe API does not reach.
    ///
    /// # Safety
    ///
    /// `job` must not disconnect, close a lent handle, replace a callback, or leave a unit of work open.
    /// It must not call this connection or its queues, which wait until it returns.
    ///
    /// # Errors
    /// If the connection has ended. `job` is then not run.
    pub unsafe fn with_raw<T>(&mut self, job: impl FnOnce(&mut RawConnection<'_>) -> T) -> Result<T> {
        let mut job = Some(job);
        self.core.reclaim_leaked_work();
        let _work = self.core.hold_work(Holder::Call, &Wait::new())?;
        self.core.call(Effect::Once, &Wait::new(), |turn| {
            let job = job.take().expect("an operation that succeeds is not run again");
            Ok(job(&mut RawConnection {
                link: turn.link,
                object: &mut |queue| Ok(queue.object(turn)?.handle),
            }))
        })
    }
}
