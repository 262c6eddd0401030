//! The thinnest wrappers that keep `unsafe` out of the tests.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use mqi_stub::Cluster;
use mqi_sys::*;

/// The error is any reason but 0, warnings included.
pub(crate) type Result<T = ()> = std::result::Result<T, MQLONG>;

macro_rules! call {
    ($verb:ident($($argument:expr),*)) => {{
        let (mut completion, mut reason) = (0, 0);
        // SAFETY: the tests pass pointers to live values of the types that the verb takes.
        unsafe { (mqi_stub::verbs().$verb)($($argument,)* &mut completion, &mut reason) };
        if reason == 0 { Ok(()) } else { Err(reason) }
    }};
}
pub(crate) use call;

pub(crate) fn void<T: ?Sized>(value: &mut T) -> PMQVOID {
    std::ptr::from_mut(value).cast()
}

pub(crate) fn padded<const N: usize>(text: &str) -> [u8; N] {
    format!("{text:N$}").as_bytes().try_into().unwrap()
}

pub(crate) fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim_end_matches([' ', '\0']).to_owned()
}

pub(crate) fn persistent() -> MQMD {
    MQMD { Persistence: MQPER_PERSISTENT, ..MQMD::DEFAULT }
}

pub(crate) fn options(options: MQLONG) -> MQCNO {
    MQCNO {
        Version: MQCNO_VERSION_8,
        Options: options | MQCNO_HANDLE_SHARE_BLOCK,
        ApplName: padded("test"),
        ..MQCNO::DEFAULT
    }
}

pub(crate) struct Client {
    pub hconn: MQHCONN,
    events: Receiver<MQLONG>,
    sender: Box<Sender<MQLONG>>,
}

unsafe extern "C" fn forward_event(_: MQHCONN, _: PMQVOID, _: PMQVOID, _: PMQVOID, context: PMQCBC) {
    // SAFETY: the area is the client's sender, which outlives its connection.
    let _ = unsafe { (*(*context).CallbackArea.cast::<Sender<MQLONG>>()).send((*context).Reason) };
}

impl Client {
    pub(crate) fn new(cluster: &Cluster, connect_options: MQLONG) -> Self {
        Self::connect(cluster, &cluster.connect_name(), options(connect_options)).unwrap()
    }

    pub(crate) fn connect(cluster: &Cluster, name: &str, mut cno: MQCNO) -> Result<Self> {
        let mut url = cluster.ccdt_url();
        (cno.CCDTUrlPtr, cno.CCDTUrlLength) = (url.as_mut_ptr(), url.len() as MQLONG);
        let mut hconn = 0;
        call!(MQCONNX(padded::<48>(name).as_mut_ptr(), &mut cno, &mut hconn))?;
        let (sender, events) = channel();
        let mut client = Self { hconn, events, sender: Box::new(sender) };
        let mut cbd = MQCBD {
            CallbackType: MQCBT_EVENT_HANDLER,
            CallbackFunction: forward_event as MQPTR,
            CallbackArea: void(&mut *client.sender),
            ..MQCBD::DEFAULT
        };
        let null = std::ptr::null_mut();
        call!(MQCB(hconn, MQOP_REGISTER, void(&mut cbd), MQHO_NONE, null, null))?;
        Ok(client)
    }

    pub(crate) fn await_event(&self, reason: MQLONG) {
        while self.events.recv_timeout(Duration::from_secs(60)).unwrap() != reason {}
    }

    pub(crate) fn open(&self, name: &str, options: MQLONG) -> Result<MQHOBJ> {
        self.open_with(&mut MQOD { ObjectName: padded(name), ..MQOD::DEFAULT }, options)
    }

    pub(crate) fn open_with(&self, od: &mut MQOD, options: MQLONG) -> Result<MQHOBJ> {
        let mut hobj = 0;
        call!(MQOPEN(self.hconn, void(od), options, &mut hobj)).map(|()| hobj)
    }

    pub(crate) fn open_both_ways(&self, name: &str) -> MQHOBJ {
        self.open(name, MQOO_INPUT_SHARED | MQOO_OUTPUT).unwrap()
    }

    pub(crate) fn close(&self, mut hobj: MQHOBJ, options: MQLONG) -> Result {
        call!(MQCLOSE(self.hconn, &mut hobj, options))
    }

    pub(crate) fn put(
        &self,
        hobj: MQHOBJ,
        mut md: MQMD,
        options: MQLONG,
        body: impl AsRef<[u8]>,
    ) -> Result<MQMD> {
        let (mut pmo, mut body) = (MQPMO { Options: options, ..MQPMO::DEFAULT }, body.as_ref().to_vec());
        call!(MQPUT(
            self.hconn,
            hobj,
            void(&mut md),
            void(&mut pmo),
            body.len() as MQLONG,
            void(&mut body[..])
        ))
        .map(|()| md)
    }

    pub(crate) fn get(&self, hobj: MQHOBJ, options: MQLONG) -> Result<String> {
        let mut gmo = MQGMO { Version: 4, Options: options, WaitInterval: 60_000, ..MQGMO::DEFAULT };
        let (body, result) = self.get_with(hobj, &mut MQMD { Version: 2, ..MQMD::DEFAULT }, &mut gmo, 1000);
        result.map(|()| text(&body))
    }

    pub(crate) fn get_with(
        &self,
        hobj: MQHOBJ,
        md: &mut MQMD,
        gmo: &mut MQGMO,
        room: usize,
    ) -> (Vec<u8>, Result) {
        let (mut body, mut length) = (vec![0_u8; room], 0);
        let result = call!(MQGET(
            self.hconn,
            hobj,
            void(md),
            void(gmo),
            room as MQLONG,
            void(&mut body[..]),
            &mut length
        ));
        body.truncate(length as usize);
        (body, result)
    }

    pub(crate) fn commit(&self) -> Result {
        call!(MQCMIT(self.hconn))
    }

    pub(crate) fn back(&self) -> Result {
        call!(MQBACK(self.hconn))
    }

    pub(crate) fn status(&self, status_type: MQLONG) -> MQSTS {
        let mut sts = MQSTS::DEFAULT;
        call!(MQSTAT(self.hconn, status_type, void(&mut sts))).unwrap();
        sts
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = call!(MQDISC(&mut self.hconn));
    }
}

pub(crate) fn string(text: &'static str) -> MQCHARV {
    MQCHARV { VSPtr: text.as_ptr().cast_mut().cast(), VSLength: text.len() as MQLONG, ..MQCHARV::DEFAULT }
}
