#!/bin/bash
# usage: pair.sh DIRECTORY READY SERVER CLIENT
# Runs two shell commands, the second once READY holds. Leaves SIDE.{out,err,status} in DIRECTORY.
directory=$1 ready=$2

eval "exec $3" >"$directory/server.out" 2>"$directory/server.err" &
server=$!
until eval "$ready" || ! kill -0 "$server" 2>/dev/null; do
  sleep 0.02
done

(eval "exec $4") >"$directory/client.out" 2>"$directory/client.err"
status=$?
echo "$status" >"$directory/client.status"

# A server whose client failed may wait for ever, but one that is finishing gets time to.
if ((status != 0)); then
  timeout 10 tail --pid="$server" --sleep-interval=0.05 -f /dev/null || kill "$server"
fi
wait "$server"
echo "$?" >"$directory/server.status"
