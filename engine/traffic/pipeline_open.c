/* Setting a pipeline up, as deep as both devices and both memlock limits allow. */
#include <inttypes.h>
#include <sys/param.h>

#include "rdma/applied.h"
#include "rdma/memory.h"
#include "traffic/payload.h"
#include "traffic/pipeline.h"

#define LONGEST_RUN_BYTES (256 * KIB)

static bool target_attends(const struct pipeline *line)
{
    return line->shape->operation == OPERATION_SEND ||
           (line->shape->operation == OPERATION_WRITE &&
            side_param(line->side, PARAM_VERIFY) == VERIFY_ALL);
}

/* A message of one byte comes again after 256, and must not find itself in its slot. A ring of
 * writes may be two windows long. */
static int64_t off_period(const struct pipeline *line, int64_t depth)
{
    return depth - (line->size == 1 && depth % 128 == 0);
}

static int64_t room_for(const struct pipeline *line, int64_t window, int64_t slots)
{
    switch (line->shape->operation) {
    case OPERATION_SEND:
        return MIN(link_granted(line->link)->receive_depth, MAX(slots - window, 2));
    case OPERATION_WRITE:
        return target_attends(line) ? 2 * window : window;
    case OPERATION_READ:
        /* So that a slot never gets the data that it already holds. */
        return window + 1;
    default:
        return 1;
    }
}

static bool agree_on_depths(struct pipeline *line, int64_t threads, struct error *error)
{
    const struct side *side = line->side;
    int64_t slots = memory_budget() / threads / (int64_t)line->stride / line->connections;
    int64_t window = MIN(link_granted(line->link)->send_depth, MAX(slots / 3, 1));
    if (window < link_granted(line->link)->send_depth && memory_budget() < MEMORY_FULL_BUDGET)
        text_list_add(&side->outcome->warnings,
                      "its memlock limit of %s cut tx_depth to %" PRId64 ", which may cost speed",
                      units_size(memory_locked_limit()).text, window);
    if (!side_agree_on_least(side, "window", &window, error))
        return false;
    window = off_period(line, window);
    int64_t room = room_for(line, window, slots);
    if (line->lossy)
        room = MIN(room, ARRIVALS_REMEMBERED / 2);
    if (line->shape->operation == OPERATION_SEND &&
        !side_agree_on_least(side, "room", &room, error))
        return false;
    if (line->shape->operation == OPERATION_SEND)
        room = off_period(line, room);

    /* Less than the default is no news. */
    const struct setting settings[] = {{APPLIED_TX_DEPTH, UNSET, window, 0},
                                       {APPLIED_RX_DEPTH, UNSET, room, 0}};
    for (int i = 0; i <= (line->shape->operation == OPERATION_SEND); i++)
        applied_record(side->outcome, settings[i], true);
    line->window = (uint32_t)window;
    line->room = (uint32_t)room;
    /* Three quarters of the window stay in flight while a run is written. Each atomic has operands
     * of its own. */
    int64_t run = MIN(MIN(window / 4, LINK_RUN), LONGEST_RUN_BYTES / (int64_t)line->size);
    line->longest_run = line->shape->operation == OPERATION_ATOMIC ? 1 : (uint32_t)MAX(run, 1);
    return true;
}

static bool open_pipe(struct pipeline *line, uint32_t connection, struct error *error)
{
    int64_t count = side_param(line->side, PARAM_COUNT);
    line->pipes[connection] = (struct pipe){
        .goal = !line->posts     ? 0
                : count == UNSET ? INT64_MAX
                                 : count,
        .arrivals = line->lossy ? xcalloc(1, sizeof(struct arrivals)) : NULL,
        .outgoing = payload_outgoing(line->side, connection),
        .incoming = payload_incoming(line->side, connection),
    };
    pipeline_prepare(line, connection);
    for (uint32_t i = 0;
         line->is_target && line->shape->operation == OPERATION_SEND && i < line->room; i++)
        if (!link_receive(line->link, connection,
                          pipeline_first_target(line) + pipeline_place(line, connection, i), error))
            return false;
    return watchdog_note_progress(&line->side->watchdog, error);
}

bool pipeline_open(struct pipeline *line, struct rig *rig, int64_t threads, const char *step,
                   struct error *error)
{
    const struct side *side = rig->side;
    const struct shape *shape = &rig->spec.shape;
    *line = (struct pipeline){
        .side = side,
        .shape = shape,
        .link = rig->link,
        .posts = !shape->one_way || !side_is_server(side),
        .is_target = !shape->one_way || side_is_server(side),
        .lossy = shape_is_lossy(shape),
        .size = (size_t)side_param(side, PARAM_SIZE),
        .stride = link_slot_stride(rig->link, (size_t)side_param(side, PARAM_SIZE)),
        .connections = link_layout(rig->link)->connections,
    };
    line->pipes = xcalloc(line->connections, sizeof(*line->pipes));
    line->open = line->connections;
    line->posting = line->posts ? line->connections : 0;
    if (!link_open(rig->link, (uint32_t)MAX(side_param(side, PARAM_TX_DEPTH), 1),
                   (uint32_t)MAX(side_param(side, PARAM_RX_DEPTH), 1), error) ||
        (target_attends(line) && !(line->notes = notes_open(rig, error))) ||
        !agree_on_depths(line, threads, error))
        return false;

    uint32_t first = pipeline_first_target(line);
    if (!link_map_slots(rig->link, first + (size_t)line->is_target * line->connections * line->room,
                        line->size, error))
        return false;
    for (uint32_t i = 0; i < line->connections; i++)
        if (!open_pipe(line, i, error))
            return false;
    return link_trade_slot(rig->link, step, first, &line->theirs, error);
}

void pipeline_close(struct pipeline *line)
{
    if (line->notes)
        notes_follow_watch(line->notes);
    for (uint32_t i = 0; i < line->connections; i++)
        free(line->pipes[i].arrivals);
    free(line->pipes);
}
