//! One thin wrapper for each call that the experiments make.

use std::net::SocketAddr;
use std::ptr::{self, null_mut};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{error, fmt};

use mqi_sys::*;

/// The installation under study.
#[derive(Clone)]
pub(crate) struct Target {
    pub verbs: &'static Verbs,
    pub address: SocketAddr,
    pub channel: String,
    pub model: String,
    pub login: Option<(String, String)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub reconnect: MQLONG,
    pub max_message_length: MQLONG,
    pub balancing: Option<MQBNO>,
}

pub(crate) const APPLICATION: &str = "MQI.TEST.PROBE";

impl Settings {
    pub(crate) const PLAIN: Self =
        Self { reconnect: MQCNO_RECONNECT_DISABLED, max_message_length: 4 << 20, balancing: None };
    pub(crate) const RECONNECTING: Self = Self { reconnect: MQCNO_RECONNECT, ..Self::PLAIN };
}

/// Any reason but 0, warnings included.
#[derive(Debug)]
pub(crate) struct Refusal {
    verb: &'static str,
    pub completion: MQLONG,
    pub reason: MQLONG,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} gave {} ({})", self.verb, reason_name(self.reason).unwrap_or("a reason"), self.reason)
    }
}

impl error::Error for Refusal {}

pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

pub(crate) fn reason<T>(outcome: Outcome<T>) -> MQLONG {
    outcome.map_or_else(|refusal| refusal.reason, |_| MQRC_NONE)
}

macro_rules! call {
    ($session:expr, $verb:ident($($argument:expr),*)) => {{
        let (mut completion, mut reason) = (MQCC_OK, MQRC_NONE);
        // SAFETY: each caller in this file passes live values of the types and lengths that the verb takes.
        unsafe { ($session.verbs.$verb)($($argument,)* &mut completion, &mut reason) };
        if reason == MQRC_NONE { Ok(()) } else { Err(Refusal { verb: stringify!($verb), completion, reason }) }
    }};
}

fn void<T: ?Sized>(value: &mut T) -> PMQVOID {
    ptr::from_mut(value).cast()
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    let mut field = [b' '; N];
    field[..text.len()].copy_from_slice(text.as_bytes());
    field
}

fn trimmed(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim_end_matches([' ', '\0']).to_owned()
}

/// For input only.
fn charv(text: &'static str) -> MQCHARV {
    MQCHARV { VSPtr: text.as_ptr().cast_mut().cast(), VSLength: text.len() as MQLONG, ..MQCHARV::DEFAULT }
}

pub(crate) struct Got {
    pub outcome: Outcome,
    pub length: MQLONG,
    pub backout_count: MQLONG,
}

type Callback = unsafe extern "C" fn(MQHCONN, PMQVOID, PMQVOID, PMQVOID, PMQCBC);

struct Listener {
    verbs: &'static Verbs,
    reasons: Sender<MQLONG>,
    reconnect_delay: MQLONG,
}

unsafe extern "C" fn listen(_: MQHCONN, _: PMQVOID, _: PMQVOID, _: PMQVOID, context: PMQCBC) {
    // SAFETY: MQ passes a context that is ours for the call. Its area is a `Listener` that is never freed.
    unsafe {
        let listener = &*(*context).CallbackArea.cast::<Listener>();
        if (*context).Reason == MQRC_RECONNECTING && (*context).Version >= MQCBC_VERSION_2 {
            (*context).ReconnectDelay = listener.reconnect_delay;
        }
        let _ = listener.reasons.send((*context).Reason);
    }
}

unsafe extern "C" fn ask_status(hconn: MQHCONN, _: PMQVOID, _: PMQVOID, _: PMQVOID, context: PMQCBC) {
    // SAFETY: as in `listen`.
    let (listener, event) = unsafe { (&*(*context).CallbackArea.cast::<Listener>(), (*context).Reason) };
    if event == MQRC_RECONNECTING {
        let mut sts = MQSTS::DEFAULT;
        let _ = listener
            .reasons
            .send(reason(call!(listener, MQSTAT(hconn, MQSTAT_TYPE_RECONNECTION, void(&mut sts)))));
    }
}

unsafe extern "C" fn linger(_: MQHCONN, _: PMQVOID, _: PMQVOID, _: PMQVOID, context: PMQCBC) {
    // SAFETY: as in `listen`.
    let (listener, event) = unsafe { (&*(*context).CallbackArea.cast::<Listener>(), (*context).Reason) };
    if event == MQRC_RECONNECTED {
        std::thread::sleep(Duration::from_secs(1));
        let _ = listener.reasons.send(event);
    }
}

