/* An MQI library that does as little as lets the drivers run, so that what is measured is the binding.
 * A get returns a message like the last one put. One thread only. */
#include <cmqc.h>
#include <string.h>

#define OUTCOME PMQLONG completion, PMQLONG reason
#define FINISH(code, why) do { *completion = (code); *reason = (why); return; } while (0)
#define SUCCEED FINISH(MQCC_OK, MQRC_NONE)
#define REFUSE FINISH(MQCC_FAILED, MQRC_FUNCTION_NOT_SUPPORTED)

/* What any message put with a handle comes back with. */
static const MQLONG number = 7;
#define TEXT(name) {name, sizeof name - 1, MQTYPE_STRING, "retail-payments", 15}
#define NUMBER(name) {name, sizeof name - 1, MQTYPE_INT32, &number, sizeof number}
static const struct property {
    const char *name;
    MQLONG name_length, type;
    const void *value;
    MQLONG length;
} properties[] = {TEXT("tenant"), TEXT("region"), TEXT("channel"), NUMBER("sequence"), NUMBER("amount")};

static struct {
    MQLONG length;
    MQCHAR8 format;
    int property_count;
} message;
static int cursor;

void MQPUT(MQHCONN hconn, MQHOBJ hobj, PMQVOID md, PMQVOID options, MQLONG length, PMQVOID data, OUTCOME) {
    const MQPMO *pmo = options;
    int has_handle = pmo->Version >= MQPMO_VERSION_3 && (pmo->OriginalMsgHandle || pmo->NewMsgHandle);
    message.length = length;
    message.property_count = has_handle ? sizeof properties / sizeof *properties : 0;
    memcpy(message.format, ((MQMD *)md)->Format, sizeof message.format);
    SUCCEED;
}

void MQGET(MQHCONN hconn, MQHOBJ hobj, PMQVOID descriptor, PMQVOID gmo, MQLONG room, PMQVOID data,
           PMQLONG length, OUTCOME) {
    static PMQVOID filled;
    MQMD *md = descriptor;
    memcpy(md->Format, message.format, sizeof md->Format);
    md->CodedCharSetId = 1208;
    md->Persistence = MQPER_NOT_PERSISTENT;
    *length = message.length;
    if (room < message.length) FINISH(MQCC_WARNING, MQRC_TRUNCATED_MSG_FAILED);
    /* A reused buffer is filled once. So any cost that grows with the body is the binding's. */
    if (data != filled) filled = memset(data, 'm', message.length);
    SUCCEED;
}

static int named(const MQCHARV *name) {
    int index = 0;
    while (index < message.property_count && (properties[index].name_length != name->VSLength ||
                                              properties[index].name[0] != *(char *)name->VSPtr))
        index++;
    return index;
}

void MQINQMP(MQHCONN hconn, MQHMSG hmsg, PMQVOID options, PMQVOID name, PMQVOID pd, PMQLONG type, MQLONG room,
             PMQVOID value, PMQLONG length, OUTCOME) {
    MQIMPO *impo = options;
    if (*(char *)((MQCHARV *)name)->VSPtr == '%')
        cursor = impo->Options & MQIMPO_INQ_NEXT ? cursor + 1 : 0;
    else
        cursor = named(name);
    if (cursor >= message.property_count) FINISH(MQCC_FAILED, MQRC_PROPERTY_NOT_AVAILABLE);
    const struct property *found = &properties[cursor];
    *type = found->type;
    *length = found->length;
    if (room < found->length) FINISH(MQCC_FAILED, MQRC_PROPERTY_VALUE_TOO_BIG);
    memcpy(value, found->value, found->length);
    impo->ReturnedCCSID = 1208;
    impo->ReturnedName.VSLength = found->name_length;
    if (impo->ReturnedName.VSPtr && impo->ReturnedName.VSBufSize >= found->name_length)
        memcpy(impo->ReturnedName.VSPtr, found->name, found->name_length);
    SUCCEED;
}

