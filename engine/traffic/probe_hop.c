#include "traffic/probe_hop.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "rdma/device.h"
#include "traffic/trace_socket.h"

enum {
    /* An unreliable send, so that a switch treats it as it does RDMA. It is for queue pair 0, which
     * RoCE does not have. */
    UC_SEND_ONLY = 0x24,
    ICRC_SIZE = 4,
    RETH_SIZE = 16, /* by which a write's packet is larger */
    TRAIN_TTL = 64,
    TRAIN_NUMBER = 0xff,
    LARGEST_PAYLOAD = 4096 + RETH_SIZE
};

struct hop_packet {
    struct {
        uint8_t opcode, flags, partition[2], queue_pair[4], unused[2], target, number;
    } header;
    uint8_t payload[LARGEST_PAYLOAD + ICRC_SIZE];
};

struct probed_hop {
    struct trace_socket socket;
    int latest; /* the target that was probed last with this one's label */
    int64_t sent_at[MOST_HOP_PROBES];
    int64_t round_trips[MOST_HOP_PROBES]; /* 0 without an answer */
};

struct hop_prober {
    const struct side *side;
    const struct hop_request *request;
    struct hop_reports *reports;
    int epoll;
    struct hop_packet packet;
    size_t full_size, size; /* of a payload */
    struct probed_hop hops[MOST_HOP_TARGETS];
};

static void send_packet(struct hop_prober *self, int target, int number, int ttl, size_t size)
{
    self->packet.header.target = (uint8_t)target;
    self->packet.header.number = (uint8_t)number;
    trace_socket_send(&self->hops[target].socket, ttl, &self->packet,
                      sizeof(self->packet.header) + size + ICRC_SIZE);
}

static void send_probe(struct hop_prober *self, int target, int number)
{
    /* The time includes that of sending the train, since a slow link works on it meanwhile. */
    self->hops[target].sent_at[number] = clock_now();
    for (int i = 0; number % 2 && i < self->request->train; i++)
        send_packet(self, target, TRAIN_NUMBER, TRAIN_TTL, self->full_size);
    send_packet(self, target, number, self->request->targets[target].ttl, self->size);
    self->reports->of[target].sent++;
    for (int i = 0; i < self->request->target_count; i++)
        if (self->request->targets[i].label == self->request->targets[target].label)
            self->hops[i].latest = target;
}

/* Targets with one label have one port, and the kernel gives all their answers to one of them. A
 * router may quote only the UDP header. Its answer is then taken for the latest probe's. */
static void read_answers(struct hop_prober *self, const struct probed_hop *listener)
{
    int dscp = (int)MAX(params_traffic_class(&self->side->job->params), 0) / 4;
    struct router_answer answer;
    struct hop_packet quoted;
    while (trace_socket_read(&listener->socket, &answer, &quoted, sizeof(quoted))) {
        bool has_header = answer.quoted >= sizeof(quoted.header);
        int target = has_header ? quoted.header.target : listener->latest;
        if (target >= self->request->target_count)
            continue;
        struct probed_hop *hop = &self->hops[target];
        struct hop_report *report = &self->reports->of[target];
        int number = has_header ? quoted.header.number : report->sent - 1;
        if (!answer.expired || number < 0 || number >= report->sent || hop->round_trips[number] ||
            (has_header && quoted.header.opcode != UC_SEND_ONLY))
            continue;
        hop->round_trips[number] = MAX(clock_now() - hop->sent_at[number], 1);
        report->answered++;
        report->altered +=
            has_header && memcmp(quoted.payload, self->packet.payload,
                                 MIN(answer.quoted - sizeof(quoted.header), self->size)) != 0;
        report->remarked += answer.dscp >= 0 && ((answer.dscp ^ dscp) & ANSWERED_DSCP_BITS);
    }
}

