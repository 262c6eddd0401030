// Generated from IBM MQ's cmqc.h and cmqxc.h by `.ci/bindings --write`. Do not edit.

pub type PMQBYTE = *mut MQBYTE;
pub type PPMQBYTE = *mut PMQBYTE;
pub type MQBYTE4 = [MQBYTE; 4usize];
pub type PMQBYTE4 = *mut MQBYTE4;
pub type MQBYTE8 = [MQBYTE; 8usize];
pub type PMQBYTE8 = *mut MQBYTE8;
pub type MQBYTE16 = [MQBYTE; 16usize];
pub type PMQBYTE16 = *mut MQBYTE16;
pub type MQBYTE24 = [MQBYTE; 24usize];
pub type PMQBYTE24 = *mut MQBYTE24;
pub type MQBYTE32 = [MQBYTE; 32usize];
pub type PMQBYTE32 = *mut MQBYTE32;
pub type MQBYTE40 = [MQBYTE; 40usize];
pub type PMQBYTE40 = *mut MQBYTE40;
pub type MQBYTE48 = [MQBYTE; 48usize];
pub type PMQBYTE48 = *mut MQBYTE48;
pub type MQBYTE128 = [MQBYTE; 128usize];
pub type PMQBYTE128 = *mut MQBYTE128;
pub type PMQCHAR = *mut MQCHAR;
pub type PPMQCHAR = *mut PMQCHAR;
pub type MQCHAR4 = [MQCHAR; 4usize];
pub type PMQCHAR4 = *mut MQCHAR4;
pub type MQCHAR8 = [MQCHAR; 8usize];
pub type PMQCHAR8 = *mut MQCHAR8;
pub type MQCHAR12 = [MQCHAR; 12usize];
pub type PMQCHAR12 = *mut MQCHAR12;
pub type MQCHAR16 = [MQCHAR; 16usize];
pub type PMQCHAR16 = *mut MQCHAR16;
pub type MQCHAR20 = [MQCHAR; 20usize];
pub type PMQCHAR20 = *mut MQCHAR20;
pub type MQCHAR28 = [MQCHAR; 28usize];
pub type PMQCHAR28 = *mut MQCHAR28;
pub type MQCHAR32 = [MQCHAR; 32usize];
pub type PMQCHAR32 = *mut MQCHAR32;
pub type MQCHAR48 = [MQCHAR; 48usize];
pub type PMQCHAR48 = *mut MQCHAR48;
pub type MQCHAR64 = [MQCHAR; 64usize];
pub type PMQCHAR64 = *mut MQCHAR64;
pub type MQCHAR128 = [MQCHAR; 128usize];
pub type PMQCHAR128 = *mut MQCHAR128;
pub type MQCHAR256 = [MQCHAR; 256usize];
pub type PMQCHAR256 = *mut MQCHAR256;
pub type MQCHAR264 = [MQCHAR; 264usize];
pub type PMQCHAR264 = *mut MQCHAR264;
pub type MQCHAR1024 = [MQCHAR; 1024usize];
pub type PMQCHAR1024 = *mut MQCHAR1024;
pub type PMQLONG = *mut MQLONG;
pub type PPMQLONG = *mut PMQLONG;
pub type MQINT8 = ::core::ffi::c_schar;
pub type PMQINT8 = *mut MQINT8;
pub type PPMQINT8 = *mut PMQINT8;
pub type MQUINT8 = ::core::ffi::c_uchar;
pub type PMQUINT8 = *mut MQUINT8;
pub type PPMQUINT8 = *mut PMQUINT8;
pub type MQINT16 = ::core::ffi::c_short;
pub type PMQINT16 = *mut MQINT16;
pub type PPMQINT16 = *mut PMQINT16;
pub type MQUINT16 = ::core::ffi::c_ushort;
pub type PMQUINT16 = *mut MQUINT16;
pub type PPMQUINT16 = *mut PMQUINT16;
pub type MQINT32 = MQLONG;
pub type PMQINT32 = PMQLONG;
pub type PPMQINT32 = PPMQLONG;
pub type PMQINT64 = *mut MQINT64;
pub type PPMQINT64 = *mut PMQINT64;
pub type PMQULONG = *mut MQULONG;
pub type PPMQULONG = *mut PMQULONG;
pub type MQUINT32 = MQULONG;
pub type PMQUINT32 = PMQULONG;
pub type PPMQUINT32 = PPMQULONG;
pub type PMQUINT64 = *mut MQUINT64;
pub type PPMQUINT64 = *mut PMQUINT64;
pub type MQFLOAT32 = f32;
pub type PMQFLOAT32 = *mut MQFLOAT32;
pub type PPMQFLOAT32 = *mut PMQFLOAT32;
pub type MQFLOAT64 = f64;
pub type PMQFLOAT64 = *mut MQFLOAT64;
pub type PPMQFLOAT64 = *mut PMQFLOAT64;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQIEP {
    _unused: [u8; 0],
}
pub type PMQIEP = *mut MQIEP;
pub type PPMQIEP = *mut PMQIEP;
pub type MQHCONFIG = PMQIEP;
pub type PMQHCONFIG = *mut MQHCONFIG;
pub type MQHCONN = MQLONG;
pub type PMQHCONN = *mut MQHCONN;
pub type PPMQHCONN = *mut PMQHCONN;
pub type MQHOBJ = MQLONG;
pub type PMQHOBJ = *mut MQHOBJ;
pub type PPMQHOBJ = *mut PMQHOBJ;
pub type MQPTR = *mut ::core::ffi::c_void;
pub type PMQPTR = *mut MQPTR;
pub type PMQFUNC = *mut ::core::ffi::c_void;
pub type PMQVOID = *mut ::core::ffi::c_void;
pub type PPMQVOID = *mut PMQVOID;
pub type MQBOOL = MQLONG;
pub type PMQBOOL = *mut MQBOOL;
pub type PPMQBOOL = *mut PMQBOOL;
pub type MQHMSG = MQINT64;
pub type PMQHMSG = *mut MQHMSG;
pub type PPMQHMSG = *mut PMQHMSG;
pub type MQPID = MQLONG;
pub type PMQPID = *mut MQPID;
pub type MQTID = MQLONG;
pub type PMQTID = *mut MQTID;
pub type PMQAIR = *mut MQAIR;
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MQAIR {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub AuthInfoType: MQLONG,
    pub AuthInfoConnName: [MQCHAR; 264usize],
    pub LDAPUserNamePtr: PMQCHAR,
    pub LDAPUserNameOffset: MQLONG,
    pub LDAPUserNameLength: MQLONG,
    pub LDAPPassword: MQCHAR32,
    pub OCSPResponderURL: MQCHAR256,
}
pub type PMQBNO = *mut MQBNO;
pub type PPMQBNO = *mut PMQBNO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQBNO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ApplType: MQLONG,
    pub Timeout: MQLONG,
    pub Options: MQLONG,
}
pub type PMQBMHO = *mut MQBMHO;
pub type PPMQBMHO = *mut PMQBMHO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQBMHO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQBO = *mut MQBO;
pub type PPMQBO = *mut PMQBO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQBO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQCBC = *mut MQCBC;
pub type PPMQCBC = *mut PMQCBC;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCBC {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub CallType: MQLONG,
    pub Hobj: MQHOBJ,
    pub CallbackArea: MQPTR,
    pub ConnectionArea: MQPTR,
    pub CompCode: MQLONG,
    pub Reason: MQLONG,
    pub State: MQLONG,
    pub DataLength: MQLONG,
    pub BufferLength: MQLONG,
    pub Flags: MQLONG,
    pub ReconnectDelay: MQLONG,
}
pub type PMQCBD = *mut MQCBD;
pub type PPMQCBD = *mut PMQCBD;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCBD {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub CallbackType: MQLONG,
    pub Options: MQLONG,
    pub CallbackArea: MQPTR,
    pub CallbackFunction: MQPTR,
    pub CallbackName: MQCHAR128,
    pub MaxMsgLength: MQLONG,
}
pub type PMQCHARV = *mut MQCHARV;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCHARV {
    pub VSPtr: MQPTR,
    pub VSOffset: MQLONG,
    pub VSBufSize: MQLONG,
    pub VSLength: MQLONG,
    pub VSCCSID: MQLONG,
}
pub type PMQCIH = *mut MQCIH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCIH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub ReturnCode: MQLONG,
    pub CompCode: MQLONG,
    pub Reason: MQLONG,
    pub UOWControl: MQLONG,
    pub GetWaitInterval: MQLONG,
    pub LinkType: MQLONG,
    pub OutputDataLength: MQLONG,
    pub FacilityKeepTime: MQLONG,
    pub ADSDescriptor: MQLONG,
    pub ConversationalTask: MQLONG,
    pub TaskEndStatus: MQLONG,
    pub Facility: MQBYTE8,
    pub Function: MQCHAR4,
    pub AbendCode: MQCHAR4,
    pub Authenticator: MQCHAR8,
    pub Reserved1: MQCHAR8,
    pub ReplyToFormat: MQCHAR8,
    pub RemoteSysId: MQCHAR4,
    pub RemoteTransId: MQCHAR4,
    pub TransactionId: MQCHAR4,
    pub FacilityLike: MQCHAR4,
    pub AttentionId: MQCHAR4,
    pub StartCode: MQCHAR4,
    pub CancelCode: MQCHAR4,
    pub NextTransactionId: MQCHAR4,
    pub Reserved2: MQCHAR8,
    pub Reserved3: MQCHAR8,
    pub CursorPosition: MQLONG,
    pub ErrorOffset: MQLONG,
    pub InputItem: MQLONG,
    pub Reserved4: MQLONG,
}
pub type PMQCMHO = *mut MQCMHO;
pub type PPMQCMHO = *mut PMQCMHO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCMHO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQCTLO = *mut MQCTLO;
pub type PPMQCTLO = *mut PMQCTLO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCTLO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub Reserved: MQLONG,
    pub ConnectionArea: MQPTR,
}
pub type PMQSCO = *mut MQSCO;
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MQSCO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub KeyRepository: MQCHAR256,
    pub CryptoHardware: MQCHAR256,
    pub AuthInfoRecCount: MQLONG,
    pub AuthInfoRecOffset: MQLONG,
    pub AuthInfoRecPtr: PMQAIR,
    pub KeyResetCount: MQLONG,
    pub FipsRequired: MQLONG,
    pub EncryptionPolicySuiteB: [MQLONG; 4usize],
    pub CertificateValPolicy: MQLONG,
    pub CertificateLabel: MQCHAR64,
    pub KeyRepoPasswordPtr: MQPTR,
    pub KeyRepoPasswordOffset: MQLONG,
    pub KeyRepoPasswordLength: MQLONG,
    pub HTTPSCertValidation: MQLONG,
    pub HTTPSCertRevocation: MQLONG,
    pub HTTPSKeyStorePtr: MQPTR,
    pub HTTPSKeyStoreOffset: MQLONG,
    pub HTTPSKeyStoreLength: MQLONG,
}
pub type PMQCSP = *mut MQCSP;
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MQCSP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub AuthenticationType: MQLONG,
    pub Reserved1: MQBYTE4,
    pub CSPUserIdPtr: MQPTR,
    pub CSPUserIdOffset: MQLONG,
    pub CSPUserIdLength: MQLONG,
    pub Reserved2: MQBYTE8,
    pub CSPPasswordPtr: MQPTR,
    pub CSPPasswordOffset: MQLONG,
    pub CSPPasswordLength: MQLONG,
    pub Reserved3: MQBYTE8,
    pub InitialKeyPtr: MQPTR,
    pub InitialKeyOffset: MQLONG,
    pub InitialKeyLength: MQLONG,
    pub Reserved4: MQBYTE8,
    pub TokenPtr: MQPTR,
    pub TokenOffset: MQLONG,
    pub TokenLength: MQLONG,
}
pub type PMQCNO = *mut MQCNO;
pub type PPMQCNO = *mut PMQCNO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCNO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub ClientConnOffset: MQLONG,
    pub ClientConnPtr: MQPTR,
    pub ConnTag: MQBYTE128,
    pub SSLConfigPtr: PMQSCO,
    pub SSLConfigOffset: MQLONG,
    pub ConnectionId: MQBYTE24,
    pub SecurityParmsOffset: MQLONG,
    pub SecurityParmsPtr: PMQCSP,
    pub CCDTUrlPtr: PMQCHAR,
    pub CCDTUrlOffset: MQLONG,
    pub CCDTUrlLength: MQLONG,
    pub Reserved: MQBYTE8,
    pub ApplName: MQCHAR28,
    pub Reserved2: MQBYTE4,
    pub BalanceParmsPtr: PMQBNO,
    pub BalanceParmsOffset: MQLONG,
    pub Reserved3: MQBYTE4,
}
pub type PMQDH = *mut MQDH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQDH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub PutMsgRecFields: MQLONG,
    pub RecsPresent: MQLONG,
    pub ObjectRecOffset: MQLONG,
    pub PutMsgRecOffset: MQLONG,
}
pub type PMQDLH = *mut MQDLH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQDLH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Reason: MQLONG,
    pub DestQName: MQCHAR48,
    pub DestQMgrName: MQCHAR48,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub PutApplType: MQLONG,
    pub PutApplName: MQCHAR28,
    pub PutDate: MQCHAR8,
    pub PutTime: MQCHAR8,
}
pub type PMQDMHO = *mut MQDMHO;
pub type PPMQDMHO = *mut PMQDMHO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQDMHO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQDMPO = *mut MQDMPO;
pub type PPMQDMPO = *mut PMQDMPO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQDMPO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQGMO = *mut MQGMO;
pub type PPMQGMO = *mut PMQGMO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQGMO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub WaitInterval: MQLONG,
    pub Signal1: MQLONG,
    pub Signal2: MQLONG,
    pub ResolvedQName: MQCHAR48,
    pub MatchOptions: MQLONG,
    pub GroupStatus: MQCHAR,
    pub SegmentStatus: MQCHAR,
    pub Segmentation: MQCHAR,
    pub Reserved1: MQCHAR,
    pub MsgToken: MQBYTE16,
    pub ReturnedLength: MQLONG,
    pub Reserved2: MQLONG,
    pub MsgHandle: MQHMSG,
}
pub type PMQIIH = *mut MQIIH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQIIH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub LTermOverride: MQCHAR8,
    pub MFSMapName: MQCHAR8,
    pub ReplyToFormat: MQCHAR8,
    pub Authenticator: MQCHAR8,
    pub TranInstanceId: MQBYTE16,
    pub TranState: MQCHAR,
    pub CommitMode: MQCHAR,
    pub SecurityScope: MQCHAR,
    pub Reserved: MQCHAR,
}
pub type PMQIMPO = *mut MQIMPO;
pub type PPMQIMPO = *mut PMQIMPO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQIMPO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub RequestedEncoding: MQLONG,
    pub RequestedCCSID: MQLONG,
    pub ReturnedEncoding: MQLONG,
    pub ReturnedCCSID: MQLONG,
    pub Reserved1: MQLONG,
    pub ReturnedName: MQCHARV,
    pub TypeString: MQCHAR8,
}
pub type PMQMD = *mut MQMD;
pub type PPMQMD = *mut PMQMD;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQMD {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Report: MQLONG,
    pub MsgType: MQLONG,
    pub Expiry: MQLONG,
    pub Feedback: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Priority: MQLONG,
    pub Persistence: MQLONG,
    pub MsgId: MQBYTE24,
    pub CorrelId: MQBYTE24,
    pub BackoutCount: MQLONG,
    pub ReplyToQ: MQCHAR48,
    pub ReplyToQMgr: MQCHAR48,
    pub UserIdentifier: MQCHAR12,
    pub AccountingToken: MQBYTE32,
    pub ApplIdentityData: MQCHAR32,
    pub PutApplType: MQLONG,
    pub PutApplName: MQCHAR28,
    pub PutDate: MQCHAR8,
    pub PutTime: MQCHAR8,
    pub ApplOriginData: MQCHAR4,
    pub GroupId: MQBYTE24,
    pub MsgSeqNumber: MQLONG,
    pub Offset: MQLONG,
    pub MsgFlags: MQLONG,
    pub OriginalLength: MQLONG,
}
pub type PMQMDE = *mut MQMDE;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQMDE {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub GroupId: MQBYTE24,
    pub MsgSeqNumber: MQLONG,
    pub Offset: MQLONG,
    pub MsgFlags: MQLONG,
    pub OriginalLength: MQLONG,
}
pub type PMQMD1 = *mut MQMD1;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQMD1 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Report: MQLONG,
    pub MsgType: MQLONG,
    pub Expiry: MQLONG,
    pub Feedback: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Priority: MQLONG,
    pub Persistence: MQLONG,
    pub MsgId: MQBYTE24,
    pub CorrelId: MQBYTE24,
    pub BackoutCount: MQLONG,
    pub ReplyToQ: MQCHAR48,
    pub ReplyToQMgr: MQCHAR48,
    pub UserIdentifier: MQCHAR12,
    pub AccountingToken: MQBYTE32,
    pub ApplIdentityData: MQCHAR32,
    pub PutApplType: MQLONG,
    pub PutApplName: MQCHAR28,
    pub PutDate: MQCHAR8,
    pub PutTime: MQCHAR8,
    pub ApplOriginData: MQCHAR4,
}
pub type PMQMD2 = *mut MQMD2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQMD2 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Report: MQLONG,
    pub MsgType: MQLONG,
    pub Expiry: MQLONG,
    pub Feedback: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Priority: MQLONG,
    pub Persistence: MQLONG,
    pub MsgId: MQBYTE24,
    pub CorrelId: MQBYTE24,
    pub BackoutCount: MQLONG,
    pub ReplyToQ: MQCHAR48,
    pub ReplyToQMgr: MQCHAR48,
    pub UserIdentifier: MQCHAR12,
    pub AccountingToken: MQBYTE32,
    pub ApplIdentityData: MQCHAR32,
    pub PutApplType: MQLONG,
    pub PutApplName: MQCHAR28,
    pub PutDate: MQCHAR8,
    pub PutTime: MQCHAR8,
    pub ApplOriginData: MQCHAR4,
    pub GroupId: MQBYTE24,
    pub MsgSeqNumber: MQLONG,
    pub Offset: MQLONG,
    pub MsgFlags: MQLONG,
    pub OriginalLength: MQLONG,
}
pub type PMQMHBO = *mut MQMHBO;
pub type PPMQMHBO = *mut PMQMHBO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQMHBO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
}
pub type PMQOD = *mut MQOD;
pub type PPMQOD = *mut PMQOD;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQOD {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ObjectType: MQLONG,
    pub ObjectName: MQCHAR48,
    pub ObjectQMgrName: MQCHAR48,
    pub DynamicQName: MQCHAR48,
    pub AlternateUserId: MQCHAR12,
    pub RecsPresent: MQLONG,
    pub KnownDestCount: MQLONG,
    pub UnknownDestCount: MQLONG,
    pub InvalidDestCount: MQLONG,
    pub ObjectRecOffset: MQLONG,
    pub ResponseRecOffset: MQLONG,
    pub ObjectRecPtr: MQPTR,
    pub ResponseRecPtr: MQPTR,
    pub AlternateSecurityId: MQBYTE40,
    pub ResolvedQName: MQCHAR48,
    pub ResolvedQMgrName: MQCHAR48,
    pub ObjectString: MQCHARV,
    pub SelectionString: MQCHARV,
    pub ResObjectString: MQCHARV,
    pub ResolvedType: MQLONG,
}
pub type PMQOR = *mut MQOR;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQOR {
    pub ObjectName: MQCHAR48,
    pub ObjectQMgrName: MQCHAR48,
}
pub type PMQPD = *mut MQPD;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQPD {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub Support: MQLONG,
    pub Context: MQLONG,
    pub CopyOptions: MQLONG,
}
pub type PMQPMO = *mut MQPMO;
pub type PPMQPMO = *mut PMQPMO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQPMO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub Timeout: MQLONG,
    pub Context: MQHOBJ,
    pub KnownDestCount: MQLONG,
    pub UnknownDestCount: MQLONG,
    pub InvalidDestCount: MQLONG,
    pub ResolvedQName: MQCHAR48,
    pub ResolvedQMgrName: MQCHAR48,
    pub RecsPresent: MQLONG,
    pub PutMsgRecFields: MQLONG,
    pub PutMsgRecOffset: MQLONG,
    pub ResponseRecOffset: MQLONG,
    pub PutMsgRecPtr: MQPTR,
    pub ResponseRecPtr: MQPTR,
    pub OriginalMsgHandle: MQHMSG,
    pub NewMsgHandle: MQHMSG,
    pub Action: MQLONG,
    pub PubLevel: MQLONG,
}
pub type PMQRFH = *mut MQRFH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQRFH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
}
pub type PMQRFH2 = *mut MQRFH2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQRFH2 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub NameValueCCSID: MQLONG,
}
pub type PMQRMH = *mut MQRMH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQRMH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub ObjectType: MQCHAR8,
    pub ObjectInstanceId: MQBYTE24,
    pub SrcEnvLength: MQLONG,
    pub SrcEnvOffset: MQLONG,
    pub SrcNameLength: MQLONG,
    pub SrcNameOffset: MQLONG,
    pub DestEnvLength: MQLONG,
    pub DestEnvOffset: MQLONG,
    pub DestNameLength: MQLONG,
    pub DestNameOffset: MQLONG,
    pub DataLogicalLength: MQLONG,
    pub DataLogicalOffset: MQLONG,
    pub DataLogicalOffset2: MQLONG,
}
pub type PMQRR = *mut MQRR;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQRR {
    pub CompCode: MQLONG,
    pub Reason: MQLONG,
}
pub type PMQSD = *mut MQSD;
pub type PPMQSD = *mut PMQSD;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQSD {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub ObjectName: MQCHAR48,
    pub AlternateUserId: MQCHAR12,
    pub AlternateSecurityId: MQBYTE40,
    pub SubExpiry: MQLONG,
    pub ObjectString: MQCHARV,
    pub SubName: MQCHARV,
    pub SubUserData: MQCHARV,
    pub SubCorrelId: MQBYTE24,
    pub PubPriority: MQLONG,
    pub PubAccountingToken: MQBYTE32,
    pub PubApplIdentityData: MQCHAR32,
    pub SelectionString: MQCHARV,
    pub SubLevel: MQLONG,
    pub ResObjectString: MQCHARV,
}
pub type PMQSMPO = *mut MQSMPO;
pub type PPMQSMPO = *mut PMQSMPO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQSMPO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub ValueEncoding: MQLONG,
    pub ValueCCSID: MQLONG,
}
pub type PMQSRO = *mut MQSRO;
pub type PPMQSRO = *mut PMQSRO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQSRO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub NumPubs: MQLONG,
}
pub type PMQSTS = *mut MQSTS;
pub type PPMQSTS = *mut PMQSTS;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQSTS {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub CompCode: MQLONG,
    pub Reason: MQLONG,
    pub PutSuccessCount: MQLONG,
    pub PutWarningCount: MQLONG,
    pub PutFailureCount: MQLONG,
    pub ObjectType: MQLONG,
    pub ObjectName: MQCHAR48,
    pub ObjectQMgrName: MQCHAR48,
    pub ResolvedObjectName: MQCHAR48,
    pub ResolvedQMgrName: MQCHAR48,
    pub ObjectString: MQCHARV,
    pub SubName: MQCHARV,
    pub OpenOptions: MQLONG,
    pub SubOptions: MQLONG,
}
pub type PMQTM = *mut MQTM;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQTM {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub QName: MQCHAR48,
    pub ProcessName: MQCHAR48,
    pub TriggerData: MQCHAR64,
    pub ApplType: MQLONG,
    pub ApplId: MQCHAR256,
    pub EnvData: MQCHAR128,
    pub UserData: MQCHAR128,
}
pub type PMQTMC2 = *mut MQTMC2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQTMC2 {
    pub StrucId: MQCHAR4,
    pub Version: MQCHAR4,
    pub QName: MQCHAR48,
    pub ProcessName: MQCHAR48,
    pub TriggerData: MQCHAR64,
    pub ApplType: MQCHAR4,
    pub ApplId: MQCHAR256,
    pub EnvData: MQCHAR128,
    pub UserData: MQCHAR128,
    pub QMgrName: MQCHAR48,
}
pub type PMQWIH = *mut MQWIH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWIH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub Format: MQCHAR8,
    pub Flags: MQLONG,
    pub ServiceName: MQCHAR32,
    pub ServiceStep: MQCHAR8,
    pub MsgToken: MQBYTE16,
    pub Reserved: MQCHAR32,
}
pub type PMQXQH = *mut MQXQH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQXQH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub RemoteQName: MQCHAR48,
    pub RemoteQMgrName: MQCHAR48,
    pub MsgDesc: MQMD1,
}
pub type MQ_BACK_CALL = ::core::option::Option<
    unsafe extern "C" fn(Hconn: MQHCONN, pCompCode: PMQLONG, pReason: PMQLONG),
