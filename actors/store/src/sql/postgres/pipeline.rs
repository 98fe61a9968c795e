//! A whole transaction in one round trip.

use std::{borrow::Cow, pin::Pin};

use deadpool_postgres::tokio_postgres::{
    self, Client,
    types::{ToSql, Type},
};
use futures_util::{
    FutureExt,
    future::{BoxFuture, MaybeDone, maybe_done},
};

use super::{
    failure::{Failure, REFUSED},
    pool::Connection,
    values::type_of,
};
use crate::{
    StoreError,
    sql::statement::{Row, Statement, Value},
};

/// Each statement after a lock must see what the holder before has committed. A node that is paused halfway
/// through sending must lose its locks before it loses its leases. And the server must give up on a lock
/// before we do, as it would not notice that we have hung up.
pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '4s'; SET LOCAL lock_timeout = '7s'";

type Answer = Result<Vec<tokio_postgres::Row>, tokio_postgres::Error>;

pub(super) struct Query<'a> {
    sql: Cow<'static, str>,
    parameters: Vec<(&'a (dyn ToSql + Sync), Type)>,
    refusal: Option<&'a StoreError>,
}

impl<'a> Query<'a> {
    pub(super) fn new(sql: &'static str, parameters: Vec<(&'a (dyn ToSql + Sync), Type)>) -> Self {
        Self { sql: sql.into(), parameters, refusal: None }
    }

    pub(super) fn of(statement: &'a Statement) -> Self {
        let parameters = statement.values.iter().map(|value| (value as _, type_of(value))).collect();
        let sql = match statement.refusal {
            None => statement.sql.into(),
            // Unlike a condition on the rows, a limit is worked out even when there are none.
            Some(_) => Cow::Owned(format!(
                "WITH found AS ({}) SELECT * FROM found
                 LIMIT CASE WHEN NOT EXISTS (SELECT FROM found) THEN refuse() END",
                statement.sql
            )),
        };
        Self { sql, parameters, refusal: statement.refusal.as_ref() }
    }

    /// The future sends the query when it is first polled.
    async fn prepare(&'a self, connection: &'a Connection) -> Result<BoxFuture<'a, Answer>, Failure> {
        let client = &connection.client;
        if !connection.keeps_statements {
            return Ok(client.query_typed(&self.sql, &self.parameters).boxed());
        }
        let prepared = client.prepare_cached(&self.sql).await?;
        let values: Vec<_> = self.parameters.iter().map(|(value, _)| *value).collect();
        Ok(async move { client.query(&prepared, &values).await }.boxed())
    }

    fn judge(&self, answer: Answer) -> Result<Vec<tokio_postgres::Row>, Failure> {
        answer.map_err(|error| match self.refusal {
            Some(refusal) if error.code().is_some_and(|code| code.code() == REFUSED) => {
                Failure::Refused(refusal.clone())
            }
            _ => error.into(),
        })
    }
}

/// A request that has left, behind those before it. No combinator promises to start futures in order.
struct Sent<'a>(MaybeDone<BoxFuture<'a, Answer>>);

impl<'a> Sent<'a> {
    fn new(request: BoxFuture<'a, Answer>) -> Self {
        let mut answer = maybe_done(request);
        (&mut answer).now_or_never();
        Self(answer)
    }

    fn script(client: &'a Client, script: &'static str) -> Self {
        Self::new(client.batch_execute(script).map(|done| done.map(|()| Vec::new())).boxed())
    }

    fn has_failed(&self) -> bool {
        matches!(self.0, MaybeDone::Done(Err(_)))
    }

    async fn answer(mut self) -> Answer {
        (&mut self.0).await;
        Pin::new(&mut self.0).take_output().expect("it was awaited")
    }
}

pub(super) async fn read(connection: &Connection, statement: &Statement) -> Result<Vec<Row>, Failure> {
    let query = Query::of(statement);
    let answer = query.prepare(connection).await?.await;
    Ok(into_rows(&query.judge(answer)?)?)
}

/// Commits all or none. It gives each query's rows, or the first failure in their order.
pub(super) async fn transact(
    connection: &Connection,
    queries: &[Query<'_>],
) -> Result<Vec<Vec<tokio_postgres::Row>>, Failure> {
    let mut requests = Vec::new();
    for query in queries {
        requests.push(query.prepare(connection).await?);
    }
    // Nothing is awaited from here to the end of the transaction, so it is never left open.
    let begin = Sent::script(&connection.client, BEGIN);
    let sent: Vec<_> = requests.into_iter().map(Sent::new).collect();
    // After a failure the server takes COMMIT for ROLLBACK, but it never hears of a query that could not be encoded.
    let end = if sent.iter().any(Sent::has_failed) { "ROLLBACK" } else { "COMMIT" };
    let end = Sent::script(&connection.client, end);

    begin.answer().await.map_err(|error| Failure::Lost(error.into()))?;
    let mut results = Vec::new();
    for (query, sent) in queries.iter().zip(sent) {
        results.push(query.judge(sent.answer().await)?);
    }
    end.answer().await?;
    Ok(results)
}

pub(super) fn into_rows(rows: &[tokio_postgres::Row]) -> Result<Vec<Row>, tokio_postgres::Error> {
    let values = |row: &tokio_postgres::Row| (0..row.len()).map(|column| row.try_get(column)).collect();
    rows.iter().map(values).map(|values: Result<Vec<Value>, _>| values.map(Row::from)).collect()
}
