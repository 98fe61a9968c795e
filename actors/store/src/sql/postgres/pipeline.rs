//! Many statements in one round trip.

use deadpool_postgres::{
    GenericClient,
    tokio_postgres::{self, types::ToSql},
};
use futures_util::{FutureExt, future::maybe_done};

use super::failure::Failure;
use crate::sql::statement::{Row, Statement, Value};

/// Each statement's rows, or the first failure in their order.
pub(super) async fn run(
    client: &impl GenericClient,
    statements: &[&Statement],
) -> Result<Vec<Vec<Row>>, Failure> {
    let mut prepared = Vec::new();
    for statement in statements {
        let values: Vec<_> = statement.values.iter().map(|value| value as &(dyn ToSql + Sync)).collect();
        prepared.push((client.prepare_cached(statement.sql).await?, values));
    }
    // A query is sent when it is first polled, and no combinator promises to do that in order.
    let mut sent = Vec::new();
    for (query, values) in &prepared {
        let mut answer = Box::pin(maybe_done(client.query(query, values)));
        answer.as_mut().now_or_never();
        sent.push(answer);
    }
    let mut results = Vec::new();
    for (statement, mut answer) in statements.iter().zip(sent) {
        answer.as_mut().await;
        let rows = answer.as_mut().take_output().expect("it was awaited")?;
        let rows = rows.iter().map(read_row).collect::<Result<_, _>>()?;
        results.push(statement.judge(rows).map_err(Failure::Refused)?);
    }
    Ok(results)
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    (0..row.len()).map(|column| row.try_get(column)).collect::<Result<Vec<Value>, _>>().map(Row::from)
}
