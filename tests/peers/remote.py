"""Check the commands on URLs, against moto's S3 server and the servers of servers.py.

    cargo build --bin parqodec
    python3 tests/peers/remote.py target/debug/parqodec [CHECK...]

Every command gets an environment of its own, with dummy keys and endpoints on 127.0.0.1.
"""

import base64
import functools
import gzip
import io
import logging
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import boto3
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from moto.server import ThreadedMotoServer

from servers import HOST, Answer, Files, Request, Responder, Server, forward, write_certificate

ROWS, COLUMNS = 600_000, 6
# Every key and token has this in it.
SECRET = "hush0hush0"


def expect(condition: object, what: object) -> None:
    """Stop unless `condition` holds."""
    if not condition:
        raise AssertionError(what)


def encode(table: pa.Table, **options: object) -> bytes:
    """Return `table` as pyarrow writes it without compression."""
    sink = io.BytesIO()
    pq.write_table(table, sink, compression="none", use_dictionary=False, **options)
    return sink.getvalue()


class Rig:
    """The servers, a file that all of them have as `data/in`, and the command."""

    def __init__(self, program: str, directory: Path) -> None:
        """Start the servers."""
        self.program, self.directory = Path(program).resolve(), directory
        # moto logs every request, and a traceback for a part whose upload is aborted under it.
        logging.disable(logging.ERROR)
        self.moto = ThreadedMotoServer(HOST, 0, verbose=False)
        self.moto.start()
        _, port = self.moto.get_host_and_port()
        self.s3 = boto3.client(
            "s3",
            endpoint_url=f"http://{HOST}:{port}",
            region_name="us-east-1",
            aws_access_key_id="dummy",
            aws_secret_access_key=SECRET,
        )
        self.proxy, self.files = Server(functools.partial(forward, port)), Files()
        write_certificate(directory / "pem")
        self.web, self.tls = Server(self.files), Server(self.files, directory / "pem")
        self.environment = {
            "AWS_ENDPOINT_URL": self.proxy.url,
            "AWS_ACCESS_KEY_ID": f"id{SECRET}",
            "AWS_SECRET_ACCESS_KEY": f"key{SECRET}",
            "AWS_SESSION_TOKEN": f"token+/{SECRET}",
            "GOOGLE_BASE_URL": self.proxy.url,
            "GOOGLE_BEARER_TOKEN": SECRET,
            "AZURE_STORAGE_ENDPOINT": self.web.url,
            "AZURE_STORAGE_ACCOUNT_NAME": "dummy",
            "AZURE_STORAGE_SAS_KEY": f"sv=1&sig={SECRET}",
            "SSL_CERT_FILE": str(directory / "pem"),
        }
        self.table = pa.table({f"c{n}": np.arange(ROWS) * (n + 1) for n in range(COLUMNS)})
        self.file = encode(
            self.table, row_group_size=150_000, max_rows_per_page=2000, write_page_index=True
        )
        self.s3.create_bucket(Bucket="data")
        self.put("in", self.file)
        self.put("small", encode(self.table.slice(0, 5)))

    def put(self, key: str, file: bytes) -> None:
        """Give `file` to every server, and to the directory."""
        self.s3.put_object(Bucket="data", Key=key, Body=file)
        self.files.files[f"/data/{key}"] = file
        (self.directory / key).write_bytes(file)

    def get(self, key: str) -> bytes:
        """Return what boto3 reads."""
        return bytes(self.s3.get_object(Bucket="data", Key=key)["Body"].read())

    def start(self, *arguments: str, **settings: str) -> subprocess.Popen[str]:
        """Start a command."""
        return subprocess.Popen(
            [self.program, *arguments],
            env=self.environment | settings,
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments: str, code: int = 0, error: str = "", **settings: str) -> str:
        """Return the output of a command that must end with `code` and `error`, and no secret."""
        process = self.start(*arguments, **settings)
        out, errors = process.communicate(timeout=120)
        expect(process.returncode == code and error in errors, (arguments, errors))
        expect(SECRET not in out + errors and "panicked" not in errors, (arguments, errors))
        return out

    def expect_no_trace(self, key: str) -> None:
        """Check that there is neither an object nor an open upload."""
        expect("Contents" not in self.s3.list_objects_v2(Bucket="data", Prefix=key), "an object")
        expect("Uploads" not in self.s3.list_multipart_uploads(Bucket="data"), "an open upload")


