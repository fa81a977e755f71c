/* Datagrams on a socket. The client has at most a window of them unanswered. With `echo` that is
 * one, and the answer is a datagram as large, with the same number. Without, it is what the
 * server's buffer holds, and the server sends an uncounted credit for each half window.
 *
 * A datagram's first four bytes are its number, in place of its pattern's. A wrong number makes the
 * rest of the pattern wrong, so they are checked too.
 *
 * A stock server wants a head before the number, echoes the very bytes, and gives no credits: it is
 * asked for its count after each window. */
#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "rdma/sock.h"
#include "traffic/ledger.h"
#include "traffic/payload.h"
#include "traffic/timing.h"
#include "traffic/traffic.h"
#include "traffic/udpong.h"

enum {
    NUMBER_SIZE = sizeof(uint32_t),
    LARGEST_DATAGRAM = 65536
};
/* In a signal's number. The rest is a credit: one past the highest datagram that has arrived. */
#define SIGNAL_BIT (UINT32_C(1) << 31)

struct post {
    const struct side *side;
    struct sock sock;
    struct udpong_server stock;
    uint8_t head[UDPONG_HEAD];
    size_t head_size; /* 0 but for a stock server */
    bool leads, echo;
    bool paused; /* while the sides look for missing datagrams */
    int64_t count, window;
    int64_t cleared; /* how many of the client's have been answered, credited or written off */
    struct message outgoing, incoming;
    bool filled;
    struct arrivals arrivals;
    int64_t sent_at[ARRIVALS_REMEMBERED]; /* by number; without `echo`, only the first's */
    int64_t done_at;                      /* when the last credit came */
    struct histogram round_trips;
    uint8_t source[LARGEST_DATAGRAM], sink[LARGEST_DATAGRAM];
};

static void put_number(uint8_t *data, uint32_t number)
{
    number = htobe32(number);
    memcpy(data, &number, NUMBER_SIZE);
}

static void fill(struct post *post)
{
    if (post->filled)
        return;
    payload_fill(post->side, &post->outgoing, post->source);
    memcpy(post->source, post->head, post->head_size);
    put_number(post->source + post->head_size, (uint32_t)post->outgoing.sequence);
    post->filled = true;
}

static bool send_next(struct post *post, struct error *error)
{
    fill(post);
    if (post->leads && (post->echo || post->outgoing.sequence == 0))
        post->sent_at[post->outgoing.sequence % ARRIVALS_REMEMBERED] = clock_now();
    if (!sock_send(&post->sock, post->source, post->outgoing.size, error))
        return false;
    post->filled = false;
    post->outgoing.sequence++;
    post->side->outcome->counts.sent++;
    return true;
}

static void write_signal(const struct post *post, int64_t credit,
                         uint8_t signal[NUMBER_SIZE + SIGNAL_SIZE])
{
    put_number(signal, SIGNAL_BIT | (uint32_t)credit);
    signal_fill(post->side, credit, signal + NUMBER_SIZE);
}

static bool answer(struct post *post, struct error *error)
{
    int64_t next = post->arrivals.next;
    if (post->echo) {
        post->filled &= post->outgoing.sequence == post->incoming.sequence;
        post->outgoing.sequence = post->incoming.sequence;
        return send_next(post, error);
    }
    if (next < MIN(post->cleared + (post->window + 1) / 2, post->count))
        return true;
    uint8_t signal[NUMBER_SIZE + SIGNAL_SIZE];
    post->cleared = next;
    write_signal(post, next, signal);
    return sock_send(&post->sock, signal, sizeof(signal), error);
}

static bool take_signal(struct post *post, int64_t credit, struct error *error)
{
    if (!signal_verify(post->side, credit, post->sink + NUMBER_SIZE, error))
        return false;
    post->cleared = MAX(post->cleared, credit);
    if (credit == post->count && !post->done_at)
        post->done_at = clock_now();
    return true;
}

static bool take(struct post *post, size_t length, struct error *error)
{
    uint32_t number;
    memcpy(&number, post->sink + post->head_size, NUMBER_SIZE);
    number = be32toh(number);
    if (post->head_size && udpong_hear(&post->stock, post->sink, length))
        return true;
    if (!post->head_size && length == NUMBER_SIZE + SIGNAL_SIZE && (number & SIGNAL_BIT))
        return take_signal(post, number & ~SIGNAL_BIT, error);
    if (memcmp(post->sink, post->head, post->head_size) != 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "an echo's first bytes are not those that were sent");
    if (length < NUMBER_SIZE || number >= (post->leads ? post->outgoing.sequence : post->count) ||
        (post->leads && !post->echo))
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "a datagram of %zu bytes arrived with the number %" PRIu32
                       ", which was not sent",
                       length, number);

    if (post->leads) {
        histogram_add(&post->round_trips,
                      clock_now() - post->sent_at[number % ARRIVALS_REMEMBERED]);
        post->cleared = MAX(post->cleared, number + 1);
    }
    post->incoming.sequence = number;
    if (!arrivals_note(&post->arrivals, number, error))
        return payload_blame(number, 0, error);
    if (!payload_count(post->side, &post->incoming, 0, length, error) ||
        (!post->leads && !answer(post, error)))
        return false;
    pattern_fill(&post->incoming, post->sink, 0, post->head_size + NUMBER_SIZE);
    if (post->echo)
        fill(post);
    return payload_verify(post->side, &post->incoming, 0, post->sink, error);
}

