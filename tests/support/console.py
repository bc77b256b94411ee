"""The owner's console without its page, and a run of cases."""

import json

from tests.support.chat import MESSAGES


def attempt(chat, action, chatbot="helper", model="openai", **details):
    request = json.dumps({"action": action, **details})
    answer = chat.db.function("cb_console.handle", p_request=request, p_chatbot=chatbot, p_model=model)
    chat.db.commit()
    return json.loads(answer)


def ask(chat, action, **details):
    answer = attempt(chat, action, **details)
    assert "failure" not in answer, answer
    return answer


def dislike(chat, question, comment=None):
    """Asks, and gives the reply a thumbs-down. Returns the reply's id."""
    chat.say(question)
    reply = chat.db.scalar(f"select max(id) from {MESSAGES}")
    arguments = {"p_chatbot_id": chat.bot, "p_message_id": reply, "p_rating": -1, "p_comment": comment}
    chat.db.call("cb_conversation.rate_reply", **arguments, **chat.thread)
    chat.db.commit()
    return reply


def document(chat, title):
    """As the console opens it."""
    [found] = [each for each in ask(chat, "documents", filter=title)["documents"] if each["title"] == title]
    return ask(chat, "document", id=found["id"])


def source_checks(chat):
    """What comes of the chatbot's expected sources, with no model. Does not commit."""
    run_id = chat.db.function("cb_evaluation.start_run", "number", p_chatbot_id=chat.bot, p_calls_model="N")
    cases = iter(lambda: chat.db.function("cb_evaluation.run_next", p_run_id=run_id), None)
    return [check["status"] for case in cases for check in json.loads(case)["checks"] if check["kind"] == "source"]
