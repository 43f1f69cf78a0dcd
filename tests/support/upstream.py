"""Stand-ins on loopback for GitHub and the vendors' download sites."""

import hashlib
import io
import os
import shutil
import ssl
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import ENVIRONMENT, run, write_json
from support.sample import SAMPLE


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        """A route is a body, a function of this handler, or a list of those for successive requests."""
        self.server.requests.append((self.command, self.path, self.headers))
        self.close_connection = True
        route = self.server.routes.get(self.path.split("?")[0], self.server.fallback)
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        try:
            route(self) if callable(route) else self.reply(200, route)
        except ConnectionError:
            pass

    do_POST = do_CONNECT = do_GET

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), "Connection": "close", **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        self.server.sent += len(body)


def status(code, **headers):
    return lambda handler: handler.reply(code, **headers)


def chunked(body):
    pieces = [body[at : at + 1000] for at in range(0, len(body), 1000)] + [b""]
    framed = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    return lambda handler: handler.reply(
        200, framed, Content_Length=None, Transfer_Encoding="chunked"
    )


class Server(ThreadingHTTPServer):
    """Serves `routes` until the with block ends. `certificate` is a (certificate, key) pair."""

    def __init__(self, routes=None, fallback=None, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.fallback = routes or {}, fallback or status(404)
        self.requests, self.sent = [], 0
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def paths(self):
        return [path for _, path, _ in self.requests]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def entry(name, data=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(data)
    for field, value in fields.items():
        setattr(info, field, value)
    return info, io.BytesIO(data)


def tar_of(directory=SAMPLE, top="llvm-sample", extra=(), compression="gz"):
    """The bytes of an archive of a directory; `extra` holds further entry()s."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        archive.add(directory, top)
        for info, content in extra:
            archive.addfile(info, content)
    return data.getvalue()


def umf_deb(kit):
    """The kit's UMF where Intel's package has it."""
    data = tar_of(kit / "umf", "./opt/intel/oneapi/umf/1.0", compression="xz")
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": tar_of(kit / "umf/lib"),
        "data.tar.xz": data,
    }
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(body):<10}`\n".encode()
        + body
        + b"\n" * (len(body) % 2)
        for name, body in members.items()
    )


def pin(server, path, body):
    server.routes[path] = body
    return {"url": server.url + path, "sha256": sha256(body)}


def pinned_manifest(server, kit, source=None, path="manifest.json"):
    """Pins oneAPI 2025.3's source, CUDA and UMF to the sample and the kit on `server`."""
    return write_json(
        Path(path),
        {
            "items": [{"backend": "cuda", "oneapi_version": "2025.3"}],
            "mends": {"off": ["all"]},
            "releases": {
                "2025.3": {
                    "source": {
                        "tag": "v0.1.0",
                        **(source or pin(server, "/llvm.tar.gz", tar_of())),
                    },
                    "umf": pin(server, "/umf.deb", umf_deb(kit)),
                }
            },
            "toolchain": {
                "cuda": {
                    "archives": [
                        pin(
                            server,
                            "/cuda.tar.xz",
                            tar_of(kit / "cuda", "cuda-archive", compression="xz"),
                        )
                    ]
                }
            },
        },
    )


def commit_all(directory):
    """Makes a directory a repository that allows what GitHub allows. Returns the commit."""
    git = [
        "git",
        "-C",
        directory,
        "-c",
        "user.name=urpack tests",
        "-c",
        "user.email=tests@urpack.invalid",
    ]
    for words in (
        "init -q",
        "add -A",
        "-c gc.auto=0 commit -qm sample",
        "tag v0.1.0",
        "config uploadpack.allowFilter true",
        "config uploadpack.allowAnySHA1InWant true",
    ):
        run(*git, *words.split())
    return run(*git, "rev-parse", "HEAD").stdout.strip()


def git_backend(parent):
    """A fallback route that serves the repositories in `parent` through git's own HTTP backend."""

    def serve(handler):
        path, _, query = handler.path.partition("?")
        headers = handler.headers
        answer = subprocess.run(
            ["git", "http-backend"],
            input=handler.rfile.read(int(headers.get("Content-Length", 0))),
            capture_output=True,
            env={
                **ENVIRONMENT,
                "GIT_PROJECT_ROOT": str(parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "REQUEST_METHOD": handler.command,
                "CONTENT_TYPE": headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
                "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            },
        ).stdout
        head, _, body = answer.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        handler.reply(
            int(fields.get("Status", "200").split()[0]),
            body,
            Content_Type=fields.get("Content-Type"),
        )

    return serve


def path_with_only(directory, *programs):
    """A PATH on which nothing else is installed."""
    os.makedirs(directory)
    for program in programs:
        Path(directory, program).symlink_to(shutil.which(program, path=ENVIRONMENT["PATH"]))
    return str(Path(directory).absolute())
