import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from tests.search.takes import sure


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Punching", "punching"),
        ("Kicks", "kick"),
        ("SlowWalk_02", "slow walk 02"),
        ("cartwhel", "cartwheel"),
        ("jump up and down", "jump up and down"),
        ("walk to the left", "walk to the left"),
        ("turn 180", "turn 180 (measured: 180°)"),
        ("someone picks it up", "a sentence: picks it up"),
        ("a man runs, then he jumps without stopping", "a sentence: run then (jump, not stopping)"),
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
        ("walk " * 201, "the limit is 1,000"),
        ("stage/whole@", "is not CLIP@START-END"),
        ("stage/whole@31", "which lasts 30 s"),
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
    "text", ["xyzzy", "banana", "the", "???", "quarterly tax invoices", "walk then xyzzy"]
)
def test_what_is_no_action_convinces_nobody(library, text):
    answer = library.search(text)
    assert not sure(answer)
    assert answer.note.startswith("Nothing fits")


def test_no_word_is_dropped_or_changed_silently(library):
    assert library.search("walk zzyzx").note == "Passed over 'zzyzx', which is not a known word."
    assert "Read 'jupm' as 'jump'." in library.search("jupm").note
    assert "knows little of 'invoices'" in library.search("walk invoices").note


@pytest.mark.parametrize("text", ["a person walks and then", "a man, while", "he does not move"])
def test_a_sentence_is_never_refused_for_its_grammar(library, text):
    answer = library.search(text)
    assert answer.hits or answer.note.startswith("Nothing fits")


WORDS = "walk jump sit left not then while after before or and to , - ( @ 1-2 stage/one é zzz"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=20))
def test_any_text_gets_sound_hits_or_a_message(library, text):
    try:
        hits = library.search(text).hits
    except InputError as error:
        assert error.cause
    else:
        assert all(0 <= hit.start_s < hit.end_s <= 30 and 0 < hit.score <= 1 for hit in hits)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_all_114_classes_are_understood(library, data):
    taxonomy = json.loads((data / "cmu" / "bt114.json").read_text())["taxonomy"]
    for name in (node["nodeName"] for node in taxonomy):
        answer = library.search(name)
        assert answer.reading and "Passed over" not in answer.note, name
