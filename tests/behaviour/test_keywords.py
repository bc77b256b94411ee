"""The keyword index: its terms, its scores, and that it always equals the rows it is made from."""

import json
from math import log

import pytest

from tests.support.chat import MESSAGES, column, count, insert, update


def terms(db, text):
    return " ".join(json.loads(db.function("cb_terms.of_text", p_text=text)))


def indexed(db):
    return sorted(column(db, "select term from cb_postings where term <> '*'"))


def store(chat, text, **columns):
    columns = {"chatbot_id": chat.bot, "user_id": chat.user, "role": "user", "is_summarized": "Y", **columns}
    return insert(chat.db, MESSAGES, message=text, **columns)


def matches(db, message, query):
    thread = db.scalar(f"select thread_id from {MESSAGES} where id = :id", id=message)
    found = json.loads(db.function("cb_keyword_search.match_messages", p_thread_id=thread, p_query=query))
    return [{"id": row["id"], "score": row["score"]} for row in found]


TERMS = {
    "What are the RETURNS policies?": "return polic",
    "returned, returning; policy": "return return polic",
    "ship ships shipped shipping": "ship ship ship ship",
    "pay pays play plays played playing": "pay pay pla pla pla pla",
    "copy copies copied copying": "cop cop cop cop",
    "booking bookings add added call called": "book book add add cal cal",
    "class classes gas": "class class gas",
    "Versicherung Versicherungen Größe": "versic versic größ",
    "Part KT-2156, or kt2156.": "part kt 2156 kt2156 kt2156",
    "KT\u20112156 \uff2b\uff34\uff12\uff11\uff15\uff16": "kt 2156 kt2156 kt2156",
    "1,299.50 v2 1234567890": "1 299 50 129950 v2 1234567890",
    "well-known end.Next": "wel known end next",
    "退货规定。猫": "退货 货规 规定 猫",
    "零件KT-2156的价格": "零件 kt 2156 kt2156 的价 价格",
    "コーヒー ภาษา": "コー ーヒ ヒー ภา าษ ษา",
    "हिन्दी। Cafe\u0301 ДОМ": "हिन्दी cafe\u0301 дом",
    "Ana\u2019s \u201cboots\u201d\U0001f97e€5 war\u00adranty": "ana boot 5 warran",
    'a "b\\c" \t\x01 [x]{y}%_': "b c x y",
    "It is what it is.": "",
    None: "",
}


def test_text_in_any_language_is_cut_into_terms(db):
    assert {text: terms(db, text) for text in TERMS} == TERMS


def test_a_long_text_is_read_to_its_end_and_no_word_is_cut_in_two(db):
    assert terms(db, "\U0001f600 walnut " * 5000 + "zebra").split() == ["walnut"] * 5000 + ["zebra"]
    assert terms(db, "x" * 5000 + "9" * 5000).split()[-1] == "9" * 40


def test_the_score_is_bm25_within_the_thread(db, ana, bo):
    twice, once = store(ana, "Walnut, walnut cake"), store(ana, "Walnut")
    store(ana, "Plum jam")
    store(bo, "Walnut")

    rarity = log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    assert matches(db, once, "Any walnuts?") == [
        {"id": once, "score": pytest.approx(rarity * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 1 / 2)))},
        {"id": twice, "score": pytest.approx(rarity * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2)))},
    ]


def test_postings_follow_a_message_through_plain_sql(db, ana, bo):
    message, others = store(ana, "Walnut", is_summarized="N"), store(bo, "It is.")
    assert indexed(db) == []

    for change, expected in [
        ({"is_summarized": "Y"}, ["walnut"]),
        ({"message": "Plum jam"}, ["jam", "plum"]),
        ({"rating": 1}, ["jam", "plum"]),
        ({"is_replaced": "Y"}, []),
        ({"is_replaced": "N"}, ["jam", "plum"]),
        ({"is_summarized": "N"}, []),
        ({"is_summarized": "Y", "message": "Fig"}, ["fig"]),
    ]:
        update(db, MESSAGES, message, **change)
        assert indexed(db) == expected, change

    update(db, MESSAGES, message, thread_id=db.scalar(f"select thread_id from {MESSAGES} where id = :id", id=others))
    assert [match["id"] for match in matches(db, others, "figs")] == [message]


@pytest.mark.parametrize("tables", [(MESSAGES, "cb_documents"), ("cb_threads", "cb_document_chunks"), ("cb_chatbots",)])
def test_postings_vanish_with_their_rows(db, ana, tables):
    store(ana, "Walnut")
    ana.add_document("Jam", "Plum")
    assert indexed(db) == ["jam", "plum", "walnut"]

    for table in tables:
        db.execute(f"delete from {table}")

    assert count(db, "cb_postings") == 0


def test_a_forgotten_users_words_leave_the_index(db, ana, bo):
    store(ana, "Walnut")
    store(bo, "Plum")

    db.call("cb_memory.forget_user", p_user_id="ana")

    assert indexed(db) == ["plum"]


def test_a_message_and_a_passage_with_one_id_are_kept_apart(db, ana):
    ana.add_document("It", "Plum")
    store(ana, "Plum", id=db.scalar("select id from cb_document_chunks"))

    db.execute(f"delete from {MESSAGES}")

    assert indexed(db) == ["plum"]


def test_filling_builds_what_the_triggers_build(db, ana):
    store(ana, "Walnut cake")
    store(ana, "Still live", is_summarized="N")
    ana.add_document("Jam", "Plum, plum")
    everything = "select * from cb_postings order by kind, term"
    built = db.query(everything)
    db.execute("delete from cb_postings where term <> 'plum'")

    for rows in ("messages", "passages"):
        db.call(f"cb_keyword_index.fill_{rows}", p_first_id=0, p_last_id=10**12)

    assert db.query(everything) == built
