//! Asks the command server about queues: with a typed helper, then with a command of its own.

use mqi::BoxError;
use mqi::admin::Admin;
use mqi::pcf::{Operator, Parameter, Pcf};
use mqi::sys::pcf::MQCMD_INQUIRE_Q;
use mqi::sys::{MQCA_Q_NAME, MQIA_CURRENT_Q_DEPTH};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // Commands need authorities that the developer container does not give to `app`.
    stub.mqsc(
        "SET AUTHREC OBJTYPE(QUEUE) PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) PRINCIPAL('app') AUTHADD(PUT)
         SET AUTHREC OBJTYPE(QUEUE) PROFILE(DEV.**) PRINCIPAL('app') AUTHADD(DSP)",
    )?;
    let conn = stub.connect_options().connect()?;
    conn.put_one("DEV.QUEUE.2", "waiting")?;
    let admin = Admin::with_model(&conn, "DEV.APP.MODEL.QUEUE")?;

    // Each item can fail by itself, as for lack of authority.
    for queue in admin.queue_depths("DEV.QUEUE.*")? {
        let queue = queue?;
        println!("{} holds {} of {}", queue.name, queue.depth, queue.max_depth);
    }

    let not_empty = Pcf::command(MQCMD_INQUIRE_Q)
        .with(Parameter::text(MQCA_Q_NAME, "DEV.*"))
        .with(Parameter::int_filter(MQIA_CURRENT_Q_DEPTH, Operator::GREATER, 0));
    for response in admin.run(&not_empty)? {
        println!("not empty: {}", response?.text(MQCA_Q_NAME).ok_or("no name")?);
    }
    Ok(())
}
