/* A driver that reads back every setting, but a traffic class of zero. */
#include "double.h"

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask,
                 struct ibv_qp_init_attr *init_attr)
{
    int status = REAL(ibv_query_qp)(qp, attr, attr_mask, init_attr);
    attr->ah_attr.grh.traffic_class = 0;
    return status;
}