>;
pub type PMQ_BACK_CALL = MQ_BACK_CALL;
pub type MQ_BEGIN_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pBeginOptions: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_BEGIN_CALL = MQ_BEGIN_CALL;
pub type MQ_BUFMH_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hmsg: MQHMSG,
        pBufMsgHOpts: PMQVOID,
        pMsgDesc: PMQVOID,
        BufferLength: MQLONG,
        pBuffer: PMQVOID,
        pDataLength: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_BUFMH_CALL = MQ_BUFMH_CALL;
pub type MQ_CB_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Operation: MQLONG,
        pCallbackDesc: PMQVOID,
        Hobj: MQHOBJ,
        pMsgDesc: PMQVOID,
        pGetMsgOpts: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CB_CALL = MQ_CB_CALL;
pub type MQ_CLOSE_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pHobj: PMQHOBJ,
        Options: MQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CLOSE_CALL = MQ_CLOSE_CALL;
pub type MQ_CMIT_CALL = ::core::option::Option<
    unsafe extern "C" fn(Hconn: MQHCONN, pCompCode: PMQLONG, pReason: PMQLONG),
>;
pub type PMQ_CMIT_CALL = MQ_CMIT_CALL;
pub type MQ_CONN_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        pQMgrName: PMQCHAR,
        pHconn: PMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CONN_CALL = MQ_CONN_CALL;
