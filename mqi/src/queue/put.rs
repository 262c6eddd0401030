use mqi_sys::*;

use super::Scope;
use crate::message::Parts;
use crate::recovery::{Call, Effect, Session, SharedCore, Work};
use crate::verbs::{ObjectName, PutRequest};
use crate::{Address, Error, MessageId, PutOptions, Queue, Reason, Result, field, trace};

#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    Open(&'a Queue),
    Named(&'a Address, &'a ObjectName),
}

impl Destination<'_> {
    #[inline(always)]
    fn name(self) -> String {
        match self {
            Self::Open(queue) => queue.name(),
            Self::Named(address, _) => address.to_string(),
        }
    }
}

/// [`put`] with the default options, which the compiler can then leave out of the usual path.
#[inline(always)]
pub(super) fn put_plainly(queue: &Queue, parts: &Parts<'_>) -> Result<MessageId> {
    let (core, to) = (&queue.core, Destination::Open(queue));
    if !trace::IS_ON {
        let outcome = core.run_at_once(
            Effect::Once,
            #[inline(always)]
            |session| put_once(core, session, to, parts, &PutOptions::new(), MQPMO_NO_SYNCPOINT),
        );
        if let Some(outcome) = outcome {
            return outcome.map_err(|error| error.on(queue.name()));
        }
    }
    put(core, to, &Parts { ..*parts }, &PutOptions::new(), Scope::Alone)
}

pub(crate) fn put(
    core: &SharedCore,
    to: Destination<'_>,
    parts: &Parts<'_>,
    options: &PutOptions<'_>,
    scope: Scope,
) -> Result<MessageId> {
    let span = trace::send(|| to.name());
    let traced = span.inject(parts.properties);
    let parts = Parts { properties: traced.as_ref().unwrap_or(parts.properties), ..*parts };
    let effect = match scope {
        Scope::Alone => Effect::Once,
        Scope::InTransaction => Effect::InWork,
        Scope::Committed => Effect::Commit,
    };
    let outcome = core.run(Call::new(effect), |session| match scope {
        Scope::Alone => put_once(core, session, to, &parts, options, MQPMO_NO_SYNCPOINT),
        Scope::Committed if session.work != Work::Idle => {
            Err(Error::invalid("a transaction is open on this connection"))
        }
        Scope::Committed => {
            let id = put_once(core, session, to, &parts, options, MQPMO_SYNCPOINT)?;
            session.link.commit().map(|()| id)
        }
        Scope::InTransaction => session.in_work(&core.monitor, "MQPUT", |session| {
            Ok((put_once(core, session, to, &parts, options, MQPMO_SYNCPOINT)?, true))
        }),
    });
    span.finish(outcome.map_err(|error| error.on(to.name())), |id| Some(*id))
}

#[inline(always)]
fn put_once(
    core: &SharedCore,
    session: &mut Session,
    to: Destination<'_>,
    parts: &Parts<'_>,
    options: &PutOptions<'_>,
    syncpoint: MQLONG,
) -> Result<MessageId> {
    let link = session.link;
    let descriptor = &mut session.put_descriptor;
    copy_input(parts.descriptor, descriptor, options.flags);
    let mut request = PutRequest {
        options: options.flags | syncpoint,
        context: 0,
        properties: session.handles.write(link, parts.properties)?,
    };
    if let Some(queue) = options.context_from {
        request.context = session.objects.usable(queue.slot_in(core)?, link)?.handle;
    }
    if let Some(queue) = options.reply_to {
        session.objects.usable(queue.slot_in(core)?, link)?;
        // A blank queue manager is filled in by whichever one takes the put.
        (descriptor.ReplyToQ, descriptor.ReplyToQMgr) =
            (field::name("reply queue name", &queue.name())?, MQMD::DEFAULT.ReplyToQMgr);
    }
    if options.flags & MQPMO_ASYNC_RESPONSE != 0 {
        session.unconfirmed.add(syncpoint == MQPMO_SYNCPOINT, core.monitor.breaks())?;
    }
    let warning = match to {
        Destination::Named(_, object) => {
            link.put_one(object, descriptor, (&mut session.put_options, request), parts.body)?
        }
        Destination::Open(queue) => {
            let object = session.objects.usable(queue.slot_in(core)?, link)?;
            if options.flags & MQPMO_LOGICAL_ORDER == 0 {
                link.put(object.handle, descriptor, (&mut session.put_options, request), parts.body)?
            } else {
                let breaks = core.monitor.breaks();
                object.check_position(breaks)?;
                descriptor.Version = MQMD_VERSION_2;
                let warning =
                    link.put(object.handle, descriptor, (&mut session.put_options, request), parts.body)?;
                // Inside a transaction, a break backs the whole group out instead.
                object.position = (syncpoint != MQPMO_SYNCPOINT && super::get::continues_group(descriptor))
                    .then_some(breaks);
                warning
            }
        }
    };
    if warning != Reason::NONE {
        report(warning, to.name());
    }
    Ok(MessageId(descriptor.MsgId))
}

/// Copies what MQ will read. It writes the rest, and that must not reach the caller's message.
#[inline(always)]
fn copy_input(from: &MQMD, to: &mut MQMD, flags: MQLONG) {
    macro_rules! copy {
        ($($field:ident),*) => { $(to.$field = from.$field;)* };
    }
    let reads_all = MQPMO_SET_IDENTITY_CONTEXT | MQPMO_SET_ALL_CONTEXT | MQPMO_LOGICAL_ORDER;
    if from.Version == MQMD_VERSION_1 && flags & reads_all == 0 {
        copy!(
            Version,
            Report,
            MsgType,
            Expiry,
            Feedback,
            Encoding,
            CodedCharSetId,
            Format,
            Priority,
            Persistence
        );
        copy!(MsgId, CorrelId, ReplyToQ, ReplyToQMgr);
    } else {
        *to = *from;
    }
}

#[cold]
fn report(warning: Reason, destination: String) {
    log::warn!("{}", Error::call("MQPUT", warning).on(destination));
}
