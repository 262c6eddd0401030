//! The way from MQ to the database.

use mqi::{Message, OrFailure, aio};
use sqlx::AnyPool;

use super::database::Order;

/// Longer than a message can wait to be delivered again, or on a backout queue to be put back.
const KEPT_SECONDS: i64 = 30 * 24 * 60 * 60;

pub(super) async fn serve(service: aio::Service, pool: AnyPool) -> mqi::Result<()> {
    let service = service.batch(100);
    service
        .serve_batches(async move |batch, tx| {
            let read = |message: &Message| Ok(message.json::<Order>()?.check().or_reject()?);
            let orders = batch.iter().map(read).collect::<Result<Vec<_>, mqi::BoxError>>()?;
            // The database commits first. If the program dies before MQ's commit, the batch comes again.
            let replies = book(&pool, batch, &orders).await.or_try_later()?;
            Ok(tx.reply_all(batch.iter().zip(replies)).await?)
        })
        .await
}

/// Books the orders that are new. Returns each message's reply, which for one that was handled is the same as before.
async fn book(pool: &AnyPool, batch: &[Message], orders: &[Order]) -> sqlx::Result<Vec<String>> {
    let (mut transaction, mut replies, now) =
        (pool.begin().await?, Vec::new(), jiff::Timestamp::now().as_second());
    for (message, order) in batch.iter().zip(orders) {
        // The relay lets MQ make up each identifier, so no two messages share one.
        let key = message.id().to_string();
        let insert =
            "INSERT INTO handled (message, reply, second) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let reply = format!("{} was booked at {now}", order.id);
        if sqlx::query(insert)
            .bind(&key)
            .bind(&reply)
            .bind(now)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 0
        {
            let earlier = sqlx::query_scalar("SELECT reply FROM handled WHERE message = $1").bind(&key);
            replies.push(earlier.fetch_one(&mut *transaction).await?);
            continue;
        }
        let entry = sqlx::query("INSERT INTO ledger (order_id, account, cents) VALUES ($1, $2, $3)");
        entry
            .bind(&order.id)
            .bind(&order.account)
            .bind(i64::from(order.cents))
            .execute(&mut *transaction)
            .await?;
        replies.push(reply);
    }
    sqlx::query("DELETE FROM handled WHERE second < $1")
        .bind(now - KEPT_SECONDS)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await.map(|()| replies)
}
