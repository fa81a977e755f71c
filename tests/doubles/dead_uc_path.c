/* A fabric that delivers nothing on a process's second UC connection, as one bad path of several
 * would. */
#include "double.h"

enum {
    NOBODY = 0xfffff0
};

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
    static int connected;
    struct ibv_qp_attr changed = *attr;
    if (qp->qp_type == IBV_QPT_UC && (mask & IBV_QP_DEST_QPN) && ++connected == 2)
        changed.dest_qp_num = NOBODY;
    return REAL(ibv_modify_qp)(qp, &changed, mask);
}
