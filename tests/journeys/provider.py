"""A mock OpenID Connect provider on loopback. Its sign-in page is a list of users to click."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@contextmanager
def provider(users):
    """``users`` maps a name to its claims, read at each sign-in. Yields the provider's address."""
    key = RSAKey.generate_key(2048, {"kid": "only"})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            asked = dict(parse_qsl(url.query))
            if url.path == "/authorize":
                answers = {
                    name: urlencode({"state": asked["state"], "code": f"{name} {asked['nonce']}"})
                    for name in users
                }
                links = (
                    f'<p><a href="{asked["redirect_uri"]}?{answer}">{name}</a>'
                    for name, answer in answers.items()
                )
                self.answer("".join(links), "text/html")
            elif url.path == "/sign-out":
                hint = "with" if "id_token_hint" in asked else "without"
                back = asked["post_logout_redirect_uri"]
                self.answer(f'<a href="{back}">Signed out {hint} a token</a>', "text/html")
            elif url.path == "/keys":
                self.answer(json.dumps({"keys": [key.as_dict(private=False)]}))
            else:
                paths = {
                    "issuer": "",
                    "authorization_endpoint": "/authorize",
                    "token_endpoint": "/token",
                    "jwks_uri": "/keys",
                    "end_session_endpoint": "/sign-out",
                }
                self.answer(json.dumps({name: address + path for name, path in paths.items()}))

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
            name, nonce = form["code"].split()
            now = int(time.time())
            claims = {
                "iss": address,
                "sub": name,
                "aud": "bedside",
                "nonce": nonce,
                "iat": now,
                "exp": now + 600,
            }
            token = jwt.encode({"alg": "RS256", "kid": "only"}, claims | users[name], key)
            self.answer(
                json.dumps({"access_token": "unused", "token_type": "Bearer", "id_token": token})
            )

        def answer(self, text, kind="application/json"):
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address
        server.shutdown()
