import json

import pytest
from helpers import extractor, pairs

import kb


def events(text, **recipe):
    return set(extractor(**recipe).events_in([text])["event"])


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("She gave it up.", "give up"),
        ("They are giving up.", "give up"),
        ("They called the parade off.", "call off"),
        ("He turned on the light.", "turn on"),
        ("He lost his temper.", "lose one's temper"),
        ("She took a seat.", "take a seat"),
        ("He had two heart attacks.", "heart attack"),
        ("He went to bed.", "bed"),
        ("She was tired.", "tired"),
        ("Smoking is bad.", "smoking"),
        ("The roads were wet.", "road"),
        ("The APU failed.", "apu"),
        ("The café closed.", "cafe"),
        ("He was not careful.", "not careful"),
        ("He didn't give up.", "not give up"),
        ("The alarm failed to sound.", "not sound"),
    ],
)
def test_is_an_event(text, event):
    assert event in events(text)


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("We held a stand-up meeting.", "stand up"),
        ("The cat slept on the sofa.", "sleep on"),
        ("He walked in the park.", "walk in"),
        ("He was not careful.", "careful"),
        ("He did not wear a helmet.", "helmet"),
        ("Then John left.", "john"),
        ("It was 25.", "25"),
    ],
)
def test_is_no_event(text, event):
    assert event not in events(text)


def test_broad_keeps_to_wordnet():
    assert events("The APU failed.", preset="broad") == {"fail"}


def test_a_users_preset_adds_cues_phrases_aliases_and_stop_words(tmp_path):
    preset = tmp_path / "aviation.toml"
    preset.write_text(
        'cues = ["B is/was down to A", "given A, B"]\nphrases = ["Bird Strike", "deplane from"]\n'
        'stop_words = ["rptr"]\n[aliases]\nFLT = "flight"\n"A/C" = "aircraft"\n"low vis" = "fog"\n'
    )
    assert events("RPTR SAW A/C FLT IN LOW VIS.", preset=preset) >= {"aircraft", "flight", "fog"}
    assert "rptr" not in events("RPTR SAW IT.", preset=preset)
    assert ("bird strike", "delay") in pairs("The delay was down to bird strikes.", preset=preset)
    assert ("rain", "grow") in pairs("Given rain, the crop grew.", preset=preset)

    kb.build(["The FLT was late because of fog."], tmp_path / "a.db", preset=preset)
    preset.unlink()
    kb.build(["Fog caused the FLT to divert."], tmp_path / "a.db")
    with kb.open(tmp_path / "a.db") as base:
        assert base.query("fog", "FLT").count == base.query("fog", "flights").count == 2


def test_cues_are_never_patterns(tmp_path):
    preset = tmp_path / "odd.toml"
    preset.write_text('cues = ["A (a+)+$ B", "A -> B"]')
    assert pairs("Rain aaaaaaaa floods.", preset=preset) == set()
    assert pairs("Rain -> floods.", preset=preset) == {("rain", "flood")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cues = [", "not valid TOML"),
        ("stopwords = []", "unknown key 'stopwords'"),
        ('phrases = "give in"', "must be a list"),
        ('cues = ["sets off"]', "capital A"),
        ('cues = ["A @nothing B"]', "no list @nothing"),
        ('cues = ["A, B as a result"]', "not after both"),
        ('extends = "mine"', "can extend"),
    ],
)
def test_a_faulty_preset_is_explained(cli, tmp_path, content, message):
    (tmp_path / "p.toml").write_text(content)
    (tmp_path / "a.txt").write_text("Rain caused floods.")
    code, _, err = cli("extract", "a.txt", "--preset", "p.toml")
    assert code == 1 and message in err


def test_a_list_is_made_searched_and_used(cli, tmp_path):
    entries = [("soldier on", "verb", "en"), ("hot dog", "noun", "en"), ("auf geben", "verb", "de")]
    lines = (json.dumps({"word": w, "pos": p, "lang_code": c}) for w, p, c in entries)
    (tmp_path / "dump.jsonl").write_text("\n".join(lines))
    assert cli("lexicon", "make", "dump.jsonl", "verbs.txt")[0] == 0
    assert (tmp_path / "verbs.txt").read_text() == "soldier on\n"
    assert "exists" in cli("lexicon", "make", "dump.jsonl", "verbs.txt")[2]

    (tmp_path / "a.txt").write_text("Because of pride, he soldiered on and never gave up.")
    cli("build", "a.txt", "--lexicon", "verbs.txt")
    assert (
        cli("lexicon", "list")[1]
        == cli("lexicon", "search", "Soldiered")[1]
        == "soldier on\tuser\n"
    )
    assert json.loads(cli("query", "pride", "soldier on", "--json")[1])["count"] == 1


@pytest.mark.parametrize(
    ("text", "event", "not_event"),
    [
        ("A worn bearing.", "bearing", "bear"),
        ("The saws were blunt.", "saw", "see"),
        ("She saw it.", "see", "saw"),
        ("The left engine.", "left", "leave"),
        ("He was building a wall.", "build", "building"),
        ("Weight gain.", "weight gain", "weight gaining"),
        ("He died of AIDS last year.", "aids", "aid"),
        ("The corro-\nsion spread.", "corrosion", "sion"),
        ("A self-\nclosing door.", "self-closing", "selfclosing"),
        ("A <b>fire</b>&nbsp;door.", "fire door", "nbsp"),
    ],
)
def test_a_word_is_read_in_context(text, event, not_event):
    assert event in events(text) and not_event not in events(text)


@pytest.mark.parametrize(
    "spellings",
    [
        ["trips", "tripping"],
        ["timeout", "timeouts"],
        ["mold", "mould", "moulds"],
        ["failover", "failovers"],
        ["PSU", "PSUs"],
        ["odor", "odours"],
    ],
)
def test_every_spelling_finds_the_event_in_text_and_in_queries(tmp_path, spellings):
    kb.build([f"Damp caused {word}." for word in spellings], tmp_path / "a.db")
    with kb.open(tmp_path / "a.db") as base:
        assert [base.query("damp", word).count for word in spellings] == [len(spellings)] * len(
            spellings
        )
