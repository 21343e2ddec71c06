import pytest

from miner.mining.learned import PARAMETERS
from miner.mining.learned.ngrams import named, word_grams
from miner.mining.offline.drafts import Draft
from miner.store.candidates import Candidate
from training import fit, measure, score
from training.corpus import Lesson, Person
from training.examples import Example


def test_a_model_learns_shared_words_and_none_that_one_person_used():
    examples = [
        Example(person, [word_grams("w", f"{text} {person}")], label)
        for person in ("ana", "bo", "cy")
        for text, label in (("that is wrong", 1), ("looks fine", 0))
    ]
    model = fit.text_model(examples, 10, False)
    wrong, fine = model.probabilities([[word_grams("w", "wrong")], [word_grams("w", "fine")]])
    assert wrong > 0.5 > fine
    assert named("w", ["ana"])[0] not in model.hashes


def test_figures_count_junk_duplicates_and_misses():
    lessons = [Lesson("a", True, False, frozenset({1, 2, 3, 4})), Lesson("b", True, True, frozenset({9}))]
    person = Person("p", None, [], frozenset(range(10)), {}, lessons)
    drafts = [
        Draft(None, [Candidate(event, "remark", "") for event in events], {}, probability)
        for probability, events in ((0.9, [1, 2, 5]), (0.5, [3]), (0.3, [6]))
    ]
    figures = measure.memory_figures(measure.matches(drafts, person), [person])
    expected = {
        "precision": 1 / 3,
        "recall": 0.5,
        "duplicate_share": 1 / 3,
        "sources_right": 2 / 3,
        "sources_found": 0.5,
    }
    expected |= {"recall_recovery": 0}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_the_parameters_are_small():
    assert sum(path.stat().st_size for path in PARAMETERS.iterdir()) < 5_000_000


def test_on_the_labelled_example_what_is_confirmed_is_a_lesson():
    figures, _ = score.score()
    assert figures["confirmed precision"] >= 0.8 and figures["confirmed recall"] >= 0.1
    assert figures["listed recall"] >= 0.2
