"""Runs a command in a new network namespace in which every name resolves to 127.0.0.1.

usage: unshare --net python3 sandbox.py UNKNOWN_HOSTS ADDRESSES SILENT_PORT COMMAND...
"""

import ctypes
import signal
import socket
import subprocess
import sys
import threading

PR_SET_PDEATHSIG = 1


def answer_with_loopback(server: socket.socket, unknown_hosts: set[str]) -> None:
    while True:
        query, peer = server.recvfrom(512)
        question = query[12 : query.index(0, 12) + 5]
        host = question[1 : 1 + question[0]].decode("latin-1")
        wants_ipv4 = question[-4:-2] == b"\0\1" and host not in unknown_hosts
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([wants_ipv4]) + b"\0\0\0\0"
        record = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4\x7f\0\0\1" if wants_ipv4 else b""
        server.sendto(header + question + record, peer)


def main() -> int:
    unknown_hosts, addresses, silent_port, *command = sys.argv[1:]
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # getaddrinfo(AI_ADDRCONFIG) resolves nothing while 127.0.0.1 is the only address.
    set_up = "link set lo up\naddr add 127.0.0.2/8 dev lo\n"
    set_up += "".join(f"addr add {each} dev lo\n" for each in addresses.split(",") if each)
    subprocess.run(["ip", "-batch", "-"], input=set_up.encode(), check=True)
    names = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    names.bind(("127.0.0.1", 53))
    unknown = set(unknown_hosts.split(","))
    threading.Thread(target=answer_with_loopback, args=(names, unknown), daemon=True).start()
    # A slurmd port that never answers keeps the controller from marking the nodes unresponsive.
    with socket.create_server(("127.0.0.1", int(silent_port)), backlog=4096):
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main())