pub(crate) struct Session {
    verbs: &'static Verbs,
    hconn: MQHCONN,
}

impl Session {
    pub(crate) fn connect(target: &Target, address: SocketAddr, settings: Settings) -> Outcome<Self> {
        Self::connect_by(target, address, settings, "")
    }

    /// With a CCDT's URL, the connection is named `APPLICATION`, and the table stands in for the address.
    pub(crate) fn connect_by(
        target: &Target,
        address: SocketAddr,
        settings: Settings,
        table: &str,
    ) -> Outcome<Self> {
        let mut cd = MQCD {
            Version: MQCD_VERSION_9,
            ChannelName: padded(&target.channel),
            ConnectionName: padded(&format!("{}({})", address.ip(), address.port())),
            MaxMsgLength: settings.max_message_length,
            // The relay would take a heartbeat for the answer that it is to lose.
            HeartbeatInterval: 300,
            ..MQCD::CLIENT_CONN_DEFAULT
        };
        let mut login = target.login.clone();
        let mut csp = login.as_mut().map(|(user, password)| MQCSP {
            AuthenticationType: MQCSP_AUTH_USER_ID_AND_PWD,
            CSPUserIdLength: user.len() as MQLONG,
            CSPUserIdPtr: user.as_mut_ptr().cast(),
            CSPPasswordLength: password.len() as MQLONG,
            CSPPasswordPtr: password.as_mut_ptr().cast(),
            ..MQCSP::DEFAULT
        });
        let mut bno = settings.balancing;
        let mut cno = MQCNO {
            Version: if bno.is_some() { MQCNO_VERSION_8 } else { MQCNO_VERSION_5 },
            Options: MQCNO_HANDLE_SHARE_BLOCK | settings.reconnect,
            ClientConnPtr: void(&mut cd),
            SecurityParmsPtr: csp.as_mut().map_or(null_mut(), ptr::from_mut),
            BalanceParmsPtr: bno.as_mut().map_or(null_mut(), ptr::from_mut),
            ..MQCNO::DEFAULT
        };
        if !table.is_empty() {
            (cno.Version, cno.ClientConnPtr, cno.ApplName) =
                (MQCNO_VERSION_8, null_mut(), padded(APPLICATION));
            (cno.CCDTUrlPtr, cno.CCDTUrlLength) = (table.as_ptr().cast_mut().cast(), table.len() as MQLONG);
        }
        let mut session = Self { verbs: target.verbs, hconn: MQHC_UNUSABLE_HCONN };
        call!(session, MQCONNX(padded::<48>("").as_mut_ptr(), &mut cno, &mut session.hconn))?;
        Ok(session)
    }

    pub(crate) fn disconnect(&mut self) -> Outcome {
        let mut hconn = std::mem::replace(&mut self.hconn, MQHC_UNUSABLE_HCONN);
        call!(self, MQDISC(&mut hconn))
    }

    /// The handle, and the queue's name. A model gives a new queue.
    pub(crate) fn open(&self, name: &str, options: MQLONG) -> Outcome<(MQHOBJ, String)> {
        self.open_selecting(name, options, "")
    }

    pub(crate) fn open_selecting(
        &self,
        name: &str,
        options: MQLONG,
        selector: &str,
    ) -> Outcome<(MQHOBJ, String)> {
        let mut od = MQOD { ObjectName: padded(name), DynamicQName: padded("MQI.TEST.*"), ..MQOD::DEFAULT };
        if !selector.is_empty() {
            od.Version = MQOD_VERSION_4;
            od.SelectionString.VSPtr = selector.as_ptr().cast_mut().cast();
            od.SelectionString.VSLength = selector.len() as MQLONG;
        }
        let mut hobj = MQHO_UNUSABLE_HOBJ;
        call!(self, MQOPEN(self.hconn, void(&mut od), options, &mut hobj))?;
        Ok((hobj, trimmed(&od.ObjectName)))
    }

    pub(crate) fn delete(&self, mut hobj: MQHOBJ) -> Outcome {
        call!(self, MQCLOSE(self.hconn, &mut hobj, MQCO_DELETE))
    }

