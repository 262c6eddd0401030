//! The commands of MQSC, and their abbreviations.

use mqi_sys::*;

use crate::attributes::Kind;

const OBJECTS: &str = "AUTHINFO BUFFPOOL CFSTRUCT CHANNEL COMMINFO LISTENER NAMELIST PROCESS PSID QALIAS QLOCAL \
                       QMODEL QREMOTE SERVICE STGCLASS SUB TOPIC";

/// Each verb, and what it acts on.
const COMMANDS: [(&str, &[&str]); 20] = [
    ("ALTER", &[OBJECTS, "QMGR SECURITY SMDS TRACE"]),
    ("ARCHIVE", &["LOG"]),
    ("BACKUP", &["CFSTRUCT"]),
    ("CLEAR", &["QLOCAL TOPICSTR"]),
    ("DEFINE", &[OBJECTS, "LOG MAXSMSGS"]),
    ("DELETE", &[OBJECTS, "AUTHREC POLICY"]),
    (
        "DISPLAY",
        &[
            OBJECTS,
            STATUSES,
            "ARCHIVE AUTHREC AUTHSERV CHINIT CHLAUTH CLUSQMGR CMDSERV CONN ENTAUTH GROUP LOG",
        ],
    ),
    ("MOVE", &["QLOCAL"]),
    ("PING", &["CHANNEL QMGR"]),
    ("PURGE", &["CHANNEL"]),
    ("RECOVER", &["BSDS CFSTRUCT"]),
    ("REFRESH", &["CLUSTER QMGR SECURITY"]),
    ("RESET", &["CFSTRUCT CHANNEL CLUSTER QMGR QSTATS SMDS TPIPE"]),
    ("RESOLVE", &["CHANNEL INDOUBT"]),
    ("RESUME", &["QMGR"]),
    ("RVERIFY", &["SECURITY"]),
    ("SET", &["ARCHIVE AUTHREC CHLAUTH LOG POLICY SYSTEM"]),
    ("START", &["CHANNEL CHINIT CMDSERV LISTENER QMGR SERVICE SMDSCONN TRACE"]),
    ("STOP", &["CHANNEL CHINIT CMDSERV CONN LISTENER QMGR SERVICE SMDSCONN TRACE"]),
    ("SUSPEND", &["QMGR"]),
];
const STATUSES: &str = "APSTATUS CFSTATUS CHSTATUS LSSTATUS MAXSMSGS POLICY PUBSUB QCLUSTER QMGR QMSTATUS QSTATUS \
                        QUEUE SBSTATUS SECURITY SMDS SMDSCONN SVSTATUS SYSTEM TCLUSTER THREAD TPSTATUS TRACE USAGE";

const ABBREVIATIONS: &str = "ALT=ALTER ARC=ARCHIVE DEF=DEFINE DEL=DELETE DIS=DISPLAY REC=RECOVER REF=REFRESH \
    RES=RESOLVE REV=RVERIFY STA=START APS=APSTATUS BP=BUFFPOOL CHI=CHINIT CHL=CHANNEL CHS=CHSTATUS CS=CMDSERV \
    IND=INDOUBT LSTR=LISTENER NL=NAMELIST PRO=PROCESS Q=QUEUE QA=QALIAS QC=QCLUSTER QL=QLOCAL QM=QMODEL \
    QMS=QMSTATUS QR=QREMOTE QS=QSTATUS SEC=SECURITY STC=STGCLASS THD=THREAD TPS=TPSTATUS TARGQ=TARGET";

pub(super) fn in_full(word: &str) -> &str {
    let mut pairs = ABBREVIATIONS.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.find(|(short, _)| *short == word).map_or(word, |(_, full)| full)
}

pub(super) fn is_command(verb: &str, object: &str) -> bool {
    let lists = COMMANDS.iter().filter(|command| command.0 == verb).flat_map(|command| command.1);
    lists.flat_map(|list| list.split(' ')).any(|known| known == object)
}

pub(super) fn kind(object: &str) -> Option<Kind> {
    Some(match object {
        "QLOCAL" => Kind::Local,
        "QMODEL" => Kind::Model,
        "QALIAS" => Kind::Alias,
        "QREMOTE" => Kind::Remote,
        "QMGR" => Kind::QueueManager,
        "TOPIC" => Kind::Topic,
        "CHANNEL" => Kind::Channel,
        "AUTHINFO" => Kind::AuthInfo,
        "SUB" => Kind::Subscription,
        _ => return None,
    })
}

/// For objects that come in types: the keyword, the type that the stub has, and the others.
pub(super) fn types(kind: Kind) -> Option<(&'static str, &'static str, &'static str)> {
    match kind {
        Kind::Channel => {
            Some(("CHLTYPE", "SVRCONN", "SDR SVR RCVR RQSTR CLNTCONN CLUSSDR CLUSRCVR MQTT AMQP"))
        }
        Kind::AuthInfo => Some(("AUTHTYPE", "IDPWOS", "IDPWLDAP CRLLDAP OCSP")),
        _ => None,
    }
}

/// The `OBJTYPE` of an authority record.
pub(super) fn object_type(word: &str) -> Option<MQLONG> {
    Some(match in_full(word) {
        "QUEUE" => MQOT_Q,
        "QMGR" => MQOT_Q_MGR,
        "TOPIC" => MQOT_TOPIC,
        "CHANNEL" => MQOT_CHANNEL,
        "AUTHINFO" => MQOT_AUTH_INFO,
        "CLNTCONN" => MQOT_CLNTCONN_CHANNEL,
        "COMMINFO" => MQOT_COMM_INFO,
        "LISTENER" => MQOT_LISTENER,
        "NAMELIST" => MQOT_NAMELIST,
        "PROCESS" => MQOT_PROCESS,
        "RQMNAME" => MQOT_REMOTE_Q_MGR_NAME,
        "SERVICE" => MQOT_SERVICE,
        _ => return None,
    })
}