def refusal(status: int, code: str) -> Answer:
    """Return an error as the stores word it."""
    return Answer(status, f"<Error><Code>{code}</Code></Error>".encode())


def on(method: str, respond: Responder) -> Responder:
    """Return a fault that leaves the requests of other methods alone."""
    return lambda request: respond(request) if request.method == method else None


def to(url: str, status: int = 307) -> Responder:
    """Return a fault that redirects every request to `url`."""
    return lambda _: Answer(status, headers={"location": url})


def reads(rig: Rig) -> None:
    """Every kind of URL gives the rows of the local file, and opens in one request or two."""
    rig.put("wide", encode(pa.table({f"c{n}": [n] for n in range(3000)})))
    query = ("--where", "c0 IN (7, 333333)", "--format=csv")
    for server, root, requests in [
        (rig.proxy, "s3://data", (1, 2)),
        (rig.proxy, "gs://data", (1, 2)),
        (rig.web, "az://data", (2, 2)),
        (rig.web, f"{rig.web.url}/data", (1, 2)),
        (rig.tls, f"{rig.tls.url}/data", (1, 2)),
    ]:
        expect(rig.run("cat", f"{root}/in", *query) == rig.run("cat", "in", *query), root)
        for key, count in zip(("in", "wide"), requests, strict=True):
            server.traffic()
            expect(rig.run("schema", f"{root}/{key}") == rig.run("schema", key), root)
            expect(server.traffic()[0] == count, f"the requests to open {root}/{key}")
        rig.run("schema", f"{root}/absent", code=1, error="not found")
    rig.put("empty", b"")
    for root in ("s3://data", f"{rig.web.url}/data"):
        rig.run("schema", f"{root}/empty", code=1, error="it is empty")


def traffic(rig: Rig) -> None:
    """Commands fetch little more than they need, in few requests."""
    rig.put("groups", encode(rig.table.slice(0, 100_000), row_group_size=100))
    for command, most_requests, most_share in [
        ("scan in", 9, 1.0),
        ("scan in --memory=32MiB --threads=2", 280, 1.2),
        ("verify in --column=c5", 12, 0.22),
        ("cat in --column=c3 --format=csv", 5, 0.18),
        ("cat in --limit=10", 14, 0.03),
        ("cat in --where=c0=400000", 12, 0.02),
        ("count in --where=c0=400000", 4, 0.01),
        ("rewrite in -o copy --force", 16, 1.0),
        ("scan groups", 5, 1.0),
        ("cat groups --where=c1=1998 --format=csv", 6, 0.2),
        ("cat groups --where=c1<>1998 --column=c0 --format=csv", 20, 1.0),
    ]:
        name, key, *options = command.split()
        rig.web.traffic()
        rig.run(name, f"{rig.web.url}/data/{key}", *options)
        requests, size = rig.web.traffic()
        share = size / len(rig.files.files[f"/data/{key}"])
        print(f"  {command}: {requests} requests, {share:.1%} of the file")
        expect(requests <= most_requests and share <= most_share, command)

    together = threading.Barrier(4, timeout=30)

    def meet(request: Request) -> None:
        if not request.headers["range"].startswith("bytes=-"):
            together.wait()

    # No range is answered until those of all four row groups have been asked for.
    rig.web.fault = meet
    rig.run("scan", f"{rig.web.url}/data/in", "--column=c2", "--threads=1")


