"""Import everything once, and fork a process for each client."""

import gc
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module

_LIBRARIES = ["alembic.command", "alembic.config", "httpx", "scrapy.cmdline", "scrapy.core.downloader.handlers.http11"]
_DEPRECATED = ["scrapy.extensions.statsmailer"]
_PACKAGES = ["scrapy.commands", "scrapy.downloadermiddlewares", "scrapy.extensions", "zedbot_scrapy"]


def preload():
    for name in _LIBRARIES:
        import_module(name)
    for package in map(import_module, _PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if ".migrations." not in module.name and module.name not in _DEPRECATED:
                import_module(module.name)
    assert "twisted.internet.reactor" not in sys.modules, "Each process must install a reactor of its own."
    compile_patterns()
    open_a_database()
    gc.freeze()
    gc.set_threshold(10_000)


def compile_patterns():
    """They are built from the word lists on first use."""
    from zedbot_scrapy import extract
    from zedbot_scrapy.demo.server import DemoShop

    shop = DemoShop()
    shop.server_close()
    for path in ("/", "/product/item-1", "/product/item-4", "/product/item-7"):
        for wrapper in ("demo", None):
            extract(shop.reply(path).body, shop.url + path, wrapper)


def open_a_database():
    from zedbot_scrapy.store.database import Database

    with tempfile.TemporaryDirectory() as folder:
        Database(f"sqlite:///{folder}/first.db").close()


def reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def next_client(listener):
    """Returns only in a new process."""
    signal.signal(signal.SIGCHLD, reap)
    while True:
        client, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return client
        client.close()


def supervise(pid, client, messages):
    def relay_signals():
        with suppress(OSError):
            while number := messages.read(1):
                os.kill(pid, number[0])
            os.kill(pid, signal.SIGKILL)  # The client was killed.

    threading.Thread(target=relay_signals, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(OSError):
        client.sendall(b"%d" % status)
    os._exit(0)


def become(arguments, folder, environment, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # The old objects remember what kind of file they were opened on.
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    match arguments:
        case ["-m", module, *rest] | ["-P", "-m", module, *rest]:
            sys.path[:0] = [folder] if arguments[0] == "-m" else []
            sys.argv[:] = [module, *rest]
            sys.modules.pop(module, None)
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv[:] = arguments
            runpy.run_path(script, run_name="__main__")


def main():
    sys.executable, listener = sys.argv[1], socket.socket(fileno=int(sys.argv[2]))
    select.select([listener], [], [])  # Many runs of a few tests never need it.
    preload()
    client = next_client(listener)
    streams, messages = socket.recv_fds(client, 1, 3)[1], client.makefile("rb")
    arguments, folder, environment = marshal.load(messages)
    if pid := os.fork():
        supervise(pid, client, messages)
    messages.close()
    client.close()
    become(arguments, folder, environment, streams)


main()
