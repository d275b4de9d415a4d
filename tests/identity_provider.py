"""A small OpenID Connect provider on this computer, which vouches for whomever it is told to."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@contextmanager
def providing(claims):
    """Its URL. `claims` may be changed while it runs."""
    key, asked = RSAKey.generate_key(2048, {"kid": "1"}), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, query = urlsplit(self.path)[2:4]
            if path == "/authorize":
                asked.update(parse_qsl(query))
                back = urlencode({"code": "1", "state": asked["state"]})
                self.answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")
            elif path == "/keys":
                self.answer({"keys": [key.as_dict(private=False)]})
            else:
                places = {
                    "authorization_endpoint": "authorize",
                    "token_endpoint": "token",
                    "jwks_uri": "keys",
                }
                self.answer(
                    {"issuer": url} | {name: f"{url}/{end}" for name, end in places.items()}
                )

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            now = int(time.time())
            facts = {"iss": url, "aud": "foodseg", "sub": "1", "iat": now, "exp": now + 300}
            token = jwt.encode(
                {"alg": "RS256", "kid": "1"}, facts | {"nonce": asked["nonce"]} | claims, key
            )
            self.answer({"access_token": "a", "token_type": "Bearer", "id_token": token})

        def answer(self, content, status=200, **headers):
            self.send_response(status)
            for name, value in (headers | {"Content-Type": "application/json"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()
