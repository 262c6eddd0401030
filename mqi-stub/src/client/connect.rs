//! MQCONN, MQCONNX and MQDISC.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mqi_sys::*;

use super::config::{Channel, Host, Ini, Source};
use super::connection::{self, Connection, Sharing};
use super::dial::Plan;
use super::profile::Profile;
use super::structure::{Borrowed, Output};
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::wire::{Credentials, Reply, Request};
use crate::{Balancing, Call, ConnectRecord, Fault, Verb, field};

const RECONNECT: MQLONG = MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR | MQCNO_RECONNECT_DISABLED;
const SHARE: MQLONG = MQCNO_HANDLE_SHARE_NONE | MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK;
/// A client ignores these.
const SERVER_BINDINGS: MQLONG = MQCNO_FASTPATH_BINDING | MQCNO_SHARED_BINDING | MQCNO_ISOLATED_BINDING;
const EXCLUSIVE_OPTIONS: [MQLONG; 7] = [
    RECONNECT,
    SHARE,
    SERVER_BINDINGS | MQCNO_LOCAL_BINDING | MQCNO_CLIENT_BINDING,
    MQCNO_NO_CONV_SHARING | MQCNO_ALL_CONVS_SHARE,
    MQCNO_ACCOUNTING_MQI_ENABLED | MQCNO_ACCOUNTING_MQI_DISABLED,
    MQCNO_ACCOUNTING_Q_ENABLED | MQCNO_ACCOUNTING_Q_DISABLED,
    MQCNO_ACTIVITY_TRACE_ENABLED | MQCNO_ACTIVITY_TRACE_DISABLED,
];
const UNMODELLED_OPTIONS: MQLONG = MQCNO_LOCAL_BINDING
    | MQCNO_SERIALIZE_CONN_TAG_Q_MGR
    | MQCNO_SERIALIZE_CONN_TAG_QSG
    | MQCNO_RESTRICT_CONN_TAG_Q_MGR
    | MQCNO_RESTRICT_CONN_TAG_QSG
    | MQCNO_GENERATE_CONN_TAG
    | MQCNO_CD_FOR_OUTPUT_ONLY
    | MQCNO_USE_CD_SELECTION;

/// Delays and their jitter in milliseconds. Tests in the cluster's own process should not wait long.
const DELAYS_IN_PROCESS: [(u32, u32); 5] = [(2, 3), (10, 10), (40, 20), (100, 50), (200, 100)];
const DELAYS: [(u32, u32); 5] = [(100, 25), (500, 250), (1000, 250), (2000, 500), (4000, 1000)];
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(1800);
const BALANCING_TIMEOUT: MQLONG = 10;

static PROCESS_INSTANCE: LazyLock<u64> = LazyLock::new(|| fastrand::u64(..));

pub(super) unsafe fn mqconn(name: PMQCHAR, hconn: PMQHCONN) -> Completion {
    // SAFETY: the MQI's contract.
    let (hconn, queue_manager) = unsafe { (Output::new(hconn, MQRC_HCONN_ERROR)?, read_name(name)?) };
    hconn.set(MQHC_UNUSABLE_HCONN);
    let (connection, warning) = connect(ConnectRecord { queue_manager, ..ConnectRecord::default() })?;
    hconn.set(connection.handle);
    Ok(warning)
}

pub(super) unsafe fn mqconnx(name: PMQCHAR, cno: PMQCNO, hconn: PMQHCONN) -> Completion {
    // SAFETY: the MQI's contract.
    let hconn = unsafe { Output::new(hconn, MQRC_HCONN_ERROR) }?;
    hconn.set(MQHC_UNUSABLE_HCONN);
    // SAFETY: the MQI's contract.
    let mut cno = unsafe { Borrowed::<MQCNO>::new(cno.cast()) }?;
    // SAFETY: the MQI's contract.
    let (connection, warning) = connect(unsafe { read_options(read_name(name)?, &cno) }?)?;
    hconn.set(connection.handle);
    if cno.Version >= MQCNO_VERSION_5 {
        let welcome = connection.state.lock().welcome.clone();
        cno.ConnectionId = field::connection_id(&welcome.name, welcome.session);
        cno.write_back();
    }
    Ok(warning)
}

unsafe fn read_name(name: PMQCHAR) -> Result<String> {
    require(!name.is_null(), MQRC_Q_MGR_NAME_ERROR)?;
    // SAFETY: the name fills 48 bytes or ends with a NUL, and nothing after that is read.
    let bytes: Vec<_> = (0..48).map(|at| unsafe { *name.add(at) }).take_while(|&byte| byte != 0).collect();
    Ok(field::text(&bytes))
}

