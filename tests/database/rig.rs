//! A queue manager, a database, and copies of the service between them.

use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::{AnyPool, FromRow};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::harness::{Embedded, Program};
use crate::payments::PAYMENTS;

const OUTAGE: Duration = Duration::from_millis(300);

pub(crate) struct Database {
    pub(crate) url: String,
    pool: AnyPool,
    runtime: Runtime,
}

impl Database {
    pub(crate) fn open(url: String) -> Self {
        sqlx::any::install_default_drivers();
        let runtime = Runtime::new().unwrap();
        Self {
            pool: runtime.block_on(AnyPoolOptions::new().max_connections(1).connect(&url)).unwrap(),
            url,
            runtime,
        }
    }

    pub(crate) fn run(&self, sql: &str) {
        self.runtime.block_on(sqlx::raw_sql(sql).execute(&self.pool)).unwrap();
    }

    pub(crate) fn rows<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin>(&self, sql: &str) -> Vec<T> {
        self.runtime.block_on(sqlx::query_as(sql).fetch_all(&self.pool)).unwrap()
    }

    /// Keeps all others from writing to SQLite until it is dropped.
    pub(crate) fn lock(&self) -> impl Drop {
        struct Lock(Database);
        impl Drop for Lock {
            fn drop(&mut self) {
                self.0.runtime.block_on(self.0.pool.close());
            }
        }
        let own = Self::open(self.url.clone());
        own.run("BEGIN IMMEDIATE");
        Lock(own)
    }
}

pub(crate) struct Rig {
    pub(crate) stub: Embedded,
    pub(crate) database: Database,
    addresses: Mutex<[String; 2]>,
    client: ureq::Agent,
    _folder: TempDir,
}

impl Rig {
    pub(crate) fn new(url: Option<String>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = url.unwrap_or_else(|| format!("sqlite://{}/test.db?mode=rwc", folder.path().display()));
        Self {
            stub: Embedded::single(),
            database: Database::open(url),
            addresses: Mutex::default(),
            client: ureq::Agent::config_builder().proxy(None).build().into(),
            _folder: folder,
        }
    }

    /// Runs one of this file's ignored tests in a process of its own.
    pub(crate) fn child(&self, test: &str, arguments: &str) -> Program {
        let flags = format!("--exact {test} --ignored --nocapture");
        Program::start(
            self.stub
                .environment
                .command(std::env::current_exe().unwrap(), &flags)
                .env("PAYMENTS_ARGUMENTS", arguments),
        )
    }

    pub(crate) fn start(&self, place: usize, more: &str) -> Program {
        let arguments =
            format!("payments -m QM1 --listen 127.0.0.1:0 --database {}{more}", self.database.url);
        let mut copy = self.child("service", &arguments);
        let line = copy.expect("Listening on ");
        self.addresses.lock().unwrap()[place] =
            line.split([' ', ',']).find(|word| word.starts_with("http")).unwrap().into();
        copy
    }

    pub(crate) fn wait_until(&self, mut condition: impl FnMut() -> bool) {
        self.stub.cluster.wait_until(|_| condition());
    }

    /// Sends an order, to either copy, until one accepts it.
    pub(crate) fn post(&self, order: usize) {
        let body = format!(r#"{{"id": "order-{order}", "account": "account-{}", "cents": 100}}"#, order % 7);
        self.wait_until(|| {
            let addresses = self.addresses.lock().unwrap().clone();
            let post = |address: &String| {
                self.client.post(format!("{address}/orders")).content_type("application/json").send(&body)
            };
            addresses.iter().cycle().skip(order % 2).take(2).any(|address| post(address).is_ok())
        });
    }

    pub(crate) fn restart_queue_manager(&self) {
        self.stub.cluster.kill("QM1");
        self.stub.cluster.start("QM1");
    }

    /// Makes the relays' and the ledgers' statements fail for a while, and restarts a database server.
    pub(crate) fn interrupt_database(&self) {
        for table in ["outbox", "ledger"] {
            self.database.run(&format!("ALTER TABLE {table} RENAME TO away"));
            thread::sleep(OUTAGE);
            self.database.run(&format!("ALTER TABLE away RENAME TO {table}"));
        }
        if let Ok(command) = std::env::var("MQI_TEST_DATABASE_RESTART") {
            assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
        }
    }

    /// Waits until nothing is on its way. Gives the number of bookings, and of orders that have any.
    pub(crate) fn bookings_at_rest(&self) -> (usize, usize) {
        let cluster = &self.stub.cluster;
        // A message that is being handled is on no queue, and one that is backed out returns to it.
        let is_idle = || {
            cluster.depth("QM1", PAYMENTS) == 0
                && cluster.status().connections().all(|one| !one.in_transaction)
        };
        self.wait_until(|| {
            self.database.rows::<(i64,)>("SELECT id FROM outbox LIMIT 1").is_empty() && is_idle() && is_idle()
        });
        let (all, distinct): (i64, i64) =
            self.database.rows("SELECT COUNT(*), COUNT(DISTINCT order_id) FROM ledger")[0];
        (all as usize, distinct as usize)
    }
}