def writes(rig: Rig) -> None:
    """What we upload, in several parts or one, is what pyarrow reads."""
    for scheme in ("s3", "gs", "az"):
        key = f"{scheme}/k=a%2Fb/é x"
        rig.run("rewrite", "s3://data/in", "-o", f"{scheme}://data/{key}")
        if scheme == "az":
            file = next(file for name, file in rig.files.files.items() if "/az/" in name)
        else:
            file, tag = rig.get(key), rig.s3.head_object(Bucket="data", Key=key)["ETag"]
            expect(tag.endswith('-4"'), f"{tag} is not that of four parts")
        expect(pq.read_table(io.BytesIO(file)).equals(rig.table), scheme)
        rig.run("rewrite", "in", "-o", f"{scheme}://data/{key}", code=2, error="pass --force")

    rig.run("rewrite", "small", "-o", "s3://data/out")
    rig.run("salvage", "s3://data/small", "-o", "s3://data/out", "--column=c1", "--force")
    expect(pq.read_table(io.BytesIO(rig.get("out")))["c1"].to_pylist() == [0, 2, 4, 6, 8], "out")
    rig.run("rewrite", "s3://data/out", "-o", "s3a://data/out", "--force", code=2, error="is the")
    rig.run("rewrite", "small", "-o", f"{rig.web.url}/data/x", code=1, error="cannot be written")
    rig.run("generate", "-o", "s3://data/cases", "--count=1")
    expect(rig.get("cases/0.parquet").startswith(b"PAR1"), "a generated file")


def failed_uploads(rig: Rig) -> None:
    """A refused part, a refused completion, a bad input or Ctrl-C leaves nothing."""
    for mark, method in [("partNumber=2", "PUT"), ("uploadId", "POST")]:

        def refuse(request: Request, mark: str = mark, method: str = method) -> Answer | None:
            return Answer(403) if mark in request.target and request.method == method else None

        rig.proxy.fault = refuse
        rig.run("rewrite", "in", "-o", "s3://data/failed", code=1, error="cannot write: access")
        rig.expect_no_trace("failed")

    rig.proxy.fault = lambda _: None
    last = pq.read_metadata(io.BytesIO(rig.file)).row_group(3).column(0).data_page_offset
    (rig.directory / "bad").write_bytes(rig.file[:last] + b"\xff" * 99 + rig.file[last + 99 :])
    rig.proxy.traffic()
    rig.run("rewrite", "bad", "-o", "s3://data/failed", code=1, error="row group 3")
    expect(any(request.method == "DELETE" for request, _ in rig.proxy.log), "no abort")
    rig.expect_no_trace("failed")

    reached, released = threading.Event(), threading.Event()

    def hold(request: Request) -> Answer | None:
        if "partNumber=2" not in request.target:
            return None
        reached.set()
        released.wait()
        return Answer(403)

    rig.proxy.fault = hold
    # A shell has its background jobs ignore Ctrl-C, and a child would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = rig.start("rewrite", "in", "-o", "s3://data/failed")
    expect(reached.wait(60), "no second part")
    process.send_signal(signal.SIGINT)
    expect(process.communicate(timeout=60) == ("", "") and process.returncode == 130, "Ctrl-C")
    rig.expect_no_trace("failed")
    released.set()


