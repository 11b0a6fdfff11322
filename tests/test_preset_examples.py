"""The examples beside each cue of the bundled presets, and those of a user's."""

import polars as pl
import pytest
from helpers import extractor

from kb.extract.cues.cue_group import VERB_GUARDS
from kb.extract.cues.preset import load_preset
from kb.extract.examples import examples_of, failing


def own_groups(name):
    """`broad` lists its own groups, then those of `standard`."""
    groups = load_preset(name).cues
    return groups[: -len(load_preset("standard").cues)] if name == "broad" else groups


@pytest.mark.parametrize("name", ["standard", "broad"])
def test_every_group_has_an_example_and_every_guard_a_sentence_to_reject(name):
    lacking = [
        (group.templates[0], key)
        for group in own_groups(name)
        for key in ["examples", *group.guards]
        if not (group.examples if key == "examples" else group.rejects.get(key))
    ]
    assert lacking == []


@pytest.mark.parametrize("name", ["standard", "broad"])
def test_the_examples_are_read_as_they_say(name):
    examples = list(examples_of(own_groups(name)))
    assert [(e.text, problem) for e, problem in failing(examples, extractor(name).explain)] == []


@pytest.mark.parametrize("name", ["standard", "broad"])
def test_without_its_guard_a_rejected_sentence_would_count(name, monkeypatch):
    reader, needless = extractor(name), []
    for example in examples_of(own_groups(name)):
        if example.guard and example.guard not in VERB_GUARDS:  # those also place the slots
            with monkeypatch.context() as patch:
                patch.delitem(
                    reader.cue_finder.guards.of_group[example.group_number], example.guard
                )
                cues = reader.analyze(pl.Series([example.text])).cues
            if example.group_number not in cues.traits.group_number:
                needless.append((example.guard, example.text))
    assert needless == []


PRESET = """
[[cues]]
templates = ["A knocked/knocks out B"]
verb = true
object = ["APU", "breaker"]
examples = ["{example}"]
rejects.object = "{rejected}"
"""


def extract(cli, tmp_path, preset):
    (tmp_path / "own.toml").write_text(preset)
    (tmp_path / "a.txt").write_text("Ice knocks out the APU.")
    return cli("extract", "a.txt", "--preset", "own.toml")


def test_a_users_examples_pass_and_letter_case_does_not_matter(cli, tmp_path):
    preset = PRESET.format(
        example="[Ice] knocks out [the APU].", rejected="Ice knocks out a tooth."
    )
    code, out, _ = extract(cli, tmp_path, preset)
    assert code == 0 and "ice → apu" in out


@pytest.mark.parametrize(
    ("example", "rejected", "message"),
    [
        ("Ice knocks out a tooth.", "It knocks out a tooth.", "line 6: The example"),
        ("Ice broke the APU.", "It knocks out a tooth.", "holds none of these cues"),
        ("[Ice] knocks out the [APU].", "It knocks out a tooth.", "gives the slots"),
        ("Ice knocks out the APU.", "Heat knocks out breakers.", "line 7"),
    ],
)
def test_a_users_failing_example_is_named(cli, tmp_path, example, rejected, message):
    code, _, err = extract(cli, tmp_path, PRESET.format(example=example, rejected=rejected))
    assert code == 1 and message in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('object = ["circuit breaker"]', "one word"),
        ('tags = ["VERBS"]', "no tag 'VERBS'"),
        ('before = ["NOUNS"]', "no tag 'NOUNS'"),
        ('tags = ["noun"]', "no tag 'noun'"),
        ('subject = ["noun.persn"]', "no kind of noun 'noun.persn'"),
        ('unless = ["NOUN"]', "takes words"),
        ('then = ["GERUND"]', "second part"),
        ('cause_verb = ["come off the rails"]', "at most one further word"),
        ('object = ["@parts"]', "no list @parts"),
        ("implied = true", "needs `cause_verb`"),
        ('rejects.before = "It tripped."', "no guard here"),
        ('slot = "sentence"', "phrase or clause"),
        ("objects = []", "unknown key 'objects'"),
    ],
)
def test_a_mistake_is_given_its_line(cli, tmp_path, line, message):
    first = '[[cues]]\ntemplates = ["A felled B"]\nobject = ["tree"]\n\n'
    second = f'# "VERBS" is no tag.\n[[cues]]\ntemplates = ["A tripped B"]\n{line}\n'
    code, _, err = extract(cli, tmp_path, first + second)
    assert code == 1 and "own.toml, line 8: " in err and message in err
