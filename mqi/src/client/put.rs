use mqi_sys::*;

use super::transaction::again_if_backed_out;
use crate::client::{PutOptions, Queue};
use crate::engine::{Core, Effect, Turn, Unconfirmed, UnitOfWork, Wait};
use crate::types::jms::twins;
use crate::types::metrics::Counts;
use crate::types::{
    Address, Destination, Error, Message, MessageId, Parts, Payload, Reason, Result, TopicName, Verb, field,
    metrics, trace,
};
use crate::verbs::{Accepted, ObjectName, PutRequest};

#[derive(Clone, Copy)]
pub(super) enum Via<'a> {
    Open(&'a Queue),
    Named(&'a Address),
    Topic(&'a TopicName),
}

impl Via<'_> {
    fn count(self, error: Option<&Error>) {
        match self {
            Self::Open(queue) => queue.counts().sent(error),
            Self::Named(address) => Counts::of(address.queue()).sent(error),
            Self::Topic(_) => Counts::of(metrics::TOPIC).sent(error),
        }
    }

    fn name(self) -> String {
        match self {
            Self::Open(queue) => queue.name(),
            Self::Named(address) => address.to_string(),
            Self::Topic(topic) => topic.label(),
        }
    }
}

/// What MQ says of a put.
#[derive(Clone)]
#[non_exhaustive]
pub struct PutDetails {
    /// The message's identifier.
    pub id: MessageId,
    /// Its correlation identifier, which MQ may have [made up](PutOptions::new_correlation_id).
    pub correlation_id: MessageId,
    /// What MQ warned of, such as a priority that it lowered.
    pub warning: Option<Reason>,
    resolved: [MQCHAR48; 2],
}

impl std::fmt::Debug for PutDetails {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { id, correlation_id, warning, .. } = self;
        let mut fields = f.debug_struct("PutDetails");
        fields.field("id", id).field("correlation_id", correlation_id).field("warning", warning);
        fields.field("resolved", &self.resolved()).finish()
    }
}

impl PutDetails {
    /// The queue and queue manager behind an alias, a remote or a cluster queue.
    ///
    /// It is `None` for a topic, and can be for an asynchronous put.
    pub fn resolved(&self) -> Option<Address> {
        Some(Address::remote(field::read_optional(&self.resolved[0])?, field::read(&self.resolved[1])))
    }
}

impl<'a> From<&'a Destination> for Via<'a> {
    fn from(destination: &'a Destination) -> Self {
        match destination {
            Destination::Queue(address) => Self::Named(address),
            Destination::Topic(topic) => Self::Topic(topic),
        }
    }
}

impl Queue {
    /// Puts a message, outside any transaction, and returns its identifier.
    ///
    /// # Errors
    /// - [`Transient`](crate::ErrorKind::Transient) if the queue is full or inhibited.
    /// - [`Fatal`](crate::ErrorKind::Fatal) if MQ refuses the message, as when it is too long, or the queue is not open
    ///   for output.
    /// - [`OutcomeUnknown`](crate::ErrorKind::OutcomeUnknown) if the connection broke during the call. The message may
    ///   be on the queue.
    #[doc(alias = "MQPUT")]
    pub fn put(&self, payload: impl Payload) -> Result<MessageId> {
        self.put_with(payload, &PutOptions::new())
    }

    /// Puts a message with options.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn put_with(&self, payload: impl Payload, options: &PutOptions<'_>) -> Result<MessageId> {
        self.put_within(&payload.parts(), options, &Wait::new())
    }

    /// Like [`put_with`](Self::put_with), and says where the message went.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn put_detailed(&self, payload: impl Payload, options: &PutOptions<'_>) -> Result<PutDetails> {
        put(&self.core, Via::Open(self), &payload.parts(), options, None, &Wait::new())
    }

    pub(crate) fn put_within(
        &self,
        parts: &Parts<'_>,
        options: &PutOptions<'_>,
        wait: &Wait,
    ) -> Result<MessageId> {
        put(&self.core, Via::Open(self), parts, options, None, wait).map(|details| details.id)
    }

    /// Puts a message in a unit of work that holds nothing else.
    pub(crate) fn put_and_commit(
        &self,
        work: &UnitOfWork,
        parts: &Parts<'_>,
        options: &PutOptions<'_>,
        wait: &Wait,
    ) -> Result<MessageId> {
        let put_and_commit = || {
            let id = put(&self.core, Via::Open(self), parts, options, Some(work), wait)?.id;
            work.commit(wait).map(|()| id)
        };
        again_if_backed_out(put_and_commit, || work.start_over())
    }

    /// Puts messages with one commit, and without waiting for each. Gives `None` if someone has the unit of work.
    pub(crate) fn put_all_if_work_is_free<'m>(
        &self,
        messages: impl IntoIterator<Item = (trace::Caller, &'m Message)>,
        options: &PutOptions<'_>,
        wait: &Wait,
    ) -> Option<Result<()>> {
        let (work, options) = (self.core.try_hold_work()?, options.asynchronous());
        let put = |message: &Message| {
            put(&self.core, Via::Open(self), &message.parts(), &options, Some(&work), wait)
        };
        Some(
            messages
                .into_iter()
                .try_for_each(|(caller, message)| caller.resume(|| put(message)).map(drop))
                .and_then(|()| work.commit(wait)),
        )
    }

    /// Puts one message to another queue of this queue's connection, outside any transaction.
    pub(crate) fn put_beside(&self, to: &Destination, message: &Message) -> Result<PutDetails> {
        put(&self.core, to.into(), &message.parts(), &PutOptions::new(), None, &Wait::new())
    }
}

