//! The command server: answers PCF commands put to SYSTEM.ADMIN.COMMAND.QUEUE.

mod applications;
mod queues;
mod subscriptions;

use mqi::pcf::{Operator, Parameter, Pcf, Value};
use mqi::{Ccsid, Encoding};
use mqi_sys::pcf::*;
use mqi_sys::*;

use super::queue::Message;
use super::{MemberId, World};
use crate::attributes::{Attributes, Kind, text_width};
use crate::catalog;
use crate::field::{self, UTF_8};
use crate::reason::{Result, explain, not_modelled, require};
use crate::wire::Attribute;

/// The parameters of one response.
type Record = Vec<Parameter>;

/// The one empty response of a command that returns nothing.
fn done() -> Result<Vec<Record>> {
    Ok(vec![Record::new()])
}

/// A string as MQ returns it: padded to the width of its field.
fn padded(id: MQLONG, text: &str, width: MQLONG) -> Parameter {
    Parameter::text(id, format!("{text:width$}", width = width as usize))
}

fn record_of(attributes: &Attributes) -> Record {
    let parameter = |(selector, value): (MQLONG, &Attribute)| match value {
        Attribute::Integer(value) => Parameter::int(selector, *value),
        Attribute::Text(text) => {
            // Topic strings and other long texts are not padded.
            padded(selector, text, text_width(selector).filter(|&width| width <= 256).unwrap_or(0) as MQLONG)
        }
    };
    let mut record: Record = attributes.iter().map(parameter).collect();
    // An object's name comes first.
    record.sort_by_key(|parameter| parameter.id != attributes.kind.naming().1);
    record
}

/// Gives the object the attributes that a command carries.
fn apply(command: &Pcf, object: &mut Attributes) -> Result<()> {
    let names_it = [object.kind.naming().1, MQIA_Q_TYPE, MQIACF_REPLACE, MQIACF_FORCE];
    for Parameter { id, value } in command.iter().filter(|parameter| !names_it.contains(&parameter.id)) {
        let value = match value {
            Value::Int(value) => Attribute::Integer(*value),
            Value::Text(text) => {
                Attribute::Text(text.as_str().ok_or(MQRCCF_ATTR_VALUE_ERROR)?.trim_end().to_owned())
            }
            _ => return Err(MQRCCF_ATTR_VALUE_ERROR),
        };
        let unknown = || not_modelled(format_args!("the attribute {id} of this type of object"));
        require(object.accepts(*id, &value).ok_or_else(unknown)?, MQRCCF_ATTR_VALUE_ERROR)?;
        object.set(*id, value);
    }
    object.touch();
    Ok(())
}

/// A generic name ends in an asterisk.
fn name_matches(generic: &str, name: &str) -> bool {
    generic.strip_suffix('*').map_or(generic == name, |prefix| name.starts_with(prefix))
}

fn is_filter(parameter: &Parameter) -> bool {
    matches!(parameter.value, Value::IntFilter(..) | Value::TextFilter(..) | Value::BytesFilter(..))
}

/// Refuses any parameter that the command would otherwise ignore.
fn accept_only(command: &Pcf, known: &[MQLONG]) -> Result<()> {
    match command.iter().find(|parameter| !known.contains(&parameter.id) && !is_filter(parameter)) {
        Some(other) => {
            Err(not_modelled(format_args!("parameter {} of command {}", other.id, command.code())))
        }
        None => Ok(()),
    }
}

fn required_text(command: &Pcf, id: MQLONG) -> Result<&str> {
    command.text(id).ok_or(MQRCCF_PARM_COUNT_TOO_SMALL)
}

fn passes(record: &Record, filter: &Parameter) -> Result<bool> {
    let Some(actual) = record.iter().find(|parameter| parameter.id == filter.id) else { return Ok(false) };
    let (operator, ordering) = match (&filter.value, &actual.value) {
        (Value::IntFilter(operator, wanted), Value::Int(actual)) => (*operator, actual.cmp(wanted)),
        (Value::BytesFilter(operator, wanted), Value::Bytes(actual)) => (*operator, actual.cmp(wanted)),
        (Value::TextFilter(operator, wanted), Value::Text(actual)) => {
            let [wanted, actual] = [wanted, actual].map(|text| text.as_str().unwrap_or_default().trim_end());
            if [Operator::LIKE, Operator::NOT_LIKE].contains(operator) {
                return Ok(name_matches(wanted, actual) == (*operator == Operator::LIKE));
            }
            (*operator, actual.cmp(wanted))
        }
        _ => return Err(MQRCCF_FILTER_ERROR),
    };
    // The six comparisons are sums of these three bits.
    require((MQCFOP_LESS..=MQCFOP_NOT_LESS).contains(&operator.0), MQRCCF_FILTER_ERROR)?;
    Ok(operator.0 & [MQCFOP_LESS, MQCFOP_EQUAL, MQCFOP_GREATER][(ordering as i8 + 1) as usize] != 0)
}

