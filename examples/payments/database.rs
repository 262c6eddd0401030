//! The tables, on SQLite or PostgreSQL.

use sqlx::AnyPool;

/// A row's number is never used again. SQLite promises that only with AUTOINCREMENT.
const SQLITE: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL);";
/// The lock keeps copies that start together from making the same table.
const POSTGRESQL: &str = "
    SELECT pg_advisory_xact_lock(1414);
    CREATE TABLE IF NOT EXISTS outbox (id BIGSERIAL PRIMARY KEY, body TEXT NOT NULL);";
const BOTH: &str = "
    CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, account TEXT NOT NULL, cents BIGINT NOT NULL);
    CREATE TABLE IF NOT EXISTS handled (message TEXT PRIMARY KEY, reply TEXT NOT NULL, second BIGINT NOT NULL);
    CREATE INDEX IF NOT EXISTS handled_by_age ON handled (second);
    CREATE TABLE IF NOT EXISTS ledger (order_id TEXT NOT NULL, account TEXT NOT NULL, cents BIGINT NOT NULL);
    CREATE INDEX IF NOT EXISTS ledger_by_account ON ledger (account);";

pub(crate) async fn open(url: &str) -> sqlx::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let pool = AnyPool::connect(url).await?;
    sqlx::raw_sql(&[if url.starts_with("sqlite") { SQLITE } else { POSTGRESQL }, BOTH].concat())
        .execute(&pool)
        .await?;
    Ok(pool)
}

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Order {
    /// The client chooses it, so that it can safely send the order again.
    pub(crate) id: String,
    pub(crate) account: String,
    pub(crate) cents: i32,
}

impl Order {
    /// A value that the database would refuse must not look like an outage.
    pub(crate) fn check(self) -> Result<Self, &'static str> {
        let is_fit = |text: &str| (1..=64).contains(&text.len()) && !text.contains(char::is_control);
        if is_fit(&self.id) && is_fit(&self.account) {
            Ok(self)
        } else {
            Err("id and account have 1 to 64 printable bytes")
        }
    }
}
