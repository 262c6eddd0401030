/* Hand-written C for the rows that round trips decide. The harness lends it a connection and the verbs of its
 * own back end, so that the same count of round trips covers both. Each function returns a reason code. */
#include <cmqc.h>
#include <string.h>

struct link {
    __typeof__(MQPUT) *put;
    __typeof__(MQPUT1) *put1;
    __typeof__(MQGET) *get;
    __typeof__(MQCMIT) *commit;
    MQHCONN hconn;
    MQHOBJ hobj;
};

#define CALL(verb, ...)                                                \
    do {                                                               \
        MQLONG completion, reason;                                     \
        link->verb(link->hconn, ##__VA_ARGS__, &completion, &reason);  \
        if (completion != MQCC_OK) return reason;                      \
    } while (0)

/* A failed put of a persistent message fails the commit. */
MQLONG put_batch(struct link *link, char *body, MQLONG length, MQLONG count) {
    for (MQLONG i = 0; i < count; i++) {
        MQMD md = {MQMD_DEFAULT};
        MQPMO pmo = {MQPMO_DEFAULT};
        md.Persistence = MQPER_PERSISTENT;
        pmo.Options = MQPMO_FAIL_IF_QUIESCING | MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
        CALL(put, link->hobj, &md, &pmo, length, body);
    }
    CALL(commit);
    return MQRC_NONE;
}

/* The usual responder, which echoes each request in a unit of work of its own. */
MQLONG get_put_commit(struct link *link, MQLONG count) {
    char body[4096];
    for (MQLONG i = 0; i < count; i++) {
        MQMD request = {MQMD_DEFAULT}, reply = {MQMD_DEFAULT};
        MQGMO gmo = {MQGMO_DEFAULT};
        MQPMO pmo = {MQPMO_DEFAULT};
        MQOD od = {MQOD_DEFAULT};
        MQLONG length;
        gmo.Options = MQGMO_FAIL_IF_QUIESCING | MQGMO_SYNCPOINT | MQGMO_WAIT;
        gmo.WaitInterval = 10000;
        CALL(get, link->hobj, &request, &gmo, sizeof body, body, &length);
        memcpy(od.ObjectName, request.ReplyToQ, sizeof od.ObjectName);
        memcpy(od.ObjectQMgrName, request.ReplyToQMgr, sizeof od.ObjectQMgrName);
        memcpy(reply.CorrelId, request.MsgId, sizeof reply.CorrelId);
        reply.MsgType = MQMT_REPLY;
        reply.Persistence = request.Persistence;
        pmo.Options = MQPMO_FAIL_IF_QUIESCING | MQPMO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
        CALL(put1, &od, &reply, &pmo, length, body);
        CALL(commit);
    }
    return MQRC_NONE;
}