pub type MQ_CONNX_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        pQMgrName: PMQCHAR,
        pConnectOpts: PMQCNO,
        pHconn: PMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CONNX_CALL = MQ_CONNX_CALL;
pub type MQ_CRTMH_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pCrtMsgHOpts: PMQVOID,
        pHmsg: PMQHMSG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CRTMH_CALL = MQ_CRTMH_CALL;
pub type MQ_CTL_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Operation: MQLONG,
        pControlOpts: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CTL_CALL = MQ_CTL_CALL;
pub type MQ_DISC_CALL = ::core::option::Option<
    unsafe extern "C" fn(pHconn: PMQHCONN, pCompCode: PMQLONG, pReason: PMQLONG),
>;
pub type PMQ_DISC_CALL = MQ_DISC_CALL;
pub type MQ_DLTMH_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pHmsg: PMQHMSG,
        pDltMsgHOpts: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_DLTMH_CALL = MQ_DLTMH_CALL;
pub type MQ_DLTMP_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hmsg: MQHMSG,
        pDltPropOpts: PMQVOID,
        pName: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_DLTMP_CALL = MQ_DLTMP_CALL;
pub type MQ_GET_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hobj: MQHOBJ,
        pMsgDesc: PMQVOID,
        pGetMsgOpts: PMQVOID,
        BufferLength: MQLONG,
        pBuffer: PMQVOID,
        pDataLength: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_GET_CALL = MQ_GET_CALL;
