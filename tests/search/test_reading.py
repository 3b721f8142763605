import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.labels.vocabulary import BT20
from locate_core.search.lexicon import concept_called, concepts, lineage
from locate_core.search.model import MODELS, search_model


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Punching", "punch"),
        ("someone picks it up", "lift"),
        ("SlowWalk_02", "slow while walk"),
        ("cartwhel", "cartwheel"),
        ("walks backwards", "walk while backward"),
        ("boxing", "boxing"),
        ("lift a box", "lift something while box"),
        ("golf", "golf (as swing)"),
        ("run then jump", "run then jump"),
        ("run, and then jump", "run then jump"),
        ("run -> jump", "run then jump"),
        ("a kick after a run", "run then kick"),
        ("after running, kick", "run then kick"),
        ("before kicking, run", "run then kick"),
        ("walk to run", "walk then run"),
        ("walk then kick after run", "walk then run then kick"),
        ("walk while turning", "walk while turn"),
        ("while walking, wave", "wave while walk"),
        ("walk and wave then sit", "(walk while wave) then sit"),
        ("sit not stand", "sit, not stand"),
        ("walk -turn", "walk, not turn"),
        ("walk without turning or jumping", "walk, not turn, not jump"),
        ("kick or punch", "kick or punch"),
        ("walk, sit and look", "walk and sit and look"),
    ],
)
def test_a_query_is_read_as_it_was_meant(library, text, reading):
    assert library.search(text).reading == reading


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("run then", "'then' needs an action after"),
        ("then run", "'then' needs an action before"),
        ("run then then jump", "'then' needs an action after"),
        ("walk while", "'while' needs an action after"),
        ("while walking", "'while' needs an action before"),
        ("sit not", "'not' needs an action after"),
        ("not stand", "'not' needs something to look for"),
        ("walk " * 200, "the limit is 500"),
        ("stage/whole@", "is not CLIP@START-END"),
        ("stage/whole@3", "is not CLIP@START-END"),
        ("stage/whole@nan-inf", "is not CLIP@START-END"),
        ("@1-2", "is not CLIP@START-END"),
        ("stage/whole@4-2", "4 s to 2 s is not a stretch"),
        ("stage/whole@28-31", "which lasts 30 s"),
        ("stage/hole@1-2", "no clip 'stage/hole' in this project; did you mean 'stage/whole'"),
    ],
)
def test_a_malformed_query_says_what_was_not_understood(library, text, cause):
    with pytest.raises(InputError, match=cause):
        library.search(text)


@pytest.mark.parametrize(
    "text", ["stage/whole@2-4.5", "Whole.npz@0:02 – 4,5s", "STAGE\\whole @ 2.0s-0:04.5"]
)
def test_an_example_may_be_typed_in_several_ways(library, text):
    assert library.search(text).reading == "like stage/whole from 2 s to 4.5 s"


@pytest.mark.parametrize(
    "text",
    [
        "xyzzy",
        "banana",
        "the",
        "???",
        "quarterly tax report",
        "purple elephant",
        "walk then banana",
    ],
)
def test_what_is_no_action_finds_nothing(library, text):
    answer = library.search(text)
    assert not answer.hits
    assert answer.note.startswith("Nothing fits")


def test_words_that_are_not_known_are_named(library):
    assert library.search("walk nonchalantly").note == "Passed over 'nonchalantly'."
    assert "Did you mean 'kick'?" in library.search("kik").note


WORDS = "walk jump sit left not then while after before or and to , - ( @ 1-2 stage/walk é zzz"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=20))
def test_any_text_gets_sound_hits_or_a_message(library, text):
    try:
        hits = library.search(text).hits
    except InputError as error:
        assert error.cause
    else:
        assert all(0 <= hit.start_s < hit.end_s <= 30 and 0 < hit.score <= 1 for hit in hits)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_each_phrase_of_the_lexicon_has_one_meaning():
    for concept in concepts().values():
        assert {concept_called(phrase) for phrase in concept.phrases} == {concept.name}
        assert lineage(concept.name) <= concepts().keys()


def test_the_default_model_can_look_for_every_concept():
    assert [name for name in concepts() if not search_model().taught(name)] == []


@pytest.mark.parametrize("name", MODELS)
def test_both_models_know_the_starting_classes(name):
    assert all(search_model(name).taught(concept_called(action)) for action in BT20)


def test_all_114_classes_are_understood(library, data):
    taxonomy = json.loads((data / "cmu" / "bt114.json").read_text())["taxonomy"]
    for name in (node["nodeName"] for node in taxonomy):
        answer = library.search(name)
        assert answer.reading and "Passed over" not in answer.note, name
