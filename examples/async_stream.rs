//! Reads a queue as a stream, and acknowledges each message. Needs the feature `tokio`.

use futures_util::{StreamExt, TryStreamExt};
use mqi::{BoxError, OpenOptions, aio};

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = aio::Connection::connect(&stub.connect_options()).await?;
    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().input().output()).await?;
    for order in ["nuts", "bolts", "gears"] {
        queue.put(order).await?;
    }

    let mut orders = queue.messages().take(3);
    while let Some(order) = orders.try_next().await? {
        println!("handled {}", order.text()?);
        // A delivery that is dropped instead goes back to its queue.
        order.acknowledge().await?;
    }
    Ok(conn.close().await?)
}