pub type MQ_INQ_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hobj: MQHOBJ,
        SelectorCount: MQLONG,
        pSelectors: PMQLONG,
        IntAttrCount: MQLONG,
        pIntAttrs: PMQLONG,
        CharAttrLength: MQLONG,
        pCharAttrs: PMQCHAR,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_INQ_CALL = MQ_INQ_CALL;
pub type MQ_INQMP_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hmsg: MQHMSG,
        pInqPropOpts: PMQVOID,
        pName: PMQVOID,
        pPropDesc: PMQVOID,
        pType: PMQLONG,
        ValueLength: MQLONG,
        pValue: PMQVOID,
        pDataLength: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_INQMP_CALL = MQ_INQMP_CALL;
pub type MQ_MHBUF_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hmsg: MQHMSG,
        pMsgHBufOpts: PMQVOID,
        pName: PMQVOID,
        pMsgDesc: PMQVOID,
        BufferLength: MQLONG,
        pBuffer: PMQVOID,
        pDataLength: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_MHBUF_CALL = MQ_MHBUF_CALL;
pub type MQ_OPEN_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pObjDesc: PMQVOID,
        Options: MQLONG,
        pHobj: PMQHOBJ,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_OPEN_CALL = MQ_OPEN_CALL;
pub type MQ_PUT_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hobj: MQHOBJ,
        pMsgDesc: PMQVOID,
        pPutMsgOpts: PMQVOID,
        BufferLength: MQLONG,
        pBuffer: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_PUT_CALL = MQ_PUT_CALL;
