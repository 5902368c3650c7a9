// What the examples of docs/catalogue.md start from.
#pragma once

#include <endian.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern struct ibv_context* ctx;
extern struct ibv_pd* pd;
extern struct ibv_cq* cq;
extern struct ibv_qp *qp, *peer, *fresh;
extern struct ibv_ah_attr path;
extern struct sockaddr* loopback;
extern char *buf, *far;
extern struct ibv_mr *mr, *far_mr;
extern struct ibv_sge sge;
extern struct ibv_send_wr wr, *bad;
extern struct ibv_recv_wr recv_wr, *bad_recv;
extern struct ibv_wc wc;

void await(void);
struct ibv_qp* datagram_qp(void);
struct rdma_cm_id* new_id(void);
char* new_page(void);
struct mlx5dv_qp rings_of(struct ibv_qp* of);

// The test writes this table from the page.
extern void (*const examples[])(void);
