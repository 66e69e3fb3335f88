import itertools
import json
import os
import pty
import re
import subprocess
import sys

import pytest
from helpers import build, cli, configure, rows, write_records

import pincite
from pincite.query.answers.run import MOST_CALLS
from pincite.query.corpus import Corpus
from pincite.schemas.settings import AskSettings
from pincite.warehouse.folder import CorpusFolder

QUESTION = "By how much does salt cut the glow of lantern moss?"
QUOTE = "salt cut the glow by 82%"


@pytest.fixture
def ask(samples, chat_server):
    """Asks the samples with the scripted model. Gives the answer and its rows of `calls`."""

    def put(mode, question=QUESTION, chat=(), **budgets):
        folder = CorpusFolder.locate(samples)
        settings = AskSettings(chat=chat_server.endpoint | dict(chat), **budgets)
        with Corpus(folder, folder.settings().model_copy(update={"ask": settings})) as corpus:
            answer = corpus.ask(question, mode)
            return answer, corpus.sql(f"FROM calls WHERE run_id = '{answer['run_id']}'")

    return put


def calling(name, arguments):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"tool_calls": [{"id": "c", "type": "function", "function": {"name": name, "arguments": written}}]}


def saying(body, **changes):
    """A true statement, under the id that the prompt gave its passage."""
    shown = "\n".join(message["content"] for message in body["messages"])
    evidence = re.findall(r"\[(E\d+)\]", shown[: shown.index(QUOTE)])[-1]
    return {"statements": [{"text": "It falls by 82%.", "evidence": evidence, "quote": QUOTE, **changes}]}


def test_with_no_model_the_answer_is_the_papers_own_words(samples):
    answer = json.loads(cli("ask", QUESTION, "--json", corpus=samples).stdout)
    assert answer["outcome"] == "answered" and QUOTE in answer["answer"]
    with pincite.open(samples) as corpus:
        assert all(corpus.passage(one["anchor"])["text"] == one["text"] for one in answer["citations"])


@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        ("Who first saw the moss shine?", "answered"),
        ("Does moss without LMX-2 glow?", "answered"),
        ("What did Sample et al. (2021) find?", "answered"),
        ("By how much does salt cut the glow of lantern moss in Peru?", "not_found"),
        ("What is the capital of Peru?", "not_found"),
        ("Does ibuprofen reduce the glow of fireflies?", "not_found"),
        ("What did Vandermeer et al. (2019) find about salt and lantern moss?", "not_in_corpus"),
        ("Does 10.5555/made.up say that salt dims the glow of lantern moss?", "not_in_corpus"),
    ],
)
def test_it_declines_what_the_papers_do_not_say(samples, question, outcome):
    with pincite.open(samples) as corpus:
        answer = corpus.ask(question)
    assert answer["outcome"] == outcome and bool(answer["citations"]) == (outcome == "answered")
    assert outcome != "not_found" or f"Searched 4 papers for “{question}”" in answer["answer"]


def test_one_pass_cites_the_exact_quote(ask, chat_server):
    chat_server.reply = lambda body: json.dumps(saying(body))
    answer, calls = ask("auto")
    assert (answer["mode"], answer["answer"]) == ("one-pass", "It falls by 82%. [1]")
    assert [one["text"] for one in answer["citations"]] == [QUOTE] and len(calls) == 1
    assert len(re.findall(r"\[E\d+\]", chat_server.requests[0][1]["messages"][1]["content"])) <= 5


def test_thin_evidence_escalates_to_the_agent(ask, chat_server):
    def reply(body):
        if "tools" not in body:
            return '{"statements": []}'
        if body["messages"][-1]["role"] != "tool":
            return calling("grep", {"pattern": "82%"})
        return calling("final_answer", saying(body))

    chat_server.reply = reply
    answer, calls = ask("auto")
    assert (answer["outcome"], answer["mode"]) == ("answered", "agent")
    assert [call["name"] for call in calls] == ["test", "test", "grep", "test", "final_answer"]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"evidence": "E99"}, "never issued"),
        ({"quote": "salt cut the glow by 28%"}, "not in its evidence"),
        ({"quote": "salt did not cut the glow by 82%"}, "not in its evidence"),
        ({"quote": "salt"}, "too short"),
        ({"text": "It falls by 28%."}, "a number"),
    ],
)
def test_a_false_citation_is_never_shown(ask, chat_server, changes, problem):
    chat_server.reply = lambda body: json.dumps(saying(body, **changes))
    answer, _ = ask("one-pass")
    assert (answer["outcome"], answer["citations"]) == ("unsupported", [])
    assert answer["statements"][0]["label"] == "model-knowledge" and problem in answer["statements"][0]["problem"]


def test_the_audit_flags_names_that_no_tool_gave(ask, chat_server):
    aside = {"text": "See Vandermeer et al. (2019), https://example.org/x and 10.5555/made.up [1]"}
    chat_server.reply = lambda body: json.dumps({"statements": [*saying(body)["statements"], aside]})
    answer, _ = ask("one-pass")
    assert answer["flags"] == ["Vandermeer et al. (2019)", "https://example.org/x", "10.5555/made.up"]
    assert answer["answer"].endswith("made.up [model knowledge]")


@pytest.mark.parametrize(
    ("turn", "reason", "allowed"),
    [
        (calling("fetch_url", {"url": "x"}), "no such tool", 0),
        (calling("read", {"paper": "specimen2023enzyme"}), "No result has named", 0),
        (calling("search", {"query": "salt"}), "made before", 1),
        (calling("search", '{"query": "sa'), "not a JSON object", 0),
        (calling("final_answer", {"answer": 3}), "Fix the arguments", 0),
        ("Let me think.", "Call a tool", 0),
    ],
)
def test_two_refused_turns_end_the_search(ask, chat_server, turn, reason, allowed):
    chat_server.reply = lambda body: turn if "tools" in body else '{"statements": []}'
    answer, calls = ask("agent")
    tools = [call for call in calls if call["kind"] == "tool"]
    assert answer["outcome"] == "not_found"
    assert [call["allowed"] for call in tools] == [True] * allowed + [False, False] and reason in tools[-1]["outcome"]