    /// Its name and its command level.
    pub(crate) fn queue_manager(&self) -> Outcome<(String, MQLONG)> {
        let (mut od, mut hobj) = (MQOD { ObjectType: MQOT_Q_MGR, ..MQOD::DEFAULT }, MQHO_UNUSABLE_HOBJ);
        call!(self, MQOPEN(self.hconn, void(&mut od), MQOO_INQUIRE, &mut hobj))?;
        Ok((self.name(hobj, MQCA_Q_MGR_NAME)?, self.number(hobj, MQIA_COMMAND_LEVEL)?))
    }

    pub(crate) fn name(&self, hobj: MQHOBJ, mut selector: MQLONG) -> Outcome<String> {
        let mut name = [b' '; 48];
        call!(self, MQINQ(self.hconn, hobj, 1, &mut selector, 0, null_mut(), 48, name.as_mut_ptr()))?;
        Ok(trimmed(&name))
    }

    pub(crate) fn number(&self, hobj: MQHOBJ, mut selector: MQLONG) -> Outcome<MQLONG> {
        let mut value = 0;
        call!(self, MQINQ(self.hconn, hobj, 1, &mut selector, 1, &mut value, 0, null_mut()))?;
        Ok(value)
    }

    pub(crate) fn set(&self, hobj: MQHOBJ, mut selector: MQLONG, mut value: MQLONG) -> Outcome {
        call!(self, MQSET(self.hconn, hobj, 1, &mut selector, 1, &mut value, 0, null_mut()))
    }

    pub(crate) fn put(&self, hobj: MQHOBJ, options: MQLONG) -> Outcome {
        self.put_with(hobj, options, 1, MQHM_NONE)
    }

    /// Puts a non-persistent message of `length` bytes.
    pub(crate) fn put_with(
        &self,
        hobj: MQHOBJ,
        options: MQLONG,
        length: MQLONG,
        properties: MQHMSG,
    ) -> Outcome {
        let md = MQMD { Persistence: MQPER_NOT_PERSISTENT, ..MQMD::DEFAULT };
        self.put_as(hobj, md, options, length, properties)
    }

    pub(crate) fn put_as(
        &self,
        hobj: MQHOBJ,
        mut md: MQMD,
        options: MQLONG,
        length: MQLONG,
        properties: MQHMSG,
    ) -> Outcome {
        let mut pmo = MQPMO {
            Version: MQPMO_VERSION_3,
            Options: options,
            OriginalMsgHandle: properties,
            ..MQPMO::DEFAULT
        };
        let mut body = vec![0_u8; length as usize];
        call!(self, MQPUT(self.hconn, hobj, void(&mut md), void(&mut pmo), length, void(&mut body[..])))
    }

    pub(crate) fn get(&self, hobj: MQHOBJ, options: MQLONG) -> Got {
        self.get_with(hobj, options, 100, MQHM_NONE)
    }

    /// With MQGMO_WAIT, it waits for three seconds.
    pub(crate) fn get_with(&self, hobj: MQHOBJ, options: MQLONG, room: MQLONG, properties: MQHMSG) -> Got {
        let mut gmo = MQGMO {
            Version: MQGMO_VERSION_4,
            Options: options,
            WaitInterval: 3000,
            MsgHandle: properties,
            ..MQGMO::DEFAULT
        };
        let (mut md, mut body, mut length) = (MQMD::DEFAULT, vec![0_u8; room as usize], 0);
        let buffer = void(&mut body[..]);
        let outcome =
            call!(self, MQGET(self.hconn, hobj, void(&mut md), void(&mut gmo), room, buffer, &mut length));
        Got { outcome, length, backout_count: md.BackoutCount }
    }

    pub(crate) fn commit(&self) -> Outcome {
        call!(self, MQCMIT(self.hconn))
    }

    pub(crate) fn back_out(&self) -> Outcome {
        call!(self, MQBACK(self.hconn))
    }

    /// The reason and the object that MQSTAT reports.
    pub(crate) fn status(&self, kind: MQLONG) -> Outcome<(MQLONG, String)> {
        let mut sts = MQSTS::DEFAULT;
        call!(self, MQSTAT(self.hconn, kind, void(&mut sts)))?;
        Ok((sts.Reason, trimmed(&sts.ObjectName)))
    }

