//! Books payments side by side, in order for each account, and moves away one that can never be booked.

use std::sync::Mutex;

use mqi::{BoxError, GetOptions, Message, OrFailure, Service};

fn account(payment: &Message) -> Option<u8> {
    payment.body().first().copied()
}

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let conn = stub.connect_options().connect()?;
    for payment in ["A 10", "B 5", "A ten", "B 7", "A 30"] {
        conn.put_one("DEV.QUEUE.1", payment)?;
    }

    let service =
        Service::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?.in_flight(8).order_by(account);
    let (stop, booked) = (service.canceller(), Mutex::new(Vec::new()));
    service.serve(|payment| {
        let cents: u32 = payment.text()?[1..].trim().parse().or_reject()?;
        let mut booked = booked.lock().expect("no handler panics");
        booked.push((account(payment), cents));
        if booked.len() == 4 {
            stop.cancel();
        }
        Ok(())
    })?;
    let on_a: Vec<_> = booked
        .into_inner()?
        .into_iter()
        .filter(|(key, _)| *key == Some(b'A'))
        .map(|(_, cents)| cents)
        .collect();
    println!("booked on A: {on_a:?}");

    let dead_letter = conn.open_input("DEV.DEAD.LETTER.QUEUE")?.get(GetOptions::no_wait().unconverted())?;
    let moved = dead_letter.ok_or("nothing was moved")?.into_moved()?;
    println!("moved {}: {}", moved.original.text()?, moved.failure.unwrap_or_default());
    Ok(())
}