pub type MQ_PUT1_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pObjDesc: PMQVOID,
        pMsgDesc: PMQVOID,
        pPutMsgOpts: PMQVOID,
        BufferLength: MQLONG,
        pBuffer: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_PUT1_CALL = MQ_PUT1_CALL;
pub type MQ_SET_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hobj: MQHOBJ,
        SelectorCount: MQLONG,
        pSelectors: PMQLONG,
        IntAttrCount: MQLONG,
        pIntAttrs: PMQLONG,
        CharAttrLength: MQLONG,
        pCharAttrs: PMQCHAR,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SET_CALL = MQ_SET_CALL;
pub type MQ_SETMP_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hmsg: MQHMSG,
        pSetPropOpts: PMQVOID,
        pName: PMQVOID,
        pPropDesc: PMQVOID,
        Type: MQLONG,
        ValueLength: MQLONG,
        pValue: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SETMP_CALL = MQ_SETMP_CALL;
pub type MQ_STAT_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Type: MQLONG,
        pStatus: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_STAT_CALL = MQ_STAT_CALL;
pub type MQ_SUB_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pSubDesc: PMQVOID,
        pHobj: PMQHOBJ,
        pHsub: PMQHOBJ,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SUB_CALL = MQ_SUB_CALL;
pub type MQ_SUBRQ_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Hsub: MQHOBJ,
        Action: MQLONG,
        pSubRqOpts: PMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SUBRQ_CALL = MQ_SUBRQ_CALL;
pub type MQCB_FUNCTION = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        pMsgDesc: PMQVOID,
        pGetMsgOpts: PMQVOID,
        pBuffer: PMQVOID,
        pContext: PMQCBC,
    ),
