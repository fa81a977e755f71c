#include "sim/flow.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"

/* Flows that finish at nearly the same time are taken as one event, since each event shares out
 * the whole network anew. A flow's own figures stay exact; its neighbours get its share late by
 * this part of its age at most. */
enum {
    AGE_PER_EVENT = 64
};

static int64_t param(const struct sim_flow *flow, enum param_id id)
{
    return flow->traffic->params.value[id];
}

static bool is_reliable(const struct sim_flow *flow)
{
    return !shape_is_lossy(&flow->traffic->shape);
}

int sim_flow_requester(const struct sim_flow *flow)
{
    return shape_fetches(&flow->traffic->shape) ? flow->receiver : flow->sender;
}

void sim_flow_start(struct sim_flow *flow, int64_t now)
{
    flow->started_at = flow->ended_at = now;
    flow->stalled_at = SIM_NEVER;
    flow->state = flow->traffic->messages == 0 ? SIM_FINISHED : SIM_FLOWING;
}

void sim_flow_clear(struct sim_flow *flow)
{
    free(flow->demand.crossed);
}

/* How long one message takes at the narrowest place of a path, whose capacities it lists. */
static double time_on_wire(struct sim_flow *flow, const struct sim_path *path, int64_t now)
{
    sim_find_capacities(flow->world, path, flow->traffic->packet, now, &flow->demand);
    double rate = fmin((double)path->source->rate, sim_demand_alone(&flow->demand));
    return flow->traffic->wire_bits * SECOND / rate;
}

/* With more packets behind it, a loss is reported by the receiver within a round trip, and only the
 * loss of that report or of the resent packet takes a time-out. */
static double wait_per_message(const struct sim_flow *flow, double round_trip)
{
    const struct sim_traffic *traffic = flow->traffic;
    double packets = (double)traffic->packets, resend = (double)traffic->resend_time;
    if (!is_reliable(flow))
        return flow->out.loss < 1 ? sim_chance_of_any(flow->out.loss, packets) * resend : 0;
    if (traffic->window > 1)
        return packets * flow->out.loss *
               (round_trip + (flow->out.loss + flow->acks.loss) * resend);
    return (flow->out.loss + flow->acks.loss) * resend +
           (packets - 1) * flow->out.loss * round_trip;
}

static void limit_demand(struct sim_flow *flow, double round_trip, int64_t now)
{
    const struct sim_traffic *traffic = flow->traffic;
    double answer = traffic->ping_pong ? time_on_wire(flow, &flow->back, now) : 0;
    double wire = time_on_wire(flow, &flow->path, now);
    double each = fmax(wire, (round_trip + wire + answer) / (double)traffic->window);
    flow->wait_per_message = wait_per_message(flow, round_trip);
    flow->demand.limit =
        flow->blocked ? 0 : traffic->wire_bits * SECOND / (each + flow->wait_per_message);
}

static double verified_share(const struct sim_flow *flow)
{
    return (double)flow->traffic->verified / (double)MAX(param(flow, PARAM_SIZE), 1);
}

static double draw_message(struct sim_flow *flow, double chance_per_packet)
{
    double chance = sim_chance_of_any(chance_per_packet, (double)flow->traffic->packets);
    return floor(flow->done) + sim_random_geometric(&flow->random, chance);
}

static int64_t retry_time(const struct sim_traffic *traffic)
{
    return traffic->retries == UNSET ? SIM_NEVER : (traffic->retries + 1) * traffic->resend_time;
}

