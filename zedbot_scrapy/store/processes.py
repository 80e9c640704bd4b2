"""Name a process so that others can tell whether it has died."""

import os
import socket


def process_name(pid: int | None = None) -> str:
    """Return the host and the id of a process on this machine: by default, this one."""
    return f"{socket.gethostname()} {pid or os.getpid()}"


def is_known_dead(name: str) -> bool:
    """Only a process on this machine can be known to be dead. Any words after the name are ignored."""
    host, pid = name.split()[:2]
    if host != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
