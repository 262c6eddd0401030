//! Parsing, where the job's size is a multiple of the usual one.

use std::hint::black_box;

use mqi::headers::{DeadLetterHeader, Headers, Rfh2};
use mqi::pcf::{Parameter, Pcf};
use mqi::sys::pcf::MQCMD_INQUIRE_Q;
use mqi::{Encoding, Format, Layout, Reason};
use mqi_bench_driver::{Job, Result};

const FOLDERS: [&str; 3] = [
    "<mcd><Msd>jms_text</Msd></mcd>",
    "<jms><Dst>queue:///PAYMENTS.IN</Dst><Tms>1700000000000</Tms><Dlv>2</Dlv></jms>",
    "<usr><tenant>retail-payments</tenant><region>emea</region><amount dt='i4'>1250</amount></usr>",
];

/// The usual size is a dead JMS message's: an MQDLH, then an MQRFH2 of three folders.
pub fn headers(job: &Job) -> Result<()> {
    let (dead_letter, text) = (Layout::native(Format::DEAD_LETTER), Layout::native(Format::STRING));
    let mut data = Vec::new();
    for pairs_left in (0..job.size).rev() {
        let dead = DeadLetterHeader::new(Reason(2053), "PAYMENTS.IN", "QM1", Layout::native(Format::RFH2));
        let rfh2 = Rfh2::new(if pairs_left == 0 { text } else { dead_letter });
        data.extend(dead.encode(Encoding::NATIVE)?);
        data.extend(FOLDERS.into_iter().fold(rfh2, Rfh2::with_folder).encode(Encoding::NATIVE)?);
    }
    job.repeat(|_| {
        let mut headers = Headers::new(dead_letter, black_box(&data));
        headers.try_fold(0, |count, header| Ok(black_box(header).map(|_| count + 1)?))
    })
}

/// The usual size is about that of a reply to Inquire Queue: 45 numbers and 15 names.
pub fn pcf(job: &Job) -> Result<()> {
    let mut reply = Pcf::response(MQCMD_INQUIRE_Q);
    reply.extend((0..60 * job.size as i32).map(|index| match index % 4 {
        0 => Parameter::text(2001 + index, format!("{:48}", "PAYMENTS.IN")),
        _ => Parameter::int(index, index),
    }));
    let data = reply.encode(Encoding::NATIVE)?;
    job.repeat(|_| Ok(black_box(Pcf::parse(black_box(&data), Encoding::NATIVE)?).iter().len()))
}
