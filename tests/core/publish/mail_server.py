"""A real SMTP server on loopback: mail_server.py starttls|smtps|plain CERTIFICATE KEY

It prints its port. When its input ends, it prints each letter as a line of JSON, decoded by Python's own mail parser;
any sooner, a large one would fill the pipe and block the server.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

mode, certificate, key = sys.argv[1:]
context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain(certificate, key)
letters = []


class Mailbox:
    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        content = {
            "recipients": envelope.rcpt_tos,
            "headers": {name: str(value) for name, value in letter.items()},
            "text": letter.get_body(("plain",)).get_content(),
            "files": {part.get_filename(): part.get_content() for part in letter.iter_attachments()},
        }
        letters.append(content)
        return "250 OK"


def check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"ci@example.com", b"pa55 word"), handled=False)


def connection():
    starttls = mode == "starttls"
    return SMTP(Mailbox(), hostname="localhost", tls_context=context if starttls else None, require_starttls=starttls,
                authenticator=check_login, auth_required=starttls, auth_require_tls=starttls)


async def main():
    server = await asyncio.get_running_loop().create_server(connection, "127.0.0.1", 0, ssl=context if mode == "smtps" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)
    for letter in letters:
        print(json.dumps(letter))


asyncio.run(main())
