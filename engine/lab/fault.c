#include "lab/fault.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "lab/roce.h"

static const char *const kind_names[FAULT_KINDS] = {"corrupt", "cut"};

static bool parse_kind(struct fault *fault, const char *name, const char *share,
                       struct error *error)
{
    while (fault->kind < FAULT_KINDS && !text_same_word(name, kind_names[fault->kind]))
        fault->kind++;
    if (fault->kind == FAULT_KINDS)
        return FAIL(error, "there is no fault '%.40s'; there are corrupt, cut and none", name);
    if (share && fault->kind == FAULT_CUT)
        return FAIL(error, "cut takes no value");
    if (share &&
        (!units_parse_share(share, &fault->share) || fault->share <= 0 || fault->share > WHOLE))
        return FAIL(error, "%s takes a share of the packets, such as 5%%, not '%.40s'", name,
                    share);
    return true;
}

static bool parse_scope(struct fault *fault, const char *name, const char *guest, int guests,
                        struct error *error)
{
    int *end = text_same_word(name, "from") ? &fault->from
               : text_same_word(name, "to") ? &fault->to
                                            : NULL;
    if (!end || !guest)
        return FAIL(error, "after a fault come from=GUEST and to=GUEST, not '%.40s'", name);
    int64_t number;
    if (strncmp(guest, "lab", 3) != 0 || !units_parse_integer(guest + 3, &number) || number < 1 ||
        number > guests)
        return FAIL(error, "there is no guest '%.40s'; the lab has lab1 to lab%d", guest, guests);
    *end = (int)number;
    return true;
}

bool faults_add(struct faults *faults, const char *text, int guests, struct error *error)
{
    if (text_same_word(text, "none"))
        return true;
    if (faults->count == LENGTH(faults->list))
        return FAIL(error, "the wire takes %zu faults at most", LENGTH(faults->list));

    /* From a state of zero, the first draws are near zero too. */
    memcpy(faults->random_state, (unsigned short[]){0x330e, 0xabcd, 0x1234},
           sizeof(faults->random_state));
    struct fault fault = {.share = WHOLE};
    char *copy = xstrdup(text), *rest = copy;
    bool ok = true;
    for (char *value; ok && (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        ok = name == copy ? parse_kind(&fault, name, value, error)
                          : parse_scope(&fault, name, value, guests, error);
    }
    free(copy);
    if (ok)
        faults->list[faults->count++] = fault;
    return ok;
}

static void corrupt(struct faults *faults, const struct fault *fault, uint8_t *frame, size_t length)
{
    struct roce_packet packet;
    if (!roce_parse(&packet, frame, length) || packet.payload_length == 0 ||
        nrand48(faults->random_state) % WHOLE >= fault->share)
        return;
    size_t bit = nrand48(faults->random_state) % (8 * packet.payload_length);
    packet.payload[bit / 8] ^= (uint8_t)(1 << bit % 8);
    roce_seal(&packet);
}

bool faults_apply(struct faults *faults, int from, int to, uint8_t *frame, size_t length)
{
    for (size_t i = 0; i < faults->count; i++) {
        const struct fault *fault = &faults->list[i];
        if ((fault->from && fault->from != from) || (fault->to && fault->to != to))
            continue;
        if (fault->kind == FAULT_CUT)
            return false;
        corrupt(faults, fault, frame, length);
    }
    return true;
}
