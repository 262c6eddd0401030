macro_rules! verbs {
    ($($verb:ident),*) => {
        /// The MQI calls that this crate makes, under IBM's names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms)]
        pub(crate) enum Verb {
            $($verb,)*
            /// A request to the command server.
            Command,
        }

        impl Verb {
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$verb => stringify!($verb),)*
                    Self::Command => "PCF command",
                }
            }
        }
    };
}

verbs! {
    MQCONNX, MQDISC, MQOPEN, MQCLOSE, MQPUT, MQPUT1, MQGET, MQINQ, MQSET, MQCMIT, MQBACK, MQSUB, MQSUBRQ, MQCB,
    MQCTL, MQSTAT, MQCRTMH, MQDLTMH, MQSETMP, MQINQMP
}