>;
pub type PMQCB_FUNCTION = MQCB_FUNCTION;
pub type PMQCD = *mut MQCD;
pub type PPMQCD = *mut PMQCD;
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MQCD {
    pub ChannelName: [MQCHAR; 20usize],
    pub Version: MQLONG,
    pub ChannelType: MQLONG,
    pub TransportType: MQLONG,
    pub Desc: [MQCHAR; 64usize],
    pub QMgrName: [MQCHAR; 48usize],
    pub XmitQName: [MQCHAR; 48usize],
    pub ShortConnectionName: [MQCHAR; 20usize],
    pub MCAName: [MQCHAR; 20usize],
    pub ModeName: [MQCHAR; 8usize],
    pub TpName: [MQCHAR; 64usize],
    pub BatchSize: MQLONG,
    pub DiscInterval: MQLONG,
    pub ShortRetryCount: MQLONG,
    pub ShortRetryInterval: MQLONG,
    pub LongRetryCount: MQLONG,
    pub LongRetryInterval: MQLONG,
    pub SecurityExit: [MQCHAR; 128usize],
    pub MsgExit: [MQCHAR; 128usize],
    pub SendExit: [MQCHAR; 128usize],
    pub ReceiveExit: [MQCHAR; 128usize],
    pub SeqNumberWrap: MQLONG,
    pub MaxMsgLength: MQLONG,
    pub PutAuthority: MQLONG,
    pub DataConversion: MQLONG,
    pub SecurityUserData: [MQCHAR; 32usize],
    pub MsgUserData: [MQCHAR; 32usize],
    pub SendUserData: [MQCHAR; 32usize],
    pub ReceiveUserData: [MQCHAR; 32usize],
    pub UserIdentifier: [MQCHAR; 12usize],
    pub Password: [MQCHAR; 12usize],
    pub MCAUserIdentifier: [MQCHAR; 12usize],
    pub MCAType: MQLONG,
    pub ConnectionName: [MQCHAR; 264usize],
    pub RemoteUserIdentifier: [MQCHAR; 12usize],
    pub RemotePassword: [MQCHAR; 12usize],
    pub MsgRetryExit: [MQCHAR; 128usize],
    pub MsgRetryUserData: [MQCHAR; 32usize],
    pub MsgRetryCount: MQLONG,
    pub MsgRetryInterval: MQLONG,
    pub HeartbeatInterval: MQLONG,
    pub BatchInterval: MQLONG,
    pub NonPersistentMsgSpeed: MQLONG,
    pub StrucLength: MQLONG,
    pub ExitNameLength: MQLONG,
    pub ExitDataLength: MQLONG,
    pub MsgExitsDefined: MQLONG,
    pub SendExitsDefined: MQLONG,
    pub ReceiveExitsDefined: MQLONG,
    pub MsgExitPtr: MQPTR,
    pub MsgUserDataPtr: MQPTR,
    pub SendExitPtr: MQPTR,
    pub SendUserDataPtr: MQPTR,
    pub ReceiveExitPtr: MQPTR,
    pub ReceiveUserDataPtr: MQPTR,
    pub ClusterPtr: MQPTR,
    pub ClustersDefined: MQLONG,
    pub NetworkPriority: MQLONG,
    pub LongMCAUserIdLength: MQLONG,
    pub LongRemoteUserIdLength: MQLONG,
    pub LongMCAUserIdPtr: MQPTR,
    pub LongRemoteUserIdPtr: MQPTR,
    pub MCASecurityId: MQBYTE40,
    pub RemoteSecurityId: MQBYTE40,
    pub SSLCipherSpec: [MQCHAR; 32usize],
    pub SSLPeerNamePtr: MQPTR,
    pub SSLPeerNameLength: MQLONG,
    pub SSLClientAuth: MQLONG,
    pub KeepAliveInterval: MQLONG,
    pub LocalAddress: [MQCHAR; 48usize],
    pub BatchHeartbeat: MQLONG,
    pub HdrCompList: [MQLONG; 2usize],
    pub MsgCompList: [MQLONG; 16usize],
    pub CLWLChannelRank: MQLONG,
    pub CLWLChannelPriority: MQLONG,
    pub CLWLChannelWeight: MQLONG,
    pub ChannelMonitoring: MQLONG,
    pub ChannelStatistics: MQLONG,
    pub SharingConversations: MQLONG,
    pub PropertyControl: MQLONG,
    pub MaxInstances: MQLONG,
    pub MaxInstancesPerClient: MQLONG,
    pub ClientChannelWeight: MQLONG,
    pub ConnectionAffinity: MQLONG,
    pub BatchDataLimit: MQLONG,
    pub UseDLQ: MQLONG,
    pub DefReconnect: MQLONG,
    pub CertificateLabel: [MQCHAR; 64usize],
    pub SPLProtection: MQLONG,
    pub QuantumSafeAlgorithm: MQLONG,
    pub QuantumSafeRequired: MQLONG,
}
pub type PMQACH = *mut MQACH;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQACH {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub ChainAreaLength: MQLONG,
    pub ExitInfoName: MQCHAR48,
    pub NextChainAreaPtr: PMQACH,
}
pub type PMQAXC = *mut MQAXC;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQAXC {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Environment: MQLONG,
    pub UserId: MQCHAR12,
    pub SecurityId: MQBYTE40,
    pub ConnectionName: [MQCHAR; 264usize],
    pub LongMCAUserIdLength: MQLONG,
    pub LongRemoteUserIdLength: MQLONG,
    pub LongMCAUserIdPtr: MQPTR,
    pub LongRemoteUserIdPtr: MQPTR,
    pub ApplName: MQCHAR28,
    pub ApplType: MQLONG,
    pub ProcessId: MQPID,
    pub ThreadId: MQTID,
    pub ChannelName: [MQCHAR; 20usize],
    pub Reserved1: MQBYTE4,
    pub pChannelDefinition: PMQCD,
}
pub type PMQAXP = *mut MQAXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQAXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub APICallerType: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub ExitInfoName: MQCHAR48,
    pub ExitPDArea: MQBYTE48,
    pub QMgrName: MQCHAR48,
    pub ExitChainAreaPtr: PMQACH,
    pub Hconfig: MQHCONFIG,
    pub Function: MQLONG,
    pub ExitMsgHandle: MQHMSG,
}
pub type PMQCXP = *mut MQCXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQCXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub MaxSegmentLength: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgRetryCount: MQLONG,
    pub MsgRetryInterval: MQLONG,
    pub MsgRetryReason: MQLONG,
    pub HeaderLength: MQLONG,
    pub PartnerName: MQCHAR48,
    pub FAPLevel: MQLONG,
    pub CapabilityFlags: MQLONG,
    pub ExitNumber: MQLONG,
    pub ExitSpace: MQLONG,
    pub SSLCertUserid: MQCHAR12,
    pub SSLRemCertIssNameLength: MQLONG,
    pub SSLRemCertIssNamePtr: MQPTR,
    pub SecurityParms: PMQCSP,
    pub CurHdrCompression: MQLONG,
    pub CurMsgCompression: MQLONG,
    pub Hconn: MQHCONN,
    pub SharingConversations: MQBOOL,
    pub MCAUserSource: MQLONG,
    pub pEntryPoints: PMQIEP,
    pub RemoteProduct: MQCHAR4,
    pub RemoteVersion: MQCHAR8,
}
pub type PMQDXP = *mut MQDXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQDXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitOptions: MQLONG,
    pub AppOptions: MQLONG,
    pub Encoding: MQLONG,
    pub CodedCharSetId: MQLONG,
    pub DataLength: MQLONG,
    pub CompCode: MQLONG,
    pub Reason: MQLONG,
    pub ExitResponse: MQLONG,
    pub Hconn: MQHCONN,
    pub pEntryPoints: PMQIEP,
}
pub type PMQNXP = *mut MQNXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQNXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub ExitDataLength: MQLONG,
    pub pExitDataPtr: PMQCHAR,
    pub pExitUserAreaPtr: MQPTR,
    pub ppMQCDArrayPtr: PPMQCD,
    pub MQCDArrayCount: MQLONG,
    pub MaxMQCDVersion: MQLONG,
    pub pEntryPoints: PMQIEP,
}
pub type PMQPBC = *mut MQPBC;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQPBC {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub PubTopicString: MQCHARV,
    pub MsgDescPtr: PMQMD,
}
pub type PMQPSXP = *mut MQPSXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQPSXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Hconn: MQHCONN,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub QMgrName: MQCHAR48,
    pub MsgHandle: MQHMSG,
    pub MsgDescPtr: PMQMD,
    pub MsgInPtr: PMQVOID,
    pub MsgInLength: MQLONG,
    pub MsgOutPtr: PMQVOID,
    pub MsgOutLength: MQLONG,
    pub pEntryPoints: PMQIEP,
}
pub type PMQSBC = *mut MQSBC;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQSBC {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub DestinationQMgrName: MQCHAR48,
    pub DestinationQName: MQCHAR48,
    pub SubType: MQLONG,
    pub SubOptions: MQLONG,
    pub ObjectName: MQCHAR48,
    pub ObjectString: MQCHARV,
    pub SubTopicString: MQCHARV,
    pub SubName: MQCHARV,
    pub SubId: MQBYTE24,
    pub SelectionString: MQCHARV,
    pub SubLevel: MQLONG,
    pub PSProperties: MQLONG,
}
pub type PMQWCR = *mut MQWCR;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWCR {
    pub ClusterName: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub ClusterFlags: MQLONG,
}
pub type PMQWDR = *mut MQWDR;
pub type PPMQWDR = *mut PMQWDR;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWDR {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QMgrFlags: MQLONG,
    pub QMgrIdentifier: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub ChannelState: MQLONG,
    pub ChannelDefOffset: MQLONG,
    pub DestSeqNumber: MQLONG,
    pub DestSeqFactor: MQINT64,
}
pub type PMQWDR1 = *mut MQWDR1;
pub type PPMQWDR1 = *mut PMQWDR1;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWDR1 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QMgrFlags: MQLONG,
    pub QMgrIdentifier: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub ChannelState: MQLONG,
    pub ChannelDefOffset: MQLONG,
}
pub type PMQWDR2 = *mut MQWDR2;
pub type PPMQWDR2 = *mut PMQWDR2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWDR2 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QMgrFlags: MQLONG,
    pub QMgrIdentifier: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub ChannelState: MQLONG,
    pub ChannelDefOffset: MQLONG,
    pub DestSeqNumber: MQLONG,
    pub DestSeqFactor: MQINT64,
}
pub type PMQWQR = *mut MQWQR;
pub type PPMQWQR = *mut PMQWQR;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWQR {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QFlags: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrIdentifier: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub QType: MQLONG,
    pub QDesc: MQCHAR64,
    pub DefBind: MQLONG,
    pub DefPersistence: MQLONG,
    pub DefPriority: MQLONG,
    pub InhibitPut: MQLONG,
    pub CLWLQueuePriority: MQLONG,
    pub CLWLQueueRank: MQLONG,
    pub DefPutResponse: MQLONG,
    pub CapExpiry: MQLONG,
}
pub type PMQWQR1 = *mut MQWQR1;
pub type PPMQWQR1 = *mut PMQWQR1;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWQR1 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QFlags: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrIdentifier: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub QType: MQLONG,
    pub QDesc: MQCHAR64,
    pub DefBind: MQLONG,
    pub DefPersistence: MQLONG,
    pub DefPriority: MQLONG,
    pub InhibitPut: MQLONG,
}
pub type PMQWQR2 = *mut MQWQR2;
pub type PPMQWQR2 = *mut PMQWQR2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWQR2 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QFlags: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrIdentifier: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub QType: MQLONG,
    pub QDesc: MQCHAR64,
    pub DefBind: MQLONG,
    pub DefPersistence: MQLONG,
    pub DefPriority: MQLONG,
    pub InhibitPut: MQLONG,
    pub CLWLQueuePriority: MQLONG,
    pub CLWLQueueRank: MQLONG,
}
pub type PMQWQR3 = *mut MQWQR3;
pub type PPMQWQR3 = *mut PMQWQR3;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWQR3 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QFlags: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrIdentifier: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub QType: MQLONG,
    pub QDesc: MQCHAR64,
    pub DefBind: MQLONG,
    pub DefPersistence: MQLONG,
    pub DefPriority: MQLONG,
    pub InhibitPut: MQLONG,
    pub CLWLQueuePriority: MQLONG,
    pub CLWLQueueRank: MQLONG,
    pub DefPutResponse: MQLONG,
}
pub type PMQWQR4 = *mut MQWQR4;
pub type PPMQWQR4 = *mut PMQWQR4;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWQR4 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub StrucLength: MQLONG,
    pub QFlags: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrIdentifier: MQCHAR48,
    pub ClusterRecOffset: MQLONG,
    pub QType: MQLONG,
    pub QDesc: MQCHAR64,
    pub DefBind: MQLONG,
    pub DefPersistence: MQLONG,
    pub DefPriority: MQLONG,
    pub InhibitPut: MQLONG,
    pub CLWLQueuePriority: MQLONG,
    pub CLWLQueueRank: MQLONG,
    pub DefPutResponse: MQLONG,
    pub CapExpiry: MQLONG,
}
pub type PMQWXP = *mut MQWXP;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWXP {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Flags: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgDescPtr: PMQMD,
    pub MsgBufferPtr: PMQVOID,
    pub MsgBufferLength: MQLONG,
    pub MsgLength: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub DestinationCount: MQLONG,
    pub DestinationChosen: MQLONG,
    pub DestinationArrayPtr: PPMQWDR,
    pub QArrayPtr: PPMQWQR,
    pub CacheContext: MQPTR,
    pub CacheType: MQLONG,
    pub CLWLMRUChannels: MQLONG,
    pub pEntryPoints: PMQIEP,
}
pub type PMQWXP1 = *mut MQWXP1;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWXP1 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Flags: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgDescPtr: PMQMD,
    pub MsgBufferPtr: PMQVOID,
    pub MsgBufferLength: MQLONG,
    pub MsgLength: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub DestinationCount: MQLONG,
    pub DestinationChosen: MQLONG,
    pub DestinationArrayPtr: PPMQWDR,
    pub QArrayPtr: PPMQWQR,
}
pub type PMQWXP2 = *mut MQWXP2;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWXP2 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Flags: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgDescPtr: PMQMD,
    pub MsgBufferPtr: PMQVOID,
    pub MsgBufferLength: MQLONG,
    pub MsgLength: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub DestinationCount: MQLONG,
    pub DestinationChosen: MQLONG,
    pub DestinationArrayPtr: PPMQWDR,
    pub QArrayPtr: PPMQWQR,
    pub CacheContext: MQPTR,
    pub CacheType: MQLONG,
}
pub type PMQWXP3 = *mut MQWXP3;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWXP3 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Flags: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgDescPtr: PMQMD,
    pub MsgBufferPtr: PMQVOID,
    pub MsgBufferLength: MQLONG,
    pub MsgLength: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub DestinationCount: MQLONG,
    pub DestinationChosen: MQLONG,
    pub DestinationArrayPtr: PPMQWDR,
    pub QArrayPtr: PPMQWQR,
    pub CacheContext: MQPTR,
    pub CacheType: MQLONG,
    pub CLWLMRUChannels: MQLONG,
}
pub type PMQWXP4 = *mut MQWXP4;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQWXP4 {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub ExitId: MQLONG,
    pub ExitReason: MQLONG,
    pub ExitResponse: MQLONG,
    pub ExitResponse2: MQLONG,
    pub Feedback: MQLONG,
    pub Flags: MQLONG,
    pub ExitUserArea: MQBYTE16,
    pub ExitData: MQCHAR32,
    pub MsgDescPtr: PMQMD,
    pub MsgBufferPtr: PMQVOID,
    pub MsgBufferLength: MQLONG,
    pub MsgLength: MQLONG,
    pub QName: MQCHAR48,
    pub QMgrName: MQCHAR48,
    pub DestinationCount: MQLONG,
    pub DestinationChosen: MQLONG,
    pub DestinationArrayPtr: PPMQWDR,
    pub QArrayPtr: PPMQWQR,
    pub CacheContext: MQPTR,
    pub CacheType: MQLONG,
    pub CLWLMRUChannels: MQLONG,
    pub pEntryPoints: PMQIEP,
}
pub type PMQXEPO = *mut MQXEPO;
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MQXEPO {
    pub StrucId: MQCHAR4,
    pub Version: MQLONG,
    pub Options: MQLONG,
    pub ExitProperties: MQCHARV,
}
pub type MQ_XEP_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconfig: MQHCONFIG,
        ExitReason: MQLONG,
        Function: MQLONG,
        pEntryPoint: PMQFUNC,
        pExitOpts: PMQXEPO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_XEP_CALL = MQ_XEP_CALL;
