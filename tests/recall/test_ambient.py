import pytest

from hardwon.capture import places
from hardwon.recall.prompting import bearing_on_prompt
from tests.support.stories import Live, Story

MEMORIES = {
    "We chose Kafka over RabbitMQ for the order pipeline because we need replay.": ["why did we pick kafka"],
    "The staging database is PostgreSQL 15 on port 5433, reached through the bastion host.": [
        "connect to the staging database and check the orders table"
    ],
    "Deploys go through GitHub Actions; never deploy from a laptop.": [],
    "数据库迁移之前必须先备份生产数据库。": ["帮我做一下数据库迁移"],
    "画像のアップロードは最大5MBまでに制限されています。": ["画像アップロードのサイズ制限を教えて"],
    "Las facturas se guardan en la carpeta de archivo por un año.": ["¿en qué carpeta se guardan las facturas?"],
}
OFF_TOPIC = """继续|好的|必须先吃饭吗|帮我写一首关于秋天的诗|はい、お願いします|ありがとうございます
これは何をしていますか|cambia el color de la cabecera en la portada por favor
git status|stage and commit|order a pizza"""


@pytest.fixture(params=["text only", "hybrid"])
def mode(request, home):
    if request.param == "hybrid":
        request.getfixturevalue("model")


def test_a_small_store_answers_its_subjects_in_any_language_and_nothing_else(mode, memory, project):
    ids = {text: memory.remember(text).id for text in MEMORIES}

    def told(prompt):
        return [one.entry.ids[0] for one in bearing_on_prompt(memory, prompt, places.locate(project), "")]

    for text, prompts in MEMORIES.items():
        for prompt in prompts:
            assert told(prompt) == [ids[text]], prompt
    assert [prompt for prompt in OFF_TOPIC.replace("\n", "|").split("|") if told(prompt)] == []


def test_a_wordier_telling_of_an_old_problem_finds_it_by_words_alone(memory, project):
    Story(project).asks("The checkout page throws a 500 when the cart has a gift card").says("No price.").into(memory)
    prompt = "I am seeing a 500 error on the checkout page when a customer pays with a gift card, can you investigate?"
    assert "No price." in Live(project).asks(prompt)


def test_a_fix_is_volunteered_for_its_own_error_and_not_for_any_log(mode, memory, project):
    error = "fatal: Unable to create '.git/index.lock': File exists."
    story = Story(project).asks("ship it").runs('git commit -m "Split transport stats"', error, failed=True)
    story.runs("rm -f .git/index.lock").runs('git commit -m "Split transport stats"', "1 file changed").into(memory)
    memory.learn()
    [fix] = memory.list(kind="fix")

    def is_told(prompt):
        return fix.id in [one.entry.ids[0] for one in bearing_on_prompt(memory, prompt, places.locate(project), "")]

    assert is_told(f"what is this? {error}")
    assert not is_told("docker rm -f failed in the git transport stats test after the split")


def test_a_learned_command_or_an_earlier_errand_is_not_volunteered_for_its_words(memory, project):
    story = Story(project).asks("Implement the tasks of week 6").runs("cd frontend && pnpm test", "3 passed")
    story.says("The tasks of week 6 are implemented.").into(memory)
    assert memory.list(kind="procedure")
    assert Live(project).asks("Why is frontend/.pnpm-store not ignored?") == ""
    assert Live(project).asks("Implement the tasks of week 7") == ""
