// Generated from IBM MQ's cmqc.h and cmqxc.h by `.ci/bindings --write`. Do not edit.

functions! {
    verbs {
        pub fn MQBACK(Hconn: MQHCONN, pCompCode: PMQLONG, pReason: PMQLONG);
        pub fn MQBEGIN(
            Hconn: MQHCONN,
            pBeginOptions: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQBUFMH(
            Hconn: MQHCONN,
            Hmsg: MQHMSG,
            pBufMsgHOpts: PMQVOID,
            pMsgDesc: PMQVOID,
            BufferLength: MQLONG,
            pBuffer: PMQVOID,
            pDataLength: PMQLONG,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCB(
            Hconn: MQHCONN,
            Operation: MQLONG,
            pCallbackDesc: PMQVOID,
            Hobj: MQHOBJ,
            pMsgDesc: PMQVOID,
            pGetMsgOpts: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCLOSE(
            Hconn: MQHCONN,
            pHobj: PMQHOBJ,
            Options: MQLONG,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCMIT(Hconn: MQHCONN, pCompCode: PMQLONG, pReason: PMQLONG);
        pub fn MQCONN(
            pQMgrName: PMQCHAR,
            pHconn: PMQHCONN,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCONNX(
            pQMgrName: PMQCHAR,
            pConnectOpts: PMQCNO,
            pHconn: PMQHCONN,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCRTMH(
            Hconn: MQHCONN,
            pCrtMsgHOpts: PMQVOID,
            pHmsg: PMQHMSG,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQCTL(
            Hconn: MQHCONN,
            Operation: MQLONG,
            pControlOpts: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQDISC(pHconn: PMQHCONN, pCompCode: PMQLONG, pReason: PMQLONG);
        pub fn MQDLTMH(
            Hconn: MQHCONN,
            pHmsg: PMQHMSG,
            pDltMsgHOpts: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQDLTMP(
            Hconn: MQHCONN,
            Hmsg: MQHMSG,
            pDltPropOpts: PMQVOID,
            pName: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQGET(
            Hconn: MQHCONN,
            Hobj: MQHOBJ,
            pMsgDesc: PMQVOID,
            pGetMsgOpts: PMQVOID,
            BufferLength: MQLONG,
            pBuffer: PMQVOID,
            pDataLength: PMQLONG,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQINQ(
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
        );
        pub fn MQINQMP(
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
        );
        pub fn MQMHBUF(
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
        );
        pub fn MQOPEN(
            Hconn: MQHCONN,
            pObjDesc: PMQVOID,
            Options: MQLONG,
            pHobj: PMQHOBJ,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQPUT(
            Hconn: MQHCONN,
            Hobj: MQHOBJ,
            pMsgDesc: PMQVOID,
            pPutMsgOpts: PMQVOID,
            BufferLength: MQLONG,
            pBuffer: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQPUT1(
            Hconn: MQHCONN,
            pObjDesc: PMQVOID,
            pMsgDesc: PMQVOID,
            pPutMsgOpts: PMQVOID,
            BufferLength: MQLONG,
            pBuffer: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQSET(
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
        );
        pub fn MQSETMP(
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
        );
        pub fn MQSTAT(
            Hconn: MQHCONN,
            Type: MQLONG,
            pStatus: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQSUB(
            Hconn: MQHCONN,
            pSubDesc: PMQVOID,
            pHobj: PMQHOBJ,
            pHsub: PMQHOBJ,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQSUBRQ(
            Hconn: MQHCONN,
            Hsub: MQHOBJ,
            Action: MQLONG,
            pSubRqOpts: PMQVOID,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
    }
    for_exits {
        pub fn MQXEP(
            Hconfig: MQHCONFIG,
            ExitReason: MQLONG,
            Function: MQLONG,
            pEntryPoint: PMQFUNC,
            pExitOpts: PMQXEPO,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQXCLWLN(
            pExitParms: PMQWXP,
            CurrentRecord: MQPTR,
            NextOffset: MQLONG,
            pNextRecord: PMQPTR,
            pCompCode: PMQLONG,
            pReason: PMQLONG,
        );
        pub fn MQXCNVC(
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
        );
        pub fn MQXDX(
            pDataConvExitParms: PMQDXP,
            pMsgDesc: PMQMD,
            InBufferLength: MQLONG,
            pInBuffer: PMQVOID,
            OutBufferLength: MQLONG,
            pOutBuffer: PMQVOID,
        );
    }
}
