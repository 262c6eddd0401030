//! The way from the database to MQ.

use mqi::{BoxError, OutboxRow, aio};
use sqlx::{AnyConnection, AnyPool};

use super::PAYMENTS;
use super::database::Order;

/// Call it in the transaction that makes the change which the message tells of.
pub(super) async fn add(transaction: &mut AnyConnection, order: &Order) -> Result<(), BoxError> {
    sqlx::query("INSERT INTO outbox (body) VALUES ($1)")
        .bind(serde_json::to_string(order)?)
        .execute(transaction)
        .await?;
    Ok(())
}

pub(super) struct Table(pub(super) AnyPool);

impl aio::Outbox for Table {
    type Id = i64;

    async fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<i64>>, BoxError> {
        let query =
            sqlx::query_as("SELECT id, body FROM outbox ORDER BY id LIMIT $1").bind(i64::try_from(limit)?);
        let rows: Vec<(i64, String)> = query.fetch_all(&self.0).await?;
        Ok(rows.into_iter().map(|(id, body)| OutboxRow::new(id, PAYMENTS, body)).collect())
    }

    async fn mark_sent(&mut self, ids: &[i64]) -> Result<(), BoxError> {
        let places = Vec::from_iter((1..=ids.len()).map(|place| format!("${place}"))).join(", ");
        let sql = format!("DELETE FROM outbox WHERE id IN ({places})");
        ids.iter().fold(sqlx::query(&sql), |query, id| query.bind(*id)).execute(&self.0).await?;
        Ok(())
    }
}