fn non_blank(field: &[u8]) -> Option<String> {
    Some(field::text(field)).filter(|text| !text.is_empty())
}

unsafe fn read_options(queue_manager: String, cno: &Borrowed<MQCNO>) -> Result<ConnectRecord> {
    let mut record = ConnectRecord {
        queue_manager,
        version: cno.Version,
        options: cno.Options,
        application: non_blank(&cno.ApplName),
        ..ConnectRecord::default()
    };
    // SAFETY: an MQCNO points to the structures and strings that its fields name, and so do they.
    unsafe {
        record.ccdt_url =
            cno.text(cno.CCDTUrlPtr, cno.CCDTUrlOffset, cno.CCDTUrlLength, MQRC_CCDT_URL_ERROR)?;
        if let Some(sco) = cno.locate(cno.SSLConfigPtr, cno.SSLConfigOffset, MQRC_SSL_CONFIG_ERROR)? {
            let sco = Borrowed::<MQSCO>::new(sco)?;
            let (offset, length) = (sco.KeyRepoPasswordOffset, sco.KeyRepoPasswordLength);
            record.key_repository_password =
                sco.text(sco.KeyRepoPasswordPtr, offset, length, MQRC_SCO_ERROR)?;
            record.key_repository = non_blank(&sco.KeyRepository);
            record.certificate_label = non_blank(&sco.CertificateLabel);
            record.mqsco = Some(*sco);
        }
        if let Some(cd) = cno.locate(cno.ClientConnPtr, cno.ClientConnOffset, MQRC_CLIENT_CONN_ERROR)? {
            let cd = Borrowed::<MQCD>::new(cd)?;
            record.peer_name = cd.text(cd.SSLPeerNamePtr, 0, cd.SSLPeerNameLength, MQRC_CD_ERROR)?;
            record.channel = non_blank(&cd.ChannelName);
            record.connection_name = non_blank(&cd.ConnectionName);
            record.cipher = non_blank(&cd.SSLCipherSpec);
            record.certificate_label = non_blank(&cd.CertificateLabel).or(record.certificate_label);
            record.mqcd = Some(*cd);
        }
        if let Some(csp) = cno.locate(cno.SecurityParmsPtr, cno.SecurityParmsOffset, MQRC_CNO_ERROR)? {
            read_credentials(&Borrowed::new(csp)?, &mut record)?;
        }
        if let Some(bno) = cno.locate(cno.BalanceParmsPtr, cno.BalanceParmsOffset, MQRC_CNO_ERROR)? {
            record.mqbno = Some(bno.cast::<MQBNO>().read_unaligned());
        }
    }
    Ok(record)
}

unsafe fn read_credentials(csp: &Borrowed<MQCSP>, record: &mut ConnectRecord) -> Result<()> {
    let text = |pointer, offset, length, limit| {
        require(length <= limit, MQRC_CSP_ERROR)?;
        // SAFETY: an MQCSP points to the strings that its fields name.
        unsafe { csp.text(pointer, offset, length, MQRC_CSP_ERROR) }
    };
    record.mqcsp_version = Some(csp.Version);
    record.initial_key = text(csp.InitialKeyPtr, csp.InitialKeyOffset, csp.InitialKeyLength, 256)?;
    match csp.AuthenticationType {
        MQCSP_AUTH_NONE => {}
        MQCSP_AUTH_USER_ID_AND_PWD => {
            record.user = text(csp.CSPUserIdPtr, csp.CSPUserIdOffset, csp.CSPUserIdLength, 1024)?;
            record.password = text(csp.CSPPasswordPtr, csp.CSPPasswordOffset, csp.CSPPasswordLength, 256)?;
        }
        MQCSP_AUTH_ID_TOKEN => {
            record.token = text(csp.TokenPtr, csp.TokenOffset, csp.TokenLength, 8192)?;
            require(record.token.is_some() && csp.CSPPasswordLength == 0, MQRC_CSP_ERROR)?;
        }
        _ => return Err(MQRC_CSP_ERROR),
    }
    Ok(())
}