void sim_flow_assess(struct sim_flow *flow, bool orphaned, int64_t now)
{
    const struct sim_traffic *traffic = flow->traffic;
    flow->out = sim_effects_on(flow->world, &flow->path, traffic->packet, now);
    flow->acks = (struct sim_effects){.delay = flow->out.delay};
    if (is_reliable(flow) || traffic->ping_pong)
        flow->acks = sim_effects_on(flow->world, &flow->back,
                                    traffic->ping_pong ? traffic->packet : traffic->ack, now);
    if (orphaned)
        flow->out.loss = 1;
    int64_t round_trip = flow->out.delay + flow->acks.delay;
    double try_fails = 1 - (1 - flow->out.loss) * (1 - flow->acks.loss);
    flow->blocked = is_reliable(flow) && (try_fails >= 1 || round_trip > retry_time(traffic));
    limit_demand(flow, (double)round_trip, now);

    double found = flow->out.corruption * verified_share(flow);
    flow->corrupt_at = draw_message(flow, flow->out.loss < 1 ? found : 0);
    flow->bad_credit_at =
        traffic->credit_step == 0
            ? INFINITY
            : floor(flow->done) + (double)traffic->credit_step *
                                      sim_random_geometric(&flow->random, flow->acks.corruption);
    flow->broken_at = draw_message(
        flow, traffic->retries == UNSET ? 0 : pow(try_fails, (double)traffic->retries + 1));
}

/* Messages a nanosecond. */
static double speed(const struct sim_flow *flow)
{
    return flow->demand.rate * flow->pace / flow->traffic->wire_bits / SECOND;
}

static void count_retransmits(struct sim_flow *flow, int64_t count)
{
    const struct sim_path *requests =
        shape_fetches(&flow->traffic->shape) ? &flow->back : &flow->path;
    flow->retransmits += count;
    if (flow->traffic->shape.setup != SETUP_KERNEL)
        requests->source->counts.retransmits += count;
}

static void end_stall(struct sim_flow *flow, int64_t now)
{
    int64_t length = now - flow->stalled_at;
    if (flow->traffic->resend_time)
        count_retransmits(flow, howmany(length, flow->traffic->resend_time));
    flow->waited += (double)length;
    flow->stalled_at = SIM_NEVER;
}

void sim_flow_take_rate(struct sim_flow *flow, int64_t now)
{
    if (speed(flow) * (double)param(flow, PARAM_TIMEOUT) < 1)
        flow->stalled_at = MIN(flow->stalled_at, now);
    else if (flow->stalled_at != SIM_NEVER)
        end_stall(flow, now);
}

static bool runs_out_of_retries(const struct sim_flow *flow)
{
    return flow->blocked && retry_time(flow->traffic) <= param(flow, PARAM_TIMEOUT);
}

static int64_t time_of_giving_up(const struct sim_flow *flow)
{
    return flow->stalled_at +
           (runs_out_of_retries(flow) ? retry_time(flow->traffic) : param(flow, PARAM_TIMEOUT));
}

/* Under a duration it sends what it can, but one message at least. */
static double last_message(const struct sim_flow *flow, int64_t now)
{
    int64_t left = MAX(flow->started_at + param(flow, PARAM_DURATION) - now, 0);
    double planned = flow->traffic->messages == UNSET
                         ? fmax(flow->done + speed(flow) * (double)left, 1)
                         : (double)flow->traffic->messages;
    return fmin(fmin(planned, flow->broken_at), fmin(flow->corrupt_at, flow->bad_credit_at));
}

static int64_t time_of_end(const struct sim_flow *flow, int64_t now)
{
    return now + llround(fmin((last_message(flow, now) - flow->done) / speed(flow), 0x1p61));
}

int64_t sim_flow_next_event(const struct sim_flow *flow, int64_t now)
{
    if (flow->stalled_at != SIM_NEVER)
        return time_of_giving_up(flow);
    int64_t end = time_of_end(flow, now), grain = (now - flow->started_at) / AGE_PER_EVENT;
    return flow->traffic->messages == UNSET ? end : MAX(end, now + grain);
}

/* Returns how many of the packets were lost on that way. */
static int64_t draw_losses(struct sim_flow *flow, const struct sim_path *path,
                           const struct sim_effects *effects, int64_t trials, double chance,
                           int64_t now)
{
    int64_t lost = sim_random_binomial(&flow->random, trials, chance);
    if (lost > 0) {
        sim_mark_struck(flow->world, SIM_LOSSY, path, flow->traffic->packet, now);
        path->destination->counts.link_errors +=
            sim_random_binomial(&flow->random, lost, effects->crc_share);
    }
    return lost;
}

