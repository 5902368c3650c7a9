// SPDX-License-Identifier: GPL-2.0-or-later
// The descriptor and its queue.
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <thread>

#include "tests/device/cm/client.h"

namespace cm_test {

namespace {

Id with_event(const Channel& channel) {
  const Id id = channel.create();
  CHECK_EQ(id.resolve(own(99)), 0);
  CHECK(channel.readable(10000));
  return id;
}

int migrate(const Channel& to, uint32_t id, int from, uint32_t& events) {
  const rdma_ucm_migrate_id command{address_of(events), id, static_cast<uint32_t>(from)};
  return support::send_rdma_cm(to.fd, RDMA_USER_CM_CMD_MIGRATE_ID, command, sizeof events);
}

// SIGALRM is the case's own time limit.
void interrupt_every(long nanoseconds) {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(SIGUSR1, &action, nullptr);
  sigevent notice{.sigev_signo = SIGUSR1, .sigev_notify = SIGEV_SIGNAL};
  timer_t timer{};
  const itimerspec period{{0, nanoseconds}, {0, nanoseconds}};
  CHECK(timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0);
  CHECK(timer_settime(timer, 0, &period, nullptr) == 0);
}

}  // namespace

CASE(readable_exactly_while_events_wait) {
  const Channel channel;
  CHECK(!channel.readable());
  for (int count = 0; count < 20; ++count) with_event(channel);
  for (int count = 0; count < 20; ++count)
    CHECK_EQ(channel.expect(kAddrResolved).uid, Channel::kUid);
  CHECK(!channel.readable());
}

CASE(each_event_is_an_edge) {
  const Channel channel;
  const int epoll = epoll_create1(0);
  epoll_event event{.events = EPOLLIN | EPOLLET};
  CHECK_EQ(epoll_ctl(epoll, EPOLL_CTL_ADD, channel.fd, &event), 0);
  for (int count = 0; count < 2; ++count) {
    with_event(channel);
    CHECK_EQ(epoll_wait(epoll, &event, 1, 10000), 1);
  }
}

CASE(a_non_blocking_channel_does_not_wait) {
  const Channel channel;
  CHECK_EQ(fcntl(channel.fd, F_SETFL, O_NONBLOCK), 0);
  Event event{};
  CHECK_EQ(channel.get_event(event), EAGAIN);
  with_event(channel);
  CHECK_EQ(channel.get_event(event), 0);
  CHECK_EQ(channel.get_event(event), EAGAIN);
}

CASE(signals_lose_no_event) {
  constexpr int kEvents = 300;
  const Channel channel;
  std::vector<Id> ids(kEvents);
  for (Id& id : ids) id = channel.create();
  interrupt_every(150000);
  Event event{};
  CHECK_EQ(channel.get_event(event), EINTR);
  const std::jthread producer([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (const Id& id : ids) CHECK_EQ(id.resolve(own(99)), 0);
  });
  for (int received = 0; received < kEvents;) {
    const int error = channel.get_event(event);
    CHECK(error == 0 || error == EINTR);
    if (error == 0) ++received;
  }
  CHECK(!channel.readable());
}

CASE(a_bad_buffer_loses_no_event) {
  const Channel channel;
  const Id id = with_event(channel);
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_GET_EVENT, kUnmapped, sizeof(Event)), EFAULT);
  Event event{.ece = {7, 7}};
  CHECK_EQ(id.send(RDMA_USER_CM_CMD_GET_EVENT, address_of(event), offsetof(Event, reserved)), 0);
  CHECK_EQ(event.id, id.number);
  CHECK_EQ(event.ece.vendor_id, 7);
}

CASE(destroy_counts_read_events_and_drops_the_rest) {
  const Channel channel;
  const Id id = with_event(channel);
  channel.expect(kAddrResolved);
  CHECK_EQ(id.resolve_route(), 0);
  CHECK(channel.readable(10000));
  CHECK_EQ(id.destroy(), 1);
  CHECK(!channel.readable());
}

CASE(a_request_counts_for_its_listener) {
  Pair pair;
  pair.establish();
  CHECK_EQ(pair.listener.destroy(), 1);
  CHECK_EQ(pair.passive.destroy(), 1);
}

CASE(migration_moves_unread_events) {
  const Channel from;
  const Channel to;
  const Id id = with_event(from);
  from.expect(kAddrResolved);
  CHECK_EQ(id.resolve_route(), 0);
  CHECK(from.readable(10000));
  uint32_t events = 0;
  CHECK_EQ(migrate(to, id.number, from.fd, events), 0);
  CHECK_EQ(events, 1);
  CHECK(!from.readable());
  CHECK_EQ(to.expect(kRouteResolved).id, id.number);
  CHECK_EQ(id.connect(), EINVAL);
  CHECK_EQ(migrate(to, id.number, to.fd, events), 0);
  CHECK_EQ((Id{to.fd, id.number}).destroy(), 2);
}

CASE(migration_checks_the_old_descriptor) {
  const Channel from;
  const Channel to;
  const Id id = from.create();
  uint32_t events = 0;
  CHECK_EQ(migrate(to, id.number, 999, events), ENOENT);
  CHECK_EQ(migrate(to, id.number, STDERR_FILENO, events), EINVAL);
  CHECK_EQ(migrate(to, id.number, to.fd, events), EINVAL);
  CHECK_EQ(migrate(to, kUnknownId, from.fd, events), ENOENT);
}

CASE(a_migrated_connection_outlives_its_old_channel) {
  Pair pair;
  pair.establish();
  const Channel to;
  uint32_t events = 0;
  CHECK_EQ(migrate(to, pair.passive.number, pair.server.fd, events), 0);
  pair.server.close();
  CHECK_EQ(pair.active.disconnect(), 0);
  to.expect(kDisconnected);
}

}  // namespace cm_test
