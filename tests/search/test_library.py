import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.locate.choice import choose_search_model
from locate_core.motion.motion import Motion
from locate_core.project import class_edits, clip_edits, span_edits
from locate_core.project.records import Moment, ProposalSet
from locate_core.search import ranking
from locate_core.search.library import Library
from locate_core.search.query import Filters
from locate_core.workflows.search import index_missing
from tests.search.takes import add_takes, clip_ids, clips_of, middle, mirrored, sure, turned

WHOLE = Filters(name="whole")


@pytest.mark.parametrize(("word", "start_s", "end_s"), [("jumping", 12, 17), ("sat", 23, 28)])
def test_a_word_finds_its_moment(library, word, start_s, end_s):
    hits = sure(library.search(word, filters=WHOLE))
    assert hits and all(start_s < middle(hit) < end_s for hit in hits)


@pytest.mark.parametrize("text", ["kick", "cartwheel", "crawl", "walk backwards", "sit then jump"])
def test_what_is_not_there_gives_only_weak_hits(library, text):
    answer = library.search(text)
    assert not sure(answer) and answer.note.startswith("Nothing fits")


@pytest.mark.parametrize(
    ("text", "start_s", "end_s"),
    [
        ("a person jumps up and down on the spot several times", 11, 18),
        ("a person sits down and then stands up again", 21, 30),
    ],
)
def test_a_sentence_finds_its_moment(library, text, start_s, end_s):
    hit = library.search(text, filters=WHOLE).hits[0]
    assert start_s < middle(hit) < end_s and not hit.weak


@pytest.mark.parametrize("text", ["walk", "jump", "turn", "stand", "sit", "kick"])
def test_a_hit_is_no_fragment(library, text):
    assert all(hit.end_s - hit.start_s > 0.95 for hit in library.search(text).hits)


def test_the_angle_and_side_of_a_turn_are_measured(project, take):
    still = take.joints[:1] - take.joints[0, 0] * [1, 0, 1]
    share = np.linspace(-1, 2, 120).clip(0, 1)[:, None]
    turns = {f"t{name}": degrees for name, degrees in zip("abc", (90, -90, 180), strict=True)}
    spun = {
        key: still @ Rotation.from_euler("y", degrees * share, degrees=True).as_matrix().mT
        for key, degrees in turns.items()
    }
    add_takes(project, {f"angles/{key}": Motion(j.astype("f4"), 30) for key, j in spun.items()})
    index_missing(project)

    def angles(text):
        answer = Library(project).search(text, filters=Filters(folder="angles", copies=True))
        return {turns[key.removeprefix("angles/")] for key in clips_of(answer)}

    assert angles("turn 90") == {90, -90}
    assert angles("turn right 90 degrees") == {-90}
    assert angles("turn 180") == angles("half turn to the left") == {180}
    assert angles("spin 360") == angles("three quarter turn") == set()
    sentence = Library(project).search("a man turns 180 degrees", filters=Filters(folder="angles"))
    assert sentence.hits[0].clip == "angles/tc"


def test_names_folders_notes_and_tags_are_searched_and_named(project, take):
    add_takes(project, {"combat/Zorblax_Death_01": take.cut(0, 3), "noted": take.cut(3, 6)})
    index_missing(project)
    clip_edits.set_note(project, clip_ids(project)["noted"], "retake, too quixotic")
    project.database.query("INSERT INTO tags VALUES (NULL, ?, 'hero')", clip_ids(project)["noted"])
    library = Library(project)
    for text, clip, field in [
        ("zorblax death", "combat/Zorblax_Death_01", "name"),
        ("combat", "combat/Zorblax_Death_01", "folder"),
        ("quixotic", "noted", "note"),
        ("heroes", "noted", "tag"),
    ]:
        hit = library.search(text).hits[0]
        assert (hit.clip, hit.matched, hit.weak) == (clip, (field,), False)
        assert hit.end_s - hit.start_s == pytest.approx(3)


def test_a_pose_can_be_the_example(library):
    answer = library.search("gym/Three [2]@3.5", filters=WHOLE)
    assert answer.reading == "the pose of gym/Three [2] at 3.5 s"
    assert answer.hits[0].start_s < 25.5 < answer.hits[0].end_s


