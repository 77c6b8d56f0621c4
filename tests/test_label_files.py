from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EarmarkError
from core.labels.dcase import write_events, write_tags
from core.labels.matching import FileMatcher, unify_classes
from core.labels.reading import read_table
from core.labels.table import Label

CLEAN = "filename\tonset\toffset\tevent_label\na.wav\t0.5\t2.25\tDog\nb.wav\t\t\t\n"


def read(folder, content):
    path = folder / "labels.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace("0.5", "0,5").replace("2.25", "2,25"),
        "Labels, spring survey\n\n" + CLEAN.replace("\nb", "\n\t\t\t\n\nb").rstrip(),
        'Event Label,Onset (s),Offset (s),File Name,Notes\n"Dog", 0.5 ,2.25,a.wav,x\n,,,b.wav',
        "b.wav\na.wav\t  0.500\t  2.250\tDog",
        "a.wav\tstreet\t0.5\t2.25\tDog\nb.wav\n",
        CLEAN + CLEAN.splitlines()[0] + "\nTotal\t0.5\t2.25\t",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, text):
    table = read(tmp_path, text)
    assert table.labels == [Label("a.wav", 0.5, 2.25, "Dog")]
    assert sorted(table.files) == ["a.wav", "b.wav"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("0.5", "soon"), 'line 2: the onset "soon"'),
        (CLEAN.replace("0.5", "3"), "line 2: an event cannot run from 3 s to 2.25 s"),
        (CLEAN.replace("\t", ",").replace("0.5", "0,5"), "line 2: it has more cells"),
        (CLEAN.replace("onset", "when"), "no onset column.*--column onset="),
        (CLEAN.replace("Dog", '"Dog'), "is not a table"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "in no label format"),
    ],
)
def test_a_bad_file_gets_a_sentence_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(EarmarkError, match=f"labels.tsv.*{cause}"):
        read(tmp_path, content)


@pytest.mark.parametrize("row", ["a.wav,Dog,Cat", 'a.wav,"Dog, Cat"'])
def test_tags_may_be_quoted_or_not(tmp_path, row):
    tags = read(tmp_path, f"filename,event_labels\n{row}").labels
    assert [(tag.name, tag.is_tag) for tag in tags] == [("Dog", True), ("Cat", True)]


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text('\t\n\r,;"\0 .-9eé', max_size=6))
def test_a_damaged_file_gives_sound_labels_or_a_sentence(tmp_path_factory, at, cut, junk):
    with suppress(EarmarkError):
        table = read(tmp_path_factory.getbasetemp(), CLEAN[:at] + junk + CLEAN[at + cut :])
        assert all(0 <= x.onset <= x.offset and x.timeline for x in table.labels)


names = st.text('aZ7é猫 ,;"=+@<', min_size=1, max_size=8).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(names, st.integers(0, 10**7), names), max_size=5), st.booleans())
def test_what_is_written_reads_back(tmp_path_factory, rows, spreadsheet):
    path = tmp_path_factory.getbasetemp() / "written.txt"
    events = [Label(f"{file}.wav", at / 1000, (at + 500) / 1000, name) for file, at, name in rows]
    write_events(path, events, ["quiet.wav"], spreadsheet)
    assert sorted(read_table(path).labels) == sorted(events)
    assert "quiet.wav" in read_table(path).files


def test_a_spreadsheet_is_given_no_formula(tmp_path):
    write_events(tmp_path / "out.csv", [Label("@a.wav", 0, 1, "=1+1")], [], spreadsheet=True)
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[1] == "'@a.wav,0.0,1.0,'=1+1"


def test_names_match_by_their_longest_suffix():
    matcher = FileMatcher(["north/1.WAV", "south/1.WAV", "south/2.flac"])
    assert matcher.match(r"C:\survey\North\1.wav") == "north/1.WAV"
    assert matcher.match("2") == matcher.match("2.wav") == "south/2.flac"
    assert matcher.match("north/2.flac") is None
    assert "north/1.WAV or south/1.WAV" in matcher.match_all(["1.wav"])[1]["1.wav"]


def test_one_recording_does_not_get_the_labels_of_its_namesakes():
    matched, refused = FileMatcher(["1.wav"]).match_all(["north/1.wav", "south/1.wav"])
    assert not matched
    assert len(refused) == 2


def test_spellings_of_a_class_are_one_class():
    labels, notes = unify_classes([Label("a", 0, 1, "running water")], ["Running_water"])
    assert labels[0].name == "Running_water"
    assert notes == ["Class running water was read as Running_water."]


@pytest.mark.parametrize("spreadsheet", [False, True])
def test_tags_with_commas_and_quotes_in_their_names_come_back_whole(tmp_path, spreadsheet):
    names = ['12" record', "Bell, church", "Dog", "a;b"]
    write_tags(tmp_path / "tags.txt", [Label("a.wav", 0, 1, name) for name in names], spreadsheet)
    assert [label.name for label in read_table(tmp_path / "tags.txt").labels] == names
