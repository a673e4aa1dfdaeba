"""Servers on 127.0.0.1 for remote.py: a proxy that counts and fails, and one for plain files."""

import contextlib
import datetime
import http.client
import ipaddress
import re
import ssl
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOST = "127.0.0.1"


@dataclass
class Request:
    """What a client sent. The headers' names are in lower case."""

    method: str
    target: str
    headers: dict[str, str]
    body: bytes


@dataclass
class Answer:
    """What a server sends."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    is_chunked: bool = False


Responder = Callable[[Request], Answer | None]


class Server(ThreadingHTTPServer):
    """Answers with `fault` if that has an answer, and else with `respond`."""

    request_queue_size = 64

    def __init__(self, respond: Callable[[Request], Answer], pem: Path | None = None) -> None:
        """Start on a free port, with TLS if there is a certificate."""
        super().__init__((HOST, 0), Handler)
        self.respond = respond
        self.fault: Responder = lambda _: None
        self.log: list[tuple[Request, int]] = []
        self.url = f"{'https' if pem else 'http'}://{HOST}:{self.server_port}"
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def traffic(self) -> tuple[int, int]:
        """Return the requests and the bytes of their answers since the last call."""
        log, self.log = self.log, []
        return len(log), sum(size for _, size in log)


class Handler(BaseHTTPRequestHandler):
    """Hands every request to its `Server`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        """Serve a connection, which a client may drop at any time."""
        with contextlib.suppress(OSError):
            super().handle()

    def serve(self) -> None:
        """Answer one request."""
        size = int(self.headers.get("content-length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(size))
        if len(request.body) < size:
            raise ConnectionError
        answer = self.server.fault(request) or self.server.respond(request)
        body = b"" if self.command == "HEAD" else answer.body
        self.server.log.append((request, len(body)))
        self.send_response_only(answer.status)
        length = {"content-length": str(len(answer.body))}
        if body and answer.is_chunked:
            length = {"transfer-encoding": "chunked"}
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        for name, value in (length | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *_: object) -> None:
        """Stay quiet."""


def forward(port: int, request: Request) -> Answer:
    """Ask the S3 server. The XML interface of GCS is that of S3, but for who may use it."""
    headers = dict(request.headers)
    if headers["authorization"].startswith("Bearer "):
        scope = "Credential=dummy/20240101/us-east-1/s3/aws4_request"
        headers["authorization"] = f"AWS4-HMAC-SHA256 {scope}, SignedHeaders=host, Signature=0"
    connection = http.client.HTTPConnection(HOST, port)
    connection.request(request.method, request.target, request.body, headers)
    with connection.getresponse() as response:
        kept = {name.lower(): value for name, value in response.getheaders()}
        for name in ("connection", "transfer-encoding"):
            kept.pop(name, None)
        if "etag" in kept:
            kept["x-goog-generation"] = "1"
        return Answer(response.status, response.read(), kept)


class Files:
    """Serves byte ranges, and takes uploads as Azure's blob service does."""

    def __init__(self) -> None:
        """Start without files."""
        self.files: dict[str, bytes] = {}
        self.blocks: dict[str, bytes] = {}

    def __call__(self, request: Request) -> Answer:
        """Answer. `If-Match` is ignored, as simple servers do."""
        url = urlsplit(request.target)
        query = parse_qs(url.query)
        if request.method == "PUT":
            if query.get("comp") == ["block"]:
                self.blocks[query["blockid"][0]] = request.body
            elif query.get("comp") == ["blocklist"]:
                names = re.findall("<Uncommitted>(.*?)<", request.body.decode())
                self.files[url.path] = b"".join(self.blocks.pop(name) for name in names)
            else:
                self.files[url.path] = request.body
            return Answer(201, headers={"etag": '"new"'})
        if (file := self.files.get(url.path)) is None:
            return Answer(404)
        headers = {
            "etag": f'"{zlib.crc32(file[-9999:])}"',
            "last-modified": "Mon, 01 Jan 2024 00:00:00 GMT",
        }
        if "range" not in request.headers:
            return Answer(200, file, headers)
        first, last = request.headers["range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, len(file) - int(last))
        body = file[start : int(last) + 1 if first else None]
        headers["content-range"] = f"bytes {start}-{start + len(body) - 1}/{len(file)}"
        return Answer(206, body, headers) if body else Answer(416)


def write_certificate(path: Path) -> None:
    """Write a new key and a certificate of its own for `HOST`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, HOST)])
    day = datetime.timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(HOST))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
