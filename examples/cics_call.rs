//! Calls a CICS program through the bridge, with a fixed-width EBCDIC record and a reply queue that others share.
//!
//! A responder stands in for the mainframe.

use std::thread;

use mqi::headers::CicsHeader;
use mqi::sys::MQCRC_APPLICATION_ABEND;
use mqi::{
    BoxError, Ccsid, Encoding, Format, Layout, Message, ReplyQueue, RequestOptions, Requester, Responder,
};

/// With no format, MQ leaves the record alone. So it can hold binary numbers too.
const HOST: Layout = Layout { format: Format::NONE, ccsid: Ccsid(1141), encoding: Encoding::BIG_ENDIAN };

/// The program's name, and then its COMMAREA:
///
/// ```cobol
/// 05 ACCOUNT  PIC X(10).
/// 05 HOLDER   PIC X(20).
/// 05 CENTS    PIC S9(9) COMP.
/// ```
fn record(account: &str, holder: &str, cents: i32, header: CicsHeader) -> Result<Message, BoxError> {
    let mut record = HOST.encode(&format!("{:8}{account:10}{holder:20}", "BALANCE"))?;
    if record.len() != 38 {
        return Err("a field is too long for the record".into());
    }
    record.extend(cents.to_be_bytes());
    Ok(Message::from(record).with_layout(HOST).with_header(header)?)
}

fn balance(requester: &mut Requester, account: &str) -> Result<String, BoxError> {
    let request = record(account, "", 0, CicsHeader::default())?.with_correlation_id(CicsHeader::NEW_SESSION);
    let reply = requester.request(request)?;
    if let Some(error) = reply.cics_header()?.error() {
        return Err(error.into());
    }
    let (text, cents) = reply.data()?.split_last_chunk().ok_or("the reply is too short")?;
    let holder = HOST.decode(text.get(18..).ok_or("the reply is too short")?)?;
    Ok(format!("{} has {} cents", holder.trim_end(), i32::from_be_bytes(*cents)))
}

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let host = Responder::new(stub.connect_options().connect()?, "DEV.QUEUE.1")?;
    let stop = host.canceller();
    let host = thread::spawn(|| host.serve(stand_in));

    let options = RequestOptions::new().replies(ReplyQueue::Shared("DEV.QUEUE.2".into())).unconverted();
    let mut requester = Requester::connect_with(&stub.connect_options(), "DEV.QUEUE.1", options)?;
    for account in ["4711", "0000"] {
        println!("{account}: {}", balance(&mut requester, account).unwrap_or_else(|error| error.to_string()));
    }

    stop.cancel();
    Ok(host.join().expect("the responder panicked")?)
}

fn stand_in(request: &Message) -> Result<Message, BoxError> {
    let account = HOST.decode(request.data()?.get(8..18).ok_or("the request is too short")?)?;
    let abend =
        CicsHeader { return_code: MQCRC_APPLICATION_ABEND, abend_code: "ASRA".into(), ..Default::default() };
    match account.trim_end() {
        "4711" => record(&account, "Bäckerei am Fluß", 125_000, CicsHeader::default()),
        _ => record(&account, "", 0, abend),
    }
}
