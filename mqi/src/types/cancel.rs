use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use crate::types::{Check, Signal, lock, wait_for};

/// A token with which one thread ends another's waiting. Once cancelled, it stays so.
///
/// Give it to [`ConnectOptions::cancel_with`](crate::ConnectOptions::cancel_with) to end every wait of a
/// connection, or to [`GetOptions::cancel_with`](crate::GetOptions::cancel_with) to end one get. Puts and
/// commits still go through, so work in hand can finish.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let stop = mqi::Cancel::new();
/// let orders = options.cancel_with(&stop).connect()?.open_input("DEV.QUEUE.1")?;
/// let waiter = std::thread::spawn(move || orders.get(mqi::GetOptions::forever()));
///
/// stop.cancel();
/// assert_eq!(waiter.join().unwrap().unwrap_err().kind(), mqi::ErrorKind::Cancelled);
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Token>);

#[derive(Debug, Default)]
struct Token {
    cancelled: AtomicBool,
    children: Mutex<Vec<Weak<Token>>>,
    signal: Signal,
}

impl Cancel {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the waits that use this token or a clone of it, now and from now on.
    pub fn cancel(&self) {
        let children = {
            let mut children = lock(&self.0.children);
            self.0.cancelled.store(true, Ordering::Release);
            std::mem::take(&mut *children)
        };
        self.0.signal.raise();
        children.iter().filter_map(Weak::upgrade).for_each(|child| Self(child).cancel());
    }

    /// Whether the token has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Acquire)
    }

    /// Waits for `duration` or until the token is cancelled, and says whether it is.
    pub fn wait(&self, duration: Duration) -> bool {
        let deadline = Instant::now().checked_add(duration);
        wait_for([self.signal()], |_| Check::until(self.is_cancelled(), deadline))
    }

    pub(crate) fn signal(&self) -> &Signal {
        &self.0.signal
    }

    /// A token that is cancelled with this one, and can also be cancelled alone.
    pub(crate) fn child(&self) -> Self {
        let child = Self::new();
        let mut children = lock(&self.0.children);
        child.0.cancelled.store(self.is_cancelled(), Ordering::Release);
        if children.len() == children.capacity() {
            children.retain(|child| child.strong_count() > 0);
        }
        children.push(Arc::downgrade(&child.0));
        child
    }
}
