#include "stock/pingpong_record.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* LID, queue pair, PSN, GID; and LID, receiving and sending queue pair, PSN, shared queue, GID. */
#define GID "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
static const char plain[] = "xxxx:xxxxxx:xxxxxx:" GID;
static const char extended[] = "xxxx:xxxxxx:xxxxxx:xxxxxx:xxxxxx:" GID;

static size_t record_size(enum stock_protocol protocol)
{
    return protocol == STOCK_XSRQ ? sizeof(extended) : sizeof(plain);
}

size_t records_size(enum stock_protocol protocol)
{
    return protocol == STOCK_SRQ ? LONGEST_RECORDS : record_size(protocol);
}

static unsigned number_at(const cJSON *end, const char *list, int index)
{
    return json_as_int(cJSON_GetArrayItem(json_array(end, list), index), 0) & 0xffffff;
}

void records_write(enum stock_protocol protocol, const cJSON *end, int connection, bool global,
                   char *text)
{
    struct address gid = address_parse(global ? json_text(end, "gid") : "");
    unsigned lid = (uint16_t)json_int(end, "lid", 0), psn = json_int(end, "psn", 0) & 0xffffff;
    for (const char *stop = text + records_size(protocol); text < stop; text++, connection++) {
        text += sprintf(text, "%04x:%06x:", lid, number_at(end, "receivers", connection));
        if (protocol == STOCK_XSRQ)
            text += sprintf(text, "%06x:", number_at(end, "senders", connection));
        text += sprintf(text, "%06x:", psn);
        if (protocol == STOCK_XSRQ)
            text += sprintf(text, "%06x:", (unsigned)json_int(end, "queue", 0) & 0xffffff);
        for (size_t i = 0; i < sizeof(gid.bytes); i++)
            text += sprintf(text, "%02x", gid.bytes[i]);
    }
}

bool records_check_start(enum stock_protocol protocol, const char *text, size_t size,
                         struct error *error)
{
    const char *form = protocol == STOCK_XSRQ ? extended : plain;
    for (size_t i = 0; i < size; i++) {
        char wanted = form[i % record_size(protocol)];
        if (wanted == 'x' ? !isxdigit((unsigned char)text[i]) : text[i] != wanted)
            return FAIL_AS(error, CAUSE_PEER_MISMATCH,
                           "what it sent over TCP is not this tool's address: byte %zu is 0x%02x",
                           i + 1, (unsigned char)text[i]);
    }
    return true;
}

static double take_field(const char **text)
{
    char *end;
    double value = (double)strtoul(*text, &end, 16);
    *text = end + 1;
    return value;
}

/* One whose queue pair is 0 only fills the 256 up. */
static void read_record(enum stock_protocol protocol, const char *text, cJSON *end)
{
    double lid = take_field(&text), receiver = take_field(&text);
    if (receiver == 0)
        return;
    json_put_int(end, "lid", (int64_t)lid);
    json_push(json_get(end, "receivers"), cJSON_CreateNumber(receiver));
    json_push(json_get(end, "senders"),
              cJSON_CreateNumber(protocol == STOCK_XSRQ ? take_field(&text) : receiver));
    json_push(json_get(end, "psns"), cJSON_CreateNumber(take_field(&text)));
    if (protocol == STOCK_XSRQ)
        json_put_int(end, "queue", (int64_t)take_field(&text));
    struct address gid;
    for (size_t i = 0; i < sizeof(gid.bytes); i++)
        gid.bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    json_put_text(end, "gid", address_show(&gid).text);
}

static bool check_reach(const cJSON *end, const struct route *route, struct error *error)
{
    struct address gid = address_parse(json_text(end, "gid"));
    enum family own = address_family(&route->gid.address), theirs = address_family(&gid);
    if (route->global && address_is_empty(&gid)) {
        error_set(error, CAUSE_BAD_GID, "the other side tells no GID");
        error_advise(error, "Start it with -g and its GID's index, which 'ibv_devinfo -v' lists.");
        return false;
    }
    if (route->gid.type != GID_IB && (own == FAMILY_IPV4) != (theirs == FAMILY_IPV4)) {
        error_set(error, CAUSE_GID_MISMATCH, "the other side's GID is %s, and this side's is %s",
                  address_show(&gid).text, address_show(&route->gid.address).text);
        error_advise(
            error,
            "Choose GIDs of one address family with -g; 'fabcheck doctor' lists this side's.");
        return false;
    }
    return true;
}

cJSON *records_read(enum stock_protocol protocol, const char *text, int connections,
                    const struct route *route, struct error *error)
{
    if (!records_check_start(protocol, text, records_size(protocol), error))
        return NULL;
    cJSON *end = cJSON_CreateObject();
    json_put(end, "senders", cJSON_CreateArray());
    json_put(end, "receivers", cJSON_CreateArray());
    const cJSON *psns = json_put(end, "psns", cJSON_CreateArray());
    for (size_t at = 0; at < records_size(protocol); at += record_size(protocol))
        read_record(protocol, text + at, end);
    int told = cJSON_GetArraySize(psns);
    if (told != connections)
        error_set(error, CAUSE_PEER_MISMATCH,
                  "the other side has %d queue pair%s, and this side %d", told, PLURAL(told),
                  connections);
    else if (check_reach(end, route, error))
        return end;
    cJSON_Delete(end);
    return NULL;
}
