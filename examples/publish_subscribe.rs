//! Publishes to a wildcard subscription, a durable one, and a latecomer.

use std::time::Duration;

use mqi::{BoxError, PutOptions, SubscribeOptions};

const WAIT: Duration = Duration::from_secs(5);

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    // The developer container lets `app` use the topics below `dev/`, whose second level is empty.
    let live = conn.subscribe("dev//prices/#")?;
    // A durable subscription goes on collecting after it is dropped.
    drop(conn.subscribe(SubscribeOptions::new("dev//prices/EUR").durable("ledger"))?);

    conn.open_topic("dev//prices/EUR")?.publish_with("1.08", &PutOptions::new().retain())?;

    let durable = conn.subscribe(SubscribeOptions::resume("ledger"))?;
    let late = conn.subscribe("dev//prices/+")?;
    for (name, subscription) in [("live", &live), ("durable", &durable), ("late", &late)] {
        println!("{name}: {}", subscription.get(WAIT)?.ok_or("no publication")?.text()?);
    }
    Ok(durable.remove()?)
}
