import base64
import random

import pytest

from cbtool.deploy import user_code
from cbtool.paths import resource
from cbtool.plsql.split import split_units
from tests.support.errors import INVALID_INPUT, refused


@pytest.fixture
def packages(db):
    """This database's own, and Oracle's under another name."""
    folder = resource("database_objects") / "packages" / "platform"
    text = (folder / "cb_base64.pks").read_text() + (folder / "oracle" / "cb_base64.pkb").read_text()
    user_code.install(db, split_units(text.replace("cb_base64", "oracles_base64"), "oracles_base64.sql"))
    db.commit()
    return "cb_base64", "oracles_base64"


def test_bytes_of_any_length_go_there_and_back_and_other_text_is_refused(db, packages):
    for package in packages:
        for size in (0, 1, 2, 3, 5999, 6000, 6001, 100_001):
            content = random.Random(size).randbytes(size) or None
            text = content and base64.b64encode(content).decode()

            assert db.function(f"{package}.encoded", p_bytes=content) == text
            assert db.function(f"{package}.decoded", "blob", p_text=text) == content

        for text in ("AP8", "AP8ü", "APü", "A=8=", "====", "A===", "AP8\n", "A" * 7999 + "=AAAA", "A" * 8000 + "AP8"):
            with refused(INVALID_INPUT, "not base64"):
                db.function(f"{package}.decoded", "blob", p_text=text)