def refused_writes(rig: Rig) -> None:
    """No refusal leads to an overwritten object, and each has its own message."""
    command = ("rewrite", "small", "-o", "s3://data/raced")
    for answer, has_rival, code, error in [
        (refusal(400, "RequestTimeout"), True, 1, "400 Bad Request (RequestTimeout)"),
        (refusal(400, "NotImplemented"), True, 2, "pass --force"),
        (refusal(412, "PreconditionFailed"), True, 2, "pass --force"),
        (refusal(409, "OperationAborted"), True, 1, "409 Conflict (OperationAborted)"),
        (Answer(501), False, 0, ""),
    ]:

        def race(at: Request, answer: Answer = answer, rival: bool = has_rival) -> Answer | None:
            if rival:
                rig.put("raced", b"theirs")
            return answer if "if-none-match" in at.headers else None

        rig.proxy.fault = on("PUT", race)
        rig.run(*command, code=code, error=error)
        expect(rig.get("raced").startswith(b"theirs" if has_rival else b"PAR1"), answer)
        rig.s3.delete_object(Bucket="data", Key="raced")

    rig.proxy.fault = on("PUT", lambda _: refusal(409, "OperationAborted"))
    rig.run(*command, "--force", code=1, error="409 Conflict (OperationAborted)\n")
    rig.proxy.fault = on("PUT", lambda _: refusal(412, "LeaseIdMissing"))
    rig.run(*command, "--force", code=1, error="412 Precondition Failed (LeaseIdMissing)\n")
    rig.proxy.fault = on("HEAD", lambda _: Answer(403))
    error = f"object failed: access denied: {rig.proxy.url} answered 403 Forbidden; --force skips"
    rig.run(*command, code=1, error=error)
    rig.run(*command, "--force")

    rig.proxy.fault = lambda at: Answer(403) if "uploadId" in at.target else None
    rig.run("rewrite", "in", "-o", "s3://data/left", code=1, error="parts could not be removed")
    (left,) = rig.s3.list_multipart_uploads(Bucket="data")["Uploads"]
    rig.s3.abort_multipart_upload(Bucket="data", Key="left", UploadId=left["UploadId"])


def lost_answers(rig: Rig) -> None:
    """An object that appears is a success, even if the answer that says so is lost."""

    def lose(server: Server, method: str, mark: str, then: Answer) -> None:
        is_first = iter([True])

        def fault(request: Request) -> Answer | None:
            if mark not in request.target:
                return None
            if not next(is_first, False):
                return then
            server.respond(request)
            return Answer(504)

        server.fault = on(method, fault)

    lose(rig.proxy, "PUT", "", Answer(412))
    rig.run("rewrite", "small", "-o", "s3://data/lost")
    lose(rig.proxy, "POST", "uploadId", refusal(404, "NoSuchUpload"))
    rig.run("rewrite", "in", "-o", "s3://data/lost", "--force")
    expect(pq.read_table(io.BytesIO(rig.get("lost"))).equals(rig.table), "the new object")

    # The object of an earlier run is not taken for ours, nor one without attributes.
    answers = [Answer(403), Answer(500)]
    rig.proxy.fault = on("PUT", lambda _: answers.pop())
    rig.run("rewrite", "small", "-o", "s3://data/lost", "--force", code=1, error="may have been")
    lose(rig.web, "PUT", "", refusal(409, "BlobAlreadyExists"))
    rig.run("rewrite", "small", "-o", "az://data/lost", code=1, error="may have been written")


