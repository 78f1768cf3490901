"""Text in any encoding is read rightly, or with a question whose answers include the right one."""

import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.cli import main
from bqr_core.data.reading import ReadOptions, load_table
from tests.cli.arguments import dataset_from


def saved(towns, encoding):
    return "\n".join(["town,n", *(f"{town},{row}.5" for row, town in enumerate(towns * 40))]).encode(encoding)


def towns_in(table):
    return set(table.frame["town"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(encoding, line_end, clean):
    table = load_table(content := clean.to_csv(index=False, lineterminator=line_end).encode(encoding))
    pd.testing.assert_frame_equal(table.frame, clean)
    pd.testing.assert_frame_equal(load_table(content, table.options).frame, clean)
    assert bool(table.questions) == (encoding not in ("utf-8-sig", "utf-16"))


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", ["L’Escala", "Ærø €", "São João"]),
        ("cp1252", ["€", "€€€€", "Größe"]),
        ("cp1252", ["Tromsø", "Oslo"]),
        ("cp1252", ["over £", "under £", "£ only"]),
        ("cp1252", ["£ José", "café", "it’s", "naïve", "Müller", "Renée –"]),
        ("cp1251", ["Москва", "Казань", "Новосибирск"]),
        ("cp874", ["กรุงเทพ", "เชียงใหม่", "ภูเก็ต"]),
        ("cp932", ["①東京都", "おおさか", "サッポロ"]),
        ("gb18030", ["北京", "上海", "广州", "𠮷林"]),
        ("cp949", ["서울", "똠방각하", "대구"]),
    ],
)
def test_a_code_page_is_guessed_remembered_and_shown(encoding, towns):
    table = load_table(saved(towns, encoding))
    (question,) = table.questions
    assert (towns_in(table), table.options.encoding, question.choices[0]) == (set(towns), encoding, encoding)
    assert question.examples[0] in " ".join(towns) and question.examples[0] in question.text


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1250", ["Plzeň", "Brno"]),
        ("cp1254", ["Muğla", "Bursa"]),
        ("cp1250", ["Łódź", "Wrocław", "Białystok", "Gdańsk", "Poznań", "Płock"]),
        ("cp1254", ["İzmir", "Şanlıurfa", "Muğla", "Aydın", "Eskişehir", "Elazığ"]),
        ("cp1257", ["Šiauliai", "Klaipėda", "Panevėžys", "Marijampolė", "Kėdainiai", "Tauragė"]),
        ("mac-roman", ["Orléans", "Besançon", "Nîmes"]),
        ("cp850", ["Köln", "München"]),
        ("cp1251", ["да", "нет"]),
    ],
)
def test_the_right_code_page_is_offered_with_a_word_that_shows_it(encoding, towns):
    (question,) = load_table(content := saved(towns, encoding)).questions
    choice = next(choice for choice, word in zip(question.choices, question.examples, strict=True) if word in towns)
    answered = load_table(content, ReadOptions().answered(question, choice))
    assert (towns_in(answered), answered.questions) == (set(towns), ())


def test_the_first_accent_may_come_late():
    assert "Köln" in towns_in(load_table(b"town,n\n" + b"Oslo,1\n" * 200_000 + "Köln,2".encode("cp1252")))


@pytest.mark.parametrize("rows", [1, 150_000])
def test_a_file_joined_from_two_encodings_is_asked_about(rows):
    (question,) = load_table(b"town,n\n" + "Málaga,1\n".encode() * rows + "Köln,3\n".encode("cp1252")).questions
    assert {"utf-8", "cp1252"} <= set(question.choices)


def test_unmarked_utf_16_that_looks_like_no_text_is_told_the_fix():
    with pytest.raises(InputError, match="utf-16-le"):
        load_table(content := saved(["Москва", "Казань"], "utf-16-le"))
    assert towns_in(load_table(content, ReadOptions(encoding="utf-16-le"))) == {"Москва", "Казань"}


def test_the_command_offers_the_other_encodings(tmp_path, capsys):
    (path := tmp_path / "towns.csv").write_bytes(saved(["Plzeň", "Brno"], "cp1250"))
    main(["inspect", str(path)])
    shown = capsys.readouterr().out
    assert "Plzeň" in shown and "--encoding cp1250" in shown


def test_a_target_that_only_another_encoding_spells_settles_it(tmp_path):
    (path := tmp_path / "towns.csv").write_bytes(("Miasto,Odszedł\n" + "Łódź,tak\nGdańsk,nie\n" * 20).encode("cp1250"))
    dataset = dataset_from(["fit", str(path), "--target", "Odszedł"])
    assert (set(dataset.features["Miasto"]), dataset.choice.reading.encoding) == ({"Łódź", "Gdańsk"}, "cp1250")