static bool may_send(const struct post *post)
{
    return post->leads && !post->paused &&
           post->outgoing.sequence < MIN(post->count, post->cleared + post->window);
}

/* Takes one datagram, if one comes within `timeout`. */
static bool receive(struct post *post, int64_t timeout, bool *came, struct error *error)
{
    size_t length;
    return sock_receive_datagram(&post->sock, post->sink, sizeof(post->sink), timeout, &length,
                                 error) &&
           (!(*came = length != SOCK_NOTHING) || take(post, length, error));
}

/* Until the last datagram, or until nothing has come for `timeout`. */
static bool play(void *context, int64_t timeout, struct error *error)
{
    struct post *post = context;
    const struct traffic_counts *counts = &post->side->outcome->counts;
    for (bool came = true; came;) {
        if (!post->paused && (post->leads ? post->cleared : counts->received) == post->count)
            break;
        if (!(may_send(post) ? send_next(post, error) : receive(post, timeout, &came, error)))
            return false;
    }
    return true;
}

/* Nobody else has both counts. */
static bool judge_stock_loss(const struct post *post, const struct ledger *ledger,
                             struct error *error)
{
    const struct params *params = &post->side->job->params;
    int64_t allowed = params_allowed_loss(params, shape_deliveries(ledger->shape, params));
    if (ledger->lost < 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "the server counted more datagrams than were sent");
    metrics_set(&post->side->outcome->metrics, METRIC_LOST, ledger->lost);
    return (ledger->lost <= allowed && ledger->received > 0) ||
           FAIL_AS(error, CAUSE_PACKET_LOSS,
                   "%" PRId64 " of %" PRId64 " datagrams were lost; max_loss allows %" PRId64,
                   ledger->lost, ledger->lost + ledger->received, allowed);
}

static bool play_all(struct post *post, const struct shape *shape, struct error *error)
{
    struct ledger ledger = ledger_new(post->side, shape);
    while (!ledger.all_sent && !ledger.hopeless) {
        post->paused = false;
        if (!play(post, post->head_size && !post->echo ? NO_TIMEOUT : ledger_patience(&ledger),
                  error))
            return false;
        post->paused = true;
        if (!ledger_settle(&ledger, play, post, error))
            return false;
        if (post->leads)
            post->cleared = post->outgoing.sequence;
    }
    /* If the last credit was lost, the time runs to the meeting that found it so. */
    int64_t met_at = clock_now(), received = ledger.received;
    if (!ledger_close(&ledger, play, post, error) ||
        (post->head_size && !judge_stock_loss(post, &ledger, error)))
        return false;
    if (!post->done_at)
        post->done_at = ledger.received > received ? clock_now() : met_at;
    if (post->leads && post->echo) {
        timing_report_bandwidth(post->side, post->round_trips.count, post->round_trips.sum);
        timing_report_latency(post->side, &post->round_trips);
    } else if (post->leads) {
        timing_report_bandwidth(post->side, ledger.received, post->done_at - post->sent_at[0]);
    }
    /* A duplicate of the last datagram would be here by now. */
    return play(post, NO_TIMEOUT, error);
}

static bool receive_any(void *post, int64_t timeout, struct error *error)
{
    return receive(post, timeout, &(bool){false}, error);
}

static bool play_with_stock(struct post *post, const struct shape *shape, struct error *error)
{
    struct side side = *post->side;
    post->stock =
        (struct udpong_server){.side = post->side, &post->sock, receive_any, post, post->echo};
    post->head_size = UDPONG_HEAD;
    post->incoming.stream = post->outgoing.stream;
    if (!udpong_log_in(&post->stock, error))
        return false;
    post->head[0] = post->echo ? OP_ECHO : OP_DATA;
    post->head[1] = post->stock.request.id;
    side.peers = &post->stock.peers;
    post->side = &side;
    bool ok = play_all(post, shape, error);
    post->side = post->stock.side;
    return ok;
}

static bool play_with_own(struct post *post, const struct shape *shape, struct error *error)
{
    uint8_t hello[NUMBER_SIZE + SIGNAL_SIZE];
    write_signal(post, 0, hello);
    fill(post);
    return sock_leave_kernel(&post->sock, hello, sizeof(hello), error) &&
           side_agree_on_least(post->side, "window", &post->window, error) &&
           play_all(post, shape, error);
}

static bool run(struct rig *rig, struct error *error)
{
    const struct side *side = rig->side;
    size_t size = (size_t)side_param(side, PARAM_SIZE);
    struct post *post = xcalloc(1, sizeof(*post));
    post->side = side;
    post->leads = !side_is_server(side);
    post->echo = !rig->spec.shape.one_way;
    post->count = side_param(side, PARAM_COUNT);
    post->outgoing = (struct message){payload_outgoing(side, 0), 0, size};
    post->incoming = (struct message){payload_incoming(side, 0), 0, size};

    bool ok = sock_open(&post->sock, side, &rig->spec.shape, rig->link, false, error);
    post->window = post->echo ? 1 : post->sock.room;
    if (side_faces_stock(side) && !post->leads)
        ok = ok && udpong_serve(&post->sock, error);
    else
        ok = ok && (side_faces_stock(side) ? play_with_stock
                                           : play_with_own)(post, &rig->spec.shape, error);
    sock_abandon(&post->sock);
    free(post);
    return ok;
}

const struct traffic traffic_datagrams = {run, .measures = MEASURES_BOTH};
