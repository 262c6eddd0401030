// Generated from IBM MQ's cmqc.h and cmqxc.h by `.ci/bindings --write`. Do not edit.

impl MQAIR {
    pub const DEFAULT: Self = MQAIR {
        StrucId: padded(&MQAIR_STRUC_ID),
        Version: MQAIR_VERSION_1,
        AuthInfoType: MQAIT_CRL_LDAP,
        AuthInfoConnName: [0; 264],
        LDAPUserNamePtr: null_mut(),
        LDAPUserNameOffset: 0,
        LDAPUserNameLength: 0,
        LDAPPassword: [0; 32],
        OCSPResponderURL: [0; 256],
    };
}
impl Default for MQAIR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQBNO {
    pub const DEFAULT: Self = MQBNO {
        StrucId: padded(&MQBNO_STRUC_ID),
        Version: MQBNO_VERSION_1,
        ApplType: MQBNO_BALTYPE_SIMPLE,
        Timeout: MQBNO_TIMEOUT_AS_DEFAULT,
        Options: MQBNO_OPTIONS_NONE,
    };
}
impl Default for MQBNO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQBMHO {
    pub const DEFAULT: Self = MQBMHO {
        StrucId: padded(&MQBMHO_STRUC_ID),
        Version: MQBMHO_VERSION_1,
        Options: MQBMHO_DELETE_PROPERTIES,
    };
}
impl Default for MQBMHO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQBO {
    pub const DEFAULT: Self = MQBO {
        StrucId: padded(&MQBO_STRUC_ID),
        Version: MQBO_VERSION_1,
        Options: MQBO_NONE,
    };
}
impl Default for MQBO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCBC {
    pub const DEFAULT: Self = MQCBC {
        StrucId: [0; 4],
        Version: 0,
        CallType: 0,
        Hobj: 0,
        CallbackArea: null_mut(),
        ConnectionArea: null_mut(),
        CompCode: 0,
        Reason: 0,
        State: 0,
        DataLength: 0,
        BufferLength: 0,
        Flags: 0,
        ReconnectDelay: 0,
    };
}
impl Default for MQCBC {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCBD {
    pub const DEFAULT: Self = MQCBD {
        StrucId: padded(&MQCBD_STRUC_ID),
        Version: MQCBD_VERSION_1,
        CallbackType: MQCBT_MESSAGE_CONSUMER,
        Options: MQCBDO_NONE,
        CallbackArea: null_mut(),
        CallbackFunction: null_mut(),
        CallbackName: [0; 128],
        MaxMsgLength: MQCBD_FULL_MSG_LENGTH,
    };
}
impl Default for MQCBD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCHARV {
    pub const DEFAULT: Self = MQCHARV {
        VSPtr: null_mut(),
        VSOffset: 0,
        VSBufSize: 0,
        VSLength: 0,
        VSCCSID: MQCCSI_APPL,
    };
}
impl Default for MQCHARV {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCIH {
    pub const DEFAULT: Self = MQCIH {
        StrucId: padded(&MQCIH_STRUC_ID),
        Version: MQCIH_VERSION_2,
        StrucLength: MQCIH_LENGTH_2,
        Encoding: 0,
        CodedCharSetId: 0,
        Format: padded(&MQFMT_NONE),
        Flags: MQCIH_NONE,
        ReturnCode: MQCRC_OK,
        CompCode: MQCC_OK,
        Reason: MQRC_NONE,
        UOWControl: MQCUOWC_ONLY,
        GetWaitInterval: MQCGWI_DEFAULT,
        LinkType: MQCLT_PROGRAM,
        OutputDataLength: MQCODL_AS_INPUT,
        FacilityKeepTime: 0,
        ADSDescriptor: MQCADSD_NONE,
        ConversationalTask: MQCCT_NO,
        TaskEndStatus: MQCTES_NOSYNC,
        Facility: padded(&MQCFAC_NONE),
        Function: padded(&MQCFUNC_NONE),
        AbendCode: [b' '; 4],
        Authenticator: [b' '; 8],
        Reserved1: [b' '; 8],
        ReplyToFormat: padded(&MQFMT_NONE),
        RemoteSysId: [b' '; 4],
        RemoteTransId: [b' '; 4],
        TransactionId: [b' '; 4],
        FacilityLike: [b' '; 4],
        AttentionId: [b' '; 4],
        StartCode: padded(&MQCSC_NONE),
        CancelCode: [b' '; 4],
        NextTransactionId: [b' '; 4],
        Reserved2: [b' '; 8],
        Reserved3: [b' '; 8],
        CursorPosition: 0,
        ErrorOffset: 0,
        InputItem: 0,
        Reserved4: 0,
    };
}
impl Default for MQCIH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCMHO {
    pub const DEFAULT: Self = MQCMHO {
        StrucId: padded(&MQCMHO_STRUC_ID),
        Version: MQCMHO_VERSION_1,
        Options: MQCMHO_DEFAULT_VALIDATION,
    };
}
impl Default for MQCMHO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCTLO {
    pub const DEFAULT: Self = MQCTLO {
        StrucId: padded(&MQCTLO_STRUC_ID),
        Version: MQCTLO_VERSION_1,
        Options: MQCTLO_NONE,
        Reserved: MQWI_UNLIMITED,
        ConnectionArea: null_mut(),
    };
}
impl Default for MQCTLO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSCO {
    pub const DEFAULT: Self = MQSCO {
        StrucId: padded(&MQSCO_STRUC_ID),
        Version: MQSCO_VERSION_1,
        KeyRepository: [0; 256],
        CryptoHardware: [0; 256],
        AuthInfoRecCount: 0,
        AuthInfoRecOffset: 0,
        AuthInfoRecPtr: null_mut(),
        KeyResetCount: MQSCO_RESET_COUNT_DEFAULT,
        FipsRequired: MQSSL_FIPS_NO,
        EncryptionPolicySuiteB: [
            MQ_SUITE_B_NONE,
            MQ_SUITE_B_NOT_AVAILABLE,
            MQ_SUITE_B_NOT_AVAILABLE,
            MQ_SUITE_B_NOT_AVAILABLE,
        ],
        CertificateValPolicy: MQ_CERT_VAL_POLICY_DEFAULT,
        CertificateLabel: [0; 64],
        KeyRepoPasswordPtr: null_mut(),
        KeyRepoPasswordOffset: 0,
        KeyRepoPasswordLength: 0,
        HTTPSCertValidation: 0,
        HTTPSCertRevocation: 0,
        HTTPSKeyStorePtr: null_mut(),
        HTTPSKeyStoreOffset: 0,
        HTTPSKeyStoreLength: 0,
    };
}
impl Default for MQSCO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCSP {
    pub const DEFAULT: Self = MQCSP {
        StrucId: padded(&MQCSP_STRUC_ID),
        Version: MQCSP_VERSION_1,
        AuthenticationType: MQCSP_AUTH_NONE,
        Reserved1: [0; 4],
        CSPUserIdPtr: null_mut(),
        CSPUserIdOffset: 0,
        CSPUserIdLength: 0,
        Reserved2: [0; 8],
        CSPPasswordPtr: null_mut(),
        CSPPasswordOffset: 0,
        CSPPasswordLength: 0,
        Reserved3: [0; 8],
        InitialKeyPtr: null_mut(),
        InitialKeyOffset: 0,
        InitialKeyLength: 0,
        Reserved4: [0; 8],
        TokenPtr: null_mut(),
        TokenOffset: 0,
        TokenLength: 0,
    };
}
impl Default for MQCSP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCNO {
    pub const DEFAULT: Self = MQCNO {
        StrucId: padded(&MQCNO_STRUC_ID),
        Version: MQCNO_VERSION_1,
        Options: MQCNO_NONE,
        ClientConnOffset: 0,
        ClientConnPtr: null_mut(),
        ConnTag: padded(&MQCT_NONE),
        SSLConfigPtr: null_mut(),
        SSLConfigOffset: 0,
        ConnectionId: padded(&MQCONNID_NONE),
        SecurityParmsOffset: 0,
        SecurityParmsPtr: null_mut(),
        CCDTUrlPtr: null_mut(),
        CCDTUrlOffset: 0,
        CCDTUrlLength: 0,
        Reserved: [0; 8],
        ApplName: padded(&MQAN_NONE),
        Reserved2: [0; 4],
        BalanceParmsPtr: null_mut(),
        BalanceParmsOffset: 0,
        Reserved3: [0; 4],
    };
}
impl Default for MQCNO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQDH {
    pub const DEFAULT: Self = MQDH {
        StrucId: padded(&MQDH_STRUC_ID),
        Version: MQDH_VERSION_1,
        StrucLength: 0,
        Encoding: 0,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        Flags: MQDHF_NONE,
        PutMsgRecFields: MQPMRF_NONE,
        RecsPresent: 0,
        ObjectRecOffset: 0,
        PutMsgRecOffset: 0,
    };
}
impl Default for MQDH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQDLH {
    pub const DEFAULT: Self = MQDLH {
        StrucId: padded(&MQDLH_STRUC_ID),
        Version: MQDLH_VERSION_1,
        Reason: MQRC_NONE,
        DestQName: [0; 48],
        DestQMgrName: [0; 48],
        Encoding: 0,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        PutApplType: 0,
        PutApplName: [0; 28],
        PutDate: [0; 8],
        PutTime: [0; 8],
    };
}
impl Default for MQDLH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQDMHO {
    pub const DEFAULT: Self = MQDMHO {
        StrucId: padded(&MQDMHO_STRUC_ID),
        Version: MQDMHO_VERSION_1,
        Options: MQDMHO_NONE,
    };
}
impl Default for MQDMHO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQDMPO {
    pub const DEFAULT: Self = MQDMPO {
        StrucId: padded(&MQDMPO_STRUC_ID),
        Version: MQDMPO_VERSION_1,
        Options: MQDMPO_DEL_FIRST,
    };
}
impl Default for MQDMPO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQGMO {
    pub const DEFAULT: Self = MQGMO {
        StrucId: padded(&MQGMO_STRUC_ID),
        Version: MQGMO_VERSION_1,
        Options: MQGMO_NO_WAIT + MQGMO_PROPERTIES_AS_Q_DEF,
        WaitInterval: 0,
        Signal1: 0,
        Signal2: 0,
        ResolvedQName: [0; 48],
        MatchOptions: MQMO_MATCH_MSG_ID + MQMO_MATCH_CORREL_ID,
        GroupStatus: MQGS_NOT_IN_GROUP,
        SegmentStatus: MQSS_NOT_A_SEGMENT,
        Segmentation: MQSEG_INHIBITED,
        Reserved1: b' ',
        MsgToken: padded(&MQMTOK_NONE),
        ReturnedLength: MQRL_UNDEFINED,
        Reserved2: 0,
        MsgHandle: MQHM_NONE,
    };
}
impl Default for MQGMO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQIIH {
    pub const DEFAULT: Self = MQIIH {
        StrucId: padded(&MQIIH_STRUC_ID),
        Version: MQIIH_VERSION_1,
        StrucLength: MQIIH_LENGTH_1,
        Encoding: 0,
        CodedCharSetId: 0,
        Format: padded(&MQFMT_NONE),
        Flags: MQIIH_NONE,
        LTermOverride: [b' '; 8],
        MFSMapName: [b' '; 8],
        ReplyToFormat: padded(&MQFMT_NONE),
        Authenticator: padded(&MQIAUT_NONE),
        TranInstanceId: padded(&MQITII_NONE),
        TranState: MQITS_NOT_IN_CONVERSATION,
        CommitMode: MQICM_COMMIT_THEN_SEND,
        SecurityScope: MQISS_CHECK,
        Reserved: b' ',
    };
}
impl Default for MQIIH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQIMPO {
    pub const DEFAULT: Self = MQIMPO {
        StrucId: padded(&MQIMPO_STRUC_ID),
        Version: MQIMPO_VERSION_1,
        Options: MQIMPO_INQ_FIRST,
        RequestedEncoding: MQENC_NATIVE,
        RequestedCCSID: MQCCSI_APPL,
        ReturnedEncoding: MQENC_NATIVE,
        ReturnedCCSID: 0,
        Reserved1: 0,
        ReturnedName: MQCHARV::DEFAULT,
        TypeString: [0; 8],
    };
}
impl Default for MQIMPO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQMD {
    pub const DEFAULT: Self = MQMD {
        StrucId: padded(&MQMD_STRUC_ID),
        Version: MQMD_VERSION_1,
        Report: MQRO_NONE,
        MsgType: MQMT_DATAGRAM,
        Expiry: MQEI_UNLIMITED,
        Feedback: MQFB_NONE,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_Q_MGR,
        Format: padded(&MQFMT_NONE),
        Priority: MQPRI_PRIORITY_AS_Q_DEF,
        Persistence: MQPER_PERSISTENCE_AS_Q_DEF,
        MsgId: padded(&MQMI_NONE),
        CorrelId: padded(&MQCI_NONE),
        BackoutCount: 0,
        ReplyToQ: [0; 48],
        ReplyToQMgr: [0; 48],
        UserIdentifier: [0; 12],
        AccountingToken: padded(&MQACT_NONE),
        ApplIdentityData: [0; 32],
        PutApplType: MQAT_NO_CONTEXT,
        PutApplName: [0; 28],
        PutDate: [0; 8],
        PutTime: [0; 8],
        ApplOriginData: [0; 4],
        GroupId: padded(&MQGI_NONE),
        MsgSeqNumber: 1,
        Offset: 0,
        MsgFlags: MQMF_NONE,
        OriginalLength: MQOL_UNDEFINED,
    };
}
impl Default for MQMD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQMDE {
    pub const DEFAULT: Self = MQMDE {
        StrucId: padded(&MQMDE_STRUC_ID),
        Version: MQMDE_VERSION_2,
        StrucLength: MQMDE_LENGTH_2,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        Flags: MQMDEF_NONE,
        GroupId: padded(&MQGI_NONE),
        MsgSeqNumber: 1,
        Offset: 0,
        MsgFlags: MQMF_NONE,
        OriginalLength: MQOL_UNDEFINED,
    };
}
impl Default for MQMDE {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQMD1 {
    pub const DEFAULT: Self = MQMD1 {
        StrucId: padded(&MQMD_STRUC_ID),
        Version: MQMD_VERSION_1,
        Report: MQRO_NONE,
        MsgType: MQMT_DATAGRAM,
        Expiry: MQEI_UNLIMITED,
        Feedback: MQFB_NONE,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_Q_MGR,
        Format: padded(&MQFMT_NONE),
        Priority: MQPRI_PRIORITY_AS_Q_DEF,
        Persistence: MQPER_PERSISTENCE_AS_Q_DEF,
        MsgId: padded(&MQMI_NONE),
        CorrelId: padded(&MQCI_NONE),
        BackoutCount: 0,
        ReplyToQ: [0; 48],
        ReplyToQMgr: [0; 48],
        UserIdentifier: [0; 12],
        AccountingToken: padded(&MQACT_NONE),
        ApplIdentityData: [0; 32],
        PutApplType: MQAT_NO_CONTEXT,
        PutApplName: [0; 28],
        PutDate: [0; 8],
        PutTime: [0; 8],
        ApplOriginData: [0; 4],
    };
}
impl Default for MQMD1 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQMD2 {
    pub const DEFAULT: Self = MQMD2 {
        StrucId: padded(&MQMD_STRUC_ID),
        Version: MQMD_VERSION_2,
        Report: MQRO_NONE,
        MsgType: MQMT_DATAGRAM,
        Expiry: MQEI_UNLIMITED,
        Feedback: MQFB_NONE,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_Q_MGR,
        Format: padded(&MQFMT_NONE),
        Priority: MQPRI_PRIORITY_AS_Q_DEF,
        Persistence: MQPER_PERSISTENCE_AS_Q_DEF,
        MsgId: padded(&MQMI_NONE),
        CorrelId: padded(&MQCI_NONE),
        BackoutCount: 0,
        ReplyToQ: [0; 48],
        ReplyToQMgr: [0; 48],
        UserIdentifier: [0; 12],
        AccountingToken: padded(&MQACT_NONE),
        ApplIdentityData: [0; 32],
        PutApplType: MQAT_NO_CONTEXT,
        PutApplName: [0; 28],
        PutDate: [0; 8],
        PutTime: [0; 8],
        ApplOriginData: [0; 4],
        GroupId: padded(&MQGI_NONE),
        MsgSeqNumber: 1,
        Offset: 0,
        MsgFlags: MQMF_NONE,
        OriginalLength: MQOL_UNDEFINED,
    };
}
impl Default for MQMD2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQMHBO {
    pub const DEFAULT: Self = MQMHBO {
        StrucId: padded(&MQMHBO_STRUC_ID),
        Version: MQMHBO_VERSION_1,
        Options: MQMHBO_PROPERTIES_IN_MQRFH2,
    };
}
impl Default for MQMHBO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQOD {
    pub const DEFAULT: Self = MQOD {
        StrucId: padded(&MQOD_STRUC_ID),
        Version: MQOD_VERSION_1,
        ObjectType: MQOT_Q,
        ObjectName: [0; 48],
        ObjectQMgrName: [0; 48],
        DynamicQName: padded(b"AMQ.*"),
        AlternateUserId: [0; 12],
        RecsPresent: 0,
        KnownDestCount: 0,
        UnknownDestCount: 0,
        InvalidDestCount: 0,
        ObjectRecOffset: 0,
        ResponseRecOffset: 0,
        ObjectRecPtr: null_mut(),
        ResponseRecPtr: null_mut(),
        AlternateSecurityId: padded(&MQSID_NONE),
        ResolvedQName: [0; 48],
        ResolvedQMgrName: [0; 48],
        ObjectString: MQCHARV::DEFAULT,
        SelectionString: MQCHARV::DEFAULT,
        ResObjectString: MQCHARV::DEFAULT,
        ResolvedType: MQOT_NONE,
    };
}
impl Default for MQOD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQOR {
    pub const DEFAULT: Self = MQOR {
        ObjectName: [0; 48],
        ObjectQMgrName: [0; 48],
    };
}
impl Default for MQOR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQPD {
    pub const DEFAULT: Self = MQPD {
        StrucId: padded(&MQPD_STRUC_ID),
        Version: MQPD_VERSION_1,
        Options: MQPD_NONE,
        Support: MQPD_SUPPORT_OPTIONAL,
        Context: MQPD_NO_CONTEXT,
        CopyOptions: MQCOPY_DEFAULT,
    };
}
impl Default for MQPD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQPMO {
    pub const DEFAULT: Self = MQPMO {
        StrucId: padded(&MQPMO_STRUC_ID),
        Version: MQPMO_VERSION_1,
        Options: MQPMO_NONE,
        Timeout: -1,
        Context: 0,
        KnownDestCount: 0,
        UnknownDestCount: 0,
        InvalidDestCount: 0,
        ResolvedQName: [0; 48],
        ResolvedQMgrName: [0; 48],
        RecsPresent: 0,
        PutMsgRecFields: MQPMRF_NONE,
        PutMsgRecOffset: 0,
        ResponseRecOffset: 0,
        PutMsgRecPtr: null_mut(),
        ResponseRecPtr: null_mut(),
        OriginalMsgHandle: MQHM_NONE,
        NewMsgHandle: MQHM_NONE,
        Action: MQACTP_NEW,
        PubLevel: 9,
    };
}
impl Default for MQPMO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQRFH {
    pub const DEFAULT: Self = MQRFH {
        StrucId: padded(&MQRFH_STRUC_ID),
        Version: MQRFH_VERSION_1,
        StrucLength: MQRFH_STRUC_LENGTH_FIXED,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        Flags: MQRFH_NONE,
    };
}
impl Default for MQRFH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQRFH2 {
    pub const DEFAULT: Self = MQRFH2 {
        StrucId: padded(&MQRFH_STRUC_ID),
        Version: MQRFH_VERSION_2,
        StrucLength: MQRFH_STRUC_LENGTH_FIXED_2,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_INHERIT,
        Format: padded(&MQFMT_NONE),
        Flags: MQRFH_NONE,
        NameValueCCSID: 1208,
    };
}
impl Default for MQRFH2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQRMH {
    pub const DEFAULT: Self = MQRMH {
        StrucId: padded(&MQRMH_STRUC_ID),
        Version: MQRMH_VERSION_1,
        StrucLength: 0,
        Encoding: MQENC_NATIVE,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        Flags: MQRMHF_NOT_LAST,
        ObjectType: [b' '; 8],
        ObjectInstanceId: padded(&MQOII_NONE),
        SrcEnvLength: 0,
        SrcEnvOffset: 0,
        SrcNameLength: 0,
        SrcNameOffset: 0,
        DestEnvLength: 0,
        DestEnvOffset: 0,
        DestNameLength: 0,
        DestNameOffset: 0,
        DataLogicalLength: 0,
        DataLogicalOffset: 0,
        DataLogicalOffset2: 0,
    };
}
impl Default for MQRMH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQRR {
    pub const DEFAULT: Self = MQRR {
        CompCode: MQCC_OK,
        Reason: MQRC_NONE,
    };
}
impl Default for MQRR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSD {
    pub const DEFAULT: Self = MQSD {
        StrucId: padded(&MQSD_STRUC_ID),
        Version: MQSD_VERSION_1,
        Options: 0,
        ObjectName: [0; 48],
        AlternateUserId: [0; 12],
        AlternateSecurityId: padded(&MQSID_NONE),
        SubExpiry: MQEI_UNLIMITED,
        ObjectString: MQCHARV::DEFAULT,
        SubName: MQCHARV::DEFAULT,
        SubUserData: MQCHARV::DEFAULT,
        SubCorrelId: padded(&MQCI_NONE),
        PubPriority: MQPRI_PRIORITY_AS_PUBLISHED,
        PubAccountingToken: padded(&MQACT_NONE),
        PubApplIdentityData: [0; 32],
        SelectionString: MQCHARV::DEFAULT,
        SubLevel: 1,
        ResObjectString: MQCHARV::DEFAULT,
    };
}
impl Default for MQSD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSMPO {
    pub const DEFAULT: Self = MQSMPO {
        StrucId: padded(&MQSMPO_STRUC_ID),
        Version: MQSMPO_VERSION_1,
        Options: MQSMPO_SET_FIRST,
        ValueEncoding: MQENC_NATIVE,
        ValueCCSID: MQCCSI_APPL,
    };
}
impl Default for MQSMPO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSRO {
    pub const DEFAULT: Self = MQSRO {
        StrucId: padded(&MQSRO_STRUC_ID),
        Version: MQSRO_VERSION_1,
        Options: 0,
        NumPubs: 0,
    };
}
impl Default for MQSRO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSTS {
    pub const DEFAULT: Self = MQSTS {
        StrucId: padded(&MQSTS_STRUC_ID),
        Version: MQSTS_VERSION_1,
        CompCode: 0,
        Reason: 0,
        PutSuccessCount: 0,
        PutWarningCount: MQCC_OK,
        PutFailureCount: MQRC_NONE,
        ObjectType: MQOT_Q,
        ObjectName: [0; 48],
        ObjectQMgrName: [0; 48],
        ResolvedObjectName: [0; 48],
        ResolvedQMgrName: [0; 48],
        ObjectString: MQCHARV::DEFAULT,
        SubName: MQCHARV::DEFAULT,
        OpenOptions: 0,
        SubOptions: 0,
    };
}
impl Default for MQSTS {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQTM {
    pub const DEFAULT: Self = MQTM {
        StrucId: padded(&MQTM_STRUC_ID),
        Version: MQTM_VERSION_1,
        QName: [0; 48],
        ProcessName: [0; 48],
        TriggerData: [0; 64],
        ApplType: 0,
        ApplId: [0; 256],
        EnvData: [0; 128],
        UserData: [0; 128],
    };
}
impl Default for MQTM {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQTMC2 {
    pub const DEFAULT: Self = MQTMC2 {
        StrucId: padded(&MQTMC_STRUC_ID),
        Version: padded(&MQTMC_VERSION_2),
        QName: [0; 48],
        ProcessName: [0; 48],
        TriggerData: [0; 64],
        ApplType: [0; 4],
        ApplId: [0; 256],
        EnvData: [0; 128],
        UserData: [0; 128],
        QMgrName: [0; 48],
    };
}
impl Default for MQTMC2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWIH {
    pub const DEFAULT: Self = MQWIH {
        StrucId: padded(&MQWIH_STRUC_ID),
        Version: MQWIH_VERSION_1,
        StrucLength: MQWIH_LENGTH_1,
        Encoding: 0,
        CodedCharSetId: MQCCSI_UNDEFINED,
        Format: padded(&MQFMT_NONE),
        Flags: MQWIH_NONE,
        ServiceName: [b' '; 32],
        ServiceStep: [b' '; 8],
        MsgToken: padded(&MQMTOK_NONE),
        Reserved: [b' '; 32],
    };
}
impl Default for MQWIH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQXQH {
    pub const DEFAULT: Self = MQXQH {
        StrucId: padded(&MQXQH_STRUC_ID),
        Version: MQXQH_VERSION_1,
        RemoteQName: [0; 48],
        RemoteQMgrName: [0; 48],
        MsgDesc: MQMD1::DEFAULT,
    };
}
impl Default for MQXQH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCD {
    pub const DEFAULT: Self = MQCD {
        ChannelName: [0; 20],
        Version: MQCD_VERSION_6,
        ChannelType: MQCHT_SENDER,
        TransportType: MQXPT_LU62,
        Desc: [0; 64],
        QMgrName: [0; 48],
        XmitQName: [0; 48],
        ShortConnectionName: [0; 20],
        MCAName: [0; 20],
        ModeName: [0; 8],
        TpName: [0; 64],
        BatchSize: 50,
        DiscInterval: 6000,
        ShortRetryCount: 10,
        ShortRetryInterval: 60,
        LongRetryCount: 999999999,
        LongRetryInterval: 1200,
        SecurityExit: [0; 128],
        MsgExit: [0; 128],
        SendExit: [0; 128],
        ReceiveExit: [0; 128],
        SeqNumberWrap: 999999999,
        MaxMsgLength: 4194304,
        PutAuthority: MQPA_DEFAULT,
        DataConversion: MQCDC_NO_SENDER_CONVERSION,
        SecurityUserData: [0; 32],
        MsgUserData: [0; 32],
        SendUserData: [0; 32],
        ReceiveUserData: [0; 32],
        UserIdentifier: [0; 12],
        Password: [0; 12],
        MCAUserIdentifier: [0; 12],
        MCAType: MQMCAT_PROCESS,
        ConnectionName: [0; 264],
        RemoteUserIdentifier: [0; 12],
        RemotePassword: [0; 12],
        MsgRetryExit: [0; 128],
        MsgRetryUserData: [0; 32],
        MsgRetryCount: 10,
        MsgRetryInterval: 1000,
        HeartbeatInterval: 300,
        BatchInterval: 0,
        NonPersistentMsgSpeed: MQNPMS_FAST,
        StrucLength: MQCD_CURRENT_LENGTH,
        ExitNameLength: MQ_EXIT_NAME_LENGTH,
        ExitDataLength: MQ_EXIT_DATA_LENGTH,
        MsgExitsDefined: 0,
        SendExitsDefined: 0,
        ReceiveExitsDefined: 0,
        MsgExitPtr: null_mut(),
        MsgUserDataPtr: null_mut(),
        SendExitPtr: null_mut(),
        SendUserDataPtr: null_mut(),
        ReceiveExitPtr: null_mut(),
        ReceiveUserDataPtr: null_mut(),
        ClusterPtr: null_mut(),
        ClustersDefined: 0,
        NetworkPriority: 0,
        LongMCAUserIdLength: 0,
        LongRemoteUserIdLength: 0,
        LongMCAUserIdPtr: null_mut(),
        LongRemoteUserIdPtr: null_mut(),
        MCASecurityId: padded(&MQSID_NONE),
        RemoteSecurityId: padded(&MQSID_NONE),
        SSLCipherSpec: [0; 32],
        SSLPeerNamePtr: null_mut(),
        SSLPeerNameLength: 0,
        SSLClientAuth: MQSCA_REQUIRED,
        KeepAliveInterval: MQKAI_AUTO,
        LocalAddress: [0; 48],
        BatchHeartbeat: 0,
        HdrCompList: [MQCOMPRESS_NONE, MQCOMPRESS_NOT_AVAILABLE],
        MsgCompList: [
            MQCOMPRESS_NONE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
            MQCOMPRESS_NOT_AVAILABLE,
        ],
        CLWLChannelRank: 0,
        CLWLChannelPriority: 0,
        CLWLChannelWeight: 50,
        ChannelMonitoring: MQMON_OFF,
        ChannelStatistics: MQMON_OFF,
        SharingConversations: 10,
        PropertyControl: MQPROP_COMPATIBILITY,
        MaxInstances: 999999999,
        MaxInstancesPerClient: 999999999,
        ClientChannelWeight: 0,
        ConnectionAffinity: MQCAFTY_PREFERRED,
        BatchDataLimit: 5000,
        UseDLQ: MQUSEDLQ_YES,
        DefReconnect: MQRCN_NO,
        CertificateLabel: [0; 64],
        SPLProtection: MQSPL_PASSTHRU,
        QuantumSafeAlgorithm: MQQS_UNPROTECTED,
        QuantumSafeRequired: MQQSR_OPTIONAL,
    };
    pub const CLIENT_CONN_DEFAULT: Self = MQCD {
        ChannelName: [0; 20],
        Version: MQCD_VERSION_6,
        ChannelType: MQCHT_CLNTCONN,
        TransportType: MQXPT_TCP,
        Desc: [0; 64],
        QMgrName: [0; 48],
        XmitQName: [0; 48],
        ShortConnectionName: [0; 20],
        MCAName: [0; 20],
        ModeName: [0; 8],
        TpName: [0; 64],
        BatchSize: 50,
        DiscInterval: 6000,
        ShortRetryCount: 10,
        ShortRetryInterval: 60,
        LongRetryCount: 999999999,
        LongRetryInterval: 1200,
        SecurityExit: [0; 128],
        MsgExit: [0; 128],
        SendExit: [0; 128],
        ReceiveExit: [0; 128],
        SeqNumberWrap: 999999999,
        MaxMsgLength: 4194304,
        PutAuthority: MQPA_DEFAULT,
        DataConversion: MQCDC_NO_SENDER_CONVERSION,
        SecurityUserData: [0; 32],
        MsgUserData: [0; 32],
        SendUserData: [0; 32],
        ReceiveUserData: [0; 32],
        UserIdentifier: [0; 12],
        Password: [0; 12],
        MCAUserIdentifier: [0; 12],
        MCAType: MQMCAT_PROCESS,
        ConnectionName: [0; 264],
        RemoteUserIdentifier: [0; 12],
        RemotePassword: [0; 12],
        MsgRetryExit: [0; 128],
        MsgRetryUserData: [0; 32],
        MsgRetryCount: 10,
        MsgRetryInterval: 1000,
        HeartbeatInterval: 1,
        BatchInterval: 0,
        NonPersistentMsgSpeed: MQNPMS_FAST,
        StrucLength: MQCD_CURRENT_LENGTH,
        ExitNameLength: MQ_EXIT_NAME_LENGTH,
        ExitDataLength: MQ_EXIT_DATA_LENGTH,
        MsgExitsDefined: 0,
        SendExitsDefined: 0,
        ReceiveExitsDefined: 0,
        MsgExitPtr: null_mut(),
        MsgUserDataPtr: null_mut(),
        SendExitPtr: null_mut(),
        SendUserDataPtr: null_mut(),
        ReceiveExitPtr: null_mut(),
        ReceiveUserDataPtr: null_mut(),
        ClusterPtr: null_mut(),
        ClustersDefined: 0,
        NetworkPriority: 0,
        LongMCAUserIdLength: 0,
        LongRemoteUserIdLength: 0,
        LongMCAUserIdPtr: null_mut(),
        LongRemoteUserIdPtr: null_mut(),
        MCASecurityId: padded(&MQSID_NONE),
        RemoteSecurityId: padded(&MQSID_NONE),
        SSLCipherSpec: [0; 32],
        SSLPeerNamePtr: null_mut(),
        SSLPeerNameLength: 0,
        SSLClientAuth: MQSCA_REQUIRED,
        KeepAliveInterval: -1,
        LocalAddress: [0; 48],
        BatchHeartbeat: 0,
        HdrCompList: [MQCOMPRESS_NOT_AVAILABLE; 2],
        MsgCompList: [MQCOMPRESS_NOT_AVAILABLE; 16],
        CLWLChannelRank: 0,
        CLWLChannelPriority: 0,
        CLWLChannelWeight: 50,
        ChannelMonitoring: MQMON_OFF,
        ChannelStatistics: MQMON_OFF,
        SharingConversations: 10,
        PropertyControl: MQPROP_COMPATIBILITY,
        MaxInstances: 999999999,
        MaxInstancesPerClient: 999999999,
        ClientChannelWeight: 0,
        ConnectionAffinity: MQCAFTY_PREFERRED,
        BatchDataLimit: 5000,
        UseDLQ: MQUSEDLQ_YES,
        DefReconnect: MQRCN_NO,
        CertificateLabel: [0; 64],
        SPLProtection: MQSPL_PASSTHRU,
        QuantumSafeAlgorithm: MQQS_UNPROTECTED,
        QuantumSafeRequired: MQQSR_OPTIONAL,
    };
}
impl Default for MQCD {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQACH {
    pub const DEFAULT: Self = MQACH {
        StrucId: padded(&MQACH_STRUC_ID),
        Version: MQACH_VERSION_1,
        StrucLength: MQACH_CURRENT_LENGTH,
        ChainAreaLength: 0,
        ExitInfoName: [0; 48],
        NextChainAreaPtr: null_mut(),
    };
}
impl Default for MQACH {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQAXC {
    pub const DEFAULT: Self = MQAXC {
        StrucId: padded(&MQAXC_STRUC_ID),
        Version: MQAXC_VERSION_1,
        Environment: MQXE_OTHER,
        UserId: [0; 12],
        SecurityId: padded(&MQSID_NONE),
        ConnectionName: [0; 264],
        LongMCAUserIdLength: 0,
        LongRemoteUserIdLength: 0,
        LongMCAUserIdPtr: null_mut(),
        LongRemoteUserIdPtr: null_mut(),
        ApplName: [0; 28],
        ApplType: MQAT_DEFAULT,
        ProcessId: 0,
        ThreadId: 0,
        ChannelName: [0; 20],
        Reserved1: [0; 4],
        pChannelDefinition: null_mut(),
    };
}
impl Default for MQAXC {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQAXP {
    pub const DEFAULT: Self = MQAXP {
        StrucId: padded(&MQAXP_STRUC_ID),
        Version: MQAXP_VERSION_1,
        ExitId: MQXT_API_EXIT,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: MQXR2_DEFAULT_CONTINUATION,
        Feedback: MQFB_NONE,
        APICallerType: MQXACT_EXTERNAL,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        ExitInfoName: [0; 48],
        ExitPDArea: padded(&MQXPDA_NONE),
        QMgrName: [0; 48],
        ExitChainAreaPtr: null_mut(),
        Hconfig: null_mut(),
        Function: 0,
        ExitMsgHandle: MQHM_NONE,
    };
}
impl Default for MQAXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQCXP {
    pub const DEFAULT: Self = MQCXP {
        StrucId: padded(&MQCXP_STRUC_ID),
        Version: MQCXP_VERSION_5,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: MQXR2_PUT_WITH_DEF_ACTION,
        Feedback: 0,
        MaxSegmentLength: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgRetryCount: 0,
        MsgRetryInterval: 0,
        MsgRetryReason: 0,
        HeaderLength: 0,
        PartnerName: [0; 48],
        FAPLevel: 0,
        CapabilityFlags: MQCF_NONE,
        ExitNumber: 1,
        ExitSpace: 0,
        SSLCertUserid: [0; 12],
        SSLRemCertIssNameLength: 0,
        SSLRemCertIssNamePtr: null_mut(),
        SecurityParms: null_mut(),
        CurHdrCompression: MQCOMPRESS_NONE,
        CurMsgCompression: MQCOMPRESS_NONE,
        Hconn: MQHC_UNUSABLE_HCONN,
        SharingConversations: 0,
        MCAUserSource: MQUSRC_MAP,
        pEntryPoints: null_mut(),
        RemoteProduct: [0; 4],
        RemoteVersion: [0; 8],
    };
}
impl Default for MQCXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQDXP {
    pub const DEFAULT: Self = MQDXP {
        StrucId: padded(&MQDXP_STRUC_ID),
        Version: MQDXP_VERSION_1,
        ExitOptions: 0,
        AppOptions: 0,
        Encoding: 0,
        CodedCharSetId: 0,
        DataLength: 0,
        CompCode: MQCC_OK,
        Reason: MQRC_NONE,
        ExitResponse: MQXDR_CONVERSION_FAILED,
        Hconn: 0,
        pEntryPoints: null_mut(),
    };
}
impl Default for MQDXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQNXP {
    pub const DEFAULT: Self = MQNXP {
        StrucId: padded(&MQNXP_STRUC_ID),
        Version: MQNXP_VERSION_1,
        ExitId: MQXT_PRECONNECT_EXIT,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: MQXR2_DEFAULT_CONTINUATION,
        Feedback: MQFB_NONE,
        ExitDataLength: 0,
        pExitDataPtr: null_mut(),
        pExitUserAreaPtr: null_mut(),
        ppMQCDArrayPtr: null_mut(),
        MQCDArrayCount: 0,
        MaxMQCDVersion: MQCD_CURRENT_VERSION,
        pEntryPoints: null_mut(),
    };
}
impl Default for MQNXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQPBC {
    pub const DEFAULT: Self = MQPBC {
        StrucId: padded(&MQPBC_STRUC_ID),
        Version: MQPBC_VERSION_1,
        PubTopicString: MQCHARV::DEFAULT,
        MsgDescPtr: null_mut(),
    };
}
impl Default for MQPBC {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQPSXP {
    pub const DEFAULT: Self = MQPSXP {
        StrucId: padded(&MQPSXP_STRUC_ID),
        Version: MQPSXP_VERSION_1,
        ExitId: MQXT_PUBLISH_EXIT,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: MQFB_NONE,
        Hconn: MQHC_UNUSABLE_HCONN,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        QMgrName: [0; 48],
        MsgHandle: MQHM_NONE,
        MsgDescPtr: null_mut(),
        MsgInPtr: null_mut(),
        MsgInLength: 0,
        MsgOutPtr: null_mut(),
        MsgOutLength: 0,
        pEntryPoints: null_mut(),
    };
}
impl Default for MQPSXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQSBC {
    pub const DEFAULT: Self = MQSBC {
        StrucId: padded(&MQSBC_STRUC_ID),
        Version: MQSBC_VERSION_1,
        DestinationQMgrName: [0; 48],
        DestinationQName: [0; 48],
        SubType: 0,
        SubOptions: 0,
        ObjectName: [0; 48],
        ObjectString: MQCHARV::DEFAULT,
        SubTopicString: MQCHARV::DEFAULT,
        SubName: MQCHARV::DEFAULT,
        SubId: padded(&MQCI_NONE),
        SelectionString: MQCHARV::DEFAULT,
        SubLevel: 1,
        PSProperties: 0,
    };
}
impl Default for MQSBC {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWCR {
    pub const DEFAULT: Self = MQWCR {
        ClusterName: [0; 48],
        ClusterRecOffset: 0,
        ClusterFlags: 0,
    };
}
impl Default for MQWCR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWDR {
    pub const DEFAULT: Self = MQWDR {
        StrucId: padded(&MQWDR_STRUC_ID),
        Version: MQWDR_VERSION_1,
        StrucLength: MQWDR_CURRENT_LENGTH,
        QMgrFlags: 0,
        QMgrIdentifier: [0; 48],
        QMgrName: [0; 48],
        ClusterRecOffset: 0,
        ChannelState: 0,
        ChannelDefOffset: 0,
        DestSeqNumber: 0,
        DestSeqFactor: 0,
    };
}
impl Default for MQWDR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWDR1 {
    pub const DEFAULT: Self = MQWDR1 {
        StrucId: padded(&MQWDR_STRUC_ID),
        Version: MQWDR_VERSION_1,
        StrucLength: MQWDR_LENGTH_1,
        QMgrFlags: 0,
        QMgrIdentifier: [0; 48],
        QMgrName: [0; 48],
        ClusterRecOffset: 0,
        ChannelState: 0,
        ChannelDefOffset: 0,
    };
}
impl Default for MQWDR1 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWDR2 {
    pub const DEFAULT: Self = MQWDR2 {
        StrucId: padded(&MQWDR_STRUC_ID),
        Version: MQWDR_VERSION_2,
        StrucLength: MQWDR_LENGTH_2,
        QMgrFlags: 0,
        QMgrIdentifier: [0; 48],
        QMgrName: [0; 48],
        ClusterRecOffset: 0,
        ChannelState: 0,
        ChannelDefOffset: 0,
        DestSeqNumber: 0,
        DestSeqFactor: 0,
    };
}
impl Default for MQWDR2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWQR {
    pub const DEFAULT: Self = MQWQR {
        StrucId: padded(&MQWQR_STRUC_ID),
        Version: MQWQR_VERSION_1,
        StrucLength: MQWQR_CURRENT_LENGTH,
        QFlags: 0,
        QName: [0; 48],
        QMgrIdentifier: [0; 48],
        ClusterRecOffset: 0,
        QType: 0,
        QDesc: [0; 64],
        DefBind: 0,
        DefPersistence: 0,
        DefPriority: 0,
        InhibitPut: 0,
        CLWLQueuePriority: 0,
        CLWLQueueRank: 0,
        DefPutResponse: 1,
        CapExpiry: -1,
    };
}
impl Default for MQWQR {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWQR1 {
    pub const DEFAULT: Self = MQWQR1 {
        StrucId: padded(&MQWQR_STRUC_ID),
        Version: MQWQR_VERSION_1,
        StrucLength: MQWQR_LENGTH_1,
        QFlags: 0,
        QName: [0; 48],
        QMgrIdentifier: [0; 48],
        ClusterRecOffset: 0,
        QType: 0,
        QDesc: [0; 64],
        DefBind: 0,
        DefPersistence: 0,
        DefPriority: 0,
        InhibitPut: 0,
    };
}
impl Default for MQWQR1 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWQR2 {
    pub const DEFAULT: Self = MQWQR2 {
        StrucId: padded(&MQWQR_STRUC_ID),
        Version: MQWQR_VERSION_2,
        StrucLength: MQWQR_LENGTH_2,
        QFlags: 0,
        QName: [0; 48],
        QMgrIdentifier: [0; 48],
        ClusterRecOffset: 0,
        QType: 0,
        QDesc: [0; 64],
        DefBind: 0,
        DefPersistence: 0,
        DefPriority: 0,
        InhibitPut: 0,
        CLWLQueuePriority: 0,
        CLWLQueueRank: 0,
    };
}
impl Default for MQWQR2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWQR3 {
    pub const DEFAULT: Self = MQWQR3 {
        StrucId: padded(&MQWQR_STRUC_ID),
        Version: MQWQR_VERSION_3,
        StrucLength: MQWQR_LENGTH_3,
        QFlags: 0,
        QName: [0; 48],
        QMgrIdentifier: [0; 48],
        ClusterRecOffset: 0,
        QType: 0,
        QDesc: [0; 64],
        DefBind: 0,
        DefPersistence: 0,
        DefPriority: 0,
        InhibitPut: 0,
        CLWLQueuePriority: 0,
        CLWLQueueRank: 0,
        DefPutResponse: 1,
    };
}
impl Default for MQWQR3 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWQR4 {
    pub const DEFAULT: Self = MQWQR4 {
        StrucId: padded(&MQWQR_STRUC_ID),
        Version: MQWQR_VERSION_4,
        StrucLength: MQWQR_LENGTH_4,
        QFlags: 0,
        QName: [0; 48],
        QMgrIdentifier: [0; 48],
        ClusterRecOffset: 0,
        QType: 0,
        QDesc: [0; 64],
        DefBind: 0,
        DefPersistence: 0,
        DefPriority: 0,
        InhibitPut: 0,
        CLWLQueuePriority: 0,
        CLWLQueueRank: 0,
        DefPutResponse: 1,
        CapExpiry: -1,
    };
}
impl Default for MQWQR4 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWXP {
    pub const DEFAULT: Self = MQWXP {
        StrucId: padded(&MQWXP_STRUC_ID),
        Version: MQWXP_VERSION_2,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: 0,
        Flags: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgDescPtr: null_mut(),
        MsgBufferPtr: null_mut(),
        MsgBufferLength: 0,
        MsgLength: 0,
        QName: [0; 48],
        QMgrName: [0; 48],
        DestinationCount: 0,
        DestinationChosen: 0,
        DestinationArrayPtr: null_mut(),
        QArrayPtr: null_mut(),
        CacheContext: null_mut(),
        CacheType: MQCLCT_DYNAMIC,
        CLWLMRUChannels: 0,
        pEntryPoints: null_mut(),
    };
}
impl Default for MQWXP {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWXP1 {
    pub const DEFAULT: Self = MQWXP1 {
        StrucId: padded(&MQWXP_STRUC_ID),
        Version: MQWXP_VERSION_1,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: 0,
        Flags: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgDescPtr: null_mut(),
        MsgBufferPtr: null_mut(),
        MsgBufferLength: 0,
        MsgLength: 0,
        QName: [0; 48],
        QMgrName: [0; 48],
        DestinationCount: 0,
        DestinationChosen: 0,
        DestinationArrayPtr: null_mut(),
        QArrayPtr: null_mut(),
    };
}
impl Default for MQWXP1 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWXP2 {
    pub const DEFAULT: Self = MQWXP2 {
        StrucId: padded(&MQWXP_STRUC_ID),
        Version: MQWXP_VERSION_2,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: 0,
        Flags: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgDescPtr: null_mut(),
        MsgBufferPtr: null_mut(),
        MsgBufferLength: 0,
        MsgLength: 0,
        QName: [0; 48],
        QMgrName: [0; 48],
        DestinationCount: 0,
        DestinationChosen: 0,
        DestinationArrayPtr: null_mut(),
        QArrayPtr: null_mut(),
        CacheContext: null_mut(),
        CacheType: MQCLCT_DYNAMIC,
    };
}
impl Default for MQWXP2 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWXP3 {
    pub const DEFAULT: Self = MQWXP3 {
        StrucId: padded(&MQWXP_STRUC_ID),
        Version: MQWXP_VERSION_3,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: 0,
        Flags: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgDescPtr: null_mut(),
        MsgBufferPtr: null_mut(),
        MsgBufferLength: 0,
        MsgLength: 0,
        QName: [0; 48],
        QMgrName: [0; 48],
        DestinationCount: 0,
        DestinationChosen: 0,
        DestinationArrayPtr: null_mut(),
        QArrayPtr: null_mut(),
        CacheContext: null_mut(),
        CacheType: MQCLCT_DYNAMIC,
        CLWLMRUChannels: 0,
    };
}
impl Default for MQWXP3 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQWXP4 {
    pub const DEFAULT: Self = MQWXP4 {
        StrucId: padded(&MQWXP_STRUC_ID),
        Version: MQWXP_VERSION_4,
        ExitId: 0,
        ExitReason: 0,
        ExitResponse: MQXCC_OK,
        ExitResponse2: 0,
        Feedback: 0,
        Flags: 0,
        ExitUserArea: padded(&MQXUA_NONE),
        ExitData: [0; 32],
        MsgDescPtr: null_mut(),
        MsgBufferPtr: null_mut(),
        MsgBufferLength: 0,
        MsgLength: 0,
        QName: [0; 48],
        QMgrName: [0; 48],
        DestinationCount: 0,
        DestinationChosen: 0,
        DestinationArrayPtr: null_mut(),
        QArrayPtr: null_mut(),
        CacheContext: null_mut(),
        CacheType: MQCLCT_DYNAMIC,
        CLWLMRUChannels: 0,
        pEntryPoints: null_mut(),
    };
}
impl Default for MQWXP4 {
    fn default() -> Self {
        Self::DEFAULT
    }
}
impl MQXEPO {
    pub const DEFAULT: Self = MQXEPO {
        StrucId: padded(&MQXEPO_STRUC_ID),
        Version: MQXEPO_VERSION_1,
        Options: MQXEPO_NONE,
        ExitProperties: MQCHARV {
            VSPtr: null_mut(),
            VSOffset: 0,
            VSBufSize: 0,
            VSLength: 0,
            VSCCSID: MQCCSI_APPL,
        },
    };
}
impl Default for MQXEPO {
    fn default() -> Self {
        Self::DEFAULT
    }
}
pub const MQPROP_INQUIRE_ALL: MQCHARV = MQCHARV {
    VSPtr: c"%".as_ptr().cast_mut().cast(),
    VSOffset: 0,
    VSBufSize: 0,
    VSLength: 1,
    VSCCSID: MQCCSI_APPL,
};
pub const MQPROP_INQUIRE_ALL_USR: MQCHARV = MQCHARV {
    VSPtr: c"usr.%".as_ptr().cast_mut().cast(),
    VSOffset: 0,
    VSBufSize: 0,
    VSLength: 5,
    VSCCSID: MQCCSI_APPL,
};
