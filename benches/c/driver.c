/* The workloads in plain C, with the options that mqi-client sends. driver/src/lib.rs has the contract. */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_UP = 4, UTF_8 = 1208 };

static MQHCONN hconn;
static MQHOBJ hobj;
static MQHMSG outgoing, incoming;
static MQLONG size;
static char *body, *buffer;

#define CALL(verb, ...)                                          \
    do {                                                         \
        MQLONG completion, reason;                               \
        verb(__VA_ARGS__, &completion, &reason);                 \
        if (completion != MQCC_OK) {                             \
            fprintf(stderr, #verb " gave %d\n", (int)reason);    \
            exit(1);                                             \
        }                                                        \
    } while (0)

static inline long put_and_get(int with_properties) {
    MQMD put_md = {MQMD_DEFAULT}, get_md = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    MQGMO gmo = {MQGMO_DEFAULT};
    MQLONG length;
    put_md.CodedCharSetId = get_md.CodedCharSetId = UTF_8;
    pmo.Options = MQPMO_FAIL_IF_QUIESCING | MQPMO_NO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
    gmo.Options = MQGMO_FAIL_IF_QUIESCING | MQGMO_SYNCPOINT_IF_PERSISTENT | MQGMO_CONVERT |
                  (with_properties ? MQGMO_PROPERTIES_IN_HANDLE : MQGMO_NO_PROPERTIES);
    if (with_properties) {
        pmo.Version = MQPMO_VERSION_3;
        pmo.OriginalMsgHandle = outgoing;
        gmo.Version = MQGMO_VERSION_4;
        gmo.MsgHandle = incoming;
    }
    CALL(MQPUT, hconn, hobj, &put_md, &pmo, size, body);
    CALL(MQGET, hconn, hobj, &get_md, &gmo, size, buffer, &length);
    return length;
}

static long bytes(long round) { return put_and_get(0); }

static long persistent_put(long round) {
    MQMD md = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    md.Persistence = MQPER_PERSISTENT;
    pmo.Options = MQPMO_FAIL_IF_QUIESCING | MQPMO_NO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
    CALL(MQPUT, hconn, hobj, &md, &pmo, size, body);
    return size;
}

#define NAME(text) {text, 0, 0, sizeof text - 1, UTF_8}
static MQCHARV text_names[] = {NAME("tenant"), NAME("region"), NAME("channel")};
static MQCHARV number_names[] = {NAME("sequence"), NAME("amount")};

static void set(MQCHARV *name, MQLONG type, MQLONG length, void *value) {
    MQSMPO smpo = {MQSMPO_DEFAULT};
    MQPD pd = {MQPD_DEFAULT};
    smpo.ValueCCSID = UTF_8;
    CALL(MQSETMP, hconn, outgoing, &smpo, name, &pd, type, length, value);
}

static MQLONG inquire(MQCHARV *name, MQLONG type, MQLONG room, void *value) {
    MQIMPO impo = {MQIMPO_DEFAULT};
    MQPD pd = {MQPD_DEFAULT};
    MQLONG length;
    CALL(MQINQMP, hconn, incoming, &impo, name, &pd, &type, room, value, &length);
    return length;
}

static void set_properties(long round) {
    static char values[2][16] = {"retail-payments", "wholesale-loans"};
    MQLONG number = round;
    for (int i = 0; i < 3; i++) set(&text_names[i], MQTYPE_STRING, sizeof *values - 1, values[round % 2]);
    for (int i = 0; i < 2; i++) set(&number_names[i], MQTYPE_INT32, sizeof number, &number);
}

static long properties(long round) {
    char value[1024];
    MQLONG number;
    set_properties(round);
    long sum = put_and_get(1);
    for (int i = 0; i < 3; i++) sum += inquire(&text_names[i], MQTYPE_STRING, sizeof value, value);
    for (int i = 0; i < 2; i++) {
        inquire(&number_names[i], MQTYPE_INT32, sizeof number, &number);
        sum += number;
    }
    return sum;
}

static long repeat(long (*step)(long), long count) {
    long sum = 0;
    for (long round = 0; round < count; round++) sum += step(round);
    return sum;
}

__attribute__((noinline)) long measured_loop(long (*step)(long), long count) { return repeat(step, count); }

static char *setting(const char *name, char *fallback) { return getenv(name) ? getenv(name) : fallback; }

static void connect_and_open(void) {
    MQCNO cno = {MQCNO_DEFAULT};
    MQCSP csp = {MQCSP_DEFAULT};
    MQOD od = {MQOD_DEFAULT};
    MQCMHO cmho = {MQCMHO_DEFAULT};
    char name[MQ_Q_MGR_NAME_LENGTH + 1] = "";
    strncpy(name, setting("BENCH_QMGR", "QM1"), MQ_Q_MGR_NAME_LENGTH);
    if ((csp.CSPUserIdPtr = getenv("BENCH_USER"))) {
        csp.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
        csp.CSPUserIdLength = strlen(csp.CSPUserIdPtr);
        csp.CSPPasswordPtr = setting("BENCH_PASSWORD", "");
        csp.CSPPasswordLength = strlen(csp.CSPPasswordPtr);
        cno.Version = MQCNO_VERSION_5;
        cno.SecurityParmsPtr = &csp;
    }
    CALL(MQCONNX, name, &cno, &hconn);
    const char *queue = setting("BENCH_QUEUE", "DEV.QUEUE.1");
    memcpy(od.ObjectName, queue, strnlen(queue, sizeof od.ObjectName));
    CALL(MQOPEN, hconn, &od, MQOO_INPUT_AS_Q_DEF | MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &hobj);
    CALL(MQCRTMH, hconn, &cmho, &outgoing);
    CALL(MQCRTMH, hconn, &cmho, &incoming);
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv) {
    const char *workload = argc == 4 ? argv[1] : "";
    long (*step)(long) = !strcmp(workload, "bytes")        ? bytes
                         : !strcmp(workload, "puts")       ? persistent_put
                         : !strcmp(workload, "properties") ? properties
                                                           : NULL;
    if (!step || !(body = malloc(size = atoi(argv[2]))) || !(buffer = malloc(size))) {
        fputs("usage: bytes|puts|properties SIZE COUNT\n", stderr);
        return 1;
    }
    memset(body, 'm', size);
    connect_and_open();
    repeat(step, WARM_UP);
    long long start = nanoseconds();
    long checksum = measured_loop(step, atol(argv[3]));
    printf("%lld %ld\n", nanoseconds() - start, checksum);
    CALL(MQDISC, &hconn);
    return 0;
}