def aliases(rig: Rig) -> None:
    """The input is not replaced when it is read through another kind of URL."""
    file, url = rig.get("small"), f"{rig.web.url}/data"
    rig.put("same", file)
    rig.put("unlike", file + b" ")
    for name, output in [(f"{url}/same", "az://data/same"), ("gs://data/same", "s3://data/same")]:
        rig.run("rewrite", name, "-o", output, "--force", code=2, error="may be the input")
    rig.run("rewrite", f"{url}/same", "-o", "az://data/unlike", "--force")
    rig.web.fault = on("HEAD", lambda _: Answer(403))
    rig.run("rewrite", f"{url}/same", "-o", "az://data/same", "--force", code=2, error="may be the")
    rig.run("rewrite", f"{url}/same", "-o", "az://data/unlike", "--force")
    expect(rig.get("same") == rig.files.files["/data/same"] == file, "the input")
    # Within a service the key decides, so a copy can be replaced.
    rig.run("rewrite", "s3://data/small", "-o", "s3://data/same", "--force")

    # This endpoint serves one bucket, whatever a URL calls it.
    hosted = {"AWS_VIRTUAL_HOSTED_STYLE_REQUEST": "true", "AWS_ENDPOINT_URL": url}
    rig.web.fault = lambda _: None
    expect(rig.run("count", "s3://data/same", code=0, **hosted) == "5\n", "its own bucket")
    for bucket, error in [("other", "must name the bucket"), ("127", "may be the input")]:
        command = ("rewrite", "s3://data/same", "-o", f"s3://{bucket}/same", "--force")
        rig.run(*command, "--compression=gzip", code=2, error=error, **hosted)
    expect(rig.files.files["/data/same"] == file, "the input")

    def later(request: Request) -> Answer:
        answer = rig.files(request)
        if request.target.startswith("/copy/"):
            answer.headers["last-modified"] = "Tue, 02 Jan 2024 00:00:00 GMT"
        return answer

    rig.web.fault, rig.files.files["/copy/same"] = later, file
    rig.run("rewrite", "az://data/same", "-o", "az://copy/same", "--force", "--compression=gzip")
    expect(rig.files.files["/copy/same"] != file, "a copy in another bucket")


def folders(rig: Rig) -> None:
    """A prefix reads as a folder, and no request is made for a partition that cannot match."""
    objects = {"": b"", "k=1/": b"", "k=3/": b"", "_SUCCESS": b""}
    for key, value in [("k=1", 1), ("k=a%2Fb", 2), ("k=__HIVE_DEFAULT_PARTITION__", 3)]:
        objects[f"{key}/part.0.parquet"] = encode(pa.table({"x": [value]}))
    for name, file in objects.items():
        rig.s3.put_object(Bucket="data", Key=f"table/{name}", Body=file)
    for name in ("s3://data/table", "s3://data/table/", "s3://data/table/*/part.*"):
        expect(rig.run("cat", name, "--format=csv") == "x,k\n1,1\n3,\n2,a/b\n", name)
    expect("passed over" not in rig.start("count", "s3://data/table").communicate()[1], "a marker")
    rig.proxy.traffic()
    expect(rig.run("count", "s3://data/table/", "--where=k = 'a/b' AND x > 0") == "1\n", "count")
    opened = [at.target for at, _ in rig.proxy.log if "part.0" in at.target]
    expect(len(opened) == 1 and "2Fb" in opened[0], opened)
    rig.run("cat", "s3://data/tab", code=1, error="s3://data/tab: not found")
    rig.run("cat", "s3://data/table/*.csv", code=1, error="no file matches")
    url = f"{rig.web.url}/data"
    expect(rig.run("count", f"{url}/small?sig={SECRET}", "small") == "10\n", "several")
    rig.run("count", "small", f"{url}/absent?sig={SECRET}", code=1, error="absent?***: not found")


def slow_faults(rig: Rig) -> None:
    """A request that fails after some seconds is tried again."""
    waiting = {"GET", "PUT"}

    def fail_once(request: Request) -> Answer | None:
        if request.method not in waiting:
            return None
        waiting.remove(request.method)
        time.sleep(4.2)
        return refusal(503, "SlowDown")

    rig.proxy.fault = fail_once
    rig.run("rewrite", "s3://data/small", "-o", "s3://data/slow")
    expect(not waiting and rig.get("slow").startswith(b"PAR1"), waiting)