static bool listen_until(struct hop_prober *self, int64_t deadline, struct error *error)
{
    const struct watchdog *watchdog = &self->side->watchdog;
    do {
        if (!watchdog_poll(watchdog, &(struct pollfd){.fd = self->epoll, .events = POLLIN}, 1,
                           deadline, true, error) &&
            error->cause != CAUSE_TIMEOUT)
            return false;
        for (int target = 0; target < self->request->target_count; target++)
            read_answers(self, &self->hops[target]);
    } while (clock_now() < deadline);
    return watchdog_note_progress(watchdog, error);
}

static void sum_up_times(const struct hop_prober *self, int target)
{
    const int64_t *round_trips = self->hops[target].round_trips;
    struct hop_report *report = &self->reports->of[target];
    int64_t fastest = INT64_MAX;
    int step = self->request->train ? 2 : 1;
    for (int number = 0; number < report->sent; number += step)
        if (round_trips[number])
            fastest = MIN(fastest, round_trips[number]);
    report->fastest = fastest < INT64_MAX ? fastest : 0;
    for (int number = 1; number < report->sent && step == 2 && report->fastest; number += 2) {
        report->timed += round_trips[number] > 0;
        report->late += round_trips[number] - fastest > self->request->late_after;
    }
}

/* It waits first, since the traces before it may have used up the routers' answers. */
static bool probe(struct hop_prober *self, struct error *error)
{
    const struct hop_request *request = self->request;
    const struct hop_timing timing = hop_request_timing(request);
    if (!listen_until(self, clock_now() + timing.before, error))
        return false;
    for (int number = 0; number < request->count; number++)
        for (int target = 0; target < request->target_count; target++) {
            int64_t next = clock_now() + timing.gap;
            if (self->hops[target].socket.sender >= 0)
                send_probe(self, target, number);
            if (!listen_until(self, next, error))
                return false;
        }
    if (!listen_until(self, clock_now() + timing.after, error))
        return false;
    for (int target = 0; target < request->target_count; target++)
        sum_up_times(self, target);
    self->reports->count = request->target_count;
    return true;
}

/* A target whose source port another program holds gets no probes. */
static void open_target(struct hop_prober *self, int target, const struct address *peer)
{
    const struct worker_job *job = self->side->job;
    struct trace_socket *socket = &self->hops[target].socket;
    if (!trace_socket_open(socket, job, peer, self->request->targets[target].label,
                           self->request->label_in_header, &(struct error){0}) ||
        epoll_ctl(self->epoll, EPOLL_CTL_ADD, socket->listener, &(struct epoll_event){0}) != 0)
        trace_socket_close(socket);
}

static bool run(struct traffic_context *context, struct error *error)
{
    const struct side *side = context->side;
    const struct worker_job *job = side->job;
    const struct step_value mine = {VALUE_SOCKET_ADDRESS,
                                    .socket = {job->route.address, .port = 1}};
    const struct step_value *theirs = side_exchange(side, STEP_BOUND, &mine, error);
    if (!theirs || !job->hops.target_count)
        return theirs != NULL;
    struct hop_prober self = {side,
                              &job->hops,
                              &side->outcome->hops,
                              epoll_create1(EPOLL_CLOEXEC),
                              {.header = {UC_SEND_ONLY, .partition = {0xff, 0xff}}},
                              .full_size =
                                  (size_t)MIN(MAX(job->route.mtu, 0) + RETH_SIZE, LARGEST_PAYLOAD)};
    if (self.epoll < 0)
        return FAIL_ERRNO(error, errno, "create an epoll instance");
    self.size = job->hops.full_size ? self.full_size : QUOTED_PAYLOAD;
    self.size = MIN(self.size, self.full_size);
    for (size_t i = 0; i < sizeof(self.packet.payload); i++)
        self.packet.payload[i] = (uint8_t)((job->seed + i) * 2654435761U >> 24);
    for (int target = 0; target < job->hops.target_count; target++)
        open_target(&self, target, &theirs->socket.address);
    bool ok = probe(&self, error);
    for (int target = 0; target < job->hops.target_count; target++)
        trace_socket_close(&self.hops[target].socket);
    close(self.epoll);
    return ok;
}

const struct traffic traffic_probe_hop = {run, .measures = 0};