def test_order_matters(library):
    into, out_of = (library.search(text).hits[0] for text in ("walk then jump", "jump then walk"))
    assert into.clip == out_of.clip == "stage/whole"
    assert into.start_s < 10 and 12.5 < into.end_s < 17.5
    assert 11.5 < out_of.start_s < 16 and out_of.end_s > 19


def test_a_list_is_found_in_any_order(library):
    hit = library.search("sit and walk").hits[0]
    assert hit.clip == "stage/whole" and hit.start_s < 20 and hit.end_s > 25


def test_overlap_and_negation_tell_a_curved_walk_from_a_straight_one(project, take):
    walk = take.cut(1.6, 5.2)
    turns = Rotation.from_euler("y", 1.5 * np.arange(walk.frames)[:, None] / walk.fps).as_matrix()
    hips = walk.joints[:, :1] * [1, 0, 1]
    path = (np.diff(hips, axis=0, prepend=hips[:1]) @ turns.mT).cumsum(0)
    curved = Motion(((walk.joints - hips) @ turns.mT + path).astype("f4"), walk.fps)
    add_takes(project, {"pair/straight": walk, "pair/curved": curved})
    index_missing(project)
    for text, expected in (("walk while turning", "curved"), ("walk not turn", "straight")):
        hits = Library(project).search(text, filters=Filters(folder="pair", copies=True)).hits
        assert hits[0].clip == f"pair/{expected}" and hits[0].score > 1.3 * hits[-1].score


def test_a_mirror_swaps_left_and_right(project, take):
    add_takes(project, {"plain": take.cut(4, 9), "other side": mirrored(take.cut(4, 9))})
    index_missing(project)
    filters = Filters(clip_ids=[clip_ids(project)[key] for key in ("plain", "other side")])
    sides = [Library(project).search(f"turn {side}", 9, filters).hits for side in ("left", "right")]
    assert {hits[0].clip for hits in sides} == {"plain", "other side"}


def test_an_example_is_found_whatever_the_rig_heading_speed_and_side(project, take):
    disguised = turned(mirrored(take.cut(9, 29)))
    add_takes(project, {"other": Motion(disguised.joints * 0.8, 1.25 * take.fps)})
    index_missing(project)
    hit = Library(project).search("other@11-13.5", filters=WHOLE).hits[0]
    assert middle(hit) == pytest.approx(9 + 1.25 * 12.25, abs=0.6)


@pytest.mark.parametrize("query", ["walk", "stage/whole@2-4", "walk, jump", "stand or walk"])
def test_no_moment_is_shown_twice(library, query):
    hits = library.search(query, 100).hits
    assert hits
    for a, b in itertools.combinations(hits, 2):
        shared_s = min(a.end_s, b.end_s) - max(a.start_s, b.start_s)
        assert a.clip != b.clip or shared_s < 0.3 * min(h.end_s - h.start_s for h in (a, b))


def test_an_example_is_not_its_own_hit(library):
    hits = library.search("stage/whole@2-4", filters=WHOLE).hits
    assert hits and not any(2 < middle(hit) < 4 for hit in hits)


def test_copies_of_a_recording_are_flagged_and_shown_once(project, take):
    add_takes(project, {"again": turned(take.cut(fps=24))})
    index_missing(project)
    library, ids = Library(project), clip_ids(project)
    assert library.copies() == [[ids["stage/whole"], ids["again"]]]

    def takes(**options):
        hits = library.search("sit", filters=Filters(**options)).hits
        return {hit.clip for hit in hits} & {"stage/whole", "again"}

    assert (len(takes()), len(takes(copies=True))) == (1, 2)


def test_filters(library):
    def hits(**options):
        return sure(library.search("walk or jump or sit", 50, Filters(**options)))

    assert {hit.clip for hit in hits(folder="GYM/")} == {"gym/two", "gym/Three [2]"}
    assert not hits(folder="gy")
    assert {hit.clip for hit in hits(name="three [2]")} == {"gym/Three [2]"}
    assert {hit.clip for hit in hits(name="o*e")} == {"stage/one"}
    assert {hit.clip for hit in hits(min_speed=0.5)} == {"stage/whole", "stage/one"}
    assert "stage/one" not in {hit.clip for hit in hits(max_speed=0.3)}
    assert {hit.end_s - hit.start_s > 3.5 for hit in hits(min_duration_s=3.5)} == {True}
    assert {hit.end_s - hit.start_s < 3.5 for hit in hits(max_duration_s=3.5)} == {True}
    assert len(hits(one_per_take=True)) == 4
    assert library.search("walk", filters=Filters(min_speed=9)).note.endswith("these filters.")
    with pytest.raises(InputError, match="no duration is at least 3 and at most 2"):
        Filters(min_duration_s=3, max_duration_s=2)


