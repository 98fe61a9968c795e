//! Metrics that are read off the server's state: its browsers, and what its tenants store.

use std::{sync::Arc, time::Duration};

use agentic_html_browser::{self as browser, Renderer};
use agentic_html_model::{TenantId, Usage};
use agentic_html_store::Store;
use opentelemetry::KeyValue;
use parking_lot::Mutex;

use super::calls::{METER, NAMED_TENANTS};
use crate::Settings;

const USAGE_READ: Duration = Duration::from_secs(30);

pub(crate) fn watch(settings: &Settings, store: &Arc<dyn Store>, renderer: &Arc<Renderer>) {
    // The alerts know a node by it, whatever labels its scraper gives.
    let info = METER.u64_observable_gauge("agentic_html.node.info").with_description("1 on every node");
    let version = [KeyValue::new("version", env!("CARGO_PKG_VERSION"))];
    info.with_callback(move |observer| observer.observe(1, &version)).build();
    watch_browsers(renderer, settings.renderer.workers);
    if settings.is_hosted() {
        watch_tenants(store);
    }
}

fn watch_browsers(renderer: &Arc<Renderer>, workers: usize) {
    let report = |name, description, read: fn(browser::Usage) -> usize| {
        let renderer = Arc::downgrade(renderer);
        let gauge = METER.u64_observable_gauge(name).with_description(description);
        gauge
            .with_callback(move |observer| {
                if let Some(renderer) = renderer.upgrade() {
                    observer.observe(read(renderer.usage()) as u64, &[]);
                }
            })
            .build();
    };
    report("agentic_html.browser.count", "Running browsers", |usage| usage.browsers.len());
    report("agentic_html.browser.queue", "Calls waiting for a browser", |usage| usage.waiting);
    let most =
        METER.u64_observable_gauge("agentic_html.browser.max").with_description("Browsers that may run");
    most.with_callback(move |observer| observer.observe(workers as u64, &[])).build();
}

/// Every node reports the same figures, from the database.
fn watch_tenants(store: &Arc<dyn Store>) {
    let largest = Arc::new(Mutex::new(Vec::<(TenantId, Usage)>::new()));
    let report = |name, unit, description, read: fn(&Usage) -> u64| {
        let largest = largest.clone();
        let gauge = METER.u64_observable_gauge(name).with_unit(unit).with_description(description);
        gauge
            .with_callback(move |observer| {
                for (tenant, usage) in largest.lock().iter() {
                    observer.observe(read(usage), &[KeyValue::new("tenant", tenant.as_str().to_owned())]);
                }
            })
            .build();
    };
    report("agentic_html.tenant.storage", "By", "What the largest tenants store", |usage| usage.bytes);
    report("agentic_html.tenant.sessions", "{session}", "Sessions of the largest tenants", |usage| {
        usage.sessions
    });

    let store = Arc::downgrade(store);
    tokio::spawn(async move {
        while let Some(store) = store.upgrade() {
            // While the database is away, the last figures stand.
            if let Ok(found) = store.largest_tenants(NAMED_TENANTS).await {
                *largest.lock() = found;
            }
            drop(store);
            tokio::time::sleep(USAGE_READ).await;
        }
    });
}
