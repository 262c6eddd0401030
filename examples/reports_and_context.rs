//! Asks for reports on a message, and forwards it under its sender's identity.

use std::time::Duration;

use mqi::{BoxError, ContextMode, Feedback, Message, OpenOptions, PutOptions, Report};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // Passing context on needs an authority that the developer container does not give to `app`.
    stub.mqsc("SET AUTHREC OBJTYPE(QUEUE) PROFILE(DEV.**) PRINCIPAL('app') AUTHADD(PASSALL)")?;
    let shop = stub.connect_options().application_name("shop").connect()?;
    let order = Message::from("10 widgets").with_report(Report::ARRIVAL | Report::DELIVERY);
    shop.put_one("DEV.QUEUE.1", order.with_reply_to("DEV.QUEUE.3")?)?;

    let relay = stub.connect_options().application_name("relay").connect()?;
    let inbound = relay.open("DEV.QUEUE.1", &OpenOptions::new().input().save_context())?;
    let onward = relay
        .open("DEV.QUEUE.2", &OpenOptions::new().input().output().allow_context(ContextMode::PassAll))?;
    let order = inbound.get(Duration::ZERO)?.ok_or("no order")?.with_report(Report::empty());
    onward.put_with(order, &PutOptions::new().context(ContextMode::PassAll).context_from(&inbound))?;
    println!("put by {}", onward.get(Duration::ZERO)?.ok_or("not forwarded")?.context().application_name);

    let reports = shop.open_input("DEV.QUEUE.3")?;
    while let Some(report) = reports.get(Duration::from_millis(100))? {
        match report.feedback() {
            Feedback::ARRIVED => println!("the order arrived"),
            Feedback::DELIVERED => println!("the order was got"),
            other => println!("{other:?}"),
        }
    }
    Ok(())
}
