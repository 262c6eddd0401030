use super::*;

fn inputs() -> [Input; 11] {
    let retry = |rebalance| Retry {
        cause: Reason::CONNECTION_BROKEN,
        delay: Duration::ZERO,
        target: None,
        rebalance,
    };
    [
        Input::Connected,
        Input::Restored(None),
        Input::MqRetrying(retry(false)),
        Input::MqRetrying(retry(true)),
        Input::MqReconnected(None),
        Input::TakeOver,
        Input::Quiesce(Reason::Q_MGR_QUIESCING),
        Input::NoStop,
        Input::Lost(Error::call(Verb::MQGET, Reason::CONNECTION_BROKEN)),
        Input::Lost(Error::call(Verb::MQGET, Reason::Q_MGR_QUIESCING)),
        Input::End(Error::cancelled()),
    ]
}

/// Tries every input in `state`, and so on to `depth`. `is_open` is what the actions so far have said.
fn explore(state: &LinkState, is_open: bool, depth: u32) {
    for input in inputs() {
        let (after, actions) = next(state.clone(), input.clone());
        let check =
            |rule: &str, holds: bool| assert!(holds, "{rule}: {state:?} + {input:?} = {after:?} {actions:?}");
        let mut is_open = is_open;
        for action in &actions {
            match action {
                Action::Break => check("only an open link breaks", std::mem::replace(&mut is_open, false)),
                Action::Arrive { .. } => check("a break comes first", !std::mem::replace(&mut is_open, true)),
                _ => {}
            }
        }
        check("each change of usability is acted on", after.is_usable() == is_open);
        let is_lost = matches!(input, Input::Lost(_) | Input::TakeOver | Input::End(_));
        check("a loss is never ignored", !is_lost || after.loss().is_some());
        check(
            "only a new link mends a loss",
            state.loss().is_none() || after.loss().is_some() || matches!(input, Input::Connected),
        );
        let was_live = state.is_usable() || matches!(state, LinkState::MqReconnecting { .. });
        let is_retired = actions.iter().any(|action| matches!(action, Action::Retire));
        check("a link that is given up is retired", !(was_live && is_lost) || is_retired);
        if let LinkState::Ended(_) = state {
            check("the end is final", matches!(after, LinkState::Ended(_)) && actions.is_empty());
        }
        if let (true, LinkState::Recovering(NewLink::Absent(cause))) = (was_live, &after) {
            let stop = Reason::Q_MGR_QUIESCING;
            let is_stop = matches!(&input, Input::Lost(error) if error.is(stop) || matches!(state, LinkState::Quiescing(_)));
            check("a stop is told from a failure", cause.is(stop) == is_stop);
        }
        if depth > 1 {
            explore(&after, is_open, depth - 1);
        }
    }
}

#[test]
fn every_sequence_of_six_inputs_keeps_the_rules() {
    explore(&LinkState::Connecting(NewLink::Absent(Error::cancelled())), false, 6);
}
