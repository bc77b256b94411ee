"""Requests to cb_web.handle, each committed as a page's would be."""

import json


def handle(chat, request, chatbot="helper", model="openai", **arguments):
    arguments |= {"p_request": request, "p_chatbot": chatbot, "p_model": model, **chat.thread}
    answer = chat.db.function("cb_web.handle", **arguments)
    chat.db.commit()
    return json.loads(answer)


def ask(chat, action, **request):
    return handle(chat, json.dumps({"action": action, **request}))


def texts(answer):
    return [message["message"] for message in answer["messages"]]


def logged(db, answer):
    return db.scalar("select message from cb_log where id = :id", id=answer["failure"]["log_id"])


def begin_read_only(db):
    db.execute("select 1")
    db.connection.execute("set transaction read only")  # Outside the savepoint that each statement has.
