//! The HTTP routes.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use mqi::{BoxError, HealthHandle};
use sqlx::AnyPool;

use super::database::Order;
use super::outbox;

type Answer = (StatusCode, String);

pub(super) fn routes(pool: AnyPool, relay: HealthHandle) -> Router {
    Router::new()
        .route("/orders", post(take_order))
        .route("/accounts/{account}", get(balance))
        .route("/relay", get(async move || format!("{relay:#?}\n")))
        .with_state(pool)
}

fn unavailable(error: impl Into<BoxError>) -> Answer {
    log::warn!("the database failed: {}", error.into());
    (StatusCode::SERVICE_UNAVAILABLE, "the database is not available; send the same request again\n".into())
}

async fn take_order(State(pool): State<AnyPool>, Json(order): Json<Order>) -> Result<Answer, Answer> {
    let order =
        order.check().map_err(|problem| (StatusCode::UNPROCESSABLE_ENTITY, format!("{problem}\n")))?;
    Ok(match store(&pool, &order).await.map_err(unavailable)? {
        true => (StatusCode::ACCEPTED, "accepted\n".into()),
        false => (StatusCode::CONFLICT, "another order has that id\n".into()),
    })
}

/// Writes the order and its outbox row together. Returns false if its identifier is another order's.
async fn store(pool: &AnyPool, order: &Order) -> Result<bool, BoxError> {
    let with_values =
        |sql| sqlx::query(sql).bind(&order.id).bind(&order.account).bind(i64::from(order.cents));
    let mut transaction = pool.begin().await?;
    let insert =
        with_values("INSERT INTO orders (id, account, cents) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
    if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
        let same = with_values("SELECT id FROM orders WHERE id = $1 AND account = $2 AND cents = $3");
        return Ok(same.fetch_optional(&mut *transaction).await?.is_some());
    }
    outbox::add(&mut transaction, order).await?;
    transaction.commit().await?;
    Ok(true)
}

async fn balance(State(pool): State<AnyPool>, Path(account): Path<String>) -> Result<String, Answer> {
    let sum =
        sqlx::query_scalar("SELECT CAST(COALESCE(SUM(cents), 0) AS BIGINT) FROM ledger WHERE account = $1");
    sum.bind(account).fetch_one(&pool).await.map(|cents: i64| format!("{cents}\n")).map_err(unavailable)
}
