/* For the stock udpong: gives the address handle that librdmacm makes to the port itself the global
 * route header that RoCE demands. */
#include "double.h"

enum {
    IPV4_GID = 1
};

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
    struct ibv_ah_attr path = *attr;
    if (!path.is_global) {
        path.is_global = 1;
        path.grh = (struct ibv_global_route){.sgid_index = IPV4_GID, .hop_limit = 1};
        ibv_query_gid(pd->context, path.port_num, IPV4_GID, &path.grh.dgid);
    }
    return REAL(ibv_create_ah)(pd, &path);
}