def test_marks_refine_the_list(library):
    query = "walk or jump or sit"
    hits = {hit.clip: hit for hit in library.search(query).hits}
    for good, bad in itertools.permutations(["gym/two", "gym/Three [2]"]):
        refined = library.search(query, good=[hits[good]], bad=[hits[bad]]).hits
        assert bad not in {hit.clip for hit in refined if not hit.weak}
        best = next(hit for hit in refined if hit.clip == "stage/whole")
        assert middle(best) == pytest.approx(14.5 if good == "gym/two" else 25.5, abs=2.5)


def test_labels_come_first_just_as_they_were_drawn(project):
    whole = clip_ids(project)["stage/whole"]
    span_edits.add(project, whole, "jump", 1.1, 2.3)
    span_edits.add(project, whole, "sit", 3, 4)
    library = Library(project)
    first, *guesses = library.search("jumping").hits
    assert (first.start_s, first.end_s, first.score) == pytest.approx((1.1, 2.3, 1))
    assert first.labelled and guesses and not any(hit.labelled for hit in guesses)
    confirmed = Filters(confirmed_only=True)
    assert library.search("jump", filters=confirmed).hits == [first]
    assert not library.search("walk", filters=confirmed).hits
    (both,) = library.search("jump then sit", filters=confirmed).hits
    assert (both.start_s, both.end_s) == pytest.approx((1.1, 4))


def test_a_rejected_proposal_is_not_offered_again(project):
    clip_id = clip_ids(project)["gym/Three [2]"]
    project.store_proposals(ProposalSet("m", {clip_id: [Span("sit", 0, 8, 0.9)]}))
    span_edits.remove(project, project.proposals(clip_id))
    assert clips_of(Library(project).search("sit")) == {"stage/whole"}


def test_labelling_one_hit_starts_a_class_that_finds_more(project):
    span_edits.label_moments(project, Library(project).search("jump", 1, WHOLE).hits, "Boing 2")
    first, second, *_ = Library(project).search("boing 2", filters=Filters(one_per_take=True)).hits
    assert first.labelled and (second.clip, second.labelled) == ("gym/two", False)
    class_edits.rename(project, project.class_ids()["boing 2"], "跳")
    assert Library(project).search("跳").hits[0] == Library(project).search("boing 2").hits[0]


@pytest.mark.parametrize("name", ["pick & place", "sit->stand", "walk: fast", "up or out"])
def test_a_sign_or_an_operator_in_a_class_s_name_is_part_of_it(project, name):
    span_edits.add(project, clip_ids(project)["stage/whole"], name, 1, 2)
    answer = Library(project).search(name.upper())
    assert (answer.reading, answer.hits[0].labelled) == (name, True)


def test_the_open_model_searches_too(project):
    choose_search_model(project, "open")
    assert not len(Library(project))
    index_missing(project)
    library = Library(project)
    assert not library.model.card.non_commercial
    assert 12 < middle(library.search("jump", filters=WHOLE).hits[0]) < 17


def test_a_library_too_big_for_one_shortlist_gives_the_same_hits(library, monkeypatch):
    whole = sure(library.search("walk", 50))
    monkeypatch.setattr(ranking, "SHORTLIST_CELLS", 1)
    pieces = sure(library.search("walk", 50))
    assert [(h.clip, h.start_s) for h in pieces] == [(h.clip, h.start_s) for h in whole]


def test_another_thread_may_search_after_the_project_is_closed(library):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(library.search, "walk").result() == library.search("walk")


def test_an_example_must_be_indexed(project, take):
    add_takes(project, {"new": take})
    with pytest.raises(InputError, match="'new' is not indexed"):
        Library(project).search(Moment(clip_ids(project)["new"], 1, 2))
