//! One registry behind every transport: the same call gets the same answer, and has the same effect.

mod guards;
pub(crate) mod scenarios;
mod stage;
mod standard;
mod streams;
mod transport;

use std::thread;

use agentic_html_catalog::{self as catalog, Command};
use serde_json::{Value as Json, json};

use self::{
    scenarios::{Expected, Scenario, scenarios},
    stage::Stage,
    transport::{Transport, Visitor},
};

#[test]
fn every_command_has_a_scenario_that_succeeds() {
    let scenarios = scenarios();
    for command in catalog::commands() {
        let succeeds = |scenario: &Scenario| !matches!(scenario.expected, Expected::Refusal(_));
        assert!(
            scenarios.iter().any(|scenario| scenario.command.name == command.name && succeeds(scenario)),
            "add a line for `{}` to transports/scenarios.rs",
            command.name
        );
    }
}

#[test]
fn every_transport_gives_the_same_replies_errors_and_effects() {
    let scenarios = scenarios();
    // Each transport has a server of its own, and all of them go through the same calls.
    let [by_http, others @ ..] = thread::scope(|scope| {
        let play_all = |transport| {
            let mut visitor = Visitor::new(transport);
            scenarios.iter().map(|scenario| play(&mut visitor, scenario)).collect::<Vec<_>>()
        };
        Transport::ALL
            .map(|transport| (transport, scope.spawn(move || play_all(transport))))
            .map(|(transport, played)| (transport, played.join().unwrap()))
    });

    let mut faults = Vec::new();
    for (index, scenario) in scenarios.iter().enumerate() {
        let wanted = by_http.1[index].as_ref().expect("HTTP can say anything");
        if !scenario.expected.is_met_by(wanted["error"]["code"].as_str()) {
            faults.push(format!("{scenario}\n  expected {:?}, got {wanted}", scenario.expected));
        }
        for (transport, played) in &others {
            if let Some(got) = played[index].as_ref().filter(|got| *got != wanted) {
                faults.push(format!("{scenario}\n  Http: {wanted}\n  {transport:?}: {got}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// The answer, and what the call left behind. `None` if the transport has no way to make the call.
fn play(visitor: &mut Visitor, scenario: &Scenario) -> Option<Json> {
    let mut stage = Stage::new(visitor);
    let mut arguments = stage.fill(&scenario.arguments);
    arguments.as_object_mut().unwrap().shift_remove("given");
    let Some(outcome) = stage.visitor.call(scenario.command, &arguments) else {
        // Every server must come to the next scenario with the same past.
        let _ = stage.visitor.served.call(&scenario.command.name, arguments);
        assert!(
            matches!(scenario.expected, Expected::Refusal(_)) || !is_a_tool(scenario.command),
            "{scenario}"
        );
        return None;
    };
    let (data, error) = (outcome.as_ref().ok(), outcome.as_ref().err());
    Some(stage.without_accidents(json!({ "data": data, "error": error, "effects": stage.effects() })))
}

fn is_a_tool(command: &Command) -> bool {
    command.profile.is_some()
}
