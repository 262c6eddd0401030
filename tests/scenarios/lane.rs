//! The queue manager that a scenario runs on.
//!
//! By default it is a stub of the scenario's own. With `MQI_TEST_REAL=1`, the library is found as in production,
//! the channel through `MQSERVER` or a CCDT, and the login in `MQI_TEST_USER` and `MQI_TEST_PASSWORD`.

use std::env;
use std::sync::Mutex;

use mqi::admin::Admin;
use mqi::pcf::{Parameter, Pcf};
use mqi::sys::pcf::*;
use mqi::sys::*;
use mqi::{ConnectOptions, Connection, OpenOptions, Queue};
use mqi_stub::Cluster;

pub(crate) struct Lane {
    options: ConnectOptions,
    queues: Mutex<Vec<String>>,
    _stub: Option<Cluster>,
}

impl Lane {
    pub(crate) fn new() -> Self {
        let stub = match env::var("MQI_TEST_REAL").as_deref() {
            Ok("1") => None,
            Ok("" | "0") | Err(_) => Some(Cluster::single().unwrap()),
            Ok(other) => panic!("MQI_TEST_REAL is {other:?}; set it to 1 or 0"),
        };
        let options = stub.as_ref().map_or_else(real_options, Cluster::connect_options);
        Self { options: options.application_name("mqi-tests"), queues: Mutex::default(), _stub: stub }
    }

    pub(crate) fn options(&self) -> ConnectOptions {
        self.options.clone()
    }

    pub(crate) fn connect(&self) -> Connection {
        self.options.connect().unwrap()
    }

    /// Defines a local queue for this scenario alone.
    pub(crate) fn define(&self, attributes: impl IntoIterator<Item = Parameter>) -> String {
        let name = unique_name();
        let mut command = Pcf::command(MQCMD_CREATE_Q)
            .with(Parameter::text(MQCA_Q_NAME, &name))
            .with(Parameter::int(MQIA_Q_TYPE, MQQT_LOCAL));
        command.extend(attributes);
        for response in Admin::new(&self.connect()).unwrap().run(&command).unwrap() {
            response.unwrap();
        }
        self.queues.lock().unwrap().push(name.clone());
        name
    }

    /// Defines a queue, and opens it for everything.
    pub(crate) fn queue(&self, connection: &Connection) -> Queue {
        open(connection, &self.define([]))
    }
}

pub(crate) fn open(connection: &Connection, name: &str) -> Queue {
    connection.open(name, &OpenOptions::new().input_shared().output().browse().inquire().set()).unwrap()
}

pub(crate) fn unique_name() -> String {
    format!("MQI.TEST.{:016X}", fastrand::u64(..))
}

fn real_options() -> ConnectOptions {
    let options = ConnectOptions::new(env::var("MQI_TEST_QMGR").unwrap_or_default());
    match env::var("MQI_TEST_USER") {
        Ok(user) => options.user(user, env::var("MQI_TEST_PASSWORD").unwrap_or_default()),
        Err(_) => options,
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // A queue that is still open stays behind, under a name that says what it is.
        let Ok(admin) = self.options.connect().and_then(|connection| Admin::new(&connection)) else { return };
        for name in self.queues.get_mut().unwrap().drain(..) {
            drop(
                admin.run(
                    &Pcf::command(MQCMD_DELETE_Q)
                        .with(Parameter::text(MQCA_Q_NAME, name))
                        .with(Parameter::int(MQIACF_PURGE, MQPO_YES)),
                ),
            );
        }
    }
}
