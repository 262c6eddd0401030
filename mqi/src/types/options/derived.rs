//! The options of the connections that this crate makes for its own ends.

use super::{Balancing, Binding, ConnectOptions, CredentialSource, Credentials, Reconnect};

impl ConnectOptions {
    /// The options for a connection that no cluster may move.
    pub(crate) fn for_member(&self) -> Self {
        Self { balancing: None, ..self.clone() }.needing(Reconnect::SameQueueManager)
    }

    /// Turns MQ's reconnection on. A stop that the program would have outlived, it still does.
    fn needing(self, reconnect: Reconnect) -> Self {
        if self.reconnect != Reconnect::AsConfigured || self.obey_every_stop {
            return Self { reconnect, ..self };
        }
        Self { reconnect, retry: Some(self.retry.unwrap_or_default().wait_for_restart()), ..self }
    }

    /// A relay's checkpoint settles its commits, so it needs no marker.
    pub(crate) fn for_relay(&self) -> Self {
        Self { marker_queue: None, ..self.for_member() }
    }

    /// The same settings, with what a requester needs in a uniform cluster wherever they leave that open.
    pub(crate) fn for_requester(&self) -> Self {
        // A callback may give a token, with which MQ cannot balance.
        let may_have_token = !matches!(
            self.credentials,
            None | Some(
                CredentialSource::Fixed(Credentials::User { .. }) | CredentialSource::PasswordFile(..)
            )
        );
        let can_move = matches!(self.reconnect, Reconnect::AsConfigured | Reconnect::AnyQueueManager)
            && self.binding == Binding::Client
            && !self.names_one_queue_manager();
        let options = Self { marker_queue: None, ..self.clone() };
        match can_move && !may_have_token {
            true => options
                .needing(Reconnect::AnyQueueManager)
                .balancing(self.balancing.unwrap_or(Balancing::request_reply())),
            false => options,
        }
    }

    /// The same settings, for a short visit to one queue manager.
    pub(crate) fn for_visit(&self, queue_manager: &str) -> Self {
        Self {
            queue_manager: queue_manager.to_owned(),
            reconnect: Reconnect::Disabled,
            balancing: None,
            retry: None,
            marker_queue: None,
            on_event: None,
            ..self.clone()
        }
    }
}
