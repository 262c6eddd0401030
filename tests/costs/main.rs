//! The costs that can be counted exactly: allocations, copies, MQI calls and round trips.

mod calls;
mod do_nothing;
mod heap;
mod memory;
mod round_trips;

use mqi::{ConnectOptions, Connection, GetOptions, Message, OpenOptions, Queue};
use mqi_stub::Cluster;

const QUEUE: &str = "DEV.QUEUE.1";

fn open(options: &ConnectOptions) -> (Connection, Queue) {
    let connection = options.connect().unwrap();
    let queue = connection.open(QUEUE, &OpenOptions::new().input_shared().output()).unwrap();
    (connection, queue)
}

fn on_stub() -> (Cluster, Connection, Queue) {
    let cluster = Cluster::single().unwrap();
    let (connection, queue) = open(&cluster.connect_options());
    (cluster, connection, queue)
}

fn get_into(queue: &Queue, message: &mut Message) {
    assert!(queue.get_into(message, &GetOptions::no_wait()).unwrap());
}
