import csv
import json

import pytest
from helpers import command, earmark, events_of, write_tones
from hypothesis import given
from hypothesis import strategies as st

from core.datasets.importing import import_dataset
from core.errors import EarmarkError
from core.labels.contents import Table
from core.labels.converting import convert, read_folder
from core.labels.reading import read_table
from core.labels.table import Label
from core.labels.writing import write_table
from core.recipes.exporting import export_labels
from core.workspace.datasets import open_dataset
from core.workspace.layers import all_layers, stacked_labels

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
OUTPUTS = {
    "dcase": "o.tsv",
    "csv": "o.csv",
    "audacity": "o",
    "raven": "o",
    "label-studio": "o.json",
}


def read(folder, text, name="a.txt", **columns):
    (folder / name).write_text(text, "utf-8")
    return read_table(folder / name, columns)


def read_back(path):
    return read_folder(path, None, []) if path.is_dir() else read_table(path)


@pytest.mark.parametrize("to", OUTPUTS)
def test_every_sample_gives_its_figures_in_every_format(shared, tmp_path, to):
    folder = shared / "samples/labels"
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for index, row in enumerate(rows):
        untimed = row["format"] in ("dcase_weak", "dcase_durations")
        if untimed and to not in ("dcase", "csv"):
            continue
        out = tmp_path / str(index) / OUTPUTS[to]
        assert convert(folder / row["file"], out, to)["events"] == int(row["events"]), row["file"]
        if out.is_dir() and not any(out.iterdir()):
            assert row["events"] == "0"
            continue
        table = read_back(out)
        labels = table.labels if untimed else table.events
        lengths = [x.offset - x.onset for x in labels] or [*filter(None, table.files.values())]
        assert len(lengths) == int(row["events"]), row["file"]
        assert sum(lengths) == pytest.approx(float(row["total_seconds"]), abs=0.001), row["file"]
        assert len({label.name for label in labels} - {""}) == int(row["classes"]), row["file"]


names = st.text('aZ7é猫 ,;"=+@<\\', max_size=6).filter(lambda text: text == text.strip())
times = st.integers(0, 10**9).map(lambda microseconds: microseconds / 1e6)
files = st.sampled_from(["a.wav", "north/a.wav", "b é.FLAC", "7817.2308.wav", "x_labels.wav"])


@pytest.mark.parametrize(("to", "out"), [*OUTPUTS.items(), ("raven", "o.txt")])
@given(st.lists(st.tuples(files, times, times, names), min_size=1, max_size=5), st.booleans())
def test_every_format_that_is_written_reads_back(tmp_path_factory, to, out, rows, scored):
    score = 0.25 if scored else None
    events = [Label(file, min(a, b), max(a, b), name, score=score) for file, a, b, name in rows]
    listed = dict.fromkeys([x.timeline for x in events] + ["quiet.wav"] * (out != "o.txt"), 2000)
    out = tmp_path_factory.mktemp("back") / out
    write_table(out, Table(out, to, events, listed, has_scores=scored), to)
    table = read_back(out)
    assert sorted(table.labels) == sorted(events)
    assert table.files.keys() == listed.keys()


@pytest.mark.parametrize("to", ["csv", "audacity", "raven"])
def test_points_blanks_overlaps_and_frequencies_are_kept(tmp_path, to):
    text = '1,5\t1,5\t"who" call\n2\t3\n2\t4\tA\n\\\t100\t2500.5\n2\t4\tA'
    table = read(tmp_path, text)
    assert [x[1:4] for x in table.labels] == [
        (1.5, 1.5, '"who" call'),
        (2, 3, ""),
        *[(2, 4, "A")] * 2,
    ]
    assert table.labels[2][-2:] == (100, 2500.5)
    convert(table.path, tmp_path / "out" / "a.txt", to)
    assert set(read_table(tmp_path / "out" / "a.txt").labels) == set(table.labels)


@pytest.mark.parametrize(
    "text",
    [
        "Start (ms);End (ms);Species\n61500;63000;Owl",
        "Survey, June\nFile:,a.wav\n\nbegin_time,duration_s,call type\n0:01:01.5,1.5,Owl",
        'Datei;Beginn;Ende;Art\na.wav;"1:01,5";1:03;Owl',
        "start,end,what,notes\n61.5,63,Owl,faint",
        "61.5 63 Owl",
        "File,Start (mm:ss),End [min:sec],Species\na.wav,1:01.5,1:03,Owl",
        'start_ms,end_ms,label\n"61,500.0",63 000,Owl',
        "INDIR,FOLDER,IN FILE,OFFSET,DURATION,TOP1MATCH\nC:\\x,,a.wav,61.5,1.5,Owl",
        f"{RAVEN}\tAnnotation\tSpecies\n1\tWaveform 1\t1\t61,5\t63\t0\t24000\t\tOwl",
        "SPEAKER a.wav 1 61.5 1.5 <NA> <NA> Owl <NA> <NA>",
    ],
)
def test_tables_of_other_tools_and_locales(tmp_path, text):
    assert read(tmp_path, text).labels == [Label("a.wav", 61.5, 63, "Owl")]


def test_times_by_the_clock_count_from_the_start_of_the_recording(tmp_path):
    text = "start,end,label,file\n31/12/2023 23:59:59,01/01/2024 00:00:02,Owl,20231231_235900.WAV"
    assert events_of(read(tmp_path, text).labels) == [(59, 62, "Owl")]
    text = "File,Date,Start,End,Species\n20240501_060000.WAV,2024-05-01,06:00:10,06:00:15,Owl"
    assert events_of(read(tmp_path, text).labels) == [(10, 15, "Owl")]


