/* Holds a worker at one point of its case, so that a test can kill or freeze something there.
 *
 * The test writes a point's name and a count to ORDER. The worker, or the process that checks a
 * port, that passes the point for that many times writes its own process id and its parent's to
 * PAUSED. It goes on once that file is gone. */
#include <sys/prctl.h>
#include <unistd.h>

#include "double.h"

#define ORDER "/run/pause-order"
#define PAUSED "/run/paused"

static struct ibv_context_ops real;

static void write_file(const char *path, const char *word, long number)
{
    FILE *file = fopen(path, "we");
    if (!file)
        abort();
    fprintf(file, "%s %ld\n", word, number);
    fclose(file);
}

static void pass(const char *point)
{
    char order[64] = "", name[16] = "";
    FILE *file = fopen(ORDER, "re");
    if (!file)
        return;
    bool read = fgets(order, sizeof(order), file);
    fclose(file);
    prctl(PR_GET_NAME, name);
    if (!read || strncmp(order, point, strlen(point)) != 0 ||
        (strcmp(name, "fabcheck-worker") != 0 && strcmp(name, "fabcheck-look") != 0))
        return;
    long left = strtol(order + strlen(point), NULL, 10) - 1;
    if (left > 0) {
        write_file(ORDER, point, left);
        return;
    }
    unlink(ORDER);
    snprintf(name, sizeof(name), "%d", getpid());
    write_file(PAUSED, name, getppid());
    while (access(PAUSED, F_OK) == 0)
        usleep(20000);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    pass(qp->qp_type == IBV_QPT_UD ? "datagram" : "send");
    return real.post_send(qp, wr, bad_wr);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    pass("open");
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (context) {
        real = context->ops;
        context->ops.post_send = post_send;
    }
    return context;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
    pass("connect");
    return REAL(rdma_connect)(id, conn_param);
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
    pass("destroy");
    return REAL(ibv_destroy_qp)(qp);
}
