//! Lets a uniform cluster move connections to a member that joins.

use std::time::Duration;

use mqi::{Balancing, BoxError, Reconnect};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::builder().members(1).developer_container("passw0rd").build()?;
    let options = stub
        .connect_options()
        .application_name("orders")
        .reconnect(Reconnect::AnyQueueManager)
        .balancing(Balancing::request_reply().timeout(Duration::from_secs(40)))
        .on_event(|event| println!("{event}"));
    // The stub counts each connection as an instance. MQ moves all those of one process together.
    let _instances = (0..4).map(|_| options.connect()).collect::<Result<Vec<_>, _>>()?;
    println!("before: {:?}", stub.status().spread("orders"));

    stub.add("QMGR2")?;
    let status = stub.wait_until(|status| status.spread("orders") == [2, 2]);
    println!("after: {:?}", status.spread("orders"));
    Ok(())
}