    /// A message handle that holds these properties, each with eight bytes for a value.
    pub(crate) fn properties(&self, names: &[&'static str]) -> Outcome<MQHMSG> {
        let (mut cmho, mut hmsg) = (MQCMHO::DEFAULT, MQHM_NONE);
        call!(self, MQCRTMH(self.hconn, void(&mut cmho), &mut hmsg))?;
        for name in names {
            let (mut smpo, mut name, mut pd, mut value) =
                (MQSMPO::DEFAULT, charv(name), MQPD::DEFAULT, [1_u8; 8]);
            let (smpo, name, pd, value) = (void(&mut smpo), void(&mut name), void(&mut pd), void(&mut value));
            call!(self, MQSETMP(self.hconn, hmsg, smpo, name, pd, MQTYPE_BYTE_STRING, 8, value))?;
        }
        Ok(hmsg)
    }

    /// The name of the property that `options` move the cursor to.
    pub(crate) fn property(&self, hmsg: MQHMSG, options: MQLONG, room: MQLONG) -> Outcome<String> {
        let (mut found, mut value) = ([0_u8; 100], vec![0_u8; room as usize]);
        let mut impo = MQIMPO { Options: options, ..MQIMPO::DEFAULT };
        impo.ReturnedName = MQCHARV { VSPtr: void(&mut found), VSBufSize: 100, ..MQCHARV::DEFAULT };
        let (mut any, mut pd, mut kind, mut length) = (charv("%"), MQPD::DEFAULT, MQTYPE_AS_SET, 0);
        let (any, pd, value) = (void(&mut any), void(&mut pd), void(&mut value[..]));
        call!(
            self,
            MQINQMP(self.hconn, hmsg, void(&mut impo), any, pd, &mut kind, room, value, &mut length)
        )?;
        Ok(trimmed(&found))
    }

    /// Registers an event handler that answers each attempt to reconnect with this delay.
    pub(crate) fn events(&self, reconnect_delay: MQLONG) -> Outcome<Reasons> {
        self.register(listen, MQHO_NONE, reconnect_delay)
    }

    /// Registers an event handler that calls MQSTAT at each attempt to reconnect, and reports MQSTAT's reason.
    pub(crate) fn status_at_each_attempt(&self) -> Outcome<Reasons> {
        self.register(ask_status, MQHO_NONE, MQRD_NO_DELAY)
    }

    /// Registers an event handler that takes a second over the reconnected event, and reports it as it returns.
    pub(crate) fn slow_reconnected_event(&self) -> Outcome<Reasons> {
        self.register(linger, MQHO_NONE, MQRD_NO_DELAY)
    }

    pub(crate) fn consume(&self, hobj: MQHOBJ) -> Outcome<Reasons> {
        self.register(listen, hobj, MQRD_NO_DELAY)
    }

    fn register(&self, callback: Callback, hobj: MQHOBJ, reconnect_delay: MQLONG) -> Outcome<Reasons> {
        let (reasons, receiver) = mpsc::channel();
        let mut cbd = MQCBD {
            CallbackType: if hobj == MQHO_NONE { MQCBT_EVENT_HANDLER } else { MQCBT_MESSAGE_CONSUMER },
            CallbackFunction: callback as MQPTR,
            // Leaked, since when callbacks end is itself unconfirmed.
            CallbackArea: void(Box::leak(Box::new(Listener { verbs: self.verbs, reasons, reconnect_delay }))),
            ..MQCBD::DEFAULT
        };
        let mut md = MQMD::DEFAULT;
        let mut gmo = MQGMO {
            Options: MQGMO_NO_SYNCPOINT | MQGMO_WAIT,
            WaitInterval: MQWI_UNLIMITED,
            ..MQGMO::DEFAULT
        };
        call!(self, MQCB(self.hconn, MQOP_REGISTER, void(&mut cbd), hobj, void(&mut md), void(&mut gmo)))?;
        Ok(Reasons(receiver))
    }

    pub(crate) fn control(&self, operation: MQLONG) -> Outcome {
        let mut ctlo = MQCTLO::DEFAULT;
        call!(self, MQCTL(self.hconn, operation, void(&mut ctlo)))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.hconn != MQHC_UNUSABLE_HCONN {
            let _ = self.disconnect();
        }
    }
}

/// What a callback reports, each time it is called.
pub(crate) struct Reasons(Receiver<MQLONG>);

impl Reasons {
    pub(crate) fn has_one_now(&self) -> bool {
        self.0.try_recv().is_ok()
    }
}

impl Iterator for Reasons {
    type Item = MQLONG;

    /// Ends after three quiet seconds.
    fn next(&mut self) -> Option<MQLONG> {
        self.0.recv_timeout(Duration::from_secs(3)).ok()
    }
}