def test_an_endless_search_stops_at_the_limit_and_within_the_window(ask, chat_server):
    numbers = itertools.count()
    chat_server.reply = lambda body: (
        calling("grep", {"pattern": f"moss|{next(numbers)}x"}) if "tools" in body else '{"statements": []}'
    )
    answer, calls = ask("agent")
    assert answer["outcome"] == "not_found" and MOST_CALLS - 2 <= sum(call["allowed"] for call in calls) <= MOST_CALLS
    assert max(call["prompt_tokens"] or 0 for call in calls) < 4096 - 800


@pytest.mark.parametrize(
    "limits",
    [
        {"budget_tokens": 500},
        {"budget_seconds": 1e-9},
        {"budget_usd": 0.001, "chat": {"usd_per_million_in": 10, "usd_per_million_out": 10}},
    ],
)
def test_a_call_that_could_cross_a_budget_is_not_sent(ask, chat_server, limits):
    answer, calls = ask("auto", **limits)
    assert (answer["outcome"], [call["allowed"] for call in calls], chat_server.requests) == (
        "budget_spent",
        [False],
        [],
    )


def test_a_statement_without_words_is_no_answer(ask, chat_server):
    chat_server.reply = lambda body: json.dumps(saying(body, text="..."))
    assert ask("one-pass")[0]["outcome"] == "not_found"


def test_broken_json_is_a_failure(ask, chat_server):
    chat_server.reply = '{"statements": [{'
    assert ask("one-pass")[0]["outcome"] == "model_failed"


def test_private_papers_never_go_to_another_host(corpus, tmp_path, chat_server, monkeypatch):
    records = [
        {"_id": "open", "text": "Otters eat fish."},
        {"_id": "draft", "text": "Otters eat walnuts.", "tags": ["private"]},
    ]
    build(corpus, write_records(tmp_path / "r.jsonl", *records))
    configure(corpus, ask={"chat": chat_server.endpoint})
    chat_server.reply = lambda body: calling("grep", {"pattern": "otters"}) if "tools" in body else '{"statements": []}'

    def sent():
        chat_server.requests.clear()
        with pincite.open(corpus) as opened:
            opened.ask("What do otters eat?")
        return json.dumps(chat_server.requests)

    assert "walnuts" in sent()
    monkeypatch.setattr("pincite.query.answers.asking.is_this_machine", lambda url: False)
    assert "fish" in sent() and "walnuts" not in sent()


def test_a_proposed_paper_is_added_only_by_a_person_at_a_terminal(corpus, papers):
    (papers / "a.md").write_text(
        "# Otters\n\nOtters sleep at noon [1].\n\n## References\n\n"
        "1. Okafor N, Lind P. How herons migrate across the Sahara. J Birds. 2019;41:1–9. doi:10.5555/heron\n"
    )
    build(corpus, papers)
    question, settings = "How do herons migrate across the Sahara?", corpus / "pincite.toml"
    assert "This might help: How herons migrate" in cli("ask", question, corpus=corpus, input="y\n").stdout
    assert "heron" not in settings.read_text()
    person, terminal = pty.openpty()
    os.write(person, b"y\n")
    command = [sys.executable, "-m", "pincite", "ask", question, "--corpus", corpus]
    subprocess.run(command, stdin=terminal, stdout=terminal, stderr=terminal, check=True, timeout=120)
    assert "doi:10.5555/heron" in settings.read_text()


def test_answers_are_evaluated_with_and_without_their_sources(corpus, tmp_path, chat_server):
    facts = {"otter": "Otters sleep at noon on rafts of kelp.", "heron": "Herons migrate across the Sahara in March."}
    records = [
        {"_id": name, "title": f"The life of the wild {name}", "text": f"{fact} {fact * 2}"}
        for name, fact in facts.items()
    ]
    build(corpus, write_records(tmp_path / "r.jsonl", *records), embed=True)
    (tmp_path / "q.csv").write_text(
        "Question;Paper;Option A;Option B;Answer\n"
        "When do otters sleep?;otter;At noon;At night;a\nWhen do herons migrate?;heron;June;March;March\n"
    )
    configure(corpus, ask={"chat": chat_server.endpoint})

    def reply(body):
        if "tools" in body:
            return calling("final_answer", {"statements": [], "choice": "unknown"})
        prompt = body["messages"][-1]["content"]
        return json.dumps({"statements": [], "choice": "B" if "[E1]" in prompt and "When do herons" in prompt else "A"})

    chat_server.reply = reply
    cli("eval", "--questions", tmp_path / "q.csv", "--answers", corpus=corpus)
    figures = {row[:2]: row[2:] for row in rows(corpus, "SELECT arm, metric, value, n FROM evaluations")}
    assert figures["source present", "answered, citing a source"] == figures["source removed", "declined"] == (1, 2)
    assert figures["corpus", "made-up papers that get no citation"] == (1, 100)
    assert figures["corpus", "swapped ids rejected"] == figures["corpus", "true ids accepted"] == (1, 1)
    assert [figures[arm, "accuracy"][0] for arm in ("bare model", "one-pass", "agent")] == [0.5, 1, 0]
    assert figures["agent", "refusals"][0] == 1 and figures["agent", "tokens for a question"][0] > 0
