//! Object attributes, kept by selector so that MQINQ, MQSET and PCF share them.

use std::collections::BTreeMap;

use mqi_sys::*;

use crate::wire::Attribute;

pub(crate) const DEFAULT_MAX_MESSAGE_LENGTH: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes(BTreeMap<MQLONG, Attribute>);

impl Attributes {
    /// A queue with every attribute that its type has, as SYSTEM.DEFAULT.*.QUEUE sets them.
    pub(crate) fn of_queue(name: &str, queue_type: MQLONG) -> Self {
        let mut queue = Self::default();
        queue.extend(
            &[
                (MQIA_Q_TYPE, queue_type),
                (MQIA_INHIBIT_PUT, MQQA_PUT_ALLOWED),
                (MQIA_DEF_PERSISTENCE, MQPER_NOT_PERSISTENT),
                (MQIA_DEF_PRIORITY, 0),
                (MQIA_DEF_BIND, MQBND_BIND_ON_OPEN),
                (MQIA_DEF_PUT_RESPONSE_TYPE, MQPRT_SYNC_RESPONSE),
            ],
            &[MQCA_Q_DESC, MQCA_CLUSTER_NAME, MQCA_CLUSTER_NAMELIST],
        );
        queue.set_text(MQCA_Q_NAME, name);
        if queue_type == MQQT_REMOTE {
            queue.extend(&[], &[MQCA_REMOTE_Q_NAME, MQCA_REMOTE_Q_MGR_NAME, MQCA_XMIT_Q_NAME]);
            return queue;
        }
        queue.extend(
            &[
                (MQIA_INHIBIT_GET, MQQA_GET_ALLOWED),
                (MQIA_DEF_READ_AHEAD, MQREADA_NO),
                (MQIA_PROPERTY_CONTROL, MQPROP_COMPATIBILITY),
            ],
            &[],
        );
        if queue_type == MQQT_ALIAS {
            queue.extend(&[(MQIA_BASE_TYPE, MQOT_Q)], &[MQCA_BASE_Q_NAME]);
            return queue;
        }
        let definition_type =
            if queue_type == MQQT_MODEL { MQQDT_TEMPORARY_DYNAMIC } else { MQQDT_PREDEFINED };
        queue.extend(
            &[
                (MQIA_DEFINITION_TYPE, definition_type),
                (MQIA_MAX_Q_DEPTH, 5000),
                (MQIA_MAX_MSG_LENGTH, DEFAULT_MAX_MESSAGE_LENGTH as MQLONG),
                (MQIA_BACKOUT_THRESHOLD, 0),
                (MQIA_HARDEN_GET_BACKOUT, MQQA_BACKOUT_HARDENED),
                (MQIA_SHAREABILITY, MQQA_SHAREABLE),
                (MQIA_DEF_INPUT_OPEN_OPTION, MQOO_INPUT_SHARED),
                (MQIA_MSG_DELIVERY_SEQUENCE, MQMDS_PRIORITY),
                (MQIA_USAGE, MQUS_NORMAL),
                (MQIA_RETENTION_INTERVAL, 999_999_999),
                (MQIA_DIST_LISTS, MQDL_NOT_SUPPORTED),
                (MQIA_TRIGGER_CONTROL, MQTC_OFF),
                (MQIA_TRIGGER_TYPE, MQTT_FIRST),
                (MQIA_TRIGGER_DEPTH, 1),
                (MQIA_TRIGGER_MSG_PRIORITY, 0),
            ],
            &[MQCA_BACKOUT_REQ_Q_NAME, MQCA_INITIATION_Q_NAME, MQCA_PROCESS_NAME, MQCA_TRIGGER_DATA],
        );
        queue
    }

    pub(crate) fn extend(&mut self, integers: &[(MQLONG, MQLONG)], blank_texts: &[MQLONG]) {
        integers.iter().for_each(|&(selector, value)| self.set_integer(selector, value));
        blank_texts.iter().for_each(|&selector| self.set_text(selector, ""));
    }

    pub(crate) fn get(&self, selector: MQLONG) -> Option<&Attribute> {
        self.0.get(&selector)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (MQLONG, &Attribute)> {
        self.0.iter().map(|(&selector, value)| (selector, value))
    }

    /// Zero where the object has no such attribute.
    pub(crate) fn integer(&self, selector: MQLONG) -> MQLONG {
        if let Some(Attribute::Integer(value)) = self.get(selector) { *value } else { 0 }
    }

    /// Empty where the object has no such attribute.
    pub(crate) fn text(&self, selector: MQLONG) -> &str {
        if let Some(Attribute::Text(value)) = self.get(selector) { value } else { "" }
    }

    pub(crate) fn set(&mut self, selector: MQLONG, value: Attribute) {
        self.0.insert(selector, value);
    }

    pub(crate) fn set_integer(&mut self, selector: MQLONG, value: MQLONG) {
        self.set(selector, Attribute::Integer(value));
    }

    pub(crate) fn set_text(&mut self, selector: MQLONG, value: &str) {
        self.set(selector, Attribute::Text(value.to_owned()));
    }
}

/// The width of each character attribute that the stub has.
pub(crate) fn text_width(selector: MQLONG) -> Option<usize> {
    Some(match selector {
        MQCA_VERSION => 8,
        MQCA_Q_DESC | MQCA_Q_MGR_DESC | MQCA_TRIGGER_DATA => 64,
        MQCA_Q_NAME
        | MQCA_Q_MGR_NAME
        | MQCA_Q_MGR_IDENTIFIER
        | MQCA_BASE_Q_NAME
        | MQCA_REMOTE_Q_NAME
        | MQCA_REMOTE_Q_MGR_NAME
        | MQCA_XMIT_Q_NAME
        | MQCA_DEF_XMIT_Q_NAME
        | MQCA_BACKOUT_REQ_Q_NAME
        | MQCA_DEAD_LETTER_Q_NAME
        | MQCA_COMMAND_INPUT_Q_NAME
        | MQCA_INITIATION_Q_NAME
        | MQCA_PROCESS_NAME
        | MQCA_CLUSTER_NAME
        | MQCA_CLUSTER_NAMELIST => 48,
        _ => return None,
    })
}