def failed_reads(rig: Rig) -> None:
    """Passing faults are tried again, and lasting ones are clear errors."""
    faults = [Answer(503), Answer(500)]
    rig.proxy.fault = lambda _: faults.pop() if faults else None
    rig.run("schema", "s3://data/small")

    other = encode(rig.table.slice(1, 50_000))
    for server, root in [(rig.proxy, "s3://data"), (rig.web, f"{rig.web.url}/data")]:
        rig.put("moving", encode(rig.table.slice(0, 50_000)))
        server.fault = lambda at: None if "=-" in at.headers["range"] else rig.put("moving", other)
        rig.run("scan", f"{root}/moving", "--column=c0", code=1, error="was replaced")

    rig.web.fault = lambda _: Answer(200, rig.files.files["/data/moving"])
    rig.run("schema", f"{rig.web.url}/data/in", code=1, error="does not serve byte ranges")
    (rig.directory / "other").mkdir()
    write_certificate(rig.directory / "other/pem")
    untrusted = {"SSL_CERT_FILE": "other/pem"}
    rig.run("schema", f"{rig.tls.url}/data/in", code=1, error="certificate", **untrusted)
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        url = f"http://{HOST}:{closed.getsockname()[1]}"
        rig.run("schema", "s3://data/in", code=1, error=f"cannot reach {url}", AWS_ENDPOINT_URL=url)
        rig.run("schema", f"{url}/in?sig={SECRET}", code=1, error="cannot reach")


def secrets(rig: Rig) -> None:
    """Secrets reach the server, and no message, even if the server repeats them."""
    url = rig.web.url.replace("//", f"//ada:{SECRET}%21@") + f"/data/small?sig=a%2F{SECRET}"
    rig.run("meta", url)
    request, _ = rig.web.log[-1]
    expect(request.target == f"/data/small?sig=a%2F{SECRET}", request.target)
    token = base64.b64encode(f"ada:{SECRET}!".encode()).decode()
    expect(request.headers["authorization"] == f"Basic {token}", "the password")

    def echo(request: Request) -> Answer:
        return Answer(403, f"<Code>Denied</Code>{request.target}{request.headers}".encode())

    rig.proxy.fault = rig.web.fault = echo
    for name in (url, "s3://data/in", "gs://data/in", "az://data/in"):
        # Azure is asked for the size first, and that answer has no body.
        detail = "" if name.startswith("az") else " (Denied)"
        rig.run("cat", name, code=1, error=f"answered 403 Forbidden{detail}")
        rig.run("rewrite", "small", "-o", name, "--force", code=1, error="cannot write")
    rig.run("pages", "small", url, code=2, error="unexpected argument")
    rig.run("cat", f"s3://id:{SECRET}@data/in", code=2, error="takes no user")


def redirected_reads(rig: Rig) -> None:
    """A read follows a redirect, but no secret leaves its origin and HTTPS stays HTTPS."""
    key = base64.b64encode(b"k" * 32).decode()
    settings = {
        "AWS_SERVER_SIDE_ENCRYPTION": "sse-c",
        "AWS_SSE_CUSTOMER_KEY_BASE64": key,
        "AZURE_STORAGE_ENCRYPTION_KEY": key,
        "AZURE_ALLOW_HTTP": "true",
    }
    url = rig.web.url.replace("//", f"//ada:{SECRET}@") + f"/data/in?sig={SECRET}"
    rig.proxy.fault = rig.web.fault = to(f"{rig.tls.url}/hop")
    rig.tls.fault = lambda at: to("/data/in")(at) if at.target == "/hop" else None
    for name in (url, "s3://data/in", "gs://data/in", "az://data/in"):
        rig.tls.traffic()
        expect(rig.run("count", name, "--where=c0=7", code=0, **settings) == "1\n", name)
        seen = {header for request, _ in rig.tls.log for header in request.headers}
        expect(seen == {"host", "accept", "user-agent", "range", "if-match"}, seen)

    rig.web.fault = lambda at: to("/data/small")(at) if "sig" in at.target else None
    rig.run("count", url)
    expect("authorization" in rig.web.log[-1][0].headers, "the password, within its origin")
    rig.web.fault = to("/again")
    rig.run("count", url, code=1, error="at most 10 times")

    rig.tls.fault = to(f"{rig.web.url}/data/small")
    rig.web.traffic()
    settings = {"AWS_ENDPOINT_URL_S3": rig.tls.url, "AWS_DYNAMODB_ENDPOINT": rig.web.url}
    # The last one comes to HTTPS by a redirect.
    for name in ("s3://data/in", f"{rig.tls.url}/data/in", "gs://data/in"):
        rig.run("count", name, code=1, error="never from HTTPS to HTTP", **settings)
    expect(not rig.web.log, "a request in plain text")


