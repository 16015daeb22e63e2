"""An HTTP relay in front of one of the tests' own servers, which can be told to go down."""

import math
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.services import HOST

# How the first failed request ends. Every later one is dropped, or in the last way gets 503 too.
WAYS = ("dropped", "done but unanswered", "answer cut short", "503")


class Relay(ThreadingHTTPServer):
    def __init__(self, server):
        super().__init__((HOST, 0), Handler)
        self.target, self.url = server.port, f"http://{HOST}:{self.server_port}"
        self.mend()
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fail(self, after=0, way="dropped", lasting=math.inf):
        """Go down after this many requests, for that many."""
        self.requests, self.first, self.way, self.lasting = 0, after, way, lasting

    def mend(self):
        self.fail(math.inf)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # boto3 waits for "100 Continue"
    disable_nagle_algorithm = True

    def do_GET(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        since, relay.requests = relay.requests - relay.first, relay.requests + 1
        way = None if not 0 <= since < relay.lasting else relay.way if since == 0 or relay.way == "503" else "dropped"
        self.close_connection = way is not None
        if way == "503":
            return self.send_error(503)
        if way == "dropped":
            return None
        upstream = HTTPConnection(HOST, relay.target)
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        upstream.request(self.command, self.path, body, headers)
        answer = upstream.getresponse()
        content = answer.read()
        upstream.close()
        if way == "done but unanswered":
            return None
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name.lower() not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        if "Content-Length" not in answer.headers:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content[: len(content) // 2] if way else content)

    do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
