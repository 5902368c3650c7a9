#include "vg-uverbs/base/syscall_numbers.h"

#include "vg-uverbs/base/program_memory.h"

namespace uverbscheck {

#if defined(VGA_ppc64le)

namespace {

UInt socket_call(UWord call) {
  switch (call) {
    case VKI_SYS_CONNECT:
      return __NR_connect;
    case VKI_SYS_ACCEPT:
    case VKI_SYS_ACCEPT4:
      return __NR_accept;
    case VKI_SYS_RECV:
    case VKI_SYS_RECVFROM:
      return __NR_recvfrom;
    case VKI_SYS_RECVMSG:
    case VKI_SYS_RECVMMSG:
      return __NR_recvmsg;
    default:
      return __NR_socketcall;
  }
}

UInt ipc_call(UWord call) {
  switch (call) {
    case VKI_SEMOP:
      return __NR_semop;
    case VKI_SEMTIMEDOP:
      return __NR_semtimedop;
    case VKI_MSGRCV:
      return __NR_msgrcv;
    case VKI_SHMAT:
      return __NR_shmat;
    default:
      return __NR_ipc;
  }
}

}  // namespace

UInt usual_number(UInt number, const UWord* args) {
  switch (number) {
    case __NR_socketcall:
      return socket_call(args[0]);
    case __NR_ipc:
      return ipc_call(args[0]);
    case __NR_recv:
      return __NR_recvfrom;
    case __NR_waitpid:
      return __NR_wait4;
    case __NR__newselect:
      return __NR_select;
    default:
      return number;
  }
}

UWord usual_result(UInt number, const UWord* args, UWord result) {
  if (number == __NR_ipc && args[0] == VKI_SHMAT) read_program(args[3], &result, sizeof result);
  return result;
}

#else

UInt usual_number(UInt number, const UWord* /*args*/) {
  return number;
}

UWord usual_result(UInt /*number*/, const UWord* /*args*/, UWord result) {
  return result;
}

#endif

}  // namespace uverbscheck