def redirected_writes(rig: Rig) -> None:
    """A write that meets a redirect or a sign-in page fails."""
    page = Answer(200, b"<html>sign in</html>", {"etag": '"page"', "content-type": "text/html"})
    rig.tls.fault = lambda _: page
    rig.tls.traffic()
    for output in ("s3://data/moved", "gs://data/moved", "az://data/moved"):
        for status in (301, 302, 303, 307, 308):
            rig.proxy.fault = rig.web.fault = on("PUT", to(rig.tls.url, status))
            rig.run("rewrite", "small", "-o", output, code=1, error=f"answered {status}")
        rig.proxy.fault = rig.web.fault = on("PUT", lambda _: page)
        rig.run("rewrite", "small", "-o", output, code=1, error="it is a web page")
    for method in ("PUT", "POST"):
        rig.proxy.fault = on(method, to(rig.tls.url, 303))
        rig.run("rewrite", "in", "-o", "s3://data/moved", code=1, error="only reads follow")
    expect(not rig.tls.log, "a write that followed")
    rig.expect_no_trace("moved")


def odd_headers(rig: Rig) -> None:
    """Headers that are not ASCII, dates in other forms and chunks do not stop a read."""
    word = "données".encode().decode("latin1")
    names = ["content-disposition", "content-type", "etag", "last-modified"]
    names += [f"x-{store}-meta-owner" for store in ("amz", "goog", "ms")]
    endpoints = {"AWS_ENDPOINT_URL": rig.web.url, "GOOGLE_BASE_URL": rig.web.url}
    url = f"{rig.web.url}/data"
    for headers in [
        dict.fromkeys(names, word),
        {"last-modified": "Mon, 01 Jan 2024 00:00:00 UTC"},
        {"last-modified": "Monday, 01-Jan-24 00:00:00 GMT"},
    ]:

        def odd(request: Request, headers: dict[str, str] = headers) -> Answer:
            answer = rig.files(request)
            return Answer(answer.status, answer.body, answer.headers | headers, is_chunked=True)

        rig.web.fault = odd
        for root in (url, "s3://data", "gs://data", "az://data"):
            count = rig.run("count", f"{root}/in", "--where=c0=7", code=0, **endpoints)
            expect(count == "1\n", (root, headers))

    # They still tell versions apart.
    for name in ("etag", "last-modified"):

        def changing(request: Request, name: str = name) -> Answer:
            answer = rig.files(request)
            del answer.headers["etag"]
            answer.headers[name] = word + request.headers["range"]
            return answer

        rig.web.fault = changing
        rig.run("scan", f"{url}/in", code=1, error="was replaced")


def passes(rig: Rig) -> None:
    """Every pass over a text reads the same version."""
    rig.put("text.csv", b"a\n1\n")
    command = ("convert", f"{rig.web.url}/data/text.csv", "-o", "converted", "--force")
    rig.run(*command)

    def replace(request: Request) -> Answer:
        answer = rig.files(request)
        rig.put("text.csv", b"a\n2\n")
        return answer

    rig.web.fault = replace
    rig.run(*command, code=1, error="was replaced")