pub type MQ_BACK_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_BACK_EXIT = MQ_BACK_EXIT;
pub type MQ_BEGIN_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppBeginOptions: PPMQBO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_BEGIN_EXIT = MQ_BEGIN_EXIT;
pub type MQ_CALLBACK_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppMsgDesc: PPMQMD,
        ppGetMsgOpts: PPMQGMO,
        ppBuffer: PPMQVOID,
        ppMQCBContext: PPMQCBC,
    ),
>;
pub type PMQ_CALLBACK_EXIT = MQ_CALLBACK_EXIT;
pub type MQ_CB_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pOperation: PMQLONG,
        ppCallbackDesc: PPMQCBD,
        pHobj: PMQHOBJ,
        ppMsgDesc: PPMQMD,
        ppGetMsgOpts: PPMQGMO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CB_EXIT = MQ_CB_EXIT;
pub type MQ_CLOSE_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppHobj: PPMQHOBJ,
        pOptions: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CLOSE_EXIT = MQ_CLOSE_EXIT;
pub type MQ_CMIT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CMIT_EXIT = MQ_CMIT_EXIT;
pub type MQ_CONNX_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pQMgrName: PMQCHAR,
        ppConnectOpts: PPMQCNO,
        ppHconn: PPMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CONNX_EXIT = MQ_CONNX_EXIT;