fn connect(record: ConnectRecord) -> Result<(Arc<Connection>, MQLONG)> {
    let source = match (&record.mqcd, &record.ccdt_url) {
        (Some(cd), _) => Source::Channel(channel_of(cd, &record)?),
        (None, Some(url)) => Source::of_url(url)?,
        (None, None) => Source::of_environment()?,
    };
    let profile = Profile::for_ports(source.ports()?);
    let number = profile.count_call(Verb::Connect);
    profile.record_connect(record.clone());
    check_options(&record, &profile)?;
    let sharing = Sharing::of(record.options);
    let same =
        |other: &Connection| other.sharing == sharing && other.plan.queue_manager == record.queue_manager;
    if let Sharing::Thread(_) = sharing
        && let Some(existing) = profile.connections().into_iter().find(|other| same(other))
    {
        return Ok((existing, MQRC_ALREADY_CONNECTED));
    }

    let ini = profile.ini()?;
    let (plan, warning) = plan(&record, source, profile, &ini)?;
    let (application, object) = (plan.application.as_str(), record.queue_manager.as_str());
    let call = Call {
        verb: Verb::Connect,
        application,
        connection: number,
        object,
        options: record.options,
        buffer_length: 0,
    };
    let established = match plan.profile.fault_for(&call) {
        Fault::Pass => plan.connect()?,
        Fault::Fail(reason) => return Err(reason),
        Fault::CutBefore => return Err(MQRC_HOST_NOT_AVAILABLE),
        Fault::CutAfter | Fault::CutDuring(_) => return plan.connect().and(Err(MQRC_CONNECTION_BROKEN)),
    };

    let uses_tls = |channel: &Channel| !channel.cipher.is_empty();
    let own_scope =
        ini.get("SSL", "EnvironmentScope").is_some_and(|scope| scope.eq_ignore_ascii_case("CONNECTION"));
    let settings_ignored = uses_tls(&established.channel)
        && record.mqsco.is_some()
        && !own_scope
        && plan.profile.connections().iter().any(|other| uses_tls(&other.channel));
    let connection = Connection::start(plan, number, sharing, established)?;
    Ok((connection, if settings_ignored { MQRC_SSL_ALREADY_INITIALIZED } else { warning }))
}

fn channel_of(cd: &MQCD, record: &ConnectRecord) -> Result<Channel> {
    require(cd.ChannelType == MQCHT_CLNTCONN, MQRC_CD_ERROR)?;
    require((0..=100 << 20).contains(&cd.MaxMsgLength), MQRC_CD_ERROR)?;
    require((MQRCN_NO..=MQRCN_DISABLED).contains(&cd.DefReconnect), MQRC_CD_ERROR)?;
    if cd.TransportType != MQXPT_TCP {
        return Err(not_modelled("any transport but TCP"));
    }
    if [&cd.SecurityExit, &cd.SendExit, &cd.ReceiveExit].into_iter().any(|exit| non_blank(exit).is_some()) {
        return Err(not_modelled("channel exits"));
    }
    let hosts = Host::list(record.connection_name.as_deref().unwrap_or_default());
    Ok(Channel {
        max_message_length: if cd.MaxMsgLength == 0 { 100 << 20 } else { cd.MaxMsgLength as usize },
        shares_conversations: cd.SharingConversations > 0,
        default_reconnect: cd.DefReconnect,
        cipher: record.cipher.clone().unwrap_or_default(),
        peer_name: record.peer_name.clone().unwrap_or_default(),
        ..Channel::new(record.channel.as_deref().ok_or(MQRC_CD_ERROR)?, hosts)
    })
}

fn check_options(record: &ConnectRecord, profile: &Profile) -> Result<()> {
    let (level, options) = (profile.level, record.options);
    require(record.version <= level.mqcno, MQRC_CNO_ERROR)?;
    require(record.mqcd.is_none_or(|cd| cd.Version <= level.mqcd), MQRC_CD_ERROR)?;
    require(record.mqsco.is_none_or(|sco| sco.Version <= level.mqsco), MQRC_SCO_ERROR)?;
    require(record.mqcsp_version.is_none_or(|version| version <= level.mqcsp), MQRC_CSP_ERROR)?;

    let known = EXCLUSIVE_OPTIONS.into_iter().fold(UNMODELLED_OPTIONS, |known, group| known | group);
    let consistent = EXCLUSIVE_OPTIONS.into_iter().all(|group| options.at_most_one_of(group));
    require(options.only(known) && consistent, MQRC_OPTIONS_ERROR)?;
    if options.has(UNMODELLED_OPTIONS) {
        return Err(not_modelled("local bindings, connection tags, or returning the MQCD"));
    }
    let name = record.queue_manager.strip_prefix('*').unwrap_or(&record.queue_manager);
    require(name.is_empty() || field::is_object_name(name), MQRC_Q_MGR_NAME_ERROR)?;
    let asks_to_reconnect = options.has(MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR);
    require(!(asks_to_reconnect && record.token.is_some()), MQRC_RECONNECT_INCOMPATIBLE)
}