/// Applies the command's filter, and its list of wanted attributes in the parameter `list`.
fn narrow(command: &Pcf, records: Vec<Record>, list: MQLONG, always: &[MQLONG]) -> Result<Vec<Record>> {
    let single = command.int(list).map(|id| vec![id]);
    let wanted = command.ints(list).or(single.as_deref()).filter(|ids| !ids.contains(&MQIACF_ALL));
    let filter = command.iter().find(|parameter| is_filter(parameter));
    let is_wanted = |id| {
        always.contains(&id)
            || filter.is_some_and(|f| f.id == id)
            || wanted.is_none_or(|ids| ids.contains(&id))
    };
    let mut kept = Vec::new();
    for mut record in records {
        if filter.map_or(Ok(true), |filter| passes(&record, filter))? {
            record.retain(|parameter| is_wanted(parameter.id));
            kept.push(record);
        }
    }
    if kept.is_empty() { done() } else { Ok(kept) }
}

impl World {
    pub(super) fn obey(&mut self, member: MemberId, request: &Message) {
        let md = request.content.md;
        let parsed =
            Pcf::parse_with_ccsid(&request.content.body, Encoding(md.Encoding), Ccsid(md.CodedCharSetId));
        let code = parsed.as_ref().map_or(MQCMD_NONE, Pcf::code);
        let result = match parsed {
            _ if md.Format != MQFMT_ADMIN => Err(MQRCCF_MD_FORMAT_ERROR),
            Ok(command) => self.execute(member, &field::text(&md.UserIdentifier), &command),
            Err(error) => Err(explain(MQRCCF_MSG_LENGTH_ERROR, error)),
        };
        if md.MsgType != MQMT_REQUEST {
            return;
        }
        let success = |record: Record| record.into_iter().fold(Pcf::response(code), Pcf::with);
        let failure = |reason| Pcf::response(code).with_outcome(MQCC_FAILED, mqi::Reason(reason));
        let responses: Vec<_> = match result {
            Ok(records) => records.into_iter().map(success).collect(),
            Err(reason) => vec![failure(reason), failure(MQRCCF_COMMAND_FAILED)],
        };
        let count = responses.len() as MQLONG;
        for (response, sequence) in responses.into_iter().zip(1..) {
            let Ok(body) = response.with_sequence(sequence, sequence == count).encode(Encoding::NATIVE)
            else {
                continue;
            };
            let base = self.answering_descriptor(member, request);
            let reply = MQMD { MsgType: MQMT_REPLY, Format: MQFMT_ADMIN, CodedCharSetId: UTF_8, ..base };
            self.send_answer(member, &md, reply, body);
        }
    }

    fn check_authority(&self, member: MemberId, user: &str, command: &Pcf) -> Result<()> {
        let caller = self.caller(member, user);
        let queue = command.text(MQCA_Q_NAME).unwrap_or_default();
        caller.on_queue_manager("CONNECT")?;
        match command.code() {
            MQCMD_CREATE_Q if self.queue_named(member, queue).is_none() => {
                let kind = Kind::QUEUES.iter().find(|kind| Some(kind.1) == command.int(MQIA_Q_TYPE));
                caller.on("CRT", MQOT_Q, queue)?;
                kind.map_or(Ok(()), |kind| caller.on("DSP", MQOT_Q, catalog::default_object(kind.0)))
            }
            MQCMD_CREATE_Q | MQCMD_CHANGE_Q => caller.on("CHG", MQOT_Q, queue),
            MQCMD_DELETE_Q => caller.on("DLT", MQOT_Q, queue),
            MQCMD_CLEAR_Q => caller.on("CLR", MQOT_Q, queue),
            MQCMD_INQUIRE_Q | MQCMD_INQUIRE_Q_STATUS => {
                (self.selected_queues(member, command).unwrap_or_default().iter())
                    .try_for_each(|id| caller.on("DSP", MQOT_Q, self.queues[id].name()))
            }
            MQCMD_CREATE_SUBSCRIPTION | MQCMD_DELETE_SUBSCRIPTION => {
                caller.on_topic("CTRL", &self.topic_of(member, command))
            }
            MQCMD_INQUIRE_SUBSCRIPTION => caller.on_topic("DSP", &self.topic_of(member, command)),
            MQCMD_PING_Q_MGR | MQCMD_INQUIRE_Q_MGR | MQCMD_INQUIRE_CONNECTION | MQCMD_INQUIRE_APPL_STATUS => {
                caller.on_queue_manager("DSP")
            }
            _ => Ok(()),
        }
    }

