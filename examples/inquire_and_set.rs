//! Reads and changes attributes.

use mqi::attributes::{CURRENT_DEPTH, DEAD_LETTER_QUEUE, PUT_INHIBITED, Subject};
use mqi::{BoxError, OpenOptions};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // MQSET needs an authority that the developer container does not give to `app`.
    stub.mqsc("SET AUTHREC OBJTYPE(QUEUE) PROFILE(DEV.**) PRINCIPAL('app') AUTHADD(SET)")?;
    let conn = stub.connect_options().connect()?;
    println!("dead letters go to {}", conn.inquire(Subject::QueueManager, DEAD_LETTER_QUEUE)?);

    let queue = conn.open("DEV.QUEUE.1", &OpenOptions::new().output().inquire().set())?;
    queue.put("first")?;
    println!("depth: {}", queue.inquire(CURRENT_DEPTH)?);

    queue.set(PUT_INHIBITED, true)?;
    if let Err(error) = queue.put("second") {
        println!("{error}");
    }
    Ok(())
}