void MQCONN(PMQCHAR name, PMQHCONN hconn, OUTCOME) { *hconn = 1; SUCCEED; }
void MQCONNX(PMQCHAR name, PMQCNO cno, PMQHCONN hconn, OUTCOME) { *hconn = 1; SUCCEED; }
void MQDISC(PMQHCONN hconn, OUTCOME) { *hconn = MQHC_UNUSABLE_HCONN; SUCCEED; }
void MQOPEN(MQHCONN hconn, PMQVOID od, MQLONG options, PMQHOBJ hobj, OUTCOME) { *hobj = 1; SUCCEED; }
void MQCLOSE(MQHCONN hconn, PMQHOBJ hobj, MQLONG options, OUTCOME) { *hobj = MQHO_UNUSABLE_HOBJ; SUCCEED; }
void MQCMIT(MQHCONN hconn, OUTCOME) { SUCCEED; }
void MQBACK(MQHCONN hconn, OUTCOME) { SUCCEED; }
void MQSTAT(MQHCONN hconn, MQLONG type, PMQVOID sts, OUTCOME) { SUCCEED; }
void MQCB(MQHCONN hconn, MQLONG operation, PMQVOID cbd, MQHOBJ hobj, PMQVOID md, PMQVOID gmo, OUTCOME) { SUCCEED; }
void MQCRTMH(MQHCONN hconn, PMQVOID cmho, PMQHMSG hmsg, OUTCOME) { *hmsg = 1; SUCCEED; }
void MQDLTMH(MQHCONN hconn, PMQHMSG hmsg, PMQVOID dmho, OUTCOME) { *hmsg = MQHM_UNUSABLE_HMSG; SUCCEED; }
void MQSETMP(MQHCONN hconn, MQHMSG hmsg, PMQVOID smpo, PMQVOID name, PMQVOID pd, MQLONG type, MQLONG length,
             PMQVOID value, OUTCOME) { SUCCEED; }
void MQDLTMP(MQHCONN hconn, MQHMSG hmsg, PMQVOID dmpo, PMQVOID name, OUTCOME) { SUCCEED; }

/* The rest are only here because a loader looks for them. */
void MQPUT1(MQHCONN hconn, PMQVOID od, PMQVOID md, PMQVOID pmo, MQLONG length, PMQVOID data, OUTCOME) { REFUSE; }
void MQINQ(MQHCONN hconn, MQHOBJ hobj, MQLONG count, PMQLONG selectors, MQLONG integer_count, PMQLONG integers,
           MQLONG length, PMQCHAR text, OUTCOME) { REFUSE; }
void MQSET(MQHCONN hconn, MQHOBJ hobj, MQLONG count, PMQLONG selectors, MQLONG integer_count, PMQLONG integers,
           MQLONG length, PMQCHAR text, OUTCOME) { REFUSE; }
void MQBEGIN(MQHCONN hconn, PMQVOID bo, OUTCOME) { REFUSE; }
void MQCTL(MQHCONN hconn, MQLONG operation, PMQVOID ctlo, OUTCOME) { REFUSE; }
void MQSUB(MQHCONN hconn, PMQVOID sd, PMQHOBJ hobj, PMQHOBJ hsub, OUTCOME) { REFUSE; }
void MQSUBRQ(MQHCONN hconn, MQHOBJ hsub, MQLONG action, PMQVOID sro, OUTCOME) { REFUSE; }
void MQBUFMH(MQHCONN hconn, MQHMSG hmsg, PMQVOID bmho, PMQVOID md, MQLONG room, PMQVOID data, PMQLONG length,
             OUTCOME) { REFUSE; }
void MQMHBUF(MQHCONN hconn, MQHMSG hmsg, PMQVOID mhbo, PMQVOID name, PMQVOID md, MQLONG room, PMQVOID data,
             PMQLONG length, OUTCOME) { REFUSE; }