fn plan(record: &ConnectRecord, source: Source, profile: Arc<Profile>, ini: &Ini) -> Result<(Plan, MQLONG)> {
    let application = (record.application.clone())
        .or_else(|| profile.variable("MQAPPLNAME"))
        .or_else(|| ini.get("Connection", "ApplName").map(str::to_owned))
        .or_else(|| Some(std::env::current_exe().ok()?.file_name()?.to_string_lossy().into_owned()))
        .unwrap_or_default();
    let application = field::text(&field::padded::<28>(&application));
    let (balancing, warning) = match balancing(record.mqbno, ini, &application) {
        Ok(balancing) => (balancing, MQRC_NONE),
        Err(reason) if profile.quirks.bno_error_is_warning => (balancing(None, &Ini::default(), "")?, reason),
        Err(reason) => return Err(reason),
    };
    let credentials = match (record.token.clone(), record.user.clone()) {
        (Some(token), _) => Credentials::Token(token),
        (None, Some(user)) => {
            Credentials::Password { user, password: record.password.clone().unwrap_or_default() }
        }
        (None, None) => Credentials::None,
    };
    let default_delays = if profile.is_of_cluster() { DELAYS_IN_PROCESS } else { DELAYS };
    let plan = Plan {
        queue_manager: record.queue_manager.clone(),
        source,
        credentials,
        application,
        instance: if profile.instance_per_process { *PROCESS_INSTANCE } else { fastrand::u64(..) },
        balancing,
        reconnect_option: record.options & RECONNECT,
        default_reconnect: ini.default_reconnect()?,
        delays: ini.reconnect_delays()?.unwrap_or(default_delays.to_vec()),
        timeout: ini.reconnect_timeout()?.unwrap_or(RECONNECT_TIMEOUT),
        ccsid: profile.ccsid(),
        profile,
    };
    Ok((plan, warning))
}

/// The program's MQBNO, else a stanza, with no merging. Only a timeout left at its default looks further.
fn balancing(from_program: Option<MQBNO>, ini: &Ini, application: &str) -> Result<Balancing> {
    let valid = |bno: MQBNO| {
        (bno.StrucId, bno.Version) == (MQBNO_STRUC_ID, MQBNO_VERSION_1)
            && [MQBNO_BALTYPE_SIMPLE, MQBNO_BALTYPE_REQREP].contains(&bno.ApplType)
            && (MQBNO_TIMEOUT_NEVER..=999_999_999).contains(&bno.Timeout)
            && bno.Options.only(MQBNO_OPTIONS_IGNORE_TRANS)
    };
    require(from_program.is_none_or(valid), MQRC_BNO_ERROR)?;
    let layers: Vec<_> = from_program.into_iter().chain(ini.balancing(application)?).collect();
    let chosen = layers.first().unwrap_or(&MQBNO::DEFAULT);
    let timeout = layers.iter().map(|bno| bno.Timeout).find(|&timeout| timeout != MQBNO_TIMEOUT_AS_DEFAULT);
    Ok(Balancing {
        request_reply: chosen.ApplType == MQBNO_BALTYPE_REQREP,
        timeout: u64::try_from(timeout.unwrap_or(BALANCING_TIMEOUT)).ok().map(Duration::from_secs),
        ignore_transactions: chosen.Options.has(MQBNO_OPTIONS_IGNORE_TRANS),
    })
}

/// The handle is released even when the call fails on a broken connection.
pub(super) unsafe fn mqdisc(hconn: PMQHCONN) -> Completion {
    // SAFETY: the MQI's contract.
    let (hconn, handle) = unsafe { Output::with_input(hconn, MQRC_HCONN_ERROR) }?;
    let connection = connection::enter(handle, Verb::Disconnect)?;
    connection.deregister_all();
    let result = connection.call(&Request::Disconnect, "", 0, 0);
    connection.release();
    let warning = if let Reply::Warning(reason) = result? { reason } else { MQRC_NONE };
    hconn.set(MQHC_UNUSABLE_HCONN);
    Ok(warning)
}