pub(super) fn put(
    core: &Core,
    to: Via<'_>,
    parts: &Parts<'_>,
    options: &PutOptions<'_>,
    work: Option<&UnitOfWork>,
    wait: &Wait,
) -> Result<PutDetails> {
    let span = trace::send(|| to.name());
    let mut changed = parts.takes_more_properties().then(|| span.inject(parts.properties)).flatten();
    let overridden = options.overridden_twins().filter(|twin| parts.properties.get(twin).is_some());
    for twin in overridden.chain(twins::foreign(parts.properties, parts.descriptor)) {
        changed.get_or_insert_with(|| parts.properties.clone()).remove(twin);
    }
    let parts = Parts { properties: changed.as_ref().unwrap_or(parts.properties), ..*parts };
    let outcome = match work {
        None => core.call(Effect::Once, wait, |turn| put_once(turn, to, &parts, options, MQPMO_NO_SYNCPOINT)),
        Some(work) => {
            work.call(wait, |turn| Ok((put_once(turn, to, &parts, options, MQPMO_SYNCPOINT)?, true)))
        }
    };
    to.count(outcome.as_ref().err());
    span.finish(outcome.map_err(|error| error.on(to.name())), |details| Some(details.id))
}

fn put_once(
    turn: &mut Turn<'_>,
    to: Via<'_>,
    parts: &Parts<'_>,
    options: &PutOptions<'_>,
    syncpoint: MQLONG,
) -> Result<PutDetails> {
    let (core, link) = (turn.core(), turn.link);
    // MQ writes to the descriptor, and that must not reach the caller's message.
    let mut descriptor = *parts.descriptor;
    twins::follow(parts.properties, &mut descriptor)?;
    let mut request = PutRequest {
        options: options.flags | syncpoint,
        context: 0,
        properties: turn.handles.write(link, parts.properties)?,
    };
    if let Some(queue) = options.context_from {
        request.context = queue.object(turn)?.handle;
    }
    if let Some(queue) = options.reply_to {
        queue.object(turn)?;
        // A blank queue manager is filled in by whichever one takes the put.
        (descriptor.ReplyToQ, descriptor.ReplyToQMgr) =
            (field::name("reply queue name", &queue.name())?, MQMD::DEFAULT.ReplyToQMgr);
    }
    if options.flags & MQPMO_ASYNC_RESPONSE != 0 {
        let put = match syncpoint {
            MQPMO_SYNCPOINT => {
                Unconfirmed::InWork { are_persistent: descriptor.Persistence == MQPER_PERSISTENT }
            }
            _ => Unconfirmed::Alone { breaks: core.breaks() },
        };
        if !turn.unconfirmed.add(link, put)? {
            request.options ^= MQPMO_ASYNC_RESPONSE | MQPMO_SYNC_RESPONSE;
        }
    }
    turn.allow_for(parts.body.len());
    let Accepted { warning, queue, queue_manager } = match to {
        Via::Named(address) => {
            link.put_one(&ObjectName::of_queue(address)?, &mut descriptor, request, parts.body)?
        }
        Via::Topic(topic) => link.put_one(&topic.to_object()?, &mut descriptor, request, parts.body)?,
        Via::Open(queue) => {
            let object = queue.object(turn)?;
            let breaks = (options.flags & MQPMO_LOGICAL_ORDER != 0).then(|| core.breaks());
            if let Some(breaks) = breaks {
                object.check_position(breaks)?;
                descriptor.Version = MQMD_VERSION_2;
            }
            let accepted = link.put(object.handle, &mut descriptor, request, parts.body)?;
            if breaks.is_some() {
                // Inside a transaction, a break backs the whole group out instead.
                object.position = breaks
                    .filter(|_| syncpoint != MQPMO_SYNCPOINT && super::look::continues_group(&descriptor));
            }
            accepted
        }
    };
    if warning != Reason::NONE {
        turn.warn(Error::call(Verb::MQPUT, warning).on(to.name()));
    }
    Ok(PutDetails {
        id: MessageId(descriptor.MsgId),
        correlation_id: MessageId(descriptor.CorrelId),
        warning: (warning != Reason::NONE).then_some(warning),
        resolved: [queue, queue_manager],
    })
}
