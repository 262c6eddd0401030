use std::time::Duration;

use deadpool::managed::{self, Metrics, RecycleError, RecycleResult};

use super::Connection;
use crate::types::{ConnectOptions, Error, Result, State};

/// Long enough for a backout that is under way.
const LONGEST_RETURN: Duration = Duration::from_secs(1);

/// A `deadpool` pool of [`Connection`]s. One that has ended, is silent, or whose unit of work is in use, is never lent again.
///
/// Needs the feature `pool`.
pub type Pool = managed::Pool<Manager>;

/// Why a [`Pool`] lent no connection.
///
/// Needs the feature `pool`.
pub type PoolError = managed::PoolError<Error>;

/// Makes and checks the connections of a [`Pool`].
///
/// Needs the feature `pool`.
#[derive(Debug)]
pub struct Manager(ConnectOptions);

/// A pool of up to `size` connections, each made when it is first needed.
///
/// Needs the feature `pool`.
///
/// # Errors
/// If the pool cannot be built. The error of a connect comes when a connection is asked for.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let pool = mqi::aio::pool(options, 4)?;
/// pool.get().await?.put_one("DEV.QUEUE.1", "10 widgets").await?;
/// # Ok(()) }
/// ```
pub fn pool(options: ConnectOptions, size: usize) -> Result<Pool> {
    if size == 0 {
        return Err(Error::invalid("a pool needs room for at least one connection"));
    }
    Pool::builder(Manager(options))
        .max_size(size)
        .runtime(deadpool::Runtime::Tokio1)
        .build()
        .map_err(Error::invalid)
}

impl managed::Manager for Manager {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection> {
        Connection::connect(&self.0).await
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Error> {
        let health = connection.health();
        if health.is_silent {
            return Err(RecycleError::message("MQ is not answering it"));
        }
        match (health.state, health.last_error) {
            (State::Ended, Some(error)) => Err(RecycleError::Backend(error)),
            // Only the pool forgets it. Whoever holds a delivery or a clone can still finish.
            _ if !connection.is_at_rest(LONGEST_RETURN).await => {
                Err(RecycleError::message("its unit of work is still in use"))
            }
            _ => Ok(()),
        }
    }
}
