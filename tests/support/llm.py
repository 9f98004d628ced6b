"""A scripted language model on loopback, which speaks all three APIs."""

import json

from tests.support.loopback import Reply, Server

KEY = "plain-words-as-a-key"


def reply(path, text, *, tokens=(900, 100), cut=False):
    asked, answered = tokens
    if path.endswith("/api/chat"):
        counts = {"prompt_eval_count": asked, "eval_count": answered}
        return Reply(body={"message": {"content": text}, "done_reason": "length" if cut else "stop", **counts})
    if path.endswith("/messages"):
        content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
        usage = {"input_tokens": asked // 3, "cache_read_input_tokens": asked - asked // 3, "output_tokens": answered}
        return Reply(body={"content": content, "stop_reason": "max_tokens" if cut else "end_turn", "usage": usage})
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "length" if cut else "stop"}
    return Reply(body={"choices": [choice], "usage": {"prompt_tokens": asked, "completion_tokens": answered}})


class ScriptedModel(Server):
    """Answers with `claims`."""

    def __init__(self):
        super().__init__()
        self.claims, self.options = [], {}

    def answer(self, request):
        return reply(request.path, json.dumps({"memories": self.claims}), **self.options)

    def material(self, index=-1):
        return self.requests[index].body["messages"][-1]["content"]
