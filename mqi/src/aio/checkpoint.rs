use std::sync::{Arc, Mutex};

use super::offload::DropElsewhere;
use super::{Connection, Transaction};
use crate::client::Checkpoint as Blocking;
use crate::types::{Error, Result, lock};

/// A [`Checkpoint`](crate::Checkpoint) for async code. After a call is dropped, [`read`](Self::read) before you commit.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = mqi::aio::Connection::connect(&options).await?;
/// let mut progress = mqi::aio::Checkpoint::open(&conn, "DEV.QUEUE.3", "import").await?;
///
/// let mut tx = conn.begin().await;
/// tx.put_one("DEV.QUEUE.1", mqi::Message::from("first").persistent()).await?;
/// progress.commit(tx, "line 1").await?;
/// assert_eq!(progress.read().await?, b"line 1");
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    connection: Connection,
    blocking: DropElsewhere<Arc<Mutex<Blocking>>>,
    /// `None` after a dropped call, which may have moved the checkpoint on from what the caller last saw.
    value: Option<Vec<u8>>,
}

impl Checkpoint {
    /// See [`crate::Checkpoint::open`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Checkpoint::open).
    pub async fn open(connection: &Connection, queue: &str, name: &str) -> Result<Self> {
        let (queue, name) = (queue.to_owned(), name.to_owned());
        let opened = connection.blocking(move |connection| Blocking::open(connection, &queue, &name)).await?;
        let value = Some(opened.value().to_vec());
        Ok(Self {
            connection: connection.clone(),
            blocking: DropElsewhere::new(Arc::new(Mutex::new(opened))),
            value,
        })
    }

    /// The value as it was last read or committed, or `None` if a call has failed or been dropped since.
    pub fn value(&self) -> Option<&[u8]> {
        self.value.as_deref()
    }

    /// See [`crate::Checkpoint::read`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Checkpoint::read).
    pub async fn read(&mut self) -> Result<&[u8]> {
        self.value = None;
        let blocking = Arc::clone(&self.blocking);
        let value = self.connection.blocking(move |_| lock(&blocking).read().map(<[u8]>::to_vec)).await?;
        Ok(self.value.insert(value))
    }

    /// See [`crate::Checkpoint::commit`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Checkpoint::commit).
    pub async fn commit(
        &mut self,
        mut transaction: Transaction<'_>,
        value: impl Into<Vec<u8>>,
    ) -> Result<()> {
        self.value
            .take()
            .ok_or_else(|| Error::invalid("read the checkpoint first: its last call did not succeed"))?;
        let (open, blocking, value) = (transaction.take()?, Arc::clone(&self.blocking), value.into());
        let commit = move || lock(&blocking).commit(open.into_inner(), &*value).map(|()| value);
        self.value = Some(self.connection.offload_commit(commit).await?);
        Ok(())
    }
}
