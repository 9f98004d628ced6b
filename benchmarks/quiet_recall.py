"""Ambient recall on the real histories, through the hook: silent when it should be, and not silent always.

Each project holds its whole history and the model-labelled lasting statements as memories. Off-topic prompts are
everyday questions, LoCoMo's questions and Hadoop's bug titles. For the other side, each statement is looked for with
the prompt that it was drawn from, in the person's own words.
"""

import json
import os
import time
import uuid

import hardwon
from benchmarks import bench, conversations, duplicate_bugs, histories
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle

APPROVALS = """yes|Yes please|y|ok|okay do it|commit|commit this|commit and push|push it|go ahead|continue|proceed|lgtm
looks good, thanks|sounds good|yep, that works|no|stop|try again|do both|option 2|thanks!|great, ship it|make it so
sure, go for it|keep going|yes, commit that|perfect|undo that|what do you think?|approved|👍|done?|oui|next|do it now"""
EVERYDAY = """What is the capital of Mongolia?|Write a haiku about autumn rain|How long should I boil an egg?
Recommend a science fiction novel|Translate "good morning" into Finnish|What is 17 times 23?|Tell me a joke
Plan a three-day trip to Lisbon|How do I remove a wine stain from a shirt?|Explain how vaccines work
Who won the 1998 World Cup?|Draft a birthday message for my aunt|What's a good stretch for lower back pain?
How do I center a div in an email template?|Explain the borrow checker in Rust|What time is it in Tokyo?
Write a SQL query for the top five customers by revenue|How does gradient descent work?|Is it going to rain today?
Set up a Kubernetes ingress for my blog|Convert 70 Fahrenheit to Celsius|Why is the sky blue?"""


def listed(text):
    return text.replace("\n", "|").split("|")


def told(runtime, project, prompt):
    session = str(uuid.uuid4())
    payload = {"session_id": session, "cwd": str(project), "hook_event_name": "UserPromptSubmit", "prompt": prompt}
    answer = json.loads(handle("claude-code", json.dumps(payload).encode(), os.environ, time.time(), runtime) or "{}")
    for path in runtime.runtime().spool.waiting():  # so that one question cannot answer the next
        path.unlink()
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def measure(memory, projects, lasting):
    quiet = {
        "approvals": listed(APPROVALS),
        "everyday": listed(EVERYDAY),
        "LoCoMo": [question for _, _, questions in conversations.load() for question, _ in questions][::10],
        "Hadoop": [bug["text"].partition(". ")[0] for bug in duplicate_bugs.load()][::25],
    }
    for mode in ("text only", "hybrid"):
        runtime = InProcess(memory.config)
        runtime.catch_up = lambda call: None
        if mode == "hybrid":
            runtime.runtime().learning_embedder()
        noisy = {
            name: sum(bool(told(runtime, project, prompt)) for project in projects for prompt in prompts)
            for name, prompts in quiet.items()
        }
        asked = len(projects) * sum(map(len, quiet.values()))
        share = 100 * sum(noisy.values()) / asked
        found = sum(id in told(runtime, projects[0], prompt) for id, prompt in lasting)
        bench.show(
            f"Off-topic prompts and approvals that get an injection, {mode}",
            f"{share:.1f}% of {asked} {noisy}; {found} of {len(lasting)} on-topic prompts get their memory",
            target="at most 2%",
            met=share <= 2,
        )


def remember_lasting(memory, logs):
    labels = [json.loads(line) for line in (logs / "prompt_labels.jsonl").open(encoding="utf-8")]
    lasting = [label for label in labels if label["label"] == "lasting"]
    return [(memory.remember(label["statement"], is_global=True).id, label["text"]) for label in lasting]


def main():
    with bench.scratch(model=True) as folder, hardwon.open() as memory:
        logs = bench.real_logs(folder)
        projects = [bench.new_project(folder, name) for name in histories.PROJECTS]
        for project in projects:
            memory.import_logs(list(logs.glob(f"*/{project.name}")), project=project)
        lasting = remember_lasting(memory, logs)
        memory.learn()
        measure(memory, projects, lasting)


if __name__ == "__main__":
    main()
