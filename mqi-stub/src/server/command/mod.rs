//! The command server: answers PCF commands put to SYSTEM.ADMIN.COMMAND.QUEUE.

mod applications;
mod queues;
mod subscriptions;

use mqi::pcf::{Operator, Parameter, Pcf, Value};
use mqi::{Ccsid, Encoding};
use mqi_sys::pcf::*;
use mqi_sys::*;

use super::queue::Message;
use super::{Attributes, MemberId, World, text_width};
use crate::field::UTF_8;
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
        Attribute::Text(text) => padded(selector, text, text_width(selector).unwrap_or(0) as MQLONG),
    };
    let mut record: Record = attributes.iter().map(parameter).collect();
    // An object's name comes first.
    record.sort_by_key(|parameter| ![MQCA_Q_NAME, MQCA_Q_MGR_NAME].contains(&parameter.id));
    record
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
            Ok(command) => self.execute(member, &command),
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

    fn execute(&mut self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        require([MQCFT_COMMAND, MQCFT_COMMAND_XR].contains(&command.kind()), MQRCCF_CFH_TYPE_ERROR)?;
        self.expire_subscriptions(member);
        match command.code() {
            MQCMD_PING_Q_MGR => accept_only(command, &[]).and_then(|()| done()),
            MQCMD_INQUIRE_Q_MGR => {
                accept_only(command, &[MQIACF_Q_MGR_ATTRS])?;
                let record = record_of(&self.queue_manager_attributes(member));
                narrow(command, vec![record], MQIACF_Q_MGR_ATTRS, &[MQCA_Q_MGR_NAME])
            }
            MQCMD_CREATE_Q | MQCMD_CHANGE_Q => self.define_queue_command(member, command),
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