def test_birdnets_audacity_labels_have_the_common_name_too(tmp_path):
    table = read(tmp_path, "0\t3\tStrix aluco_Tawny Owl\t0.8\n3\t6\tStrix aluco, Tawny Owl\t0.7")
    assert {label.name for label in table.labels} == {"Tawny Owl"}


def test_columns_that_cannot_be_told_are_asked_for_and_can_be_chosen(tmp_path):
    text = "Nauha;Alku;Kesto;Laji\na.wav;2;3;Owl"
    with pytest.raises(EarmarkError, match=r"no onset column .* among Nauha, Alku"):
        read(tmp_path, text)
    chosen = {"file": "nauha", "onset": "Alku", "duration": "3"}
    assert read(tmp_path, text, **chosen).labels == [Label("a.wav", 2, 5, "Owl")]
    with pytest.raises(EarmarkError, match="no class column"):
        read(tmp_path, "start,end,who,what\n1,2,Ann,Owl")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.5\t2.5\tA\n1,500\t1,600\tA", "1,500 may be thousands"),
        ("l.5\t2\tA\n3\t4\tA", "line 1"),
        ("File,Time,Species\na.wav,0:10,Owl", "no onset column"),
        ('a.wav,"1,200","1,260",A\na.wav,900,960,A', "1,200 may be thousands"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(EarmarkError, match=cause):
        read(tmp_path, text)


def test_raven_across_files(workspace, tmp_path):
    for name in "ab":
        write_tones(tmp_path / "audio" / f"{name}.WAV")
    rows = [
        f"{RAVEN}\tBegin Path\tEnd File\tFile Offset (s)\tSpecies",
        "1\tSpectrogram 1\t1\t9\t11.5\t100\t900\tD:\\x\\a.WAV\tb.WAV\t9\tOwl",
        "2\tWaveform 1\t1\t14.25\t15\t100\t900\tD:\\x\\b.WAV\tb.WAV\t4.25\t",
        "2\tSpectrogram 1\t1\t14.25\t15\t100\t900\tD:\\x\\b.WAV\tb.WAV\t4.25\t",
    ]
    import_dataset(workspace, tmp_path / "audio", "d", read(tmp_path, "\n".join(rows)).path)
    dataset = open_dataset(workspace, "d")
    assert sorted(x[:4] for x in stacked_labels(dataset) if x.present) == [
        ("a.WAV", 9, 10, "Owl"),
        ("b.WAV", 0, 1.5, "Owl"),
        ("b.WAV", 4.25, 5, "unlabelled"),
    ]
    export_labels(dataset, tmp_path / "all.selections.txt")
    assert (tmp_path / "all.selections.txt").read_text().splitlines()[-1].split("\t")[3:9] == [
        *("14.25", "15.0", "100.0", "900.0", str(tmp_path / "audio/b.WAV"), "4.25")
    ]
    with pytest.raises(EarmarkError, match="File Offset"):
        read(tmp_path, "\n".join(rows).replace("File Offset", "Peak"))


def test_label_files_beside_the_audio_go_to_their_namesakes_and_guesses_are_no_truth(
    workspace, tmp_path
):
    for site in ("north", "south"):
        write_tones(tmp_path / "audio" / site / "1.wav")
    (tmp_path / "audio/north/1_labels.txt").write_text("1\t2\tOwl")
    (tmp_path / "audio/south/1.txt").write_text("")
    (tmp_path / "audio/south/1.BirdNET.results.txt").write_text("3\t6\tOwl\t0.4")
    assert "3 label files" in import_dataset(workspace, tmp_path / "audio", "d").notes[-1]
    assert not import_dataset(workspace, tmp_path / "audio", "d", tmp_path / "audio").skipped
    dataset = open_dataset(workspace, "d")
    assert [layer.kind for layer in all_layers(dataset)] == ["truth", "predictions"]
    assert {(x.timeline, x.present) for x in stacked_labels(dataset)} == {
        *(("north/1.wav", True), ("north/1.wav", False), ("south/1.wav", False))
    }


def test_label_studio_keeps_only_what_was_submitted(tmp_path):
    def answer(name, **more):
        return {"result": [{"value": {"start": 1, "end": 2, "labels": [name]}}], **more}

    tasks = [
        {
            "data": {"note": "x", "sound": "/data/upload/3/0a1b2c3d-my%20owl.wav"},
            "annotations": [answer("Owl"), answer("Cancelled", was_cancelled=True)],
            "predictions": [answer("Guess")],
        },
        {"data": {"audio": "20240614-213000.wav"}, "annotations": [{"result": []}]},
        {"data": {"audio": "unheard.wav"}},
    ]
    table = read(tmp_path, json.dumps(tasks))
    assert table.labels == [Label("my owl.wav", 1, 2, "Owl")]
    assert list(table.files) == ["my owl.wav", "20240614-213000.wav"]
    with pytest.raises(EarmarkError, match="neither Label Studio's JSON nor JAMS"):
        read(tmp_path, '[{"data": {"audio": "a.wav"}, "annotations": [1]}]')


def test_convert_needs_no_workspace_and_writes_only_where_it_is_told(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_WORKSPACE", str(tmp_path / "none"))
    source = read(
        tmp_path, "file,start,end,label\n../../x.wav,1,2,A\nC:\\y.wav,1,2,A", "in.csv"
    ).path
    assert earmark("convert", source, tmp_path / "out", "--to", "audacity")["events"] == 2
    written = {x.relative_to(tmp_path).as_posix() for x in tmp_path.rglob("*.txt")}
    assert written == {"out/x.txt", "out/C_/y.txt"}
    assert "name another file" in command("convert", source, source).stderr
    assert not (tmp_path / "none").exists()