pub type MQ_CTL_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pOperation: PMQLONG,
        ppCtlOpts: PPMQCTLO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_CTL_EXIT = MQ_CTL_EXIT;
pub type MQ_DISC_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        ppHconn: PPMQHCONN,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_DISC_EXIT = MQ_DISC_EXIT;
pub type MQ_GET_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pHobj: PMQHOBJ,
        ppMsgDesc: PPMQMD,
        ppGetMsgOpts: PPMQGMO,
        pBufferLength: PMQLONG,
        ppBuffer: PPMQVOID,
        ppDataLength: PPMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_GET_EXIT = MQ_GET_EXIT;
pub type MQ_INIT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_INIT_EXIT = MQ_INIT_EXIT;
pub type MQ_INQ_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pHobj: PMQHOBJ,
        pSelectorCount: PMQLONG,
        ppSelectors: PPMQLONG,
        pIntAttrCount: PMQLONG,
        ppIntAttrs: PPMQLONG,
        pCharAttrLength: PMQLONG,
        ppCharAttrs: PPMQCHAR,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_INQ_EXIT = MQ_INQ_EXIT;
pub type MQ_OPEN_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppObjDesc: PPMQOD,
        pOptions: PMQLONG,
        ppHobj: PPMQHOBJ,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_OPEN_EXIT = MQ_OPEN_EXIT;
pub type MQ_PUT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pHobj: PMQHOBJ,
        ppMsgDesc: PPMQMD,
        ppPutMsgOpts: PPMQPMO,
        pBufferLength: PMQLONG,
        ppBuffer: PPMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_PUT_EXIT = MQ_PUT_EXIT;
pub type MQ_PUT1_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppObjDesc: PPMQOD,
        ppMsgDesc: PPMQMD,
        ppPutMsgOpts: PPMQPMO,
        pBufferLength: PMQLONG,
        ppBuffer: PPMQVOID,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_PUT1_EXIT = MQ_PUT1_EXIT;
pub type MQ_SET_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pHobj: PMQHOBJ,
        pSelectorCount: PMQLONG,
        ppSelectors: PPMQLONG,
        pIntAttrCount: PMQLONG,
        ppIntAttrs: PPMQLONG,
        pCharAttrLength: PMQLONG,
        ppCharAttrs: PPMQCHAR,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SET_EXIT = MQ_SET_EXIT;
pub type MQ_STAT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pType: PMQLONG,
        ppStatus: PPMQSTS,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_STAT_EXIT = MQ_STAT_EXIT;
pub type MQ_SUBRQ_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        pHsub: PMQHOBJ,
        pAction: PMQLONG,
        ppSubRqOpts: PPMQSRO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SUBRQ_EXIT = MQ_SUBRQ_EXIT;
pub type MQ_SUB_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pHconn: PMQHCONN,
        ppSubDesc: PPMQSD,
        ppHobj: PPMQHOBJ,
        ppHsub: PPMQHOBJ,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_SUB_EXIT = MQ_SUB_EXIT;
pub type MQ_TERM_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQAXP,
        pExitContext: PMQAXC,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_TERM_EXIT = MQ_TERM_EXIT;
pub type MQ_CHANNEL_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pChannelExitParms: PMQVOID,
        pChannelDefinition: PMQVOID,
        pDataLength: PMQLONG,
        pAgentBufferLength: PMQLONG,
        pAgentBuffer: PMQVOID,
        pExitBufferLength: PMQLONG,
        pExitBufferAddr: PMQPTR,
    ),
>;
pub type PMQ_CHANNEL_EXIT = MQ_CHANNEL_EXIT;
pub type MQ_CHANNEL_AUTO_DEF_EXIT = ::core::option::Option<
    unsafe extern "C" fn(pChannelExitParms: PMQVOID, pChannelDefinition: PMQVOID),
>;
pub type PMQ_CHANNEL_AUTO_DEF_EXIT = MQ_CHANNEL_AUTO_DEF_EXIT;
pub type MQ_CLUSTER_WORKLOAD_EXIT = ::core::option::Option<
    unsafe extern "C" fn(pExitParms: PMQWXP),
>;
pub type PMQ_CLUSTER_WORKLOAD_EXIT = MQ_CLUSTER_WORKLOAD_EXIT;
pub type MQ_DATA_CONV_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pDataConvExitParms: PMQDXP,
        pMsgDesc: PMQMD,
        InBufferLength: MQLONG,
        pInBuffer: PMQVOID,
        OutBufferLength: MQLONG,
        pOutBuffer: PMQVOID,
    ),
>;
pub type PMQ_DATA_CONV_EXIT = MQ_DATA_CONV_EXIT;
pub type MQ_PUBLISH_EXIT = ::core::option::Option<
    unsafe extern "C" fn(pExitParms: PMQPSXP, pPubContext: PMQPBC, pSubContext: PMQSBC),
>;
pub type PMQ_PUBLISH_EXIT = MQ_PUBLISH_EXIT;
pub type MQ_TRANSPORT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQVOID,
        DestAddressLength: MQLONG,
        pDestAddress: PMQCHAR,
    ),
>;
pub type PMQ_TRANSPORT_EXIT = MQ_TRANSPORT_EXIT;
pub type MQ_PRECONNECT_EXIT = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQNXP,
        pQMgrName: PMQCHAR,
        ppConnectOpts: PPMQCNO,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_PRECONNECT_EXIT = MQ_PRECONNECT_EXIT;
pub type MQ_XCLWLN_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        pExitParms: PMQWXP,
        CurrentRecord: MQPTR,
        NextOffset: MQLONG,
        pNextRecord: PMQPTR,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_XCLWLN_CALL = MQ_XCLWLN_CALL;
pub type MQ_XCNVC_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        Hconn: MQHCONN,
        Options: MQLONG,
        SourceCCSID: MQLONG,
        SourceLength: MQLONG,
        pSourceBuffer: PMQCHAR,
        TargetCCSID: MQLONG,
        TargetLength: MQLONG,
        pTargetBuffer: PMQCHAR,
        pDataLength: PMQLONG,
        pCompCode: PMQLONG,
        pReason: PMQLONG,
    ),
>;
pub type PMQ_XCNVC_CALL = MQ_XCNVC_CALL;
pub type MQ_XDX_CALL = ::core::option::Option<
    unsafe extern "C" fn(
        pDataConvExitParms: PMQDXP,
        pMsgDesc: PMQMD,
        InBufferLength: MQLONG,
        pInBuffer: PMQVOID,
        OutBufferLength: MQLONG,
        pOutBuffer: PMQVOID,
    ),
>;
pub type PMQ_XDX_CALL = MQ_XDX_CALL;
