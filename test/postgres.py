"""A throw-away PostgreSQL server on loopback, and a relay that can cut or freeze its clients."""

import itertools
import os
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from support import unavailable

try:
    import psycopg
except ImportError:
    unavailable("needs psycopg: install the extra 'fleet'")

PASSWORD = "s3cret-pw"


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not (found := [path for path in found if path]):
        unavailable("needs PostgreSQL: apt install postgresql")
    return Path(found[0]).parent


class Postgres:
    """`url(new_database())` is a value for gallery_server."""

    def __init__(self, folder):
        self._folder, self._numbers = folder, itertools.count()
        # PostgreSQL refuses to run as root. In a user namespace, root has another number.
        as_user = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
        self._prefix = as_user if os.getuid() == 0 else []
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        options = ["-U", "admin", "--pwfile", folder / "password", "-A", "password", "-E", "UTF8"]
        initdb = [*self._prefix, _programs() / "initdb", "--no-sync", "--no-locale", *options]
        subprocess.run([*initdb, folder / "data"], check=True, capture_output=True)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "fsync": "off"}
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [*self._prefix, _programs() / "postgres", "-D", self._folder / "data", "-k", ""]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen([*command, *options], stdout=log, stderr=log)
        while not self._answers():
            time.sleep(0.02)

    def stop(self):
        """At once, as in a crash."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def new_database(self, template="template0"):
        name = f"faces_{next(self._numbers)}"
        self.execute("postgres", f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def url(self, database, user="admin", port=None):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def execute(self, database, statement):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return self.execute("postgres", "SELECT 1")
        return False


class Relay:
    """Passes connections on to a local port. While `state` is "cut" or "frozen", it does not."""

    def __init__(self, port):
        self._target, self.state = ("127.0.0.1", port), "open"
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "cut"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._pass_on, args=[client], daemon=True).start()

    def _pass_on(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.state != "cut":
                for end in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := end.recv(1 << 16)) or self.state == "cut":
                        return
                    if self.state == "open":
                        (server if end is client else client).sendall(data)
