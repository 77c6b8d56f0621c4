import pytest
from helpers import events_of, write_tones

from core.datasets.importing import import_dataset
from core.errors import EarmarkError
from core.labels.frames import Targets
from core.workspace.classes import rename_class
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.datasets import open_dataset
from core.workspace.layers import IMPORTED, stacked_labels
from core.workspace.log import entries


@pytest.fixture
def bring(workspace, tmp_path):
    def bring(text, name="a.txt"):
        (tmp_path / name).write_text(text)
        import_dataset(workspace, tmp_path / "a.wav", "d", tmp_path / name)
        return open_dataset(workspace, "d")

    write_tones(tmp_path / "a.wav")
    return bring


def correct(dataset, *mark):
    append_edit(dataset, edit := Edit("draw", "a.wav", 0, 10, [Mark(*mark)]), "me")
    return edit


def test_a_renamed_class_keeps_its_place_its_history_and_its_old_name_in_imports(bring):
    dataset = bring("1\t2\tDog\n3\t4\tOwl")
    drawn = correct(dataset, "Dog", 5, 6, True)
    rename_class(dataset, "Dog", "Hound")
    rename_class(dataset, "Hound", "Woof")
    assert dataset.classes() == ["Woof", "Owl"]
    assert entries(dataset, 0, 99, None)[0]["marks"][0].name == "Woof"
    append_edit(dataset, Edit("undo", "a.wav", 0, 10, undoes=drawn.uid), "me")
    bring("1\t2.5\tDog\n3\t4\tOwl")
    assert events_of(stacked_labels(dataset)) == [(1, 2.5, "Woof"), (3, 4, "Owl")]
    with pytest.raises(EarmarkError, match="earlier name of class Woof"):
        rename_class(dataset, "Owl", "Dog")
    rename_class(dataset, "Woof", "Dog")
    assert dataset.classes() == ["Dog", "Owl"]


def test_a_merge_loses_nothing_that_the_other_class_was_denied_over(bring):
    bring("1\t2\tDog")
    dataset = bring("3\t4\tPuppy", "more.txt")  # which says that there is no puppy from 1 to 2 s
    correct(dataset, "Dog", 5, 6, True)
    correct(dataset, "Puppy", 5, 7, False)
    assert rename_class(dataset, "Puppy", "Dog")
    assert dataset.classes() == ["Dog"]
    assert [x[:2] for x in events_of(stacked_labels(dataset))] == [(1, 2), (3, 4), (5, 6)]
    assert [x[:2] for x in events_of(stacked_labels(dataset, kinds=IMPORTED))] == [(1, 2), (3, 4)]
    correct(dataset, "Dog", 0, 10, False)
    assert not events_of(stacked_labels(dataset))


def test_a_tag_outlives_a_merge_with_a_class_that_its_clip_lacks(bring):
    dataset = bring("filename,event_labels\na.wav,Puppy")
    dataset = bring("filename,event_labels\na.wav,Dog")
    rename_class(dataset, "Dog", "Puppy")
    assert Targets(stacked_labels(dataset), ["Puppy"]).clip(0, 10, 1)[1] == [1]
