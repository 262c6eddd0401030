//! The workloads, written with `mqi-client`.

mod parsing;

use std::hint::black_box;

use mqi::{ConnectOptions, Connection, GetOptions, Message, OpenOptions, Queue, Value};
use mqi_bench_driver::{Job, NUMBER_PROPERTIES, Result, Site, TEXT_PROPERTIES, text_value};

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let bare = GetOptions::no_wait().without_properties();
    match job.workload.as_str() {
        "bytes" => bytes(&job, &open()?, &bare),
        "properties" => properties(&job, &open()?),
        "queues" => {
            let connection = connect()?;
            in_turn(&job, || open_on(&connection), &bare)
        }
        "connections" => in_turn(&job, open, &bare),
        "headers" => parsing::headers(&job),
        "pcf" => parsing::pcf(&job),
        other => Err(format!("no workload {other}").into()),
    }
}

fn connect() -> Result<Connection> {
    let site = Site::from_environment();
    let mut options = ConnectOptions::new(site.queue_manager);
    if let Some((user, password)) = site.credentials {
        options = options.user(user, password);
    }
    Ok(options.connect()?)
}

fn open_on(connection: &Connection) -> Result<Queue> {
    Ok(connection.open(Site::from_environment().queue, &OpenOptions::new().input().output())?)
}

fn open() -> Result<Queue> {
    open_on(&connect()?)
}

#[inline(always)]
fn get(queue: &Queue, message: &mut Message, options: &GetOptions) -> Result<()> {
    if queue.get_into(message, options)? { Ok(()) } else { Err("no message".into()) }
}

fn bytes(job: &Job, queue: &Queue, options: &GetOptions) -> Result<()> {
    let (body, mut message) = (job.body(), Message::default());
    job.repeat(|_| {
        queue.put(body.as_bytes())?;
        get(queue, &mut message, options)?;
        Ok(black_box(message.body()).len())
    })
}

/// Here the job's size is the number of queues.
fn in_turn(job: &Job, open: impl Fn() -> Result<Queue>, options: &GetOptions) -> Result<()> {
    let queues = (0..job.size).map(|_| open()).collect::<Result<Vec<_>>>()?;
    let mut message = Message::default();
    job.repeat(|round| {
        let queue = &queues[round % queues.len()];
        queue.put([b'm'; 256])?;
        get(queue, &mut message, options)?;
        Ok(black_box(message.body()).len())
    })
}

fn properties(job: &Job, queue: &Queue) -> Result<()> {
    let (mut outgoing, mut incoming) = (Message::from(job.body().into_bytes()), Message::default());
    let options = GetOptions::no_wait();
    job.repeat(|round| {
        for name in TEXT_PROPERTIES {
            outgoing.properties_mut().set(name, text_value(round));
        }
        for name in NUMBER_PROPERTIES {
            outgoing.properties_mut().set(name, round as i32);
        }
        queue.put(&outgoing)?;
        get(queue, &mut incoming, &options)?;
        let mut sum = black_box(incoming.body()).len();
        for name in TEXT_PROPERTIES {
            sum += incoming.properties().get(name).and_then(Value::as_str).ok_or("no property")?.len();
        }
        for name in NUMBER_PROPERTIES {
            sum += incoming.properties().get(name).and_then(Value::as_i64).ok_or("no property")? as usize;
        }
        Ok(sum)
    })
}
