"""A stand-in for replicas that die: a real server, behind a relay that can drop its connections."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import grpc

SERVICE = "p2o.v1.ConverterService"
DIRECT = [("grpc.enable_http_proxy", 0)]


class Relay:
    """Passes TCP connections on to a port of this machine."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        threading.Thread(target=self.accept, args=[port], daemon=True).start()

    def accept(self, port):
        with suppress(OSError):
            while True:
                pair = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                self.sockets += pair
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)

    def cut(self):
        dropped, self.sockets = self.sockets, []
        for each in dropped:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


@contextmanager
def mortal(server, *fates):
    """Gives an address, and the list of calls so far. Each call meets the next fate; later ones are served.

    dies: the connection drops during the job.
    hangs: the job falls silent.
    mute: not even progress is sent.
    stops: the call is cancelled, as by a server that is shutting down.
    """
    calls = []

    def handler(method):
        def serve(requests, context):
            fate = fates[len(calls)] if len(calls) < len(fates) else None
            calls.append(fate)
            replies = list(upstream.stream_stream(f"/{SERVICE}/{method}")(iter(list(requests))))
            if fate is None:
                yield from replies
                return
            if fate == "stops":
                context.abort(grpc.StatusCode.CANCELLED, "")
            if method == "Convert" and fate != "mute":
                yield replies[0]
            ended = threading.Event()
            if context.add_callback(ended.set) and not ended.wait(0.3 if fate == "dies" else 60):
                relay.cut()

        return grpc.stream_stream_rpc_method_handler(serve)

    handlers = {method: handler(method) for method in ("Convert", "Inspect")}
    middle = grpc.server(ThreadPoolExecutor(8), [grpc.method_handlers_generic_handler(SERVICE, handlers)])
    relay = Relay(middle.add_insecure_port("127.0.0.1:0"))
    middle.start()
    try:
        with grpc.insecure_channel(server.address, DIRECT) as upstream:
            yield relay.address, calls
    finally:
        relay.close()
        middle.stop(0).wait()