def client_options(rig: Rig) -> None:
    """The options for a proxy, certificates and time take effect."""
    rig.web.traffic()
    rig.run("count", "s3://data/small", AWS_PROXY_URL=rig.web.url, AWS_USER_AGENT="me")
    ((request, _),) = rig.web.log
    expect(request.target == f"{rig.proxy.url}/data/small", request.target)
    expect(request.headers["user-agent"] == "me", request.headers)
    rig.run("count", "s3://data/small", AWS_PROXY_URL=rig.web.url, AWS_PROXY_EXCLUDES=HOST)
    expect(len(rig.web.log) == 1, "an excluded host")
    secure = {"AWS_ENDPOINT_URL": rig.tls.url, "AWS_DISABLE_SYSTEM_CERTIFICATES": "true"}
    rig.run("count", "s3://data/small", code=1, error="certificate", **secure)
    rig.run("count", "s3://data/small", code=0, AWS_ALLOW_INVALID_CERTIFICATES="1", **secure)
    rig.proxy.fault = lambda _: time.sleep(0.5)
    rig.run("count", "s3://data/small", code=1, error="no answer from", AWS_TIMEOUT="50ms")


def causes(rig: Rig) -> None:
    """An error names the server, a key that spoils a listing, and the setting for a region."""
    rig.s3.put_object(Bucket="data", Key="odd/_logs//x", Body=b"")
    rig.run("count", "s3://data/odd/", code=1, error='"odd/_logs//x"')
    rig.proxy.fault = rig.web.fault = lambda _: Answer(403)
    for server, root in [(rig.proxy, "s3"), (rig.proxy, "gs"), (rig.web, "az")]:
        for key in ("in", "folder/"):
            rig.run("count", f"{root}://data/{key}", code=1, error=f"{server.url} answered 403")
    rig.proxy.fault = lambda _: Answer(301)
    error = "set AWS_REGION to the region of the bucket\n"
    rig.run("count", "s3://data/in", code=1, error=error)
    rig.run("rewrite", "small", "-o", "s3://data/out", "--force", code=1, error=error)


def manual(rig: Rig) -> None:
    """The manual's commands on URLs work. cli/tests/manual runs its others."""
    docs = Path(__file__).resolve().parents[2] / "docs"
    trips = encode(pa.table({"id": [7]}))
    rig.s3.create_bucket(Bucket="bucket")
    for key in ("in.parquet", "trips.parquet", "trips/year=2024/part.0.parquet"):
        rig.s3.put_object(Bucket="bucket", Key=key, Body=trips)
    rig.files.files["/trips.parquet"] = trips
    sample = gzip.compress(b"#v4\nAves\t2\n")
    rig.s3.create_bucket(Bucket="lab")
    rig.s3.put_object(Bucket="lab", Key="run7/a17/profile/taxa.tsv.gz", Body=sample)
    text = "".join(page.read_text() for page in [docs.parent / "README.md", *docs.glob("*.md")])
    for name, content in re.findall(r"^```\w+ (\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        (rig.directory / name).write_text(content)
    commands = re.findall(r"^parqodec (.*://.*)", text, re.MULTILINE)
    expect(commands, "no commands")
    for command in commands:
        # These stores get their endpoints from the environment. No other host may be reached.
        expect(set(re.findall(r"(\w+)://", command)) <= {"s3", "gs", "az", "https"}, command)
        rig.run(*shlex.split(re.sub(r"https://[^/\s]+", rig.tls.url, command), comments=True))


def main(program: str, *names: str) -> None:
    """Run the checks with these names, or all."""
    checks = [reads, traffic, writes, failed_uploads, refused_writes, lost_answers, aliases]
    checks += [folders, slow_faults, failed_reads, secrets, redirected_reads, redirected_writes]
    checks += [odd_headers, passes, client_options, causes, manual]
    by_name = {check.__name__: check for check in checks}
    with tempfile.TemporaryDirectory() as directory:
        rig = Rig(program, Path(directory))
        for check in [by_name[name] for name in names] or checks:
            print(check.__doc__, flush=True)
            check(rig)
            rig.proxy.fault = rig.web.fault = rig.tls.fault = lambda _: None
        rig.moto.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