    /// `list` is the parameter that names the attributes wanted.
    fn inquire_objects(
        &self,
        member: MemberId,
        user: &str,
        command: &Pcf,
        kind: Kind,
        list: MQLONG,
    ) -> Result<Vec<Record>> {
        let (object_type, name) = kind.naming();
        accept_only(command, &[name, list, MQIACH_CHANNEL_TYPE, MQIA_AUTH_INFO_TYPE, MQIA_TOPIC_TYPE])?;
        let wanted = required_text(command, name)?;
        let record = |object: &Attributes| {
            self.caller(member, user).on("DSP", object_type, object.name()).map(|()| record_of(object))
        };
        let objects =
            self.members[member].catalog.all(kind).filter(|object| name_matches(wanted, object.name()));
        let records = objects.map(record).collect::<Result<Vec<_>>>()?;
        require(!records.is_empty(), MQRC_UNKNOWN_OBJECT_NAME)?;
        narrow(command, records, list, &[name, MQIACH_CHANNEL_TYPE, MQIA_AUTH_INFO_TYPE, MQIA_TOPIC_TYPE])
    }

    fn execute(&mut self, member: MemberId, user: &str, command: &Pcf) -> Result<Vec<Record>> {
        require([MQCFT_COMMAND, MQCFT_COMMAND_XR].contains(&command.kind()), MQRCCF_CFH_TYPE_ERROR)?;
        self.expire_subscriptions(member);
        self.check_authority(member, user, command)?;
        match command.code() {
            MQCMD_PING_Q_MGR => accept_only(command, &[]).and_then(|()| done()),
            MQCMD_INQUIRE_Q_MGR => {
                accept_only(command, &[MQIACF_Q_MGR_ATTRS])?;
                let record = record_of(&self.members[member].catalog.queue_manager);
                narrow(command, vec![record], MQIACF_Q_MGR_ATTRS, &[MQCA_Q_MGR_NAME])
            }
            MQCMD_INQUIRE_AUTH_INFO => {
                self.inquire_objects(member, user, command, Kind::AuthInfo, MQIACF_AUTH_INFO_ATTRS)
            }
            MQCMD_INQUIRE_CHANNEL => {
                self.inquire_objects(member, user, command, Kind::Channel, MQIACF_CHANNEL_ATTRS)
            }
            MQCMD_INQUIRE_TOPIC => {
                self.inquire_objects(member, user, command, Kind::Topic, MQIACF_TOPIC_ATTRS)
            }
            MQCMD_CREATE_Q | MQCMD_CHANGE_Q => self.define_queue_command(member, user, command),
            MQCMD_DELETE_Q => self.delete_queue_command(member, command),
            MQCMD_CLEAR_Q => self.clear_queue(member, command),
            MQCMD_INQUIRE_Q => self.inquire_queues(member, command),
            MQCMD_INQUIRE_Q_NAMES => self.inquire_queue_names(member, command),
            MQCMD_INQUIRE_Q_STATUS => self.inquire_queue_status(member, command),
            MQCMD_CREATE_SUBSCRIPTION => self.create_subscription_command(member, command),
            MQCMD_DELETE_SUBSCRIPTION => self.delete_subscription(member, command),
            MQCMD_INQUIRE_SUBSCRIPTION => self.inquire_subscriptions(member, command),
            MQCMD_INQUIRE_CONNECTION => self.inquire_connections(member, command),
            MQCMD_INQUIRE_APPL_STATUS => self.inquire_application_status(member, command),
            other => Err(not_modelled(format_args!("the PCF command {other}"))),
        }
    }
}
