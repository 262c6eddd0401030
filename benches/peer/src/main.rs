//! The workloads, written with the registry crate `mqi` as its README and recipes show: default features,
//! a reused buffer, reused message handles, and typed properties asked for by name.

use std::hint::black_box;

use mqi::connection::{AsConnection, Credentials};
use mqi::get::GetConvert;
use mqi::prelude::*;
use mqi::string::CCSID;
use mqi::types::{
    FORMAT_NONE, MQCMHO, MQGMO, MQIMPO, MQLONG, MQPMO, MessageFormat, QueueManagerName, QueueName,
};
use mqi::{Object, Properties, constants};
use mqi_bench_driver::{Job, NUMBER_PROPERTIES, Result, Site, TEXT_PROPERTIES, text_value};

const UTF_8: CCSID = CCSID(1208);
const BINARY: MessageFormat = MessageFormat { ccsid: UTF_8, ..FORMAT_NONE };
const CONVERT: GetConvert = GetConvert::ConvertTo(UTF_8, constants::MQENC_NATIVE);

// The options that mqi-client sends.
const PUT: MQPMO = MQPMO(
    constants::MQPMO_FAIL_IF_QUIESCING.0 | constants::MQPMO_NO_SYNCPOINT.0 | constants::MQPMO_SYNC_RESPONSE.0,
);
const GET: MQGMO = MQGMO(constants::MQGMO_FAIL_IF_QUIESCING.0 | constants::MQGMO_SYNCPOINT_IF_PERSISTENT.0);
const BARE_GET: MQGMO = MQGMO(GET.0 | constants::MQGMO_NO_PROPERTIES.0);

fn main() -> Result<()> {
    let (job, site) = (Job::from_arguments()?, Site::from_environment());
    let name = QueueManagerName(site.queue_manager.parse()?);
    let credentials =
        site.credentials.as_ref().map(|(user, password)| Credentials::User(user, password.as_str().into()));
    let connection = mqi::connect_default(&(name, credentials)).warn_as_error()?;
    let access = constants::MQOO_INPUT_AS_Q_DEF | constants::MQOO_OUTPUT;
    let queue = Object::open(&connection, &(QueueName(site.queue.parse()?), access)).warn_as_error()?;
    match job.workload.as_str() {
        "bytes" => bytes(&job, &queue),
        "puts" => puts(&job, &queue),
        "properties" => properties(&job, &connection, &queue),
        other => Err(format!("no workload {other}").into()),
    }
}

fn bytes(job: &Job, queue: &Object<impl AsConnection>) -> Result<()> {
    let (body, mut buffer) = (job.body(), vec![0u8; job.size]);
    job.repeat(|_| {
        queue.put_message(&PUT, &(body.as_bytes(), BINARY)).warn_as_error()?;
        let data = queue.get_data(&(BARE_GET, CONVERT), &mut buffer).warn_as_error()?;
        Ok(black_box(data.ok_or("no message")?).len())
    })
}

fn puts(job: &Job, queue: &Object<impl AsConnection>) -> Result<()> {
    let body = job.body();
    job.repeat(|_| {
        queue.put_message(&(PUT, constants::MQPER_PERSISTENT), &(body.as_bytes(), BINARY)).warn_as_error()?;
        Ok(job.size)
    })
}

fn properties<C: AsConnection + Copy>(job: &Job, connection: C, queue: &Object<C>) -> Result<()> {
    let (body, mut buffer) = (job.body(), vec![0u8; job.size]);
    let mut outgoing = Properties::new(connection, MQCMHO::default())?;
    let mut incoming = Properties::new(connection, MQCMHO::default())?;
    job.repeat(|round| {
        for name in TEXT_PROPERTIES {
            outgoing.set_property(name, text_value(round), constants::MQSMPO_SET_FIRST).warn_as_error()?;
        }
        for name in NUMBER_PROPERTIES {
            outgoing.set_property(name, &(round as MQLONG), constants::MQSMPO_SET_FIRST).warn_as_error()?;
        }
        queue.put_message(&(PUT, &mut outgoing), &(body.as_bytes(), BINARY)).warn_as_error()?;
        let data = queue.get_data(&(GET, CONVERT, &mut incoming), &mut buffer).warn_as_error()?;
        let mut sum = black_box(data.ok_or("no message")?).len();
        for name in TEXT_PROPERTIES {
            let text: Option<String> = incoming.property(name, MQIMPO::default()).warn_as_error()?;
            sum += text.ok_or("no property")?.len();
        }
        for name in NUMBER_PROPERTIES {
            let number: Option<MQLONG> = incoming.property(name, MQIMPO::default()).warn_as_error()?;
            sum += number.ok_or("no property")? as usize;
        }
        Ok(sum)
    })
}
