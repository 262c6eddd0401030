//! Runs the transactions of many tasks on a few pooled connections. Needs the feature `pool`.

use mqi::{BoxError, aio};
use tokio::task::JoinSet;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let pool = aio::pool(stub.connect_options(), 4)?;

    let tasks: JoinSet<_> = (1..=20).map(|number| place_order(pool.clone(), number)).collect();
    tasks.join_all().await.into_iter().collect::<Result<(), _>>()?;

    println!("{} orders on {} connections", stub.depth("QM1", "DEV.QUEUE.1"), pool.status().size);
    Ok(())
}

async fn place_order(pool: aio::Pool, number: u32) -> Result<(), BoxError> {
    let conn = pool.get().await?;
    conn.transaction(move |tx| tx.put_one("DEV.QUEUE.1", format!("order {number}"))).await?;
    Ok(())
}
