import pytest
from helpers import pairs, statements

from kb.extract.cues.preset import load_preset
from kb.extract.extractor import Extractor
from kb.extract.recipe import Recipe

# Each of the 53 templates in use, with rain as the cause and flood as the effect.
SENTENCES = [
    *(f"Rain {verb} to floods." for verb in ("lead", "leads", "led", "leading")),
    *(f"Rain {verb} rise to floods." for verb in ("give", "gave", "given", "giving")),
    *(f"Rain {verb} floods." for verb in ("induce", "induces", "induced", "inducing")),
    *(f"Rain {verb} floods." for verb in ("cause", "causes", "caused", "causing")),
    "Floods caused by rain.",
    *(f"Rain {verb} on floods." for verb in ("bring", "brings", "brought", "bringing")),
    *(f"Floods {verb} from rain." for verb in ("result", "results", "resulting", "resulted")),
    "The reason for floods is rain.",
    "One effect of rain was floods.",
    "Rain is a reason for floods.",
    "If it rains, then it floods.",
    "If it rains, it floods.",
    "It floods, because it rains.",
    "It floods because it rains.",
    "It floods because of rain.",
    "Because it rains, it floods.",
    "It rains, thus it floods.",
    "It rains, therefore it floods.",
    "It rains and hence it floods.",
    "It rains, hence it floods.",
    "It rains and consequently it floods.",
    "It rains, consequently it floods.",
    "It rains, for this reason alone, it floods.",
    "It rains, it floods as a consequence.",
    "Inasmuch as it rains, it floods.",
    "It floods, inasmuch as it rains.",
    "In consequence of rain, it floods.",
    "It floods in consequence of rain.",
    "It floods due to rain.",
    "Due to rain, it floods.",
    "It floods owing to rain.",
    "Owing to rain, it floods.",
    "It floods as a result of rain.",
    "As a consequence of rain, it floods.",
    "It floods as a consequence of rain.",
]


def test_there_are_53_templates_and_a_sentence_for_each():
    assert len(load_preset("paper").templates) == len(set(SENTENCES)) == 53


@pytest.mark.parametrize("sentence", SENTENCES)
def test_template_points_from_cause_to_effect(sentence):
    assert pairs(sentence, preset="paper") == {("rain", "flood")}


@pytest.mark.parametrize("name", ["John", "Mary", "Bill"])
def test_the_papers_sentence_2(name):
    text = f"Because {name} was tired of the customer service, {name} gave up using the product."
    [found] = statements(text, preset="paper")
    assert set(found["causes"]) == {"tired", "customer", "service"}
    assert set(found["effects"]) == {"give", "up", "give up", "use", "product"}


@pytest.mark.parametrize(("preset", "matches"), [("paper", True), ("standard", False)])
def test_only_the_paper_preset_makes_the_papers_own_error(preset, matches):
    extractor = Extractor(Recipe(load_preset(preset), {"jog on": "user"}))
    events = extractor.events_in(["I jogged on the treadmill.", "I jogged on."])
    assert events.filter(event="jog on")["text"].to_list() == ([0, 1] if matches else [1])


def test_because_is_read_by_where_it_stands():
    assert pairs("Because of rain, it floods.", preset="paper") == {("rain", "flood")}
    assert pairs("But because it rains, it floods.", preset="paper") == {("rain", "flood")}
    assert ("rain", "flood") in pairs("It floods because it rains, he said.", preset="paper")


def test_a_slot_is_the_ten_words_nearest_to_the_cue():
    found = pairs("Snow and " + "very " * 8 + "heavy rain caused floods.", preset="paper")
    assert found == {("heavy", "flood"), ("rain", "flood")}


def test_a_negated_cue_is_not_counted():
    assert pairs("Rain did not cause floods.", preset="paper") == set()
