//! How the client library behaves toward one cluster, and what it has done there.
//!
//! A cluster in this process claims its ports, so a connect finds the cluster's profile from the address
//! it is about to dial. Every other address gets the profile of the process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use mqi_sys::MQLONG;
use parking_lot::Mutex;

use super::config::Ini;
use crate::field::{LATIN_1, UTF_8};
use crate::reason::Result;
use crate::{Call, ClientLevel, ConnectRecord, Fault, Quirks, Verb};

const CONNECTS_KEPT: usize = 1000;

static BY_PORT: Mutex<BTreeMap<u16, Arc<Profile>>> = Mutex::new(BTreeMap::new());
static OF_PROCESS: LazyLock<Arc<Profile>> =
    LazyLock::new(|| Arc::new(Profile { instance_per_process: true, ..Profile::default() }));

type Interceptor = Arc<dyn Fn(&Call<'_>) -> Fault + Send + Sync>;

#[derive(Default)]
pub(crate) struct Profile {
    pub(super) quirks: Quirks,
    pub(super) level: ClientLevel,
    pub(super) instance_per_process: bool,
    /// A cluster's own `mqclient.ini`. Such a profile reads nothing from the environment.
    ini: Option<String>,
    retired: AtomicBool,
    interceptor: Mutex<Option<Interceptor>>,
    connects: Mutex<VecDeque<ConnectRecord>>,
    calls: [AtomicU64; Verb::COUNT],
    round_trips: AtomicU64,
}

impl Profile {
    pub(crate) fn of_cluster(
        quirks: Quirks,
        level: ClientLevel,
        ini: String,
        instance_per_process: bool,
    ) -> Arc<Self> {
        Arc::new(Self { quirks, level, instance_per_process, ini: Some(ini), ..Self::default() })
    }

    pub(super) fn for_ports(ports: impl IntoIterator<Item = u16>) -> Arc<Self> {
        let by_port = BY_PORT.lock();
        Arc::clone(ports.into_iter().find_map(|port| by_port.get(&port)).unwrap_or(&OF_PROCESS))
    }

    pub(crate) fn claim(self: &Arc<Self>, port: u16) {
        BY_PORT.lock().insert(port, Arc::clone(self));
    }

    /// Stops reconnection, so that no client wanders into the next cluster to take these ports.
    pub(crate) fn retire(self: &Arc<Self>) {
        self.retired.store(true, Relaxed);
        BY_PORT.lock().retain(|_, profile| !Arc::ptr_eq(profile, self));
        self.intercept(None);
    }

    pub(super) fn is_retired(&self) -> bool {
        self.retired.load(Relaxed)
    }

    pub(super) fn is_of_cluster(&self) -> bool {
        self.ini.is_some()
    }

    pub(super) fn ini(&self) -> Result<Ini> {
        match &self.ini {
            Some(text) => Ini::parse(text, "the cluster's mqclient.ini"),
            None => Ini::find(),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        if self.is_of_cluster() { None } else { super::config::variable(name) }
    }

    /// What MQCCSI_Q_MGR means on a client: the character set of its locale.
    pub(super) fn ccsid(&self) -> MQLONG {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(|name| self.variable(name));
        let unicode = locale.is_some_and(|locale| locale.to_lowercase().replace('-', "").contains("utf8"));
        let stated = self.variable("MQCCSID").and_then(|ccsid| ccsid.parse().ok());
        stated.unwrap_or(if unicode { UTF_8 } else { LATIN_1 })
    }

    pub(crate) fn intercept(&self, interceptor: Option<Interceptor>) {
        // The old closure is dropped outside the lock: it may own the cluster.
        let old = std::mem::replace(&mut *self.interceptor.lock(), interceptor);
        drop(old);
    }

    pub(super) fn fault_for(&self, call: &Call<'_>) -> Fault {
        let interceptor = self.interceptor.lock().clone();
        interceptor.map_or(Fault::Pass, |decide| decide(call))
    }

    pub(super) fn record_connect(&self, record: ConnectRecord) {
        if self.is_of_cluster() {
            let mut connects = self.connects.lock();
            if connects.len() == CONNECTS_KEPT {
                connects.pop_front();
            }
            connects.push_back(record);
        }
    }

    pub(crate) fn connects(&self) -> Vec<ConnectRecord> {
        self.connects.lock().iter().cloned().collect()
    }

    /// Returns the new count.
    pub(super) fn count_call(&self, verb: Verb) -> u64 {
        self.calls[verb as usize].fetch_add(1, Relaxed) + 1
    }

    pub(crate) fn calls(&self, verb: Verb) -> u64 {
        self.calls[verb as usize].load(Relaxed)
    }

    pub(super) fn count_round_trip(&self) {
        self.round_trips.fetch_add(1, Relaxed);
    }

    pub(crate) fn round_trips(&self) -> u64 {
        self.round_trips.load(Relaxed)
    }
}
