/* One side of a case, from its first counter to its last. */
#include "rdma/counters.h"
#include "rdma/device.h"
#include "suite/suite.h"

/* Where a stock program is, and so which port is this side's. */
static bool find_place(const struct rig *rig, struct error *error)
{
    return rig->spec.shape.setup == SETUP_CM && side_is_server(rig->side)
               ? link_await_client(rig->link, error)
               : side_barrier(rig->side, STEP_PLACED, error);
}

void test_run(const struct test *test, const struct side *side, void (*failed)(const struct side *))
{
    const struct worker_job *job = side->job;
    struct rig rig = {.side = side, .spec = test_spec(test, &job->params)};
    if (rig.spec.shape.setup != SETUP_KERNEL)
        rig.link = link_new(side, &rig.spec);

    struct error error;
    bool ok = !side_faces_stock(side) || find_place(&rig, &error);
    bool reads_counters = !suite_find_probe(test->name);
    struct counters before = reads_counters ? counters_read(&job->route) : (struct counters){0};
    ok = ok && test->traffic->run(&rig, &error);
    int64_t quiet_since = link_quiet_since(rig.link);
    if (!ok) {
        side->outcome->error = error;
        failed(side);
        /* Requests fail a moment before the kernel says that the port is down. */
        if (!device_check_route(&job->route, &error) && error.cause == CAUSE_PORT_DOWN)
            side->outcome->error = error;
    }
    flow_close(&rig.flow);
    for (const struct rig *each = &rig; each; each = each->next) {
        link_free(each->link);
        link_free(each->second_link);
    }
    if (reads_counters)
        counters_since(&job->route, &before, quiet_since, side->outcome);
}
