"""Two workers inside a new network namespace: `unshare -rn python cluster.py COMMAND...`.

`{index}` in the command stands for the worker's number. With no command, it only shows that such a namespace works.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

GET_FLAGS, SET_FLAGS, UP = 0x8913, 0x8914, 1
REQUEST = struct.Struct("16sh22x")
ADDRESSES = ["127.0.0.1:2221", "127.0.0.1:2222"]

with socket.socket() as handle:
    for _, name in socket.if_nameindex():
        if REQUEST.unpack(fcntl.ioctl(handle, GET_FLAGS, REQUEST.pack(name.encode(), 0)))[1] & UP:
            sys.exit(f"{name} is up, so this is no new namespace, and workers would listen on it")
    fcntl.ioctl(handle, SET_FLAGS, REQUEST.pack(b"lo", UP))

workers = []
for index in range(len(ADDRESSES) if sys.argv[1:] else 0):
    config = json.dumps({"cluster": {"worker": ADDRESSES}, "task": {"type": "worker", "index": index}})
    command = [part.format(index=index) for part in sys.argv[1:]]
    workers.append(subprocess.Popen(command, env=os.environ | {"TF_CONFIG": config}))
try:
    sys.exit(any(worker.wait(timeout=900) for worker in workers))
finally:
    for worker in workers:
        worker.kill()
