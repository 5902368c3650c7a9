<?xml version="1.0"?>

<valgrindoutput>

<protocolversion>5</protocolversion>
<protocoltool>memcheck</protocoltool>

<preamble>
  <line>Memcheck, a memory error detector</line>
  <line>Copyright (C) 2002-2024, and GNU GPL'd, by Julian Seward et al.</line>
  <line>Using Valgrind-3.25.1 and LibVEX; rerun with -h for copyright info</line>
  <line>Command: ./sample</line>
</preamble>

<pid>477</pid>
<ppid>470</ppid>
<tool>memcheck</tool>

<args>
  <vargv>
    <exe>/opt/valgrind/bin/valgrind</exe>
    <arg>--xml=yes</arg>
    <arg>--track-fds=yes</arg>
    <arg>--xml-file=log.xml</arg>
  </vargv>
  <argv>
    <exe>./sample</exe>
  </argv>
</args>

<status>
  <state>RUNNING</state>
  <time>00:00:00:00.023 </time>
</status>

<error>
  <unique>0x0</unique>
  <tid>1</tid>
  <threadname>worker<1>&</threadname>
  <kind>SyscallParam</kind>
  <what>Syscall param write(buf) points to uninitialised byte(s)</what>
  <stack>
    <frame>
      <ip>0x4963A70</ip>
      <obj>/usr/lib/x86_64-linux-gnu/libc.so.6</obj>
      <fn>write</fn>
      <dir>./io/../sysdeps/unix/sysv/linux</dir>
      <file>write.c</file>
      <line>26</line>
    </frame>
    <frame>
      <ip>0x40011A2</ip>
      <obj>/src/sample</obj>
      <fn>send_unset_bytes</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>8</line>
    </frame>
    <frame>
      <ip>0x40011F9</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>14</line>
    </frame>
  </stack>
  <auxwhat>Address 0x4a50040 is 0 bytes inside a block of size 8 alloc'd</auxwhat>
  <stack>
    <frame>
      <ip>0x4847714</ip>
      <obj>/opt/valgrind/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
      <dir>/usr/local/src/conda/valgrind-3.25.1/coregrind/m_replacemalloc</dir>
      <file>vg_replace_malloc.c</file>
      <line>446</line>
    </frame>
    <frame>
      <ip>0x400118D</ip>
      <obj>/src/sample</obj>
      <fn>send_unset_bytes</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>8</line>
    </frame>
    <frame>
      <ip>0x40011F9</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>14</line>
    </frame>
  </stack>
</error>

<error>
  <unique>0x3</unique>
  <tid>1</tid>
  <threadname>worker<1>&</threadname>
  <kind>FdBadClose</kind>
  <fd>3</fd>
  <path>a<&b</path>
  <what>File descriptor 3: a<&b is already closed</what>
  <stack>
    <frame>
      <ip>0x4964110</ip>
      <obj>/usr/lib/x86_64-linux-gnu/libc.so.6</obj>
      <fn>close</fn>
      <dir>./io/../sysdeps/unix/sysv/linux</dir>
      <file>close.c</file>
      <line>27</line>
    </frame>
    <frame>
      <ip>0x4001217</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>16</line>
    </frame>
  </stack>
  <auxwhat>Previously closed</auxwhat>
  <stack>
    <frame>
      <ip>0x4964110</ip>
      <obj>/usr/lib/x86_64-linux-gnu/libc.so.6</obj>
      <fn>close</fn>
      <dir>./io/../sysdeps/unix/sysv/linux</dir>
      <file>close.c</file>
      <line>27</line>
    </frame>
    <frame>
      <ip>0x400120D</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>15</line>
    </frame>
  </stack>
  <auxwhat>Originally opened</auxwhat>
  <stack>
    <frame>
      <ip>0x4963731</ip>
      <obj>/usr/lib/x86_64-linux-gnu/libc.so.6</obj>
      <fn>open</fn>
      <dir>./io/../sysdeps/unix/sysv/linux</dir>
      <file>open64.c</file>
      <line>41</line>
    </frame>
    <frame>
      <ip>0x40011E3</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>13</line>
    </frame>
  </stack>
</error>

<status>
  <state>FINISHED</state>
  <time>00:00:00:00.339 </time>
</status>

<error>
  <unique>0x4</unique>
  <tid>1</tid>
  <threadname>worker<1>&</threadname>
  <kind>Leak_DefinitelyLost</kind>
  <xwhat>
    <text>24 bytes in 3 blocks are definitely lost in loss record 1 of 1</text>
    <leakedbytes>24</leakedbytes>
    <leakedblocks>3</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x4847714</ip>
      <obj>/opt/valgrind/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
      <dir>/usr/local/src/conda/valgrind-3.25.1/coregrind/m_replacemalloc</dir>
      <file>vg_replace_malloc.c</file>
      <line>446</line>
    </frame>
    <frame>
      <ip>0x400118D</ip>
      <obj>/src/sample</obj>
      <fn>send_unset_bytes</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>8</line>
    </frame>
    <frame>
      <ip>0x40011F9</ip>
      <obj>/src/sample</obj>
      <fn>main</fn>
      <dir>/src</dir>
      <file>sample.c</file>
      <line>14</line>
    </frame>
  </stack>
</error>

<errorcounts>
  <pair>
    <count>1</count>
    <unique>0x3</unique>
  </pair>
  <pair>
    <count>3</count>
    <unique>0x0</unique>
  </pair>
</errorcounts>

<suppcounts>
</suppcounts>

</valgrindoutput>

