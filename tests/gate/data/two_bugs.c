// two_bugs LETTERS: each letter is a different bug that leaves the same field unset. C and C++.
#include <infiniband/verbs.h>
#include <stdlib.h>

#ifdef __cplusplus
namespace app {
#endif

enum { kMask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY };

static struct ibv_qp_attr* without_qkey(void) {
  struct ibv_qp_attr* attr = (struct ibv_qp_attr*)malloc(sizeof *attr);
  attr->qp_state = IBV_QPS_INIT;
  attr->pkey_index = 0;
  attr->port_num = 1;
  return attr;
}

static __attribute__((noinline)) int tail_caller(struct ibv_qp* qp, struct ibv_qp_attr* attr,
                                                 int mask) {
  return ibv_modify_qp(qp, attr, mask);
}

static void old_bug(struct ibv_qp* qp) {
  struct ibv_qp_attr* attr = without_qkey();
  if (tail_caller(qp, attr, kMask)) abort();
  free(attr);
}

static void new_bug(struct ibv_qp* qp) {
  struct ibv_qp_attr* attr = without_qkey();
  if (tail_caller(qp, attr, kMask)) exit(3);
  free(attr);
}

static __attribute__((noinline)) void cloned(struct ibv_qp* qp, int mask, char letter) {
  struct ibv_qp_attr* first = without_qkey();
  if (letter == 'a' && ibv_modify_qp(qp, first, mask)) abort();
  free(first);
  struct ibv_qp_attr* second = without_qkey();
  if (letter == 'b' && ibv_modify_qp(qp, second, mask)) exit(3);
  free(second);
}

static void lose_memory(void) {
  struct ibv_qp_attr* volatile lost = without_qkey();
  lost->qkey = 0;
  lost = NULL;
}

#ifdef __cplusplus
}
using namespace app;
#endif

int main(int argc, char** argv) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  struct ibv_context* context = ibv_open_device(devices[0]);
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_cq* cq = ibv_create_cq(context, 4, NULL, NULL, 0);
  struct ibv_qp_init_attr shape = {NULL, cq, cq, NULL, {1, 1, 1, 1, 0}, IBV_QPT_UD, 0};
  for (const char* letter = argv[argc - 1]; *letter; letter++) {
    struct ibv_qp* qp = ibv_create_qp(pd, &shape);
    if (*letter == 'l') lose_memory();
    if (*letter == 'o') old_bug(qp);
    if (*letter == 'n') new_bug(qp);
    cloned(qp, kMask, *letter);
    struct ibv_qp_attr* attr = without_qkey();
    if (*letter == 'm' && ibv_modify_qp(qp, attr, kMask)) return 3;
    free(attr);
    ibv_destroy_qp(qp);
  }
  ibv_destroy_cq(cq);
  ibv_dealloc_pd(pd);
  ibv_close_device(context);
  ibv_free_device_list(devices);
}
