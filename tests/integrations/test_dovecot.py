import smtplib
import socket

import pytest

from mailtailor.mail.folders import JUNK_NAMES, TRASH_NAMES
from tests.support.deliveries import listed
from tests.support.delivery import HAM, SPAM, as_addressed, contrary_user, labels_of, without_stamp
from tests.support.mail_program import MailProgram
from tests.support.programs import PATIENCE_SECONDS

pytestmark = pytest.mark.servers

HAM_SUBJECT, SPAM_SUBJECT = "Riverside", "cash prize"


def crlf(message):
    return message.replace(b"\n", b"\r\n")


@pytest.fixture
def deliver(dovecot):
    def send(recipient, message):
        socket_path = str(dovecot.root / "run/lmtp")
        with smtplib.LMTP(
            socket_path, local_hostname="localhost", timeout=PATIENCE_SECONDS
        ) as lmtp:
            lmtp.sendmail("sender@example.org", [recipient], crlf(message))

    return send


def only_message(owner, folder):
    owner.client.select_folder(folder)
    [parts] = owner.client.fetch(owner.client.search(), ["BODY.PEEK[]"]).values()
    return parts[b"BODY[]"]


def test_deliver_move_to_junk_and_on_to_trash(server, dovecot, deliver, user, owner):
    deliver(as_addressed(user), HAM)
    message = only_message(owner, "INBOX")
    assert b"\r\nX-Spam-Status: No, score=" in message, dovecot.log()
    assert b"(base model)" in message
    assert without_stamp(message).endswith(crlf(HAM))
    assert labels_of(server.api, user) == []

    owner.move(HAM_SUBJECT, "INBOX", "Junk")
    assert labels_of(server.api, user) == ["spam"]
    owner.move(HAM_SUBJECT, "Junk", "Trash")
    assert labels_of(server.api, user) == ["spam"]

    deliver(as_addressed(user), HAM)
    assert b"X-Spam-Flag: YES" in only_message(owner, "Junk")
    assert [line for line in dovecot.log().splitlines() if user in line and "Error" in line] == []


@pytest.mark.parametrize("folder", ["INBOX", "Projects.Cabinet"])
def test_spam_is_filed_without_a_label_and_a_rescue_teaches_ham(
    server, deliver, user, owner, folder
):
    deliver(user, SPAM + b"Click here to claim your money\n" * 10_000)
    assert owner.subjects("INBOX") == []
    assert labels_of(server.api, user) == []
    owner.move(SPAM_SUBJECT, "Junk", folder)
    assert labels_of(server.api, user) == ["ham"]


def test_a_delivery_is_recorded_and_its_rescue_counted(server, deliver, user, owner):
    server.api.ok("PUT", f"/v1/users/{user}", json={})
    deliver(user, SPAM)
    [record] = listed(server.api, user)
    trace = f"X-Spam-Mailtailor: id={record['id']}; verdict=spam; reason=model\r\n"
    assert trace.encode() in only_message(owner, "Junk")
    assert labels_of(server.api, user) == [None]
    owner.move(SPAM_SUBJECT, "Junk", "INBOX")
    assert len(listed(server.api, user, feedback="rescued")) == 1


def test_watching_files_nothing(server, dovecot, deliver):
    user = contrary_user(server.api, watch_only=True)
    deliver(user, b"X-Spam-Status: Yes, tests=MAILTAILOR_SPAM\n" + HAM)
    with dovecot.login(user) as client:
        assert b"verdict=spam; reason=label; watch-only" in only_message(
            MailProgram(client), "INBOX"
        )


def test_a_users_own_script_may_use_special_use(dovecot, deliver, user, owner):
    owner.put("INBOX")  # which makes the home folder
    (dovecot.maildir(user).parent / ".dovecot.sieve").write_text(
        'require ["fileinto", "special-use"]; fileinto :specialuse "\\\\Trash" "INBOX";'
    )
    deliver(user, HAM)
    assert len(owner.subjects("Tonne")) == 1, dovecot.log()


def test_no_kind_of_trash_or_junk_teaches_ham(server, user, owner):
    owner.put("Junk", SPAM)
    others = ["Tonne", "Trash.Old", "INBOX.Trash", "Junk.Old", "Spam", "Junk E-mail"]
    names = {*TRASH_NAMES, *JUNK_NAMES, "trash", "корзина", "éléments supprimés", *others}
    uid = owner.select("Junk", SPAM_SUBJECT)
    for folder in sorted(names - {"Junk"}):
        owner.put(folder)
        owner.client.copy(uid, folder)
    assert labels_of(server.api, user) == ["spam"]


def test_an_upload_of_what_a_filter_had_filed_teaches_nothing(server, user, owner):
    owner.put("Junk", b"X-Spam-Flag: YES\n" + SPAM)
    owner.put("Junk", b"X-Spam: Yes\n" + SPAM)
    assert labels_of(server.api, user) == []


def test_mail_flows_while_mailtailor_is_down(server, dovecot, deliver, user, owner):
    file = dovecot.root / "mailtailor/mailtailor.env"
    settings = file.read_text()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        file.write_text(settings.replace(server.url, f"http://127.0.0.1:{closed.getsockname()[1]}"))
        try:
            deliver(user, SPAM)
            owner.move(SPAM_SUBJECT, "INBOX", "Junk")
        finally:
            file.write_text(settings)
    message = only_message(owner, "Junk")
    assert message.endswith(crlf(SPAM))
    assert b"X-Spam" not in message
    assert "the message passes unchanged: no answer from" in dovecot.log()
