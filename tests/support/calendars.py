"""iCalendar text, and a server that stands in for a calendar's private address."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def event(title, *lines, uid=None):
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid or title}", f"SUMMARY:{title}", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).replace("\n", "\r\n")


@contextmanager
def calendar_server(text):
    served = SimpleNamespace(text=text, status=200, requests=0, secret="private-7f3a9c")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(served.text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        served.url = f"http://127.0.0.1:{server.server_port}/{served.secret}/basic.ics"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield served
        finally:
            server.shutdown()