static void carry_reliably(struct sim_flow *flow, int64_t messages, int64_t now)
{
    const struct sim_traffic *traffic = flow->traffic;
    int64_t lost = draw_losses(flow, &flow->path, &flow->out, messages * traffic->packets,
                               flow->out.loss, now);
    int64_t lost_acks = draw_losses(flow, &flow->back, &flow->acks, messages, flow->acks.loss, now);
    /* A later acknowledgement covers a lost one. */
    count_retransmits(flow, lost + (traffic->window == 1 ? lost_acks : 0));
    if (traffic->shape.setup == SETUP_KERNEL)
        return;
    flow->back.source->counts.sent += messages;
    flow->back.destination->counts.received += messages - lost_acks;
    if (traffic->window > 1 || traffic->packets > 1)
        flow->path.destination->counts.gaps += lost;
}

/* Whether any of so many messages gets a wrong byte where it is not compared on arrival. */
static bool corrupts_unseen(struct sim_flow *flow, int64_t messages)
{
    return sim_random_binomial(&flow->random, messages * flow->traffic->packets,
                               flow->out.corruption * (1 - verified_share(flow))) > 0;
}

static void carry(struct sim_flow *flow, int64_t messages, int64_t now)
{
    const struct sim_traffic *traffic = flow->traffic;
    int64_t lost = 0;
    if (is_reliable(flow))
        carry_reliably(flow, messages, now);
    else
        lost = draw_losses(flow, &flow->path, &flow->out, messages,
                           sim_chance_of_any(flow->out.loss, (double)traffic->packets), now);
    flow->lost += lost;
    if (flow->world->subnet_socket)
        sim_count_bytes(flow->world, &flow->path,
                        (double)messages * (double)param(flow, PARAM_SIZE));
    if (traffic->shape.setup != SETUP_KERNEL) {
        flow->path.source->counts.sent += messages * traffic->packets;
        flow->path.destination->counts.received += (messages - lost) * traffic->packets;
    }
    if (corrupts_unseen(flow, messages - lost))
        sim_mark_struck(flow->world, SIM_CORRUPTING, &flow->path, traffic->packet, now);
}

static void finish(struct sim_flow *flow, int64_t now)
{
    flow->state = SIM_FINISHED;
    if (flow->done >= flow->broken_at) {
        flow->state = SIM_RETRIES_EXCEEDED;
        count_retransmits(flow, flow->traffic->retries + 1);
        sim_mark_struck(flow->world, SIM_LOSSY, &flow->path, flow->traffic->packet, now);
        sim_mark_struck(flow->world, SIM_LOSSY, &flow->back, flow->traffic->ack, now);
    } else if (flow->done >= flow->corrupt_at ||
               corrupts_unseen(flow, MIN((int64_t)flow->done, flow->traffic->verified_last))) {
        flow->state = SIM_CORRUPTED;
        sim_mark_struck(flow->world, SIM_CORRUPTING, &flow->path, flow->traffic->packet, now);
    } else if (flow->done >= flow->bad_credit_at) {
        flow->state = SIM_CREDIT_CORRUPTED;
        sim_mark_struck(flow->world, SIM_CORRUPTING, &flow->back, flow->traffic->ack, now);
    }
}

void sim_flow_advance(struct sim_flow *flow, int64_t from, int64_t to)
{
    if (flow->stalled_at != SIM_NEVER) {
        if (to < time_of_giving_up(flow))
            return;
        flow->state = runs_out_of_retries(flow) ? SIM_RETRIES_EXCEEDED : SIM_TIMED_OUT;
        flow->ended_at = to;
        end_stall(flow, to);
        return;
    }
    int64_t end = time_of_end(flow, from);
    double before = flow->done;
    flow->done = end <= to ? last_message(flow, from) : before + speed(flow) * (double)(to - from);
    flow->waited += (flow->done - before) * flow->wait_per_message;
    flow->ended_at = MIN(end, to);
    carry(flow, (int64_t)flow->done - (int64_t)before, from);
    if (end <= to)
        finish(flow, from);
}
